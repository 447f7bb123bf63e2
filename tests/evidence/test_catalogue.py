"""Adding, downloading and removing sources. The rows below are invented, in each publisher's layout."""

import gzip
import io
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import medprobe
from medprobe.errors import InputError
from medprobe.evidence import catalogue
from medprobe.evidence.facts.formats.hpo import read_hpo
from medprobe.evidence.sources import SOURCES, downloadable
from medprobe.evidence.statements import End, Statement, read_header, read_statements, write_statements
from medprobe.evidence.weights import HINT
from medprobe.extraction.files.claims import read_claims
from medprobe.files.download import DownloadError
from medprobe.files.folders import cache
from medprobe.progress import silent
from medprobe.reference import hpo
from medprobe.runs.store import load_run

DRUGCENTRAL = "DRUG_ID\tDRUG_NAME\tINDICATION_FDB\tUMLS_CUI\tSNOMEDCT_CUI\tDOID\n1\tzorbamycin\tQuux fever\t\t\t\n"
ZORBAMYCIN = {("Quux fever", "treated_by", "zorbamycin")}


def facts_in(name):
    (path,) = (path for path in catalogue.statement_files() if read_header(path).name == name)
    return {(each.subject.name, each.relation, each.object.name) for each in read_statements(path)}


def installed():
    return [info.name for info in catalogue.list_sources() if info.installed and not info.bundled]


def medrt(*associations):
    tags = ("name", "from_name", "to_namespace", "to_name")
    cells = ("".join(f"<{tag}>{cell}</{tag}>" for tag, cell in zip(tags, row, strict=True)) for row in associations)
    return f"<terminology>{''.join(f'<association>{row}</association>' for row in cells)}</terminology>"


@pytest.mark.parametrize(
    "saved",
    [
        DRUGCENTRAL.encode(),
        gzip.compress(DRUGCENTRAL.encode()),
        DRUGCENTRAL.replace("\n", "\r\n").encode("utf-16"),
        DRUGCENTRAL.replace("\t", ";").encode("utf-8-sig"),
    ],
    ids=["plain", "packed", "utf-16", "semicolons"],
)
def test_a_file_reads_alike_however_it_was_saved(add_source, saved):
    assert add_source("DrugCentral", saved).content == "1 fact"
    assert facts_in("drugcentral") == ZORBAMYCIN


def test_a_drug_does_not_get_the_uses_of_its_namesakes_and_partners(real_data):
    catalogue.add("drugcentral", real_data / "knowledge" / "drugcentral.tsv.gz", read_claims)
    statements = SOURCES["drugcentral"].amend(read_statements(catalogue.statement_files()[-1]))
    uses = {(each.object.name, each.subject.name) for each in statements}
    assert uses >= {("voglibose", "Type 2 Diabetes Mellitus"), ("cyclizine", "Motion Sickness")}
    assert uses.isdisjoint(
        {
            ("cisplatin", "Syphilis"),
            ("voglibose", "Gaucher's Disease"),
            ("cisplatin", "Diphtheria"),
            ("atorvastatin", "Hypertension"),
            ("morphine", "Idiopathic Parkinsonism"),
            ("isotretinoin", "Hypertension"),
            ("lithium carbonate", "Osteoarthritis"),
        }
    )


def found(*claim):
    """The facts that bear on one claim."""
    text = "\n".join(map("\t".join, [("subject", "relation", "object"), claim]))
    return load_run(medprobe.verify(text=text, literature="none", reference="none").id).claims[0].facts.evidence


def test_prevention_and_companions_are_no_treatment_even_in_a_copy_of_an_earlier_release(home):
    rows = [("Quux Fever Prevention", "zorbamycin"), ("Prevention of Frob", "mesna"), ("Blorp Tumor", "mesna")]
    earlier = [Statement(End(condition), "treated_by", End(drug), "") for condition, drug in rows]
    write_statements(home / "knowledge" / "drugcentral.jsonl.xz", "drugcentral", "", earlier)
    assert [item.weight for item in found("quux fever", "prevented_by", "zorbamycin")] == [1]
    assert [item.weight for item in found("frob", "prevented_by", "mesna")] == [1]
    assert [item.weight for item in found("quux fever", "treated_by", "zorbamycin")] == [HINT]
    assert [item.weight for item in found("blorp tumor", "treated_by", "mesna")] == [HINT]


def test_warnings_without_their_limits_are_only_hints(add_source):
    columns = "active_ingredient\tcontraindications\tdisease_contraindicated\tfinal_normalized_disease_id"
    add_source("Every Cure", f"{columns}\nzorbamycin\tContraindicated in blorp.\tblorp\t\n")
    add_source("MED-RT", medrt(("CI_with", "zorbamycin", "MeSH", "Blorp")))
    assert installed() == ["medrt", "contraindications"]
    assert {(item.source, item.weight, item.asserted_by) for item in found("blorp", "treated_by", "zorbamycin")} == {
        ("Every Cure", HINT, "model"),
        ("MED-RT", HINT, "curators"),
    }


@pytest.mark.parametrize(("risk", "outcome", "weight"), [("red meat", "tuberculosis", HINT), ("smoking", "stroke", 1)])
def test_a_pair_that_gbd_only_derives_through_another_risk_is_a_hint(risk, outcome, weight):
    assert {item.weight for item in found(risk, "causes", outcome) if item.source.startswith("Global")} == {weight}


