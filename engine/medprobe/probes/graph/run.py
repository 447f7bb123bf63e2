"""The causal graph probe: expand from a root, then ask about every ordered pair."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice, permutations
from typing import Any, Literal

from medprobe.claims import CAUSES, MAX_TERM_LENGTH, Answer
from medprobe.models.asking import Asker, Question
from medprobe.models.base import Prompt, Reply
from medprobe.parsing.folding import fold
from medprobe.parsing.replies import bracketed_names
from medprobe.probes.aids import Need
from medprobe.probes.graph.edges import edge_question
from medprobe.probes.prompts import PromptSet

Direction = Literal["causes", "effects"]
Pair = tuple[str, str]

_DIRECTIONS: tuple[Direction, ...] = ("causes", "effects")
_TOKENS_PER_NAME = 16
# All the edges that can be listed at the size of the paper.
_MOST_EDGES_SHOWN = 42


@dataclass(frozen=True)
class Place:
    """How a concept entered the graph."""

    level: int = 0
    parent: str | None = None
    role: Literal["root", "cause", "effect"] = "root"


@dataclass
class CausalGraph:
    """The graph as far as it has been probed. Everything is in the order in which it was first named."""

    nodes: dict[str, Place]
    expansion_edges: list[Pair] = field(default_factory=list)
    answers: dict[Pair, tuple[Answer, float | None]] = field(default_factory=dict)
    unanswered_expansions: list[tuple[Direction, str]] = field(default_factory=list)

    @property
    def refinement_edges(self) -> list[Pair]:
        """The edges that only a yes added, in an order that does not depend on when replies arrived."""
        known = set(self.expansion_edges)
        yeses = {pair for pair, (answer, _) in self.answers.items() if answer == "yes"}
        return [pair for pair in permutations(self.nodes, 2) if pair in yeses and pair not in known]


def most_nodes(depth: int, fanout: int) -> int:
    """1 + 2f + (2f)² + …: 43 at the paper's size."""
    return sum(int((2 * fanout) ** level) for level in range(depth + 1))


def expansion_key(direction: Direction, concept: str) -> str:
    return f"{direction}\t{concept}"


def sample_prompts(prompts: PromptSet, fanouts: Iterable[int]) -> list[Prompt]:
    """One prompt for each set of instructions and examples, which a local model can read before it is asked."""
    lists = [_expansion_question(prompts, "causes", "fever", [], fanout).prompt for fanout in fanouts]
    return [*lists, edge_question(prompts, "fever", "pain").prompt]


def probe_graph(
    asker: Asker,
    prompts: PromptSet,
    root: str,
    *,
    depth: int,
    fanout: int,
    refine: bool = True,
    on_change: Callable[[CausalGraph], None] = lambda graph: None,
    before_refinement: Callable[[CausalGraph], None] = lambda graph: None,
) -> CausalGraph:
    """Draw the graph around `root`. The same replies give the same graph, so a run continues by replaying them."""
    graph = CausalGraph({root: Place()})
    on_change(graph)
    asked = 0
    for level in range(depth):
        for concept in [name for name, place in graph.nodes.items() if place.level == level]:
            for direction in _DIRECTIONS:
                # Until the last level is reached, the number of questions is only known at most.
                known = sum(place.level < depth for place in graph.nodes.values())
                total = 2 * (known if level == depth - 1 else most_nodes(depth - 1, fanout))
                question = _expansion_question(prompts, direction, concept, graph.expansion_edges, fanout)
                [(_, names)] = asker.stream([question], f"Asking for the {direction} of {concept}", asked, total)
                asked += 1
                if names is None:
                    graph.unanswered_expansions.append((direction, concept))
                else:
                    _attach(graph, concept, direction, names, fanout)
                on_change(graph)
    if refine:
        before_refinement(graph)
        _refine(asker, prompts, graph, on_change)
    return graph


def expand_roots(asker: Asker, prompts: PromptSet, roots: Iterable[str], *, fanout: int) -> dict[str, CausalGraph]:
    """The first level of many graphs, with `probe_graph`'s questions. They are asked side by side."""
    graphs = {root: CausalGraph({root: Place()}) for root in roots}
    for step, direction in enumerate(_DIRECTIONS):
        questions = [
            _expansion_question(prompts, direction, root, g.expansion_edges, fanout) for root, g in graphs.items()
        ]
        root_of = {question.key: root for question, root in zip(questions, graphs, strict=True)}
        stream = asker.stream(questions, "Asking the model for its own graphs", step * len(graphs), 2 * len(graphs))
        for question, names in stream:
            root = root_of[question.key]
            _attach(graphs[root], root, direction, names or [], fanout)
    return graphs


def _refine(asker: Asker, prompts: PromptSet, graph: CausalGraph, on_change: Callable[[CausalGraph], None]) -> None:
    pairs = list(permutations(graph.nodes, 2))
    questions = [edge_question(prompts, *pair) for pair in pairs]
    pair_of = {question.key: pair for question, pair in zip(questions, pairs, strict=True)}
    for question, answer in asker.stream(questions, "Asking about every pair of concepts"):
        graph.answers[pair_of[question.key]] = answer or ("unanswered", None)
        on_change(graph)


def _attach(graph: CausalGraph, concept: str, direction: Direction, names: list[str], fanout: int) -> None:
    known = {fold(name): name for name in graph.nodes}
    distinct: dict[str, str] = {}
    for name in names:
        if (key := fold(name)) and key != fold(concept) and len(name) <= MAX_TERM_LENGTH:
            distinct.setdefault(key, known.get(key, name))
    for name in list(distinct.values())[:fanout]:
        role: Literal["cause", "effect"] = "cause" if direction == "causes" else "effect"
        graph.nodes.setdefault(name, Place(graph.nodes[concept].level + 1, concept, role))
        edge = (name, concept) if direction == "causes" else (concept, name)
        if edge not in graph.expansion_edges:
            graph.expansion_edges.append(edge)


def _nearest(edges: list[Pair], concept: str) -> list[Pair]:
    """The edges closest to the concept, in the order listed. With all of them, a large graph's cost is quadratic."""
    chosen: dict[Pair, None] = {}
    while len(chosen) < min(len(edges), _MOST_EDGES_SHOWN):
        reached = {concept}.union(*chosen)
        chosen |= dict.fromkeys(edge for edge in edges if not reached.isdisjoint(edge))
    shown = set(islice(chosen, _MOST_EDGES_SHOWN))
    return [edge for edge in edges if edge in shown]


def _expansion_question(
    prompts: PromptSet, direction: Direction, concept: str, edges: list[Pair], fanout: int
) -> Question[list[str]]:
    def values(concept: str, edges: Iterable[Pair]) -> dict[str, object]:
        listing = "\n".join(f"{cause} causes {effect}" for cause, effect in edges)
        return {"concept": concept, "edges": listing or "(none yet)", "n": fanout}

    examples = [
        (
            prompts.text(example["ask"], values(example["concept"], example["edges"])),
            " ".join(f"[{name}]" for name in example["names"][:fanout]),
        )
        for example in prompts.entries.get("expansion_examples", ())
    ]
    limits: dict[str, Any] = {"max_tokens": _TOKENS_PER_NAME * (fanout + 1), "stop": ("\n",)} if prompts.small else {}
    need = Need(concept, CAUSES, forward=direction == "effects")
    prompt = prompts.prompt(direction, values(concept, _nearest(edges, concept)), examples, need=need, **limits)
    return Question(expansion_key(direction, concept), prompt, _read_names)


def _read_names(reply: Reply) -> list[str] | None:
    return bracketed_names(reply.text) if reply.finish == "stop" else None
