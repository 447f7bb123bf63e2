"""Reading what E-utilities send back, where a failure often arrives as a success."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from medprobe.errors import InputError
from medprobe.literature.formats.xml import read_articles
from medprobe.literature.pubmed.http import PubMedError
from medprobe.literature.records import Record

_NUMBER = re.compile(r"[0-9]{1,10}")
_HARMLESS = re.compile(r"No items found|Restrictions achieved|start and count adjusted", re.IGNORECASE)
_EMPTY_SET = re.compile(r"<PubmedArticleSet\s*/>|<PubmedArticleSet>\s*</PubmedArticleSet>")


@dataclass(frozen=True, slots=True)
class Search:
    """The reply to a search. Its count holds only if the query was not `altered`."""

    count: int
    pmids: list[str]
    # Phrases and words that PubMed does not know or ignores.
    rejected: list[str] = field(default_factory=list)
    # Any other sign that it ran another query than ours.
    rewritten: bool = False
    # PubMed added the fields that it searches for words without a tag.
    mapped: bool = False
    asked_on: str = ""

    @property
    def altered(self) -> bool:
        return bool(self.rejected) or self.rewritten or self.mapped


def _from_xml(body: bytes) -> dict[str, Any]:
    root: Any = etree.fromstring(body, etree.XMLParser(resolve_entities=False, load_dtd=False, no_network=True))

    def texts(path: str) -> list[str]:
        return [element.text or "" for element in root.iterfind(path)]

    return {
        "ERROR": root.find("ERROR") is not None,
        "count": root.findtext("Count"),
        "idlist": texts("IdList/Id"),
        "querytranslation": root.findtext("QueryTranslation"),
        "errorlist": {"phrasesnotfound": texts("ErrorList/PhraseNotFound"), "fieldsnotfound": texts("*/FieldNotFound")},
        "warninglist": {
            "phrasesignored": texts("WarningList/PhraseIgnored"),
            "quotedphrasesnotfound": texts("WarningList/QuotedPhraseNotFound"),
            "outputmessages": texts("WarningList/OutputMessage"),
        },
    }


def read_search(body: bytes) -> Search:
    """An esearch reply in JSON or XML. Raises PubMedError for an error, a web page or half a reply."""
    try:
        is_xml = body.lstrip().startswith(b"<")
        # The text of an error can hold a raw line break.
        result = _from_xml(body.strip()) if is_xml else json.loads(body, strict=False)["esearchresult"]
        if result.get("ERROR"):
            raise PubMedError("PubMed reported an error in its search service.")
        notes = {**(result.get("errorlist") or {}), **(result.get("warninglist") or {})}
        messages = [str(text) for text in notes.pop("outputmessages", ()) if not _HARMLESS.search(str(text))]
        unknown_fields = notes.pop("fieldsnotfound", ())
        pmids = [str(pmid) for pmid in result.get("idlist", ())]
        if not all(_NUMBER.fullmatch(number) for number in (str(result["count"]), *pmids)):
            raise ValueError
        return Search(
            count=int(result["count"]),
            pmids=pmids,
            rejected=[str(phrase) for phrases in notes.values() for phrase in phrases],
            rewritten=bool(messages or unknown_fields),
            mapped="[all fields]" in str(result.get("querytranslation")).lower(),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, etree.XMLSyntaxError):
        raise PubMedError("PubMed's reply was cut off or was not a search result.") from None


def read_records(body: bytes) -> list[Record]:
    """An efetch reply. PubMed leaves out unknown PMIDs without a word."""
    text = body.decode("utf-8", "replace")
    if _EMPTY_SET.search(text):
        return []
    try:
        return [entry for entry in read_articles([text], "The reply") if isinstance(entry, Record)]
    except InputError:
        raise PubMedError("PubMed's reply was cut off or held no records.") from None
