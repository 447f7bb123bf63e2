"""A fact in its source's own names and ids, and the file that holds a source's statements.

The file is xz-packed JSON Lines: a header, then one list of all statements. Nothing in it depends on the vocabularies.
"""

import hashlib
import json
import lzma
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, TextIO

from medprobe.errors import StorageError
from medprobe.files.atomic import write_atomically
from medprobe.parsing.relations import meaning_of
from medprobe.relations import COMPLICATION, DENIAL, RELATIONS

FORMAT = 2


class End(NamedTuple):
    """One end of a statement."""

    name: str
    id: str = ""
    # Names of broader terms that the source itself files it under, such as a drug's classes.
    under: tuple[str, ...] = ()


class Statement(NamedTuple):
    subject: End
    relation: str
    object: End
    # Our wording, in which SUBJECT and OBJECT below stand for the names. Empty for the relation's own.
    text: str
    url: str = ""
    weight: float = 1.0
    # From 0 to 1: how typical it is, which orders what a model missed.
    prominence: float = 0.5
    # A limit that changes whether it holds, such as "decompensated".
    scope: str = ""
    # Of a warning or an interaction: "contraindicated", "avoid" or "caution".
    level: str = ""
    # Where in the source it stands.
    citation: str = ""
    # The opposite direction is implausible.
    one_way: bool = False
    # False for what a model read and no second reading confirmed.
    can_flag: bool = True
    # Said of a class or a general condition, yet true of only some of its kinds.
    some_only: bool = False


SUBJECT, OBJECT = "{subject}", "{object}"


@dataclass(frozen=True, slots=True)
class Header:
    name: str
    version: str
    size: int
    digest: str
    relations: list[str]
    format: int = FORMAT


def write_statements(path: Path, name: str, version: str, statements: Iterable[Statement]) -> Header:
    """Replace the file whole. Without a `version`, the checksum stands for one."""
    distinct = list(dict.fromkeys(statements))
    body = json.dumps(distinct, separators=(",", ":"))
    digest = hashlib.sha256(body.encode()).hexdigest()[:16]
    header = Header(name, version or digest[:8], len(distinct), digest, sorted({each.relation for each in distinct}))
    write_atomically(path, lzma.compress(f"{json.dumps(asdict(header))}\n{body}".encode()))
    return header


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Header, TextIO]]:
    try:
        with lzma.open(path, "rt", encoding="ascii") as file:
            fields = json.loads(file.readline())
            if fields["format"] > FORMAT:
                raise StorageError(f"{path} was written by a newer medprobe; upgrade medprobe to use it.")
            yield Header(**fields), file
    except (OSError, EOFError, ValueError, KeyError, TypeError, lzma.LZMAError) as error:
        raise StorageError(f"{path} is damaged; add this source again, or remove it.") from error


def read_header(path: Path) -> Header:
    with _opened(path) as (header, _):
        return header


def read_statements(path: Path) -> list[Statement]:
    def end(name: str, term_id: str, under: list[str]) -> End:
        return End(name, term_id, tuple(under))

    with _opened(path) as (_, file):
        return [_renamed(Statement(end(*row[0]), row[1], end(*row[2]), *row[3:])) for row in json.load(file)]


def _renamed(statement: Statement) -> Statement:
    """A table may have been installed when its relation, such as "prevents", was still only the user's own words."""
    if statement.relation.removeprefix(DENIAL) in (*RELATIONS, COMPLICATION):
        return statement
    relation, swapped = meaning_of(statement.relation) or (statement.relation, False)
    subject, object_ = (statement.object, statement.subject) if swapped else (statement.subject, statement.object)
    return statement._replace(subject=subject, relation=relation, object=object_)
