"""Grounding in the real bundled vocabularies. Expected ids are the publishers' own."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import medprobe
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.errors import InputError
from medprobe.vocabulary.concepts import concept_of
from medprobe.vocabulary.grounding.candidates import similar_terms


def ground(text, kind="concept", vocabulary=None):
    return ground_terms([Term(text)], kind, vocabulary)[0]


@pytest.mark.parametrize(
    ("text", "kind", "expected", "match"),
    [
        ("ASTHMA", "disease", "DOID:2841", "name"),
        ("  asthma\u00a0", "disease", "DOID:2841", "name"),
        ("Parkinson's disease", "disease", "DOID:14330", "name"),
        ("Parkinson disease", "disease", "DOID:14330", "synonym"),
        ("Parkinson\u2019s disease", "disease", "DOID:14330", "variant"),
        ("heart attack", "disease", "DOID:5844", "synonym"),
        ("Diabetes Mellitus Type 2", "disease", "DOID:9352", "variant"),
        ("Diabetes mellitus, type I", "disease", "DOID:9744", "variant"),
        ("oesophageal achalasia", "disease", "DOID:9164", "variant"),
        ("myocardial infarctions", "disease", "DOID:5844", "variant"),
        ("Sjögren's syndrome", "disease", "DOID:12894", "variant"),
        ("Rheumatoid arthritis (RA)", "disease", "DOID:7148", "variant"),
        ("Hypertension (high blood pressure)", "disease", "DOID:10763", "variant"),
        ("copd", "disease", "DOID:3083", "synonym"),
        ("hypertention", "disease", "DOID:10763", "approximate"),
        ("Alzheimer's", "disease", "DOID:10652", "variant"),
        ("aspirin", "drug", "CHEBI:15365", "synonym"),
        ("hydroxyzine", "drug", "CHEBI:5818", "name"),
        ("hydralazine", "drug", "CHEBI:5775", "name"),
        ("β-carotene", "drug", "CHEBI:17579", "variant"),
        ("metformin 500 mg", "drug", "CHEBI:6801", "approximate"),
        ("Brca1", "gene", "HGNC:1100", "name"),
        ("HER2", "gene", "HGNC:3430", "synonym"),
        ("BRCA1 gene", "gene", "HGNC:1100", "variant"),
        ("glucose metabolism", "process", "GO:0006006", "synonym"),
        ("Shortness of breath", "symptom", "HP:0002094", "synonym"),
        ("Asthma", "concept", "DOID:2841", "name"),
        ("smoking", "concept", "MESH:D012907", "name"),
        ("Aspirin", "concept", "MESH:D001241", "name"),
    ],
)
def test_names_ground_to_the_right_term(text, kind, expected, match):
    term = ground(text, kind)
    assert (term.id, term.match, term.text) == (expected, match, text)
    assert expected in term.match_note


@pytest.mark.parametrize(
    ("known", "other"),
    [
        ("hypertension", "hypotension"),
        ("hypertention", "hypotention"),
        ("portal hypertension", "portal hypotension"),
        ("type 1 diabetes", "type 2 diabetes"),
        ("diabetes mellitus type I", "diabetes mellitus type II"),
        ("type 2 diabetes mellitus", "type 7 diabetes mellitus"),
        ("left bundle branch block", "right bundle branch block"),
        ("left-to-right shunt", "right-to-left shunt"),
        ("acute myeloid leukemia", "chronic myeloid leukemia"),
        ("cystic fibrosis", "chronic cystic fibrosis"),
        ("Hodgkin lymphoma", "non-Hodgkin lymphoma"),
        ("asthma", "no asthma"),
        ("migraine with aura", "migraine without aura"),
        ("hepatitis B", "hepatitis C"),
        ("hepatitis", "Hepatitis (B)"),
        ("trisomy X", "trisomy 10"),
        ("limb-girdle muscular dystrophy 2D", "limb-girdle muscular dystrophy D2"),
        ("dysphagia", "dysphasia"),
        ("nephritis", "nephrosis"),
        ("striae", "stress"),
        ("hydroxyzine", "hydralazine"),
        ("hydralazine", "hydroxazine"),
        ("prednisone", "prednisolone"),
        ("quinine", "quinidine"),
        ("magnesium", "magnesium fumarate"),
    ],
)
def test_different_things_never_share_a_term(known, other):
    ids = {name: ground(known, vocabulary=name).id for name in (None, "doid", "mondo", "hpo", "mesh", "chebi")}
    grounded = {name: term_id for name, term_id in ids.items() if term_id}
    assert grounded
    assert [name for name, term_id in grounded.items() if ground(other, vocabulary=name).id == term_id] == []


@pytest.mark.parametrize(
    ("text", "same_as", "broader"),
    [
        ("Aimovig", "erenumab", False),
        ("galcanezumab-gnlm", "galcanezumab", False),
        ("Pristiq", "desvenlafaxine", False),
        ("Zestoretic", "lisinopril and hydrochlorothiazide", False),
        ("broken hip", "hip fracture", False),
        ("sore knees", "knee pain", False),
        ("high prolactin levels", "hyperprolactinemia", False),
        ("removal of the spleen", "splenectomy", False),
        ("inflamed liver", "hepatitis", False),
        ("skin graft", "skin transplantation", False),
        ("portal HTN", "portal hypertension", False),
        ("oral yeast infection", "oral candidiasis", False),
        ("stage IV lung cancer", "lung cancer", True),
        ("sublingual nitroglycerin 0.4 mg", "nitroglycerin", True),
        ("generic laxatives", "laxatives", True),
    ],
)
def test_other_words_for_a_concept(text, same_as, broader):
    term = ground(text)
    assert (concept_of(term.id), term.broader) == (concept_of(ground(same_as).id), broader)


@pytest.mark.parametrize(
    "text", ["high protein", "reduced pain", "no HTN", "pseudomania", "broken promise", "zorblimab-abcd"]
)
def test_a_turn_of_phrase_invents_no_match(text):
    assert ground(text).id is None


def test_the_atlas_names_what_the_vocabularies_lack():
    assert ground("hypomania").id not in (None, ground("mania").id)
    for text in ("iodine deficiency", "Sodium retention", "severe iodine deficiency"):
        term = ground(text)
        # The paper's rates count the ontologies alone.
        assert term.recognised and not term.verified


def test_everyday_terms(real_data):
    with (real_data / "gold" / "everyday-terms.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names = [(ground(row["text"]).name, row["name_contains"].split("|")) for row in rows]
    fits = [any(part in name.lower() for part in parts) for name, parts in names if name]
    assert fits.count(True) >= 0.8 * len(rows)
    assert fits.count(False) <= 0.03 * len(rows)


def test_a_borrowed_synonym_never_leads_to_a_subtype():
    assert ground("hemophilia", "disease", "doid").id is None
    assert ground("hemophilia", "disease").name == "hemophilia"


def test_a_sign_tells_substances_apart():
    assert [ground(text, "drug").id for text in ("(+) menthol", "(\u2212)-menthol")] == ["CHEBI:76306", "CHEBI:15409"]


def test_name_and_synonym_are_tested_independently():
    both, name, synonym = (ground(text, "drug") for text in ("acetylsalicylic acid", "insulin", "aspirin"))
    assert (both.by_name, both.by_synonym) == (True, True)
    assert name.by_name
    assert (synonym.by_name, synonym.by_synonym) == (False, True)
    variant = ground("myocardial infarctions", "disease")
    assert not (variant.by_name or variant.by_synonym or variant.verified)


def test_an_abbreviation_with_several_meanings_lists_them_and_is_not_taken_for_a_gene():
    term = ground("CHD")
    assert (term.match, term.id) == ("ambiguous", None)
    assert {each.name for each in term.candidates} == {"coronary artery disease", "congenital heart disease"}
    assert ground("CAD").name == "coronary artery disease"
    assert ground("CAD", "gene").id == "HGNC:1424"


def test_an_ordinary_word_is_not_an_abbreviation():
    assert ground("ALL", "disease").match != "none"
    assert ground("all", "disease").match == "none"
    assert ground("was").match == "none"


def test_a_slot_falls_back_to_other_vocabularies_which_the_papers_rates_do_not_count():
    term = ground("Epistaxis", "disease")
    assert (term.id, term.by_name, term.by_synonym) == ("HP:0000421", False, False)


def test_a_chosen_vocabulary_only_offers_the_term_of_another():
    term = ground("Epistaxis", "disease", "doid")
    assert (term.match, term.id, term.candidates[0].id) == ("none", None, "MESH:D004844")


def test_mesh_standing_in_for_symp_does_not_pass_a_drug():
    assert ground("Aspirin", "symptom").match == "none"


@pytest.mark.parametrize("text", ["zzqx", "", "???", "<img src=x onerror=alert(1)>", "asthma " * 1000, "喘息"])
def test_what_is_no_term_matches_nothing(text):
    term = ground(text)
    assert (term.match, term.id, term.text) == ("none", None, text)


def test_a_missing_or_unknown_vocabulary_names_the_fix():
    with pytest.raises(InputError, match="medprobe download symp"):
        ground("cough", vocabulary="symp")
    with pytest.raises(InputError, match="choose one of doid"):
        ground("cough", vocabulary="snomed")


def test_look_alikes_are_offered_for_a_misspelled_drug_that_is_not_matched():
    assert ground("ibuprofin", "drug").match == "none"
    assert similar_terms("ibuprofin", "drug")[0].id == "CHEBI:5855"
    assert [each.name for each in similar_terms("doid_2841")] == ["asthma"]
    assert similar_terms("???", "disease") == []


_PIECES = st.sampled_from(
    ["severe ", "asthma", " (", ")", "type ", "II", "'s", "β", "-", "+", "\x1f", "\n", " gene", "ate"]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(_PIECES | st.text(max_size=4), max_size=8).map("".join), st.none() | st.text(max_size=12))
def test_any_text_gets_a_consistent_term(text, given_id):
    (term,) = ground_terms([Term(text, given_id=given_id)], "disease")
    assert (term.text, term.given_id) == (text, given_id)
    assert (term.id is None) == (term.match in ("none", "ambiguous"))
    assert term.match_note
    assert (term.id_note is None) == (term.id_verdict is None)


@pytest.mark.parametrize(("kind", "f1", "precision"), [("disease", 0.73, 0.9085), ("chemical", 0.89, 0.991)])
def test_accuracy_on_annotated_mentions(real_data, kind, f1, precision):
    with (real_data / "gold" / "mentions.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["kind"] == kind]
    terms = ground_terms([Term(row["text"]) for row in rows], vocabulary="mesh")
    right = sum(term.id == row["expected"] for term, row in zip(terms, rows, strict=True))
    answered = sum(term.id is not None for term in terms)
    assert right / answered >= precision
    assert 2 * right / (answered + len(rows)) >= f1


def test_an_everyday_word_is_no_gene_outside_a_genes_slot():
    words = medprobe.ground(["Race", "race", "Wars", "Star", "Camp", "Tank"])
    assert "hgnc" not in set(words["vocabulary"])
    assert list(medprobe.ground(["Apoe", "Brca1", "STAR"])["name"]) == ["APOE", "BRCA1", "STAR"]
    assert list(medprobe.ground("Star", kind="gene")["name"]) == ["STAR"]
