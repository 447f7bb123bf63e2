"""The reference pages that the atlas was read from, loaded from a folder of copies."""

import json
import lzma
import re
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

DAILYMED = "https://dailymed.nlm.nih.gov/dailymed"
MEDQUAD_YEAR = "2019"
MEDQUAD_SOURCES = {
    "CancerGov": "National Cancer Institute",
    "GARD": "GARD",
    "GHR": "Genetics Home Reference",
    "MPlusHealthTopics": "MedlinePlus",
    "NIDDK": "NIDDK",
    "NINDS": "NINDS",
    "NIHSeniorHealth": "NIH Senior Health",
    "NHLBI": "NHLBI",
    "CDC": "CDC",
}


@dataclass(frozen=True)
class Copy:
    """One copy of a page. Its first four fields are the page's line in the atlas."""

    source: str
    title: str
    date: str
    url: str
    sections: dict[str, str]
    collection: str
    aliases: tuple[str, ...] = ()
    route: str = ""


def load_copies(data: Path) -> list[Copy]:
    """Every page under `data`/pages, and MedQuAD's under `data`/knowledge."""
    copies = [
        _copy(path.name.removesuffix(".jsonl.xz"), json.loads(line))
        for path in sorted(data.glob("pages/*.jsonl.xz"))
        for line in lzma.decompress(path.read_bytes()).decode().split("\n")
        if line
    ]
    return copies + list(_medquad(data / "knowledge" / "medquad.tar.gz"))


def _copy(collection: str, page: dict[str, Any]) -> Copy:
    title = page["title"]
    date = _date(page.get("date") or page.get("modified") or page.get("reviewed") or page.get("effective") or "")
    if collection.startswith("wikipedia"):
        source, url = "Wikipedia", f"https://en.wikipedia.org/wiki/{quote(title.replace(' ', '_'))}"
        if page.get("revision"):
            url = f"https://en.wikipedia.org/w/index.php?oldid={page['revision']}"
    elif collection.startswith("nhs"):
        source, url = "NHS", page["url"]
    elif page.get("set_id"):
        source, url = "US drug label", f"{DAILYMED}/drugInfo.cfm?setid={page['set_id']}"
    else:
        source, url = "US drug label", f"{DAILYMED}/search.cfm?query={quote(title)}"
    sections = _by_heading(page["sections"])
    route = ", ".join(page.get("route") or ()).lower()
    return Copy(source, title, date or "undated", url, sections, collection, tuple(page["aliases"]), route)


def _date(written: str) -> str:
    for form in ("%d %B %Y", "%Y%m%d"):
        try:
            return datetime.strptime(written, form).date().isoformat()
        except ValueError:
            continue
    return written


def _by_heading(sections: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Sections with the same heading are one section."""
    merged: dict[str, list[str]] = {}
    for heading, text in sections:
        name = " ".join(heading.replace("_", " ").split())
        merged.setdefault(name[:1].upper() + name[1:], []).append(re.sub(r"\s*\n\s*", "\n", text.strip()))
    return {heading: "\n".join(texts) for heading, texts in merged.items()}


def _medquad(archive: Path) -> Iterator[Copy]:
    with tarfile.open(archive) as files:
        for member in files:
            if not member.name.endswith(".xml") or not (file := files.extractfile(member)):
                continue
            root = ElementTree.parse(file).getroot()
            sections = [
                (question.get("qtype") or "information", answer)
                for pair in root.iterfind(".//QAPair")
                if (question := pair.find("Question")) is not None and (answer := pair.findtext("Answer"))
            ]
            source, title = MEDQUAD_SOURCES.get(root.get("source", "")), (root.findtext("Focus") or "").strip()
            if source and title and sections:
                aliases = tuple(name.text or "" for name in root.iterfind(".//Synonym"))
                yield Copy(source, title, MEDQUAD_YEAR, root.get("url", ""), _by_heading(sections), "medquad", aliases)
