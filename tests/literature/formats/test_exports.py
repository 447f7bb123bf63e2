"""What databases and reference managers export: each paper keeps its own identity, year and standing."""

import json

import pytest

from medprobe.literature.corpus.catalogue import add_files
from medprobe.literature.records import Record
from tests.literature.samples import add, result, stored
from tests.support.claim_files import workbook


@pytest.fixture
def imported(tmp_path):
    def imported(*contents):
        paths = [tmp_path / f"{number}.dat" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        imported.warnings = add_files("c", paths).warnings
        return stored("c")

    return imported


def ris(**tags):
    return "".join(f"{tag}  - {value}\n" for tag, value in {"TY": "JOUR", **tags, "ER": ""}.items())


@pytest.mark.parametrize(
    "text",
    [
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Ek, A\n   Lund, B\nTI Gout in Malmö\n"
        "AB Vitamin B12 eased\n   50% of cases.\nPY 2021\nDI 10.5555/a\nPM 11\nER\n\nEF",
        "PT\tTI\tAB\tPY\tDI\tPM\nJ\tGout in Malmö\tVitamin B12 eased 50% of cases.\t2021\t10.5555/a\t11\n",
        "%0 Journal Article\n%T Gout in Malmö\n%D 2021\n%R 10.5555/a\n%M 11\n%W NLM\n"
        "%X Vitamin B<sub>12</sub> eased\n50% of cases.\n",
        "<?xml version='1.0'?><xml><records><record><rec-number>7</rec-number><titles><title><style>Gout in Malmö"
        "</style></title></titles><dates><year>2021</year></dates><accession-num>11</accession-num><abstract>Vitamin "
        "B12 eased 50% of cases.</abstract><electronic-resource-num>10.5555/a</electronic-resource-num>"
        "<remote-database-provider>NLM</remote-database-provider></record></records></xml>",
        '@string{j = "J"}\n@ARTICLE{ek,\n Title = {{Gout} in Malm{\\"o}},\n journal = j, year = 2021, pmid = {11},\n'
        " doi = {10.5555/a},\n abstract = {Vitamin B$_{12}$ \\emph{eased}\n 50% of cases.}\n}\n",
        ris(
            TI="<i>Gout</i> in Malm&ouml;",
            AB="Vitamin B<sub>12</sub> eased 50% of cases.",
            PY=2021,
            DO="10.5555/a",
            PM=11,
        ),
        "PMID- 11\nDP  - 2021\nTI  - Gout in Malmö\nAB  - Vitamin B<inf>12</inf> eased 50% of cases.\n"
        "LID - 10.5555/a [doi]",
    ],
)
def test_one_paper_in_each_export(imported, text):
    assert imported(text) == [Record("Gout in Malmö", "Vitamin B12 eased 50% of cases.", 11, 2021, "10.5555/a")]


def test_a_broken_bibtex_entry_or_a_repeated_key_costs_no_other(imported):
    records = imported("@article{a, title = {One}}\n@article{a, title = {Two\n@article{a, title = {Three}}\n")
    assert [record.title for record in records] == ["One", "Three"]
    assert "well-formed" in imported.warnings[0]


@pytest.mark.parametrize(
    ("tags", "pmid"),
    [
        ({"DB": "Medline", "ID": 12}, None),
        ({"DB": "Medline", "ID": 12, "AN": 345}, 345),
        ({"DB": "Ovid MEDLINE(R)", "ID": 31234567}, 31234567),
        ({"DB": "Embase, Medline", "AN": 612345678}, None),
        ({"DB": "Scopus", "C2": 345}, 345),
    ],
)
def test_a_record_number_is_no_pmid(imported, tags, pmid):
    assert imported(ris(TI="Gout", **tags))[0].pmid == pmid


def test_a_corpus_that_holds_a_record_number_as_a_pmid_can_be_searched_and_extended(imported):
    add("c", Record("Colchicine in gout", "", 12, 2021, "10.5555/a1"))
    again = ris(TI="Colchicine in gout", DB="Medline", DO="10.5555/a1", ID=12)
    assert len(imported(again, ris(TI="Budesonide in asthma", DB="Medline", DO="10.5555/b2", ID=12))) == 2
    assert result("c", "gout", "colchicine").count == result("c", "asthma", "budesonide").count == 1


def test_papers_that_share_a_doi_stay_apart_and_each_is_known_again(imported):
    parts = [ris(TI=f"Part {number}", DO="10.5555/book") for number in range(60)]
    later = ris(TI="PART 1: a subtitle.", AB="Pain.", DO="10.5555/book", PM=5)
    records = imported("".join(parts), "".join(reversed(parts)), later)
    assert len(records) == 60
    assert (records[-1].pmid, records[-1].abstract) == (5, "Pain.")


@pytest.mark.parametrize(
    ("fields", "retracted"),
    [
        ({"pubTypeList": {"pubType": ["Retracted Publication", "Journal Article"]}}, True),
        ({"pubtype": "journal article", "Document Type": "Article, Retracted Publication"}, True),
        ({"publicationTypes": "['D016441:Retracted Publication']"}, True),
        ({"type": "Retracted"}, True),
        ({"commentCorrectionList": {"commentCorrection": [{"type": "Retraction in"}]}}, True),
        ({"type": "Review", "keywords": "retraction"}, False),
    ],
)
def test_retractions(imported, fields, retracted):
    text = json.dumps({"resultList": {"result": [{"title": "Gout", **fields}]}}, indent=1)
    assert imported(text)[0].retracted is retracted


@pytest.mark.parametrize("heading", ["Published Year", "Year of publication", "Date Published", "coverDate", "Yr"])
def test_the_year_of_publication_and_no_other(imported, heading):
    assert imported(f"Title,Date Added,{heading}\nGout,2024-01-01,2021\n")[0].year == 2021


def test_every_sheet_and_every_header(imported):
    first = [["pmid", "title"], [1, "A"], ["Title", "PMID"], ["B", 2]]
    records = imported(workbook([["Notes"], ["Searched in May"]], first, [["title", "pmid"], ["C", 3]]))
    assert [(record.pmid, record.title) for record in records] == [(1, "A"), (2, "B"), (3, "C")]
    assert "the sheet “S0”" in imported.warnings[0]


def test_a_date_as_a_serial_number_and_text_from_a_terminal(imported):
    assert imported("title,date\n\x1b[32mGout\x1b[0m,44269\n") == [Record("Gout", "", year=2021)]
