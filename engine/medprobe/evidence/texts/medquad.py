"""MedQuAD's archive of NIH's pages for patients."""

import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from medprobe.errors import InputError
from medprobe.evidence.texts.pages import Page
from medprobe.evidence.texts.topics import standing_alone
from medprobe.files.limits import MEGABYTE
from medprobe.files.streams import open_file
from medprobe.progress import Progress

_LARGEST_PAGE = 2 * MEGABYTE
# The others describe tests, research, inheritance and the like. None stands for a section on everything.
_SECTIONS = {
    "information": None,
    "symptoms": "symptoms",
    "complications": "complications",
    "outlook": "complications",
    "causes": "causes",
    "susceptibility": "causes",
    "genetic changes": "causes",
    "prevention": "prevention",
    "treatment": "treatment",
}
# Many sections end with a table from HPO, flattened beyond reading, or with a list of links.
_APPENDIX = re.compile(r"(?:The Human Phenotype Ontology provides|These resources address).*|^Key Points", re.DOTALL)
_AROUND_A_NAME = re.compile(r"^(?:What I need to know about|Parasites -) | \(.*|:.*")


def _page(content: bytes) -> Page:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    # A few pages have an older layout, and a few no title.
    title = " ".join((root.findtext("Focus") or root.findtext("doctitle-focus", "")).split())
    topic = _AROUND_A_NAME.sub("", title)
    sentences: list[str] = []
    for pair in root.iter("QAPair", "pair"):
        parts = {part.tag.lower(): part for part in pair.iterchildren("*")}
        if {"question", "answer"} <= parts.keys() and (kind := parts["question"].get("qtype", "")) in _SECTIONS:
            sentences += standing_alone(_APPENDIX.sub("", parts["answer"].text or ""), topic, _SECTIONS[kind])
    url = root.get("url", "")
    statements = [sentence for sentence in dict.fromkeys(sentences) if not sentence.endswith("?")]
    return Page(
        title or root.get("source", "no title"), url if url.startswith(("http://", "https://")) else None, statements
    )


def read_medquad(path: Path, progress: Progress) -> Iterator[Page]:
    size = path.stat().st_size
    try:
        with open_file(path) as file, tarfile.open(fileobj=file) as archive:
            for member in archive:
                progress("Reading MedQuAD", file.tell(), size)
                is_page = member.isfile() and member.name.endswith(".xml") and member.size <= _LARGEST_PAGE
                if is_page and (content := archive.extractfile(member)) and (page := _page(content.read())).sentences:
                    yield page
    except (tarfile.TarError, EOFError, OSError, zlib.error, etree.XMLSyntaxError):
        raise InputError(f"{path.name} is damaged or is no tar archive; give MedQuAD's .tar.gz as published.") from None
