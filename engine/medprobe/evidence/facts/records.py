"""The facts of every source that is installed right now."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from medprobe.errors import StorageError
from medprobe.evidence.catalogue import statement_files
from medprobe.evidence.facts.index import FactIndex, Hit, index_path, open_index
from medprobe.evidence.facts.nodes import Node
from medprobe.evidence.sources import SOURCES, Source, source_named
from medprobe.evidence.statements import Statement, read_header, read_statements
from medprobe.files.folders import file_name_for
from medprobe.files.second_core import second_core
from medprobe.progress import Progress, silent
from medprobe.vocabulary import concepts

# The latest index opened for each source, with its digest.
_opened: dict[str, tuple[str, FactIndex]] = {}


@dataclass(frozen=True, slots=True)
class _Edition:
    """A source as it lies on disk, before it is indexed."""

    source: Source
    version: str
    digest: str
    relations: Iterable[str]
    read: Callable[[Progress, str], Iterable[Statement]]


class OpenSource:
    """One source, searched by nodes."""

    def __init__(self, source: Source, version: str, index: FactIndex) -> None:
        self.source, self.version, self.index = source, version, index
        self._numbers: dict[Node, tuple[int, ...]] = {}

    def numbers(self, node: Node) -> tuple[int, ...]:
        if (numbers := self._numbers.get(node)) is None:
            numbers = self._numbers[node] = self.index.numbers(node.keys)
        return numbers

    def between(self, subject: Node, object_: Node) -> list[Hit]:
        """The statements from one term to the other, of which one end may be a step more specific."""
        if not (firsts := self.numbers(subject)):
            return []
        seconds = self.numbers(object_)
        return [hit for one in firsts for other in seconds if one != other for hit in self.index.between(one, other)]

    def count_facts(self, node: Node) -> int:
        return max(map(self.index.count_facts, self.numbers(node)), default=0)

    def count_kinds(self, node: Node) -> int:
        return max(map(self.index.count_kinds, self.numbers(node)), default=0)


def _editions(problems: list[str]) -> list[_Edition]:
    vocabularies, editions = concepts.version(), []
    for path in statement_files():
        try:
            header = read_header(path)
        except StorageError as error:
            problems.append(str(error))
            continue
        source = source_named(header.name)
        read = partial(lambda amend, path, *_: amend(read_statements(path)), source.amend, path)
        digest = f"{header.digest}-{vocabularies}"
        editions.append(_Edition(source, header.version, digest, header.relations, read))
    for source in SOURCES.values():
        if facts := source.in_place:
            version = facts.version()
            digest = f"{file_name_for(f'{source.name} {version}')}-{vocabularies}"
            editions.append(_Edition(source, version, digest, facts.relations, facts.statements))
    return editions


def open_sources(
    relations: Iterable[str] | None = None, progress: Progress = silent
) -> tuple[list[OpenSource], list[str]]:
    """The sources that hold any of these relations, indexed if need be, and why any was left out."""
    wanted = None if relations is None else set(relations)
    sources, problems = [], list[str]()
    editions = [each for each in _editions(problems) if wanted is None or not wanted.isdisjoint(each.relations)]
    missing = [each.source.name for each in editions if not _is_open(each) and not index_path(each.digest).is_file()]
    with second_core("medprobe.evidence.facts", missing):
        for edition in editions:
            try:
                sources.append(OpenSource(edition.source, edition.version, _index_of(edition, progress)))
            except StorageError as error:
                problems.append(str(error))
    return sources, problems


def index_source(name: str) -> None:
    _index_of(next(edition for edition in _editions([]) if edition.source.name == name), silent)


def _is_open(edition: _Edition) -> bool:
    return edition.source.name in _opened and _opened[edition.source.name][0] == edition.digest


def _index_of(edition: _Edition, progress: Progress) -> FactIndex:
    if _is_open(edition):
        return _opened[edition.source.name][1]
    stage = f"Indexing the facts of {edition.source.label} (first use only)"
    index = open_index(edition.digest, partial(edition.read, progress, stage), progress, stage)
    _opened[edition.source.name] = edition.digest, index
    return index


def is_ready() -> bool:
    """Whether `open_sources` has nothing left to build."""
    return all(index_path(edition.digest).is_file() for edition in _editions([]))


def installed_labels() -> list[str]:
    return [edition.source.label for edition in _editions([])]