def test_a_feature_seen_in_no_patient_hints_at_a_denial(monkeypatch):
    cells = [("", "0/3"), ("NOT", ""), ("", "2/3")]
    rows = [["OMIM:1", "Quux", negated, "HP:1", "", "", "", seen, "", "", "P"] for negated, seen in cells]
    monkeypatch.setattr(hpo, "phenotype_terms", lambda: {"HP:1": ("Itch", ())})
    monkeypatch.setattr(hpo, "annotation_rows", lambda *_: rows)
    monkeypatch.setattr(hpo, "gene_pairs", lambda *_: [])
    read = [(each.relation, each.weight) for each in read_hpo(silent, "")]
    assert read == [("not_has_symptom", HINT), ("not_has_symptom", 1), ("has_symptom", 1)]


@pytest.mark.parametrize("change", ["remove", "replace"])
def test_a_source_takes_its_index_with_it(own_facts, change):
    def indexed():
        return any(b"secretzorb" in path.read_bytes() for path in (cache() / "facts").glob("*.index"))

    own_facts((f"secretzorb {change}", "causes", "quux"))
    assert found(f"secretzorb {change}", "causes", "quux")
    assert indexed()
    catalogue.remove("ours") if change == "remove" else own_facts(("zorb", "causes", "quux"))
    assert not indexed()


def test_only_plain_axioms_are_facts(add_source):
    axioms = (
        "'has symptom' some itch|'has material basis in' some 'Zorb virus'|'has symptom' some (cough or rash)"
        "|'has material basis in' some 'autosomal dominant inheritance'|'disease has location' some skin"
    )
    add_source("do-axioms", f"ID\tLABEL\tSubClass Of [ANON]\nDOID:0\tquux fever\t{axioms}\n")
    assert facts_in("do-axioms") == {("quux fever", "has_symptom", "itch"), ("Zorb virus", "causes", "quux fever")}


def test_medrt_is_read_from_its_archive_and_a_class_warns_for_its_members(add_source):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("notes.txt", "Release notes")
        packed.writestr(
            "Core_MEDRT.xml",
            medrt(
                ("may_treat", "zorbamycin", "MeSH", "Quux fever"),
                ("may_prevent", "zorbamycin", "MeSH", "Frob"),
                ("induces", "zorbamycin", "MeSH", "Itch"),
                ("Parent Of", "Zorbs [EPC]", "RxNorm", "zorbamycin"),
                ("CI_with", "Zorbs [EPC]", "MeSH", "Blorp"),
            ),
        )
    add_source("medrt", archive.getvalue(), "Core_MEDRT_XML.zip")
    warnings = {("Blorp", "should_avoid", drug) for drug in ("Zorbs", "zorbamycin")}
    assert facts_in("medrt") == ZORBAMYCIN | warnings | {
        ("zorbamycin", "causes", "Itch"),
        ("Frob", "prevented_by", "zorbamycin"),
    }


@pytest.mark.parametrize(
    ("name", "file", "fact"),
    [
        ("drugcentral", "drugcentral.tsv.gz", ("Hyperthyroidism", "treated_by", "carbimazole")),
        ("do-axioms", "do-axioms.tsv.gz", ("Mycobacterium tuberculosis", "causes", "tuberculosis")),
        ("diseases", "diseases-knowledge.tsv.gz", ("Cystic fibrosis", "associated_gene", "CFTR")),
    ],
)
def test_the_publishers_files_are_read(real_data, name, file, fact):
    catalogue.add(name, real_data / "knowledge" / file, read_claims)
    assert fact in facts_in(name)


@pytest.mark.parametrize("name", [*(source.name for source in downloadable()), "ours"])
@pytest.mark.parametrize(
    "content",
    [b"", b"<html><body>Sign in</body>", gzip.compress(DRUGCENTRAL.encode())[:-12]],
    ids=["empty", "web page", "cut short"],
)
def test_a_bad_file_is_refused_and_changes_nothing(add_source, own_facts, name, content):
    add_source("drugcentral", DRUGCENTRAL)
    own_facts(("zorb", "causes", "quux"))
    with pytest.raises(InputError):
        add_source(name, content)
    assert installed() == ["drugcentral", "ours"]
    assert (facts_in("drugcentral"), facts_in("ours")) == (ZORBAMYCIN, {("zorb", "causes", "quux")})


def test_a_name_is_only_a_name(add_source, home):
    add_source("../Our list", "subject,relation,object\nzorb,causes,quux\n")
    assert installed() == ["../Our list"]
    assert [path.parent for path in home.rglob("*.xz")] == [home / "knowledge"]
    catalogue.remove("../our list")
    assert installed() == []
    for name in ("../our list", "gbd"):
        with pytest.raises(InputError, match=r"installed|bundled"):
            catalogue.remove(name)


def test_a_failed_download_keeps_neither_the_others_nor_the_old_copy_away(add_source, tmp_path, monkeypatch):
    served = tmp_path / "served"
    served.mkdir()
    (served / "drugcentral").write_text(DRUGCENTRAL, encoding="utf-8")
    (served / "medrt").write_text("<html>Sign in to this network</html>", encoding="utf-8")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for source in downloadable():
            name = source.name
            monkeypatch.setitem(SOURCES, name, replace(source, address=f"http://127.0.0.1:{server.server_port}/{name}"))
        with pytest.raises(
            DownloadError, match=r"Installed DrugCentral.*MedQuAD was not.*404.*MED-RT was not.*sign-in"
        ):
            catalogue.download_recommended()
        assert installed() == ["drugcentral"]
        (served / "drugcentral").write_text("<html>Sign in to this network</html>", encoding="utf-8")
        with pytest.raises(DownloadError):
            catalogue.download_source("drugcentral")
        server.shutdown()
    assert facts_in("drugcentral") == ZORBAMYCIN
