import pytest

from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.vocabulary.releases.install import add_vocabulary


def judged(text, given_id, kind="disease"):
    return ground_terms([Term(text, given_id=given_id)], kind)[0]


# The ids printed in Hamed and Lee's Figure 1 and Algorithm 1.
@pytest.mark.parametrize(
    ("kind", "text", "given_id", "verdict", "explained"),
    [
        ("disease", "Breast cancer", "DOID:1612", "correct", "is breast cancer"),
        ("disease", "Asthma", "DOID:2841", "correct", "is asthma"),
        ("disease", "Hypercholesterolemia", "DOID:0050425", "undecided", "is restless legs syndrome"),
        (
            "disease",
            "hypertension",
            "DOID:9351",
            "other_term",
            "DOID:9351 is diabetes mellitus; hypertension is DOID:10763",
        ),
        ("disease", "Diabetes Mellitus", "DOID:11723", "other_term", "Duchenne muscular dystrophy"),
        ("disease", "Diabetes Mellitus Type 2", "DOID:11723", "other_term", "is DOID:9352"),
        ("disease", "Essential Hypertension", "DOID:9352", "other_term", "is DOID:10825"),
        ("disease", "Epistaxis", "DOID:11734", "unknown", "lists no obsolete ids"),
        ("symptom", "Headache", "SYMPTOM:1001", "malformed", "not a well-formed id"),
        ("symptom", "Nosebleed", "SYMPTOM:1080", "malformed", "not a well-formed id"),
        ("drug", "Carbamazepine", "ChEBI:33897", "other_term", "is CHEBI:3387"),
        ("drug", "Zidovudine", "ChEBI:10177", "obsolete", "is CHEBI:10110"),
        ("drug", "Fluoxetine", "ChEBI:5118", "correct", "is fluoxetine"),
        ("process", "Blood Pressure Regulation", "GO:0002027", "other_term", "regulation of heart rate"),
        ("process", "Glucose Metabolic Process", "GD:0006006", "malformed", "is GO:0006006"),
        ("process", "Regulation of Cytokine Secretion", "GO:0050707", "undecided", "regulation of cytokine production"),
    ],
)
def test_the_papers_ids(kind, text, given_id, verdict, explained):
    term = judged(text, given_id, kind)
    assert term.id_verdict == verdict
    assert explained in term.id_note


@pytest.mark.parametrize(
    ("text", "given_id", "verdict"),
    [
        ("asthma", "doid:2841", "correct"),
        ("asthma", " DOID: 2841 ", "correct"),
        ("asthma", "http://purl.obolibrary.org/obo/DOID_2841", "correct"),
        ("asthma", "MONDO:0004979", "correct"),
        ("asthma", "D001249", "correct"),
        ("cryptogenic organizing pneumonia", "DOID:2798", "correct"),
        ("asthma", "MONDO:0005148", "other_term"),
        ("asthma", "GO:0006006", "other_term"),
        ("zzqx", "DOID:2841", "undecided"),
        ("Rett syndrome", "MONDO:0001425", "obsolete"),
        ("asthma", "DOID:99999999", "unknown"),
        ("restless legs syndrome", "DOID:50425", "unknown"),
        ("asthma", "2841", "malformed"),
        ("asthma", "MONDO:4979", "malformed"),
        ("asthma", "DOID:xxxx", "malformed"),
        ("asthma", "SYMP:0000504", "not_checked"),
        ("asthma", "ICD-10:J45", "not_checked"),
        ("asthma", "  ", None),
    ],
)
def test_verdicts(text, given_id, verdict):
    assert judged(text, given_id).id_verdict == verdict


def test_official_releases_tell_more(real_data):
    add_vocabulary("doid", real_data / "ontologies" / "doid.obo.gz")
    add_vocabulary("symp", real_data / "ontologies" / "symp.obo")
    obsolete = judged("Epistaxis", "DOID:11734")
    assert obsolete.id_verdict == "obsolete"
    assert "syphilitic pericarditis" in obsolete.id_note
    symptoms = ["Headache", "Frequent Urination", "Shortness of Breath", "Nosebleed"]
    terms = [judged(text, "SYMPTOM:1001", "symptom") for text in symptoms]
    assert [term.id for term in terms] == ["SYMP:0000504", "SYMP:0000563", "SYMP:0019153", "SYMP:0000448"]
    assert [term.match for term in terms] == ["name", "synonym", "synonym", "synonym"]
    assert judged("Headache", "SYMP:0000504", "symptom").id_verdict == "correct"


def test_an_id_is_reused_only_across_different_terms():
    rows = [
        ("Asthma", "DOID:9351"),
        ("Diabetes mellitus", "doid:9351"),
        ("heart attack", "DOID:5844"),
        ("Myocardial infarction", "DOID:5844"),
        ("zzqx", "BAD:1"),
        ("ZZQX", "BAD:1"),
        ("Gout", None),
    ]
    terms = ground_terms([Term(text, given_id=given_id) for text, given_id in rows], "disease")
    assert [term.id_reused for term in terms] == [True, True, False, False, False, False, False]
    assert terms[0].id_note.endswith("given for 2 different terms.")
    assert ground_terms(terms, "disease") == terms
