"""Reference texts and papers, cut into sentences that stand alone. The pages and papers are invented."""

import io
import tarfile

import pytest

import medprobe
from medprobe.claims import Term
from medprobe.errors import InputError
from medprobe.evidence import catalogue
from medprobe.evidence.texts.excerpts import in_paper
from medprobe.evidence.texts.topics import standing_alone
from medprobe.literature.mentions import wording_of
from medprobe.literature.records import Record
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
    assert (symptom.verdict.status, cause.verdict.status) == ("supported", "unknown")
    assert [(item.source, item.url, item.text, item.bundled) for item in symptom.verdict.evidence] == [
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
