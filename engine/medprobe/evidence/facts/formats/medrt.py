"""MED-RT's XML: what drugs may treat or prevent, are contraindicated in and induce, and their classes."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, XMLPullParser

from medprobe.evidence.statements import End, Statement
from medprobe.files import limits
from medprobe.files.streams import check_unpacked_size, failures_as_damage, read_blocks, zip_members
from medprobe.progress import Progress

_WORDINGS = {
    "may_treat": ("treated_by", "{object} may treat {subject}"),
    "may_prevent": ("prevented_by", "{object} may prevent {subject}"),
    "CI_with": ("should_avoid", "{object} is contraindicated in {subject}"),
    "induces": ("causes", "{subject} induces {object}"),
}
_CLASS = " [EPC]"
_TAG = re.compile(r" \[\w+\]$")


def _blocks(path: Path, progress: Progress) -> Iterator[bytes]:
    """The published archive holds a schema and notes beside the release."""
    members = [member for member in zip_members(path) if member.filename.lower().endswith(".xml")]
    if not members:
        yield from read_blocks(path, progress, f"Reading {path.name}")
        return
    release = max(members, key=lambda member: member.file_size)
    check_unpacked_size(path.name, release.compress_size, release.file_size, limits.MAX_UNPACKED_BYTES)
    with zipfile.ZipFile(path) as archive, archive.open(release) as stream:
        while block := stream.read(1 << 20):
            progress(f"Reading {path.name}", stream.tell(), release.file_size)
            yield block


def _associations(path: Path, progress: Progress) -> Iterator[tuple[str, str, str]]:
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    with failures_as_damage(path.name):
        for block in _blocks(path, progress):
            parser.feed(block)
            for *_, element in parser.read_events():
                if isinstance(element, Element) and element.tag in ("association", "concept"):
                    name, start, end = (element.findtext(tag, "") for tag in ("name", "from_name", "to_name"))
                    # Other namespaces, such as SNOMED CT, are under licences of their own.
                    if element.findtext("to_namespace") in ("MeSH", "RxNorm"):
                        yield name, start, end
                    element.clear()
        parser.close()


def read_medrt(path: Path, progress: Progress) -> Iterator[Statement]:
    associations = list(_associations(path, progress))
    classes, members = defaultdict(list), defaultdict(list)
    for name, start, end in associations:
        if name == "Parent Of" and start.endswith(_CLASS):
            classes[end].append(start.removesuffix(_CLASS))
            members[start].append(end)
    for name, start, end in associations:
        if name not in _WORDINGS:
            continue
        relation, text = _WORDINGS[name]
        drug, condition = End(_TAG.sub("", start), under=tuple(classes[start])), End(end)
        subject, object_ = (drug, condition) if relation == "causes" else (condition, drug)
        yield Statement(subject, relation, object_, f"{text}.")
        for member in members[start] if relation == "should_avoid" else ():
            yield Statement(condition, relation, End(member), f"{text}, as is its class, {drug.name}.")
