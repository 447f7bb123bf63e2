"""The atlas's plain text. After a change to it, run `python -m scripts.check_atlas`.

= gout
@ NHS | Gout | 2023-08-24 | https://www.nhs.uk/conditions/gout/
# Causes
caused_by: *hyperuricemia <uric acid>; diuretic
kidney stone caused_by: ~hyperuricemia <uric acid> [long-standing] !

`=` names the topic, `@` the page and `#` its section. A line's subject is the topic, unless one stands before the verb.
`VERBS` lists the verbs. `caused_by`, `symptom_of`, `treats` and `prevents` run backwards, and `not_` denies. A warning
is written from the drug (`avoid_in`) or from the condition (`should_avoid`), and an interaction ends in `_with`.

Before a name:
    +        A second reading confirmed the fact. Only such a fact can flag a claim.
    * or ~   A main fact, or a rare one.
After a name:
    <words>  The anchor: the section's own words for it, where they differ from the name.
    [limit]  The scope: a limit that changes whether the fact holds.
    !        The reverse is implausible. After a drug's side effect: the drug never treats it.
    ^        True of the class, but not passed to each of its drugs.

The head of terms.tsv explains the terms.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple


class Verb(NamedTuple):
    """A line's word for its relation. `turned` says that the line names the relation's object first."""

    relation: str
    turned: bool = False
    # How strong a warning is. Without one, each item has a mark for its rank.
    level: str | None = None


_PLAIN = {
    "causes": Verb("causes"),
    "caused_by": Verb("causes", turned=True),
    "has_symptom": Verb("has_symptom"),
    "symptom_of": Verb("has_symptom", turned=True),
    "treated_by": Verb("treated_by"),
    "treats": Verb("treated_by", turned=True),
    "prevented_by": Verb("prevented_by"),
    "prevents": Verb("prevented_by", turned=True),
}
VERBS = {
    **_PLAIN,
    **{f"not_{word}": verb._replace(relation=f"not_{verb.relation}") for word, verb in _PLAIN.items()},
    "contraindicates": Verb("should_avoid", False, "contraindicated"),
    "should_avoid": Verb("should_avoid", False, "avoid"),
    "calls_for_caution": Verb("should_avoid", False, "caution"),
    **{f"{level}_in": Verb("should_avoid", True, level) for level in ("contraindicated", "avoid", "caution")},
    **{f"{level}_with": Verb("interacts_with", False, level) for level in ("contraindicated", "avoid", "caution")},
}
_RANKS = {"*": "main", "": "other", "~": "rare"}
_MARKS = {rank: mark for mark, rank in _RANKS.items()}
_END = r"(?P<name>[^<>\[\];!*~:+^][^<>\[\];!*~:^]*?)\s*(?:<(?P<anchor>[^<>]+)>)?"
_HEAD = re.compile(rf"(?:{_END}\s+)?(?P<verb>[a-z_]+)")
_ITEM = re.compile(
    rf"(?P<confirmed>\+)?(?P<rank>[*~]?)\s*{_END}\s*(?:\[(?P<scope>[^\[\]]+)\])?\s*(?P<one_way>!)?\s*(?P<some>\^)?"
)


class Page(NamedTuple):
    """The copy of a page that was read."""

    source: str
    title: str
    date: str
    url: str


class End(NamedTuple):
    """A concept, and the section's words for it where those differ from its name."""

    name: str
    anchor: str = ""


@dataclass(frozen=True, slots=True)
class Entry:
    """One fact, as it is written."""

    topic: str
    page: Page
    section: str
    first: End
    verb: str
    second: End
    scope: str = ""
    mark: str = "other"
    one_way: bool = False
    # A second, independent reading confirmed it.
    confirmed: bool = False
    # Said of a class or a general condition, yet true of only some of its kinds.
    some_only: bool = False

    @property
    def triple(self) -> tuple[str, str, str]:
        """Subject, relation and object, in the order of a claim."""
        relation, turned, _ = VERBS[self.verb]
        first, second = self.first.name, self.second.name
        return (second, relation, first) if turned else (first, relation, second)

    @property
    def rank(self) -> str:
        """Main, other or rare; for a warning or an interaction, its level."""
        return VERBS[self.verb].level or self.mark


def read_entries(text: str) -> Iterator[Entry]:
    """The facts of one file. A ValueError names the line that cannot be read."""
    topic, page, section = "", None, ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        try:
            if line.startswith("="):
                topic, page, section = line[1:].strip(), None, ""
            elif line.startswith("@"):
                page, section = _page(line[1:]), ""
            elif line.startswith("#"):
                section = line[1:].strip()
            elif line and not (topic and page and section):
                raise ValueError("a fact needs a topic (=), a page (@) and a section (#) above it")
            elif line and page:
                yield from read_line(line, topic, page, section)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None


def _page(written: str) -> Page:
    fields = [field.strip() for field in written.split(" | ")]
    if len(fields) != len(Page._fields):
        raise ValueError("a page is written as SOURCE | TITLE | DATE | ADDRESS")
    return Page(*fields)


def read_line(line: str, topic: str, page: Page, section: str) -> Iterator[Entry]:
    """The facts of one line, whose subject is the topic unless it names another."""
    before, _, items = line.partition(":")
    head = _HEAD.fullmatch(before.strip())
    if not head or head["verb"] not in VERBS:
        raise ValueError(f"{before.strip()!r} does not end in one of the verbs, followed by a colon")
    first = _end(head) if head["name"] else End(topic)
    for written in filter(None, map(str.strip, items.split(";"))):
        item = _ITEM.fullmatch(written)
        if not item:
            raise ValueError(f"{written!r} is not written as *name <anchor> [scope] !")
        marks = _RANKS[item["rank"]], bool(item["one_way"]), bool(item["confirmed"]), bool(item["some"])
        yield Entry(topic, page, section, first, head["verb"], _end(item), (item["scope"] or "").strip(), *marks)


def _end(match: re.Match[str]) -> End:
    return End(match["name"].strip(), (match["anchor"] or "").strip())


def write_entries(entries: Iterable[Entry]) -> str:
    """The reverse of `read_entries`."""
    lines = []
    for topic, of_topic in groupby(entries, lambda entry: entry.topic):
        lines.append(f"= {topic}")
        for page, of_page in groupby(of_topic, lambda entry: entry.page):
            lines += ["", f"@ {' | '.join(page)}"]
            for section, of_section in groupby(of_page, lambda entry: entry.section):
                lines.append(f"# {section}")
                for (first, verb), items in groupby(of_section, lambda entry: (entry.first, entry.verb)):
                    subject = "" if first == End(topic) else f"{_written(first)} "
                    lines.append(f"{subject}{verb}: {'; '.join(map(_written_item, items))}")
    return "\n".join(lines) + "\n"


def _written(end: End) -> str:
    return f"{end.name} <{end.anchor}>" if end.anchor else end.name


def _written_item(entry: Entry) -> str:
    scope = f" [{entry.scope}]" if entry.scope else ""
    after = f"{scope}{' !' * entry.one_way}{' ^' * entry.some_only}"
    return f"{'+' * entry.confirmed}{_MARKS[entry.mark]}{_written(entry.second)}{after}"
