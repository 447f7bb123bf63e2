import gzip
import json

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from medprobe.errors import InputError
from medprobe.literature.corpus.catalogue import add_files
from medprobe.literature.formats import xml as read_xml
from medprobe.literature.formats.detection import open_entries
from medprobe.literature.records import Record, first_year, make_record, read_pmid
from medprobe.literature.sources import find_corpus
from medprobe.progress import silent
from tests.literature.samples import result, stored
from tests.support.pubmed_server import Paper, article_set

TITLE, ABSTRACT = "Gout in Malmö.", "Pain was common, and so was fever."
FILES = {
    "PubMed XML": article_set(Paper(11, 2016, TITLE, ABSTRACT).xml()),
    "MEDLINE": f"\nPMID- 11\nDP  - 2016 Jan\nTI  - {TITLE}\nAB  - Pain was common, and\n      so was fever.\n",
    "RIS": (
        f"TY  - JOUR\nT1  - {TITLE}\nN2  - Pain was common,\nand so was fever.\n"
        "Y1  - 2016//\nAN  - 11\nDB  - PubMed\nER  - \n"
    ),
    "PubMed abstract text": (
        f"1. J Made Up. 2016 Jan;1(1):1999-2001.\n\n{TITLE}\n\nEk A(1), Lund B.\n\n"
        "Author information:\n(1)Asthma Unit.\n\n"
        "Pain was common, and so\nwas fever.\n\n© 2015 Nobody.\n\nPMID: 11 [Indexed for MEDLINE]\n\n"
        "Conflict of interest statement: None.\n"
    ),
    "table": f'My search\n\nPMID;Title;Abstract;Publication Year\n11.0;{TITLE};"{ABSTRACT}";2016\n',
    "JSON": json.dumps(
        {"articles": [{"PMID": 11, "Title": TITLE, "Abstract": [ABSTRACT], "date": "2016-01-02"}]}, indent=1
    ),
    "JSON Lines": json.dumps({"pmid": "11", "title": TITLE, "abstract": ABSTRACT, "year": 2016}) + "\n",
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "packed, with a BOM": lambda text: gzip.compress(text.encode("utf-8-sig")),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="records.dat"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def entries(path):
    with open_entries(path, silent) as (format_, found):
        return format_, list(found)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format_", FILES)
def test_every_format_is_told_by_content_and_reads_alike(save, format_, saving):
    found, [record] = entries(save(SAVINGS[saving](FILES[format_])))
    assert (found, record[:4]) == (format_, (TITLE, ABSTRACT, 11, 2016))


def test_text_that_went_through_a_word_processor_or_a_web_page(save):
    medline = FILES["MEDLINE"].replace("AB  - ", "AB\xa0 \u2013 ")
    table = f'pmid,title,abstract,year\n11,<i>Gout</i> in Malm&ouml;.,"{ABSTRACT}",2016\n'
    for text in (medline, table):
        assert entries(save(text))[1] == [Record(TITLE, ABSTRACT, 11, 2016)]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["PubMed ID", "Article Title", "Abstract", "Year"], [11, TITLE, ABSTRACT, 2016]):
        book.active.append(row)
    book.save(tmp_path / "records.xlsx")
    assert entries(tmp_path / "records.xlsx")[1] == [Record(TITLE, ABSTRACT, 11, 2016)]


@pytest.mark.parametrize(
    ("name", "read", "records"),
    [
        ("abstract-text.txt", 26, 26),
        ("book.xml", 1, 1),
        ("efetch.xml", 2, 2),
        ("medline-named.ris", 50, 50),
        ("medline.txt", 3, 3),
        ("no-abstracts.csv", 10, 10),
        ("no-pmids.ris", 46, 46),
        ("update-excerpt.xml.gz", 32, 31),
    ],
)
def test_real_exports(real_data, name, read, records):
    report = add_files("c", [real_data / "pubmed" / "exports" / name])
    assert (report.files[0].read, report.corpus.records, report.files[0].without_year) == (read, records, 0)
    assert any("no abstracts" in warning for warning in report.warnings) == name.endswith(".csv")
    assert not any("Author information" in record.abstract for record in stored("c"))


def test_a_real_csv_export_does_not_wipe_out_the_same_papers_abstracts(real_data):
    exports = real_data / "pubmed" / "exports"
    before = add_files("c", [exports / "medline-named.ris"]).corpus
    after = add_files("c", [exports / "no-abstracts.csv"])
    assert after.files[0].added < 10
    assert after.corpus.without_abstract == before.without_abstract + after.files[0].added


def test_trimming_changes_nothing(real_data):
    text = gzip.decompress((real_data / "pubmed" / "exports" / "update-excerpt.xml.gz").read_bytes()).decode()
    chunks = [text[start : start + 7001] for start in range(0, len(text), 7001)]
    assert list(read_xml.read_articles(chunks, "x")) == list(read_xml.read_articles([text], "x", trim=False))


