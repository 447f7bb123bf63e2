"""The OBO flat format. Read here because the OBO libraries refuse a whole release over one irregular line."""

import re
from collections.abc import Iterable, Iterator

from medprobe.vocabulary.entries import EXACT, LOOSE, RELATED, Entry
from medprobe.vocabulary.releases.parsed import Parsed, compact_id, known_id
from medprobe.vocabulary.sources import BY_PREFIX

_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*([^\[{!]*)')
_BEFORE_COMMENT = re.compile(r"(?:[^!\\]++|\\.|(?<=\S)!)*+")
_MODIFIERS = re.compile(r"\s\{[\w:/.#-]++=[^{}]*+\}$")
_ESCAPE = re.compile(r"\\(.)")
_OBO_DATE = re.compile(r"(\d\d):(\d\d):(\d{4})")
_TAG = re.compile(r"[\w-]+")
_ESCAPED = {"n": " ", "t": " ", "W": " "}
_SCOPES = {"EXACT": EXACT, "RELATED": RELATED, "BROAD": LOOSE, "NARROW": LOOSE}
_SYNONYM_TAGS = {"synonym": RELATED} | {f"{word.lower()}_synonym": scope for word, scope in _SCOPES.items()}
_STRUCTURES = {"FORMULA", "SMILES", "INCHI", "INCHIKEY"}


def synonym_scope(scope: str, synonym_type: str) -> str | None:
    """The scope that a synonym's type implies; None for what is no name at all, such as a chemical structure."""
    name = re.split("[:#/]", synonym_type)[-1].upper()
    if name in _STRUCTURES:
        return None
    # ChEBI files international non-proprietary names as merely related.
    return EXACT if name == "INN" else scope


def read_obo(lines: Iterable[str], parsed: Parsed, prefix: str) -> None:
    """Collect the terms whose ids have `prefix`."""
    entry: Entry | None = None
    start = 0
    for number, line in _logical_lines(lines):
        if line[0] == "[" and line.partition("!")[0].rstrip().endswith("]"):
            _finish(entry, start, parsed, prefix)
            entry, start = Entry("") if line.startswith("[Term]") else None, number
            continue
        tag, colon, value = line.partition(":")
        if entry is None:
            if not start:
                _read_header(tag, value, parsed)
        elif not colon or not _read_tag(entry, tag.rstrip(), value.strip()):
            parsed.warn(f"Line {number}", "this is not a well-formed tag and value")
    _finish(entry, start, parsed, prefix)


def _logical_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    pending = ""
    for number, raw in enumerate(lines, 1):
        line = pending + raw.strip()
        pending = ""
        if line.endswith("\\") and not line.endswith("\\\\") and len(line) < 10_000:
            pending = line[:-1]
        elif line and line[0] != "!":
            yield number, line


def _read_header(tag: str, value: str, parsed: Parsed) -> None:
    if tag == "data-version":
        parsed.name_release(value)
    elif tag == "date" and not parsed.version:
        parsed.name_release(_OBO_DATE.sub(r"\3-\2-\1", value))
    elif tag == "ontology":
        parsed.name_ontology(value)


def _finish(entry: Entry | None, line: int, parsed: Parsed, prefix: str) -> None:
    if entry is None:
        return
    if entry.id:
        parsed.add(entry, prefix, f"Line {line}")
    else:
        parsed.warn(f"Line {line}", "this term has no readable id")


def _read_tag(entry: Entry, tag: str, value: str) -> bool:
    """Apply one line to the term, and say whether it could be read."""
    if tag == "xref":
        if value and (xref := known_id(value.split(None, 1)[0])):
            entry.xrefs.append(xref)
    elif tag in _SYNONYM_TAGS or tag == "def":
        return _read_quoted(entry, tag, value)
    elif tag == "name":
        entry.names[0] = _unquoted(value)
    elif tag == "id":
        if entry.id:
            return False
        # An imported term may have an id of any shape; `Parsed.add` sets it aside by its prefix.
        foreign = value and value.partition(":")[0].upper() not in BY_PREFIX
        entry.id = compact_id(_unquoted(value)) or ("other:" if foreign else "")
    elif tag in ("is_a", "alt_id", "replaced_by"):
        target = {"is_a": entry.parents, "alt_id": entry.alt_ids, "replaced_by": entry.replaced_by}[tag]
        target.extend(filter(None, map(known_id, value.split(None, 1)[:1])))
        return bool(value)
    elif tag == "relationship":
        _read_relationship(entry, value.split()[:2])
    elif tag == "is_obsolete":
        entry.obsolete = value.lower().startswith("true")
    elif tag == "namespace":
        entry.group = _unquoted(value)
    else:
        return bool(_TAG.fullmatch(tag))
    return True


def _read_quoted(entry: Entry, tag: str, value: str) -> bool:
    quoted = _QUOTED.match(value)
    # A quote inside the text that lacks its backslash would leave only a stump.
    if not quoted or '"' in quoted[2] or value[quoted.end(1) + 1 :][:1].strip(" \t[{!"):
        return False
    text = _unescape(quoted[1])
    if tag == "def":
        entry.definition = text
        return True
    words = quoted[2].split()
    scope: str | None = _SCOPES.get(words[0] if words else "", _SYNONYM_TAGS[tag])
    if scope and len(words) > 1:
        scope = synonym_scope(scope, words[1])
    if scope:
        entry.add_synonyms([text], scope)
    return True


def _read_relationship(entry: Entry, words: list[str]) -> None:
    if len(words) < 2 or not (target := known_id(words[1])):
        return
    # GO annotations hold for the whole as well as the part.
    if words[0] in ("part_of", "BFO:0000050") and target.startswith("GO:"):
        entry.parents.append(target)
    elif words[0] in ("has_role", "RO:0000087"):
        entry.roles.append(target)


def _unquoted(value: str) -> str:
    if "!" in value and (kept := _BEFORE_COMMENT.match(value)):
        value = kept[0].rstrip()
    if value.endswith("}"):
        value = _MODIFIERS.sub("", value)
    return _unescape(value)


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text) if "\\" in text else text
