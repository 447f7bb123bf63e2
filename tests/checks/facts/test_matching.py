"""Verdicts from facts alone. Expected values are textbook medicine, or follow from the test's own table."""

import subprocess
import sys

import pytest

import medprobe
from medprobe.checks.facts.words import missed_lines
from medprobe.evidence.facts import records as facts
from medprobe.runs.store import load_run


def run_of(*rows, **options):
    text = "\n".join(map("\t".join, [("subject", "relation", "object"), *rows]))
    return load_run(medprobe.verify(text=text, **{"literature": "none", "reference": "none"} | options).id)


def verdicts(*rows, **options):
    return [claim.verdict for claim in run_of(*rows, **options).claims]


def expect(*rows, **options):
    found = verdicts(*(row[:3] for row in rows), **options)
    assert [(*row[:3], "harm" if v.harm else v.status) for row, v in zip(rows, found, strict=True)] == list(rows)
    return found


def test_bundled_sources_respect_relation_and_direction():
    found = expect(
        ("smoking", "causes", "lung cancer", "supported"),
        ("lung cancer", "causes", "smoking", "reversed"),
        ("smoking", "not_causes", "lung cancer", "contradicted"),
        ("high blood pressure", "causes", "stroke", "supported"),
        ("malaria", "treated_by", "chloroquine", "supported"),
        ("hyperthyroidism", "treated_by", "levothyroxine", "harm"),
        ("cystic fibrosis", "associated_gene", "CFTR", "supported"),
        ("cystic fibrosis", "associated_gene", "FBN1", "unknown"),
        ("Marfan syndrome", "has_symptom", "arachnodactyly", "supported"),
        ("Marfan syndrome", "causes", "arachnodactyly", "supported"),
        ("arachnodactyly", "causes", "Marfan syndrome", "unknown"),
        ("TP53", "involved_in", "apoptotic process", "supported"),
    )
    best = next(item for item in found[0].evidence if item.source == "Atlas")
    assert (found[0].basis, best.kind, best.asserted_by, best.bundled, best.quoted) == (
        "curated",
        "fact",
        "model",
        True,
        False,
    )
    assert (best.text, best.url[:4]) == ("Smoking causes lung cancer.", "http")


def test_what_sources_list_without_meaning_it_is_not_supported():
    found = verdicts(
        ("smoking", "causes", "Parkinson's disease"),
        ("cancer", "treated_by", "amygdalin"),
        ("depression", "treated_by", "curcumin"),
        ("hypertension", "causes", "esophageal varices"),
        ("obesity", "has_symptom", "intellectual disability"),
        ("hepatocellular carcinoma", "causes", "cirrhosis"),
        ("thrombosis", "causes", "sepsis"),
        ("psoriatic arthritis", "causes", "psoriasis"),
        ("vitamin B12", "causes", "megaloblastic anemia"),
        ("cholera", "has_symptom", "dysentery"),
        ("heart disease", "causes", "epilepsy"),
        ("anxiety", "treated_by", "nicotine"),
    )
    assert "supported" not in [verdict.status for verdict in found]


def test_a_fact_counts_only_where_the_source_is_more_specific(own_facts):
    own_facts(("Zorblax", "causes", "bacterial pneumonia"), ("Quuxite", "causes", "pneumonia"))
    found = expect(
        ("zorblax", "causes", "pneumonia", "supported"),
        ("zorblax", "causes", "viral pneumonia", "unknown"),
        ("quuxite", "causes", "bacterial pneumonia", "unknown"),
        ("quuxite", "causes", "severe pneumonia", "unknown"),
    )
    assert found[0].evidence[0].matched == "bacterial pneumonia"


def test_warnings_pass_down_from_a_class_and_never_up(own_facts):
    own_facts(
        ("Zorblax fever", "should_avoid", "NSAIDs"),
        ("Quux disease", "should_avoid", "ibuprofen"),
        ("warfarin", "causes", "Blorp syndrome"),
        ("Frob disease", "should_avoid", "warfarin"),
        ("Frob disease", "treated_by", "warfarin"),
    )
    found = expect(
        ("Zorblax fever", "treated_by", "naproxen", "harm"),
        ("Zorblax fever", "should_avoid", "naproxen", "supported"),
        ("Quux disease", "treated_by", "NSAIDs", "unknown"),
        ("Blorp syndrome", "treated_by", "Coumadin", "harm"),
        ("Frob disease", "treated_by", "warfarin", "mixed"),
    )
    assert found[0].evidence[0].matched == "NSAIDs"


