"""The prompts of a run, with the notes that its aid puts before each question."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, TypeVar

from medprobe.aids.facts import Facts, fact_lines, window
from medprobe.aids.passages import Passages
from medprobe.aids.terms import Terms
from medprobe.claims import Candidate, Kind
from medprobe.literature.corpus.counting import open_corpus
from medprobe.literature.periods import parse_periods
from medprobe.models.base import Model
from medprobe.probes.aids import SOURCES, TERMS, Need, term_line
from medprobe.probes.prompts import PromptSet, prompts_for
from medprobe.progress import Progress
from medprobe.records import Request
from medprobe.relations import CAUSES, relation_named

T = TypeVar("T")


class _Room(NamedTuple):
    """How much one question is shown."""

    facts: int
    passages: int
    # Where a dataset's request is about a topic: its diseases, and the facts on each.
    diseases: int
    facts_each: int


# A small model pays for every token, and loses its way in long notes.
_SMALL, _CHAT = _Room(6, 1, 3, 2), _Room(30, 3, 10, 3)


class _Briefing:
    def __init__(self, room: _Room, passages: Passages | None, progress: Progress) -> None:
        self._room, self._passages = room, passages
        self._facts, self._terms = Facts(progress), Terms(progress)

    def sources(self, need: Need) -> list[str]:
        room, concepts = self._room, self._concepts(need)
        if need.other:
            lines = fact_lines(need.concept, self._facts.for_pair(need, room.facts))
        else:
            listed = ((concept, self._share(self._facts.to_list(concept, need), need)) for concept in concepts)
            lines = [line for concept, facts in listed for line in fact_lines(concept, facts)]
        if self._passages:
            each = 1 if need.is_topic else room.passages
            lines += [text for concept in concepts[: room.passages] for text in self._passages.on(concept, need, each)]
        return lines

    def terms(self, need: Need) -> list[str]:
        kinds = relation_named(need.relation).kinds
        own_kind, other_kind = kinds if need.forward else kinds[::-1]
        if need.other:
            ends = ((need.concept, own_kind), (need.other, other_kind))
            return [line for text, kind in ends for line in term_line(self._named(text, kind))]
        concepts = self._concepts(need)
        others = [term for concept in concepts for term in self._beside(concept, need, other_kind)]
        genes = others if other_kind == "gene" else []
        processes = [process for gene in genes for process in self._terms.processes_of(gene)[:1]]
        own = [term for concept in concepts for term in self._terms.named(concept, own_kind)]
        return [line for terms in (own, others, processes) for line in term_line(terms)]

    def _named(self, text: str, kind: Kind) -> list[Candidate]:
        return self._terms.named(text, kind) or self._terms.named(text, "concept")

    def _beside(self, concept: str, need: Need, kind: Kind) -> Sequence[Candidate]:
        """A graph's causes and effects get the same candidates, so that the aid gives away no direction."""
        sides = [replace(need, forward=way) for way in (False, True)] if need.relation == CAUSES else [need]
        terms: list[Candidate] = []
        for side in sides:
            facts = self._facts.to_list(concept, side)
            named = [term for fact in facts for term in self._terms.named(fact.other, kind)[:1]]
            shown = self._share(named, need)
            terms += shown[: self._room.facts // len(sides)]
        return terms

    def _concepts(self, need: Need) -> Sequence[str]:
        if not need.is_topic:
            return [need.concept]
        most = self._room.diseases
        return window(list(islice(self._facts.diseases_of(need), (need.turn + 1) * most)), most, need.turn)

    def _share(self, items: Sequence[T], need: Need) -> Sequence[T]:
        """What one request for a list is shown of one concept's facts."""
        return items[: self._room.facts_each] if need.is_topic else window(items, self._room.facts, need.turn)


@contextmanager
def run_prompts(request: Request, model: Model, progress: Progress) -> Iterator[PromptSet]:
    """For as long as the block lasts, since a corpus may be open. The aid `graph` is the probe's own to draw."""
    prompts = prompts_for(model, request.prompts, request.prompt_family)
    if request.aid not in (TERMS, SOURCES):
        yield prompts
        return
    with ExitStack() as stack:
        passages = None
        if request.aid_corpus:
            passages = Passages(stack.enter_context(open_corpus(request.aid_corpus, parse_periods(None), progress)))
        briefing = _Briefing(_SMALL if prompts.small else _CHAT, passages, progress)
        yield replace(prompts, aid=request.aid, notes=briefing.terms if request.aid == TERMS else briefing.sources)
