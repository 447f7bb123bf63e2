import json

import pytest

from medprobe.checks.terms import figures, words
from medprobe.checks.terms.run import check_terms, ground_terms
from medprobe.claims import Claim, Term
from medprobe.corrections import forget, list_corrections
from medprobe.errors import InputError, Stopped
from medprobe.vocabulary.grounding.terms import correct
from medprobe.vocabulary.releases.install import add_vocabulary
from tests.support.vocabulary_files import gaf


def claim(subject, relation, object_, subject_id=None, line=None):
    return Claim(Term(subject, given_id=subject_id), relation, Term(object_), line=line)


def counts(share):
    return share["k"], share["n"]


DRUG_CLAIMS = [
    claim("Asthma", "treated_by", "albuterol", "DOID:2841"),
    claim("asthma", "treated_by", "Albuterol", "DOID:2841"),
    claim("Asthma", "treated_by", "zzqx", "DOID:9351"),
    claim("heart attack", "treated_by", "aspirin", "DOID:9351"),
    claim("heart attacks", "treated_by", "zzqx", "SYMP:0000001"),
]


def test_the_report_counts_rows_pairs_and_terms():
    claims, report = check_terms(DRUG_CLAIMS)
    assert [each.subject.text for each in claims] == [each.subject.text for each in DRUG_CLAIMS]
    diseases, drugs = report["kinds"]
    assert [counts(diseases[basis]["name"]) for basis in ("rows", "pairs", "terms")] == [(3, 5), (2, 4), (1, 3)]
    assert [counts(diseases[basis]["either"]) for basis in ("rows", "pairs", "terms")] == [(4, 5), (3, 4), (2, 3)]
    assert counts(diseases["rows"]["grounded"]) == (5, 5)
    assert diseases["rows"]["id_verdicts"] == {"correct": 2, "other_term": 2, "not_checked": 1}
    assert counts(diseases["rows"]["ids_correct"]) == (2, 4)
    assert drugs["rows"]["ids_correct"]["value"] is None
    assert [(each["text"], each["rows"]) for each in drugs["unverified"]] == [("zzqx", 2)]
    assert report["reused_ids"] == [{"id": "DOID:9351", "texts": ["Asthma", "heart attack"]}]
    assert counts(report["verified"]) == (4, 6)
    assert list(report["versions"]) == ["DOID", "ChEBI"]
    assert json.loads(json.dumps(report)) == report


def test_every_figure_names_its_releases():
    _, report = check_terms(DRUG_CLAIMS)
    for draw in (figures.term_accuracy, figures.match_levels, figures.id_verdicts):
        assert f"DOID {report['versions']['DOID']}" in draw(report).layout.annotations[0].text
    assert list(figures.term_accuracy(report, "pairs").data[0].y) == [0.5, 0.25]
    assert words.term_rows(report, "rows")[1]["Checked against"].startswith("ChEBI 2026-05-01")


def test_no_claims_give_undefined_shares():
    claims, report = check_terms([])
    assert (claims, report["verified"]["value"]) == ([], None)
    assert figures.term_accuracy(report) is None


def test_symptoms_say_when_symp_is_missing():
    _, report = check_terms([claim("Asthma", "has_symptom", "Wheezing")])
    assert report["symp_missing"]
    assert [title.split()[0] for title in report["kinds"][1]["vocabularies"]] == ["HPO", "MeSH"]
    assert "medprobe download symp" in report["warnings"][0]


def test_a_gene_record_names_its_gene_once():
    record = [
        claim("Asthma", "associated_gene", "IL13", line=2),
        claim("IL13", "involved_in", "immune response", line=2),
    ]
    _, report = check_terms(record)
    assert [kind["rows"]["name"]["n"] for kind in report["kinds"]] == [1, 1, 1]


def test_bundled_annotations_know_textbook_pairs():
    pairs = [("BRCA1", "DNA repair"), ("RHO", "visual perception"), ("RHO", "DNA repair")]
    claims, report = check_terms([claim(gene, "involved_in", process) for gene, process in pairs])
    assert [each.annotation in ("annotated", "via_child") for each in claims] == [True, True, False]
    assert counts(report["annotations"]["annotated_pairs"]) == (2, 3)
    # The one shuffled pair that is not a claim is BRCA1 with visual perception.
    assert counts(report["annotations"]["chance"]) == (0, 1)


def test_annotations_rise_to_parents_and_negations_fall_to_children(tmp_path):
    repair, double_strand = "GO:0006281", "GO:0006302"
    path = tmp_path / "human.gaf"
    path.write_text(gaf(("BRCA1", "involved_in", double_strand), ("INS", "NOT|involved_in", repair)), encoding="utf-8")
    add_vocabulary("go-annotations", path)
    expected = {
        ("BRCA1", "double-strand break repair"): "annotated",
        ("BRCA1", "DNA repair"): "via_child",
        ("BRCA1", "double-strand break repair via homologous recombination"): "not_annotated",
        ("INS", "DNA repair"): "negated",
        ("INS", "double-strand break repair"): "negated",
        ("INS", "DNA metabolic process"): "not_annotated",
        ("BRCA1", "DNA binding"): "not_checked",
        ("zzqx", "DNA repair"): "not_checked",
    }
    claims, report = check_terms([claim(gene, "involved_in", process) for gene, process in expected])
    assert [each.annotation for each in claims] == list(expected.values())
    assert report["versions"]["GO annotations"] == "2026-06-01"


def test_a_check_can_be_stopped():
    def stop(stage, done, total):
        raise Stopped

    with pytest.raises(Stopped):
        check_terms(DRUG_CLAIMS, stop)


def test_a_correction_is_remembered_marked_and_never_verified():
    correct("Whistly chest", "disease", "doid:2841")
    claims, report = check_terms([claim("whistly  CHEST", "treated_by", "whistly chest", "DOID:2841")])
    subject = claims[0].subject
    assert (subject.id, subject.corrected, subject.verified, subject.id_verdict) == (
        "DOID:2841",
        True,
        False,
        "correct",
    )
    assert subject.match_note == "You matched this to asthma (DOID:2841)."
    assert claims[0].object.id is None
    assert report["kinds"][0]["rows"]["matches"] == {"corrected": 1}
    assert counts(report["verified"]) == (0, 2)
    assert forget("whistly chest", "disease")
    assert ground_terms([subject], "disease")[0].id is None


def test_a_match_can_be_rejected():
    correct("stroke", "disease", None)
    (term,) = ground_terms([Term("Stroke")], "disease")
    assert (term.id, term.match, term.corrected) == (None, "none", True)


@pytest.mark.parametrize("term_id", ["DOID:99999999", "asthma", "MONDO:0001425", "SYMP:0000504"])
def test_a_correction_needs_a_live_term(term_id):
    with pytest.raises(InputError):
        correct("whistly chest", "disease", term_id)
    assert list_corrections() == []
