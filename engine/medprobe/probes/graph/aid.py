"""The aid `graph`: a model's own quick graphs, put before its later questions."""

from collections.abc import Iterable
from dataclasses import replace

from medprobe.claims import CAUSES
from medprobe.probes.aids import GRAPH, Need, listing
from medprobe.probes.base import ProbeContext
from medprobe.probes.graph.run import expand_roots
from medprobe.probes.prompts import PromptSet
from medprobe.records import SIZES, Request


def graph_questions(request: Request, concepts: Iterable[str]) -> int:
    """How many questions the aid adds to a run on these concepts."""
    return 2 * len(set(concepts)) if request.aid == GRAPH else 0


def with_own_graphs(request: Request, context: ProbeContext, concepts: Iterable[str]) -> PromptSet:
    """The prompts for a run's own questions. With this aid, the graphs are drawn first, in the run's journal."""
    if request.aid != GRAPH:
        return context.prompts
    graphs = expand_roots(context.asker, context.prompts, concepts, fanout=SIZES["quick"][1])

    def notes(need: Need) -> list[str]:
        edges = graphs[need.concept].expansion_edges
        causes = [cause for cause, effect in edges if effect == need.concept]
        effects = [effect for cause, effect in edges if cause == need.concept]
        sides = ((False, causes), (True, effects))
        return [listing(need.concept, CAUSES, forward, names) for forward, names in sides if names]

    return replace(context.prompts, aid=GRAPH, notes=notes)