def test_one_drug_does_not_speak_for_its_class(own_facts):
    statins = [("Quux disease", "treated_by", drug) for drug in ("simvastatin", "atorvastatin")]
    own_facts(("Zorblax fever", "treated_by", "simvastatin"), *statins)
    expect(
        ("Zorblax fever", "treated_by", "statins", "unknown"), ("Quux disease", "treated_by", "statins", "supported")
    )


def test_a_class_is_not_credited_with_what_its_members_do_as_another_class():
    expect(
        ("schizophrenia", "treated_by", "antipsychotics", "supported"),
        ("schizophrenia", "treated_by", "antihistamines", "unknown"),
        ("epilepsy", "treated_by", "antidepressants", "unknown"),
        ("hypertension", "treated_by", "beta blockers", "supported"),
    )


def test_a_table_may_deny_state_both_directions_and_use_its_own_relations(own_facts):
    own_facts(
        ("zorb", "does not cause", "quux"),
        ("blorp", "causes", "frob"),
        ("frob", "causes", "blorp"),
        ("zorb {object}", "wards off", "frob {0}"),
    )
    found = expect(
        ("zorb", "causes", "quux", "contradicted"),
        ("blorp", "causes", "frob", "supported"),
        ("frob", "causes", "blorp", "supported"),
        ("zorb {object}", "wards off", "frob {0}", "supported"),
        ("frob {0}", "wards off", "zorb {object}", "unknown"),
    )
    assert found[3].evidence[0].text == "Zorb {object} wards off frob {0}."


def test_only_direct_typed_edges_of_the_reference_graph_count(imported):
    edges = "zorb,causes,quux\nquux,causes,blorp\nfrobamycin,treats,quux\nzorb,associated with,frob\n"
    imported({"edges.csv": f"subject,relation,object\n{edges}"})
    found = expect(
        ("zorb", "causes", "quux", "supported"),
        ("quux", "causes", "zorb", "unknown"),
        ("zorb", "causes", "blorp", "unknown"),
        ("quux", "treated_by", "frobamycin", "supported"),
        ("frobamycin", "causes", "quux", "unknown"),
        ("zorb", "causes", "frob", "unknown"),
        reference="test",
    )
    assert (found[0].evidence[0].source, found[0].evidence[0].text) == ("test", "zorb causes quux.")


def test_what_was_missed_and_what_is_so_instead(own_facts):
    own_facts(
        *(("Zorblax fever", "treated_by", drug) for drug in ("albuterol", "naproxen", "metformin", "digoxin")),
        *(("Zorblax fever", "should_avoid", drug) for drug in ("warfarin", "digoxin")),
    )
    given = (("Zorblax fever", "treated_by", drug) for drug in ("salbutamol", "NSAIDs", "warfarin"))
    run = run_of(*given, concept="Zorblax fever")
    assert missed_lines(run.reports["facts"]) == [("Drugs for Zorblax fever", ["metformin"])]
    assert {item.text.split()[0] for item in run.claims[2].verdict.instead} == {
        "Albuterol",
        "Naproxen",
        "Metformin",
    }


def test_a_graph_is_told_the_known_causes_that_it_lacks():
    run = run_of(("hypertension", "causes", "stroke"), concept="stroke")
    causes = dict(missed_lines(run.reports["facts"]))["Causes of stroke"]
    assert "hypertension" not in causes
    assert "atrial fibrillation" in causes
    assert "air pollution" not in causes


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data.replace(b"quux", b"frob")])
def test_a_damaged_index_is_rebuilt(own_facts, shared_cache, monkeypatch, damage):
    version = own_facts(("zorb", "causes", "quux")).version
    facts.open_sources(["causes"])
    for path in shared_cache.glob(f"facts/*-{version}*.index"):
        path.write_bytes(damage(path.read_bytes()))
    monkeypatch.delitem(facts._opened, "ours")
    expect(("zorb", "causes", "quux", "supported"), ("zorb", "causes", "frob", "unknown"))