def test_markup_sections_free_text_dates_and_cited_pmids(save):
    article = """<PubmedArticle><MedlineCitation><PMID Version="1">5</PMID><Article><Journal><JournalIssue><PubDate>
      <MedlineDate>Winter 2016</MedlineDate></PubDate></JournalIssue></Journal>
      <ArticleTitle><i>On</i> anaemia</ArticleTitle>
      <Abstract><AbstractText Label="AIM">To see</AbstractText>
      <AbstractText>Vitamin B<sub>12</sub> helped.</AbstractText>
      </Abstract><AuthorList/><PublicationTypeList><PublicationType>Meta-Analysis</PublicationType></PublicationTypeList>
      </Article><CommentsCorrectionsList><CommentsCorrections RefType="Cites"><PMID>9</PMID></CommentsCorrections>
      </CommentsCorrectionsList></MedlineCitation></PubmedArticle>"""
    add_files("c", [save(article_set(article))])
    found = result("c", "anaemia", "vitamin B12")
    assert (found.periods["2015-2019"], found.pmids) == (1, {"2015-2019": ["5"]})
    assert stored("c")[0].label == "Meta-analysis"


@pytest.mark.parametrize(
    ("date", "year"), [("2016 Dec-2017 Jan", 2016), ("03/04/1999", 1999), ("20210607", 2021), ("n.d.", None)]
)
def test_first_year(date, year):
    assert first_year(date) == year


@pytest.mark.parametrize(
    ("text", "pmid"),
    [
        ("PMID: 12", 12),
        ("30,922,926", 30922926),
        ("https://pubmed.ncbi.nlm.nih.gov/77/", 77),
        ("3.09E+07", None),
        ("3.0922926E+07", 30922926),
        ("PMC12", None),
    ],
)
def test_pmids(text, pmid):
    assert read_pmid(text) == pmid


@pytest.mark.parametrize(
    "text",
    [
        FILES["MEDLINE"] + "PT  - Retracted Publication\n",
        FILES["PubMed abstract text"].replace("Ek A(1), Lund B.\n", "Ek A.\n\nRetraction in\n    J Made Up. 2017.\n"),
        '{"title": "Gout", "retracted": true}',
        '{"title": "RETRACTED: Gout"}',
    ],
)
def test_retractions(save, text):
    assert entries(save(text))[1][0].retracted


def test_bad_lines_are_reported_and_the_rest_is_kept(save):
    lines = [
        "{oops",
        '{"pmid": 1, "title": "A \\ud800"}',
        '{"pmid": 2}',
        "[" * 100_000,
        json.dumps({"title": "x" * 200_001}),
    ]
    report = add_files("c", [save("\n".join([FILES["JSON Lines"], *lines]))])
    assert report.corpus.records == 2
    assert [(entry.line, entry.reason[:10]) for entry in report.files[0].skipped] == [
        (3, "not valid "),
        (5, "neither a "),
        (6, "not valid "),
        (7, "longer tha"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Dear all,\nsee you soon.\n", "not a file of records"),
        ("<html><body>Sign in</body></html>", "not PubMed's XML"),
        (FILES["PubMed XML"][:-10], "cut off"),
        (gzip.compress(FILES["JSON Lines"].encode() * 9)[:-9], "cut off"),
        (FILES["JSON"][:-5], "not valid JSON at line"),
        ("[" * 100_000, "not valid JSON"),
        ('[{"name": "x"}]', "no record that can be read"),
        (article_set("<PubmedArticle>" + "<a>" * 5000), "not well-formed"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_and_leaves_no_corpus(save, content, cause):
    with pytest.raises(InputError, match=cause):
        add_files("c", [save(content)])
    assert find_corpus("c") is None


def test_entities_are_neither_read_nor_expanded(save):
    private = save("private words", "private.txt")
    body = article_set(Paper(1, 2016, "TITLE").xml()).partition("\n")[2].replace("TITLE", "Gout &e;")
    with pytest.raises(InputError, match="entities"):
        add_files("c", [save(f'<!DOCTYPE x [<!ENTITY e SYSTEM "{private.as_uri()}">]>{body}')])
    definitions = save('<!ENTITY e "private words">', "other.dtd")
    [record] = entries(save(f'<!DOCTYPE x SYSTEM "{definitions.as_uri()}">{body}'))[1]
    assert "private" not in record.title


def test_a_dtd_is_never_opened(save):
    body = FILES["PubMed XML"].partition("\n")[2]
    for address in (save("<!BROKEN", "broken.dtd").as_uri(), "http://127.0.0.1/pubmed.dtd"):
        assert entries(save(f'<!DOCTYPE x PUBLIC "-//NLM" "{address}">{body}'))[1][0].title == TITLE


PIECES = st.sampled_from(
    ["\n", "\n\n", "<", '"', "{", "]", "PMID- ", "PMID: 3\n", "TY  - ", "AB  -", "\x00", "&", "9" * 30, ";"]
)


@settings(derandomize=True, deadline=None, max_examples=400, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(list(FILES.values())),
    st.lists(st.tuples(st.integers(0, 500), st.integers(0, 40), PIECES | st.text(max_size=5)), max_size=5),
)
def test_damaged_files_give_records_or_a_clear_refusal(save, text, edits):
    for start, length, inserted in edits:
        text = text[: start % (len(text) + 1)] + inserted + text[start % (len(text) + 1) + length :]
    try:
        _, found = entries(save(text))
    except InputError as error:
        assert "records.dat" in str(error)
    else:
        assert all(entry.year is None or 1600 <= entry.year < 2200 for entry in found if isinstance(entry, Record))


@settings(derandomize=True, max_examples=300)
@given(st.text(" ab\t\n\x00\x1c\x85\xa0\u2009\u200b\u3000é") | st.text())
def test_spacing_is_tidied_as_splitting_into_words_would(text):
    assert make_record(1, "Title", text).abstract == " ".join(text.replace("\x00", "").split())
