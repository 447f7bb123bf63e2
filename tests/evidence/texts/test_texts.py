"""Reference texts and papers, cut into sentences that stand alone. The pages and papers are invented."""

import io
import tarfile

import pytest

import medprobe
from medprobe.claims import Term
from medprobe.errors import InputError
from medprobe.evidence import catalogue
from medprobe.evidence.sources import SOURCES
from medprobe.evidence.texts.excerpts import in_paper
from medprobe.evidence.texts.pages import Page, open_pages, write_pages
from medprobe.evidence.texts.topics import standing_alone
from medprobe.literature.mentions import wording_of
from medprobe.literature.records import Record
from medprobe.progress import silent
from medprobe.runs.store import load_run

PAGE = """<Document url="https://example.org/zorbitis"><Focus>Zorbitis</Focus><QAPairs>
<QAPair><Question qtype="symptoms">What are the symptoms?</Question>
<Answer>Symptoms include - Fever - Hiccups</Answer></QAPair>
<QAPair><Question qtype="research">What is being studied?</Question>
<Answer>Zorbitis causes deafness.</Answer></QAPair>
</QAPairs></Document>"""


def archive_of(page):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("MedQuAD/1/page.xml")
        member.size = len(page)
        archive.addfile(member, io.BytesIO(page.encode()))
    return packed.getvalue()


def wording(text):
    return wording_of(Term(text), "concept", lambda _: [text], lambda _: False)


@pytest.mark.parametrize(
    ("text", "section", "last"),
    [
        ("Gout is common. It causes pain.", None, "[Gout] causes pain."),
        ("Aspirin is a drug. It causes bleeding.", None, "It causes bleeding."),
        ("This condition can lead to stones.", None, "[Gout] can lead to stones."),
        ("Symptoms include - pain - redness", "symptoms", "Symptoms [of Gout] include … redness"),
        ("Gout can be among symptoms of many ills. These include stones.", None, "These include stones."),
        ("Symptoms of gout vary. They include pain.", None, "[Symptoms of Gout] include pain."),
        ("Symptoms include nausea.", "treatment", "Symptoms include nausea."),
    ],
)
def test_the_topic_is_put_in_brackets_only_where_it_is_meant(text, section, last):
    assert list(standing_alone(text, "Gout", section))[-1] == last


def test_a_paper_is_read_from_its_end_and_through_its_own_abbreviation():
    abstract = "Heart failure (HF) is common. Anaemia is too. Anaemia worsened HF."
    record = Record("Anaemia in heart failure", abstract, 7)
    found = in_paper(record, "ours", wording("heart failure"), wording("anaemia"))
    assert [(each.terms, each.quote.pmid) for each in found] == [
        (("HF", "Anaemia"), 7),
        (("heart failure", "Anaemia"), 7),
    ]


def test_a_page_gives_evidence_with_its_address_but_not_from_a_section_on_research(add_source):
    add_source("medquad", archive_of(PAGE), "medquad.tar.gz")
    text = "subject,relation,object\nzorbitis,has_symptom,hiccups\nzorbitis,causes,deafness"
    symptom, cause = load_run(medprobe.verify(text=text, literature="none", reader="builtin").id).claims
    assert cause.sentences.evidence == ()
    assert [(item.source, item.url, item.text, item.bundled) for item in symptom.sentences.evidence] == [
        ("MedQuAD: Zorbitis", "https://example.org/zorbitis", "Symptoms [of Zorbitis] include … Hiccups", False)
    ]


@pytest.mark.parametrize(
    "content",
    [archive_of(PAGE)[:100], archive_of("<Document/>"), b"<html>Sign in</html>"],
    ids=["cut off", "no page", "a web page"],
)
def test_a_bad_archive_leaves_the_installed_pages(add_source, content):
    add_source("medquad", archive_of(PAGE), "medquad.tar.gz")
    before = catalogue.list_sources()
    with pytest.raises(InputError, match="as published"):
        add_source("medquad", content, "bad.tar.gz")
    assert catalogue.list_sources() == before


def quotes_in(page, add_source, first, second):
    add_source("medquad", archive_of(page), "medquad.tar.gz")
    with catalogue.pages_of(SOURCES["medquad"]) as pages:
        return [(quote.text, quote.citation) for quote in pages.sentences(wording(first), wording(second), 10)]


@pytest.mark.parametrize(
    ("answer", "citation"),
    [
        ("Zorbitis brings hiccups.", None),
        ("This disease brings hiccups.", "Adapted from MedQuAD: Zorbitis"),
        ("Symptoms include - Fever - Hiccups", "Listed under Symptoms in MedQuAD: Zorbitis"),
        ("Zorbitis brings - Fever - Hiccups", "Listed in MedQuAD: Zorbitis"),
    ],
)
def test_only_a_pages_own_words_are_a_quotation(add_source, answer, citation):
    page = PAGE.replace("Symptoms include - Fever - Hiccups", answer)
    [(text, found)] = quotes_in(page, add_source, "zorbitis", "hiccups")
    assert (found, text in page) == (citation, citation is None)


@pytest.mark.parametrize(
    "page",
    [
        '<doc><doctitle-focus>Zorbitis</doctitle-focus><qaPairs><pair><question qtype="information">What?</question>'
        "<answer>Zorbitis brings hiccups.</answer></pair></qaPairs></doc>",
        '<Document source="CDC"><Focus/><QAPair><Question qtype="information">What?</Question>'
        "<Answer>Zorbitis brings hiccups. This disease brings hiccups.</Answer></QAPair></Document>",
    ],
    ids=["older layout", "no title"],
)
def test_every_layout_of_page_is_read(add_source, page):
    assert quotes_in(page, add_source, "zorbitis", "hiccups") == [("Zorbitis brings hiccups.", None)]


def test_the_page_about_the_term_comes_before_hundreds_of_others(tmp_path):
    others = [Page(f"Topic {number}", None, ["Gout or pain."]) for number in range(300)]
    own = Page("Gout", None, ["Attacks of gout bring sudden pain."])
    write_pages(tmp_path / "pages.sqlite", "Ours", "1", [*others, own], silent)
    with open_pages(tmp_path / "pages.sqlite", "Ours") as pages:
        assert pages.sentences(wording("gout"), wording("pain"), 100)[0].source == "Ours: Gout"


@pytest.mark.parametrize("mend", ["remove", "replace"])
def test_damaged_pages_are_listed_as_such_and_can_be_removed_or_replaced(add_source, home, mend):
    add_source("medquad", archive_of(PAGE), "medquad.tar.gz")
    (home / "knowledge" / "medquad.sqlite").write_bytes(b"damaged" * 1000)
    assert [info.name for info in catalogue.list_sources() if info.problem] == ["medquad"]
    run = load_run(medprobe.verify(text="zorbitis -> hiccups", literature="none", reader="builtin").id)
    assert any("medquad.sqlite is damaged" in warning for warning in run.info.warnings)
    if mend == "remove":
        catalogue.remove("MedQuAD")
    else:
        add_source("medquad", archive_of(PAGE), "medquad.tar.gz")
    [info] = (info for info in catalogue.list_sources() if info.name == "medquad")
    assert (info.problem, info.installed) == (None, mend == "replace")
