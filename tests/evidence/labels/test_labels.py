"""Labels from a loopback openFDA, which serves real labels and recorded errors where those are at hand."""

import json
import lzma
from datetime import timedelta

import pytest
from typer.testing import CliRunner

import medprobe
from medprobe.cli.app import build_app
from medprobe.errors import InputError
from medprobe.evidence.labels import fetching
from medprobe.evidence.labels.fetching import fetch_label
from medprobe.evidence.labels.openfda import LabelUnavailableError
from medprobe.evidence.labels.passages import passages_on
from medprobe.files.cache import Cache
from tests.support.openfda_server import invented_label, openfda_server

INVENTED = [
    invented_label("LISINOPRIL AND HYDROCHLOROTHIAZIDE", day="20260901"),
    invented_label("LISINOPRIL", boxed_warning="Invented box.", drug_interactions="Invented: NSAIDs blunt it. So."),
    invented_label("DICLOFENAC SODIUM", route="TOPICAL", day="20260901"),
    invented_label("DICLOFENAC POTASSIUM"),
    invented_label("ZORBLAXIMAB", brand="Quorvex", route="SUBCUTANEOUS"),
    {"openfda": {}, "spl_product_data_elements": ["Filler tablets filler NEWDRUGIDE"], "effective_time": "20260901"},
    {"openfda": {}, "spl_product_data_elements": ["Newdrugide newdrugide TALC"], "effective_time": "20250101"},
]


@pytest.fixture(autouse=True)
def no_kept_labels():
    Cache("labels").erase()


@pytest.fixture
def invented(monkeypatch):
    with openfda_server(INVENTED, monkeypatch) as server:
        yield server


@pytest.fixture
def real(real_data, monkeypatch):
    folder = real_data / "openfda"
    texts = [path.read_bytes() for path in sorted(folder.glob("label_*.json"))]
    texts.append(lzma.decompress((folder / "openfda-format-example.json.xz").read_bytes()))
    with openfda_server([label for text in texts for label in json.loads(text)["results"]], monkeypatch) as server:
        yield server


def test_a_drug_gets_its_own_label_and_only_its_name_is_sent(invented):
    document = medprobe.label("Zestril", "ibuprofen")
    assert (document["product"], document["routes"], document["date"]) == ("Lisinopril", ("oral",), "2026-01-01")
    assert [(each["section"], each["text"]) for each in document["passages"]] == [
        ("Drug interactions", "Invented: NSAIDs blunt it.")
    ]
    assert "ibuprofen" not in json.dumps(invented.received).lower()
    assert fetch_label("lisinopril/hydrochlorothiazide").ingredients == ("lisinopril", "hydrochlorothiazide")


def test_the_oral_label_comes_first_and_names_the_other_routes(invented):
    oral = fetch_label("diclofenac")
    assert (oral.product, oral.other_routes) == ("Diclofenac Potassium", ("topical",))
    assert fetch_label("diclofenac", "Topical").product == "Diclofenac Sodium"
    with pytest.raises(InputError, match="its routes are: topical, oral"):
        fetch_label("diclofenac", "nasal")


def test_drugs_that_no_vocabulary_has_are_found_by_brand_or_by_product(invented):
    assert fetch_label("Quorvex").ingredients == ("zorblaximab",)
    assert fetch_label("newdrugide").date == "2025-01-01"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ('x" OR openfda.route:"oral', "no label"),
        ("naïvé\\", "no label"),
        ("NSAIDs", "class of drugs"),
        (" ", "no drug"),
    ],
)
def test_a_name_that_has_no_label_is_refused_and_never_alters_the_search(invented, name, message):
    with pytest.raises(InputError, match=message):
        fetch_label(name)


def test_a_label_is_kept_for_a_week_and_an_older_copy_serves_when_openfda_fails(invented, monkeypatch):
    first, asked = fetch_label("lisinopril"), len(invented.received)
    assert (fetch_label("Lisinopril"), len(invented.received)) == (first, asked)
    monkeypatch.setattr(fetching, "_FRESH_FOR", timedelta(0))
    invented.faults.append((429, b""))
    old = fetch_label("lisinopril")
    assert (old.sections, "limiting requests" in old.warning) == (first.sections, True)
    assert fetch_label("lisinopril").warning is None


@pytest.mark.parametrize("fault", [(200, b"<html>Sign in</html>"), (404, b"Not found"), (200, b'{"results": 3}')])
def test_a_reply_from_something_else_is_not_taken_for_no_label(invented, fault):
    invented.faults.append(fault)
    with pytest.raises(LabelUnavailableError, match="not openFDA's"):
        fetch_label("lisinopril")


def test_the_command_prints_the_product_the_passages_and_the_boxed_warning(invented):
    printed = CliRunner().invoke(build_app(), ["label", "lisinopril", "--with", "naproxen", "--with", "gout"]).stdout
    for words in ("Label of 2026-01-01", "setid=0000", "NSAIDs blunt it", "Invented box", "No passage names gout"):
        assert words in printed
    as_json = CliRunner().invoke(build_app(), ["label", "lisinopril", "--json"]).stdout
    assert json.loads(as_json)["sections"]["boxed_warning"] == "Invented box."


def test_real_labels(real):
    advil = fetch_label("Advil")
    assert (advil.ingredients, advil.sold, advil.date) == (("ibuprofen",), "over the counter", "2015-05-11")
    (first, *_) = passages_on(fetch_label("paracetamol"), "Coumadin")
    assert (first.section, first.text[slice(*first.marks[-1])]) == ("Ask a doctor or pharmacist", "warfarin")
    assert fetch_label("warfarin").sold == "prescription"
    efavirenz = fetch_label("efavirenz")
    passages = [each for term in ("pregnancy", "voriconazole") for each in passages_on(efavirenz, term)]
    whole = " ".join(efavirenz.sections.values())
    assert {each.term for each in passages} == {"pregnancy", "voriconazole"}
    assert all(each.text.strip("… ") in whole and len(each.text) < 600 for each in passages)


@pytest.mark.parametrize("name", ["error_400_bad_sort", "error_403_invalid_key", "error_500_unbalanced_quote"])
def test_recorded_errors(real, real_data, name):
    status = int(name.split("_")[1])
    real.faults.append((status, (real_data / "openfda" / f"{name}.json").read_bytes()))
    with pytest.raises(LabelUnavailableError, match=f"HTTP status {status}"):
        fetch_label("warfarin")
    real.faults += [(404, (real_data / "openfda" / "no_match_404.json").read_bytes())] * 3
    with pytest.raises(InputError, match="no label of warfarin"):
        fetch_label("warfarin")
