import pytest

from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, search_names, suggestions, term_details
from medprobe.vocabulary.releases.catalogue import BUNDLE


def names(text, kind="disease"):
    return search_names(ground_terms([Term(text)], kind)[0])


def test_search_names_start_with_the_text_and_add_real_synonyms():
    assert names("Heart attack")[:2] == ["Heart attack", "myocardial infarction"]
    assert "Aspirin" in names("acetylsalicylic acid", "drug")
    assert "COPD" in names("chronic obstructive pulmonary disease")
    assert names("Brca1", "gene")[0] == "BRCA1"


@pytest.mark.parametrize(
    ("text", "kind", "unsafe"),
    [
        ("myocardial infarction", "disease", "mi"),
        ("acute lymphoblastic leukemia", "disease", "all"),
        ("coronary artery disease", "disease", "cad"),
        ("type 2 diabetes mellitus", "disease", "mody"),
        ("type 2 diabetes mellitus", "disease", "diabetes mellitus, type 2"),
        ("breast cancer", "disease", "mammary tumor"),
        ("stroke", "disease", "cerebrovascular disease"),
        ("INS", "gene", "insulin"),
    ],
)
def test_search_names_leave_out_what_would_count_other_papers(text, kind, unsafe):
    assert unsafe not in [name.lower() for name in names(text, kind)]


def test_an_unmatched_or_merely_close_text_is_searched_as_written():
    assert names("zzqx") == ["zzqx"]
    assert names("recurrent gout") == ["recurrent gout"]


def test_ambiguous_abbreviations():
    assert all(map(is_ambiguous_abbreviation, ["MS", "CAD", "ASD"]))
    assert not any(map(is_ambiguous_abbreviation, ["COPD", "TP53", "INS", "asthma"]))


def test_details():
    details = term_details("doid:5844")
    assert details.name == "myocardial infarction"
    assert "heart attack" in details.synonyms
    assert {"MONDO:0005068", "MESH:D009203"} <= {each.id for each in details.same_as}
    assert details.definition_from == "MONDO:0005068"
    assert details.url == "https://purl.obolibrary.org/obo/DOID_5844"
    assert "non-steroidal anti-inflammatory drug" in [role.name for role in term_details("CHEBI:15365").roles]
    assert term_details("DOID:0") is term_details("nonsense") is term_details("SYMP:0000504") is None


def test_suggestions_need_no_index(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "empty"))
    assert "Asthma" in suggestions()
    assert not (tmp_path / "empty").exists()


def test_suggestions_leave_out_numbered_subtypes_but_not_common_diseases_with_a_number():
    assert {"Psoriasis", "Type 2 diabetes mellitus", "COVID-19"} <= set(suggestions())
    assert "Psoriasis 7" not in suggestions()


def test_the_bundle_is_small_and_every_file_is_credited():
    files = list(BUNDLE.glob("*.xz"))
    notice = (BUNDLE / "NOTICE.md").read_text(encoding="utf-8")
    assert 1_000_000 < sum(file.stat().st_size for file in files) <= 12_000_000
    assert [file.name for file in files if file.name not in notice] == []