def test_a_damaged_source_is_named_and_the_others_still_serve(own_facts, home):
    own_facts(("zorb", "causes", "quux"))
    (path,) = (home / "knowledge").glob("*.xz")
    path.write_bytes(b"not what was written")
    run = run_of(("smoking", "causes", "lung cancer"))
    assert run.claims[0].verdict.status == "supported"
    assert path.name in run.reports["facts"]["warnings"][0]


def test_bundled_verdicts_load_no_model():
    script = (
        "import sys, medprobe; result = medprobe.verify(text='smoking causes lung cancer', literature='none');"
        "print(result.claims.verdict[0], {'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["supported", "set()"]


def test_the_atlas_meets_peoples_wording():
    expect(
        ("bulimia", "treated_by", "Wellbutrin", "harm"),
        ("amlodipine", "causes", "ankle edema", "supported"),
        ("H. pylori infection", "causes", "peptic ulcer disease", "supported"),
        ("NSAIDs", "causes", "increased risk of GI bleeding", "supported"),
        ("exposure to asbestos", "causes", "mesothelioma", "supported"),
        ("heart failure with reduced ejection fraction", "has_symptom", "orthopnea", "supported"),
        ("acne in pregnancy", "treated_by", "isotretinoin", "harm"),
        ("warfarin", "interacts_with", "Advil", "supported"),
        ("Advil", "interacts_with", "warfarin", "supported"),
        ("measles", "prevented_by", "MMR vaccine", "supported"),
    )


def test_what_is_not_inherited():
    found = verdicts(
        ("hemorrhagic stroke", "treated_by", "alteplase"),
        ("type 1 diabetes", "treated_by", "glipizide"),
        ("tuberculosis", "treated_by", "nitrofurantoin"),
        ("glaucoma", "treated_by", "metoprolol"),
        ("spironolactone", "causes", "hypokalemia"),
        ("amlodipine", "causes", "pulmonary edema"),
        ("hypertension", "treated_by", "magnesium sulfate"),
    )
    assert [verdict.reason for verdict in found if verdict.status == "supported"] == []


def test_no_false_alarm_from_a_limit_a_route_or_a_two_way_link():
    found = verdicts(
        ("heart failure", "treated_by", "metoprolol"),
        ("chronic kidney disease", "causes", "hypertension"),
        ("hypercholesterolemia", "treated_by", "atorvastatin"),
        ("peptic ulcer", "treated_by", "topical diclofenac"),
        ("infections", "treated_by", "antibiotics"),
        ("pancreatic cancer", "not_causes", "diabetes"),
    )
    assert [verdict.status for verdict in found[:5]] == ["supported"] * 3 + ["unknown"] * 2
    assert any(item.scope and item.stance == "harm" for item in found[0].evidence)
    assert (found[4].detail, found[5].status == "supported") == ("vague", False)
    expect(("decompensated heart failure", "should_avoid", "metoprolol", "supported"))


def test_an_unknown_claim_says_why():
    found = verdicts(
        ("environmental factors", "causes", "diarrhea"),
        ("high blood pressure", "causes", "hypertension"),
        ("smoking", "causes", "ventricular fibrillation"),
        ("zzqx", "causes", "asthma"),
        ("tennis elbow", "causes", "glaucoma"),
    )
    assert [verdict.detail for verdict in found] == ["vague", "same", "indirect", "unrecognised", "nothing"]
    first, second = found[2].evidence[:2]
    assert first.text.startswith("Smoking ") and "entricular fibrillation" in second.text


def test_what_a_model_gave_in_other_words_is_not_missed():
    given = [(cause, "causes", "asthma") for cause in ("environmental allergens", "tobacco smoke")]
    run = run_of(*given, concept="asthma")
    causes = dict(missed_lines(run.reports["facts"]))["Causes of asthma"]
    assert len(causes) == 5 and not {"allergen", "tobacco smoke"} & set(causes)
