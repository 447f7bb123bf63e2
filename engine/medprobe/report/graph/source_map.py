"""The sources' own map of a condition or drug: what is drawn around it, and what is listed beside it."""

from dataclasses import dataclass

from medprobe.checks.base import State
from medprobe.checks.facts.topic import Fact, Topic
from medprobe.display import style
from medprobe.display.numbers import counted, listed
from medprobe.parsing.folding import fold
from medprobe.report.graph.diagram import DrawnEdge, DrawnNode

CAUSING = State("Causes, or raises the risk of", style.GREEN, 2.2)
_TREATING = State("Treats or prevents", style.BLUE, 2.2)
STYLES = (CAUSING, _TREATING)
_MOST_A_SIDE = 8
_RANKS = ("contraindicated", "avoid", "main", "other", "caution", "rare")
# By heading, what one entry is called.
_NOUNS = {
    "Treats": "use",
    "Causes": "cause",
    "Effects": "effect",
    "Symptoms": "symptom",
    "Treatments": "treatment",
    "Warnings": "warning",
    "Interactions": "interaction",
}
_BESIDE_FIRST = ("Symptoms", "Treatments", "Warnings", "Interactions")


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing under one heading, with every fact that puts it there, the strongest first."""

    name: str
    facts: tuple[Fact, ...]

    @property
    def label(self) -> str:
        """With the level of a warning, and the limit that its strongest fact has."""
        first = self.facts[0]
        if first.heading == "Denied":
            return first.text.removesuffix(".")
        notes = ", ".join(filter(None, (None if first.rank in ("main", "other") else first.rank, first.scope)))
        return f"{self.name} ({notes})" if notes else self.name


def is_from_atlas(fact: Fact) -> bool:
    return bool(fact.citation) and fact.asserted_by == "model"


def _strength(fact: Fact) -> tuple[bool, int, bool]:
    is_warning = fact.heading in ("Warnings", "Interactions")
    return bool(fact.scope) and not is_warning, _RANKS.index(fact.rank), bool(fact.inherited_from)


class SourceMap:
    """Where the atlas has read about a topic its facts stand alone, since the other sources also list the obscure."""

    def __init__(self, topic: Topic) -> None:
        self.topic, self.name = topic, topic.name or topic.text
        read = list(filter(is_from_atlas, topic.facts))
        self.in_atlas = bool(read)
        grouped: dict[str, dict[str, list[Fact]]] = {}
        for fact in sorted(read or topic.facts, key=_strength):
            if fold(fact.other) != fold(self.name):
                grouped.setdefault(fact.heading, {}).setdefault(fold(fact.other), []).append(fact)
        self.entries = {
            heading: sorted(
                (Entry(facts[0].other, tuple(facts)) for facts in grouped[heading].values()),
                key=lambda entry: (_strength(entry.facts[0]), -len(entry.facts)),
            )
            for heading in dict.fromkeys(fact.heading for fact in topic.facts)
            if heading in grouped
        }

    def lead(self) -> str:
        counts = [counted(len(self.entries[h]), noun) for h, noun in _NOUNS.items() if h in self.entries]
        if not self.in_atlas:
            others = f" Other sources give {listed(counts)}." if counts else ""
            return f"The atlas has nothing on “{self.topic.text}”.{others}"
        return f"Sources give {listed(counts)}." if counts else f"Sources name {self.name} only in passing."

    def beside(self) -> dict[str, list[Entry]]:
        """Every heading, with those that the picture does not show first."""
        order = [*_BESIDE_FIRST, *self.entries]
        return {heading: self.entries[heading] for heading in order if heading in self.entries}

    def _drawn(self, *headings: str) -> list[Entry]:
        """A limited fact is left to the list, since an arrow cannot carry its limit."""
        plain: dict[str, Entry] = {}
        for entry in (entry for heading in headings for entry in self.entries.get(heading, ())):
            if not entry.facts[0].scope:
                plain.setdefault(fold(entry.name), entry)
        return sorted(plain.values(), key=lambda entry: _strength(entry.facts[0]))[:_MOST_A_SIDE]

    def picture(self) -> tuple[list[DrawnNode], list[DrawnEdge]]:
        """Causes, or a drug's uses, on the left, and effects on the right."""
        nodes, edges = {self.name: DrawnNode(self.name, "root", column=0)}, []
        causes = self._drawn("Causes", "A symptom of")
        for entry in causes or self._drawn("Treats", "Prevents"):
            nodes[entry.name] = DrawnNode(entry.name, "sources", column=-1)
            ends = (entry.name, self.name) if causes else (self.name, entry.name)
            edges.append(DrawnEdge(*ends, CAUSING if causes else _TREATING, "i"))
        for entry in self._drawn("Effects") or self._drawn("Symptoms"):
            nodes.setdefault(entry.name, DrawnNode(entry.name, "sources", column=1))
            edges.append(DrawnEdge(self.name, entry.name, CAUSING, "i"))
        return list(nodes.values()), edges

    def facts_between(self, ends: tuple[str, str]) -> list[Fact]:
        """Every source's facts that join the topic to the other end."""
        others = {fold(end) for end in ends if end != self.name}
        found = (fact for fact in self.topic.facts if fold(fact.other) in others)
        return sorted(found, key=lambda fact: (not is_from_atlas(fact), fold(fact.subject) != fold(ends[0])))
