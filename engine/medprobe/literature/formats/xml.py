"""PubMed XML (baseline and update files, and what efetch returns) and EndNote XML."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from lxml import etree

from medprobe.errors import InputError
from medprobe.literature.formats.tagged import from_pubmed, pmid_among
from medprobe.literature.records import Deletion, Entry, make_record, read_pmid
from medprobe.parsing.folding import without_markup

MAX_ARTICLE_CHARACTERS = 30_000_000

_ENTRIES = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")
_LONGEST_TRIMMED = 5_000_000
_ARTICLE_END = "</PubmedArticle>"
ENDNOTE = re.compile(r"<xml>\s*<records>")
_PUBMED = re.compile(r"<(?:Pubmed(?:Book)?Article|DeleteCitation)")
# In the order of NLM's DTD. These hold two thirds of a file and nothing that a corpus keeps.
_UNUSED = [
    (f"<{tag}", f"</{tag}>")
    for tag in (
        "AuthorList",
        "GrantList",
        "MedlineJournalInfo",
        "ChemicalList",
        "MeshHeadingList",
        "KeywordList",
        "History",
    )
]


def _without_unused(article: str) -> str:
    """Cutting text out costs a fraction of building its elements. Anything unusual is left to the parser."""
    if "!" in article and "<!" in article:
        return article
    kept, position = [], 0
    references = article.find("<ReferenceList>")
    limit = references if references >= 0 else len(article)
    for opening, closing in _UNUSED:
        start = article.find(opening, position, limit)
        if start >= 0 and (end := article.find(closing, start)) >= 0 and article[article.find(">", start) - 1] != "/":
            kept.append(article[position:start])
            position = end + len(closing)
    # Reference lists nest, and come last.
    if position <= references < (end := article.rfind("</ReferenceList>")):
        kept.append(article[position:references])
        position = end + len("</ReferenceList>")
    return "".join([*kept, article[position:]])


def _trimmed(chunks: Iterator[str]) -> Iterator[str]:
    rest = ""
    for chunk in chunks:
        *articles, rest = (rest + chunk).split(_ARTICLE_END)
        # A book has the same lists in another order, and may stand before the article in the same piece.
        pieces = [text if "BookDocument" in text else _without_unused(text) for text in articles]
        yield _ARTICLE_END.join([*pieces, ""])
        if len(rest) > _LONGEST_TRIMMED:
            # Trimming needs an article from its start, so the parser takes the remainder as it comes.
            yield rest
            yield from chunks
            return
    yield rest


def _text(element: Any) -> str:
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""


def _children(element: Any) -> dict[str, Any]:
    return {} if element is None else {child.tag: child for child in element}


def _abstract(element: Any) -> str:
    sections = [] if element is None else [_text(part).strip() for part in element.iterchildren("AbstractText")]
    # A section without a full stop must not run on into the next.
    closed = [text if text.endswith((".", "?", "!")) else f"{text}." for text in sections[:-1] if text]
    return " ".join(closed + sections[-1:])


def _date(element: Any) -> str:
    parts = _children(element)
    return _text(parts.get("Year")) or _text(parts.get("MedlineDate"))


def _edition(citation: dict[str, Any]) -> str:
    pmid, revised = citation.get("PMID"), _children(citation.get("DateRevised"))
    version = "1" if pmid is None else pmid.get("Version", "1")
    return f"{version:0>3}:" + "".join(_text(revised.get(part)).zfill(2) for part in ("Year", "Month", "Day"))


def _doi(elements: Iterable[Any], attribute: str) -> str:
    return next((_text(element) for element in elements if element.get(attribute) == "doi"), "")


def _article(element: Any) -> Entry:
    parts = _children(element)
    citation = _children(parts.get("MedlineCitation"))
    article = _children(citation.get("Article"))
    issue = _children(_children(article.get("Journal")).get("JournalIssue"))
    notes = citation.get("CommentsCorrectionsList", ())
    return make_record(
        None,
        _text(article.get("ArticleTitle")) or _text(article.get("VernacularTitle")),
        _abstract(article.get("Abstract")),
        pmid=_text(citation.get("PMID")),
        date=_date(issue.get("PubDate")) or _date(article.get("ArticleDate")),
        doi=_doi(_children(parts.get("PubmedData")).get("ArticleIdList", ()), "IdType"),
        types=[_text(kind) for kind in article.get("PublicationTypeList", ())],
        retracted=any(note.get("RefType") == "RetractionIn" for note in notes),
        edition=_edition(citation),
        # PubMed has errata without any text, and a corpus should be as large as NLM says.
        may_be_empty="PMID" in citation,
    )


def _book(element: Any) -> Entry:
    document = _children(element.find("BookDocument"))
    book = _children(document.get("Book"))
    return make_record(
        None,
        _text(document.get("ArticleTitle")) or _text(book.get("BookTitle")),
        _abstract(document.get("Abstract")),
        pmid=_text(document.get("PMID")),
        # The date of a series such as GeneReviews is that of its first chapter.
        date=_date(document.get("ContributionDate")) or _date(book.get("PubDate")),
        types=[_text(kind) for kind in element.iterfind("BookDocument/PublicationType")],
        edition=_edition(document),
    )


def _endnote_record(element: Any) -> Entry:
    def texts(*paths: str) -> list[str]:
        return [_text(found) for path in paths for found in element.iterfind(path)]

    origin = " ".join(texts("remote-database-name", "remote-database-provider"))
    return make_record(
        None,
        without_markup(" ".join(texts("titles/title"))),
        without_markup(" ".join(texts("abstract"))),
        pmid=pmid_among(texts("accession-num") if from_pubmed(origin) else [], texts("accession-num", "urls//url")),
        date=" ".join(texts("dates/year", "dates/pub-dates/date")),
        doi=" ".join(texts("electronic-resource-num")),
        types=texts("work-type"),
    )


def _entries(element: Any) -> list[Entry]:
    if element.tag == "record":
        return [_endnote_record(element)]
    if element.tag == "PubmedArticle":
        return [_article(element)]
    if element.tag == "PubmedBookArticle":
        return [_book(element)]
    return [Deletion(pmid) for child in element.iterchildren("PMID") if (pmid := read_pmid(_text(child)))]


def read_articles(chunks: Iterable[str], name: str, *, trim: bool = True) -> Iterator[Entry]:
    """Stream the records and deletions. No DTD is fetched, and a file that declares entities is refused."""
    rest = iter(chunks)
    head = next(rest, "").lstrip("\ufeff \t\n")
    if "<!ENTITY" in head:
        raise InputError(f"{name} declares XML entities, which PubMed's files never do; export it from PubMed again.")
    endnote = ENDNOTE.search(head) is not None
    if not endnote and not _PUBMED.search(head):
        raise InputError(f"{name} is XML or a web page, but not PubMed's XML; save the records in the format PubMed.")
    # Not collect_ids=False: that makes libxml2 load the DTD after all.
    parser: Any = etree.XMLPullParser(
        tag="record" if endnote else _ENTRIES,
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    pending = 0
    whole = chain([head], rest)
    try:
        for piece in _trimmed(whole) if trim and not endnote else whole:
            parser.feed(piece.encode("utf-8", "replace"))
            pending += len(piece)
            for _, element in parser.read_events():
                yield from _entries(element)
                pending = 0
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
            if pending > MAX_ARTICLE_CHARACTERS:
                raise InputError(
                    f"{name} has a record of more than {MAX_ARTICLE_CHARACTERS:,} characters, which is the limit; "
                    "check that it is the right file."
                )
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is cut off or is not well-formed XML; download or save it again.") from error
