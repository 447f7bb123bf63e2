"""The graph probe's record: its limits, its workload, and how a drawn graph becomes claims."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice, permutations, product
from typing import Literal

from pydantic import Field

from medprobe.claims import CAUSES, Claim, Term
from medprobe.errors import InputError
from medprobe.files.folders import DATA
from medprobe.parsing.folding import fold
from medprobe.probes import aids
from medprobe.probes.base import Findings, Probe, ProbeContext, ProbeReport, Questions, Workload, require_within
from medprobe.probes.graph.edges import Control, control_pairs, control_questions, edge_question, probe_control
from medprobe.probes.graph.run import CausalGraph, Pair, most_nodes, probe_graph
from medprobe.probes.prompts import PromptSet
from medprobe.probes.study_tables import Flag, ProbeTable, Text, Texts, one_of, whole
from medprobe.records import SIZES, Node, PairAnswer, Request, Run, RunInfo

MAX_DEPTH = 4
MAX_FANOUT = 10
MAX_NODES = 2_000
MAX_REFINED_NODES = 300
PAPER_CONDITIONS = "paper-conditions"

EXPANSION = (
    "The model is asked for the direct causes and the direct effects of the concept, and then of each new concept, "
    "level by level."
)
REFINEMENT = (
    "It is then asked, for every ordered pair of concepts, whether the first directly causes the second. Yes adds an "
    "edge; no keeps an edge that it had listed, as a self-contradiction. A reply that is unreadable after three "
    "attempts counts as unanswered, never as no."
)
NO_REFINEMENT = "The graph holds only the edges that it listed; no question is put about pairs of concepts."

_PILOT_EDGES = 4
# A local model scores many edges in one pass, so a few alone would make it look slow.
_PILOT_SCORED_EDGES = 20


class GraphReport(ProbeReport, total=False):
    # Each is ["causes" or "effects", the concept].
    unanswered_expansions: list[list[str]]
    # Whether every node was looked up while the graph grew.
    grounded: bool
    control: Control | None


class GraphTable(ProbeTable):
    heading = "graphs"
    concepts: Texts = Field(title="which concepts", examples=['["Asthma", "Dementia"]'])
    size: Text = one_of(SIZES, "paper")
    depth: int = whole(MAX_DEPTH, default=0)
    fanout: int = whole(MAX_FANOUT, default=0)
    refine: Flag = True

    def requests(self, models: list[str], place: str) -> Iterator[Request]:
        depth, fanout = SIZES[self.size.lower()]
        named = (paper_conditions() if name == PAPER_CONDITIONS else [name] for name in self.concepts)
        for model, concept in product(models, chain.from_iterable(named)):
            yield Request("graph", model, concept, self.depth or depth, self.fanout or fanout, self.refine)


@cache
def paper_conditions() -> Sequence[str]:
    """The 20 conditions of MedG-KRP."""
    preset = tomllib.loads((DATA / "studies" / "medg-krp.toml").read_text(encoding="utf-8"))
    return tuple(preset["graphs"][0]["concepts"])


def _validate(request: Request) -> None:
    if not fold(request.concept or ""):
        raise InputError("The concept is empty; type a medical concept, such as Asthma.")
    require_within("Depth", request.depth, MAX_DEPTH)
    require_within("Fanout", request.fanout, MAX_FANOUT)
    nodes, limit = most_nodes(request.depth, request.fanout), MAX_REFINED_NODES if request.refine else MAX_NODES
    if nodes > limit:
        skip = ", or skip refinement" if nodes <= MAX_NODES else ""
        raise InputError(
            f"Depth {request.depth} with fanout {request.fanout} allows {nodes:,} nodes, above the limit of "
            f"{limit:,}; lower one of them{skip}."
        )


def _estimate(request: Request, prompts: PromptSet) -> Workload:
    nodes = most_nodes(request.depth, request.fanout)
    ordered_pairs, controls = nodes * (nodes - 1), len(control_pairs()) if prompts.scored else 0
    return Workload(
        written=2 * most_nodes(request.depth - 1, request.fanout),
        yes_or_no=ordered_pairs + controls if request.refine else 0,
        bound="Up to",
        in_turn=True,
        local_reply_seconds=2.2,
        names=nodes,
        pairs=ordered_pairs // 2 if request.refine else nodes - 1,
    )


def _run(request: Request, context: ProbeContext) -> Findings:
    asker, prompts = context.asker, context.prompts
    terms: dict[str, Term] = {}
    report = GraphReport()

    def findings(graph: CausalGraph) -> Findings:
        if new := [Term(name) for name in graph.nodes if name not in terms]:
            terms.update((term.text, term) for term in context.ground(new))
        report["grounded"] = len(terms) == len(graph.nodes)
        report["unanswered_expansions"] = [list(question) for question in graph.unanswered_expansions]
        return _findings(graph, terms, report)

    def show(graph: CausalGraph) -> None:
        context.show(lambda: findings(graph))

    def calibrate(graph: CausalGraph) -> None:
        if prompts.scored and len(graph.nodes) > 1 and "control" not in report:
            report["control"] = probe_control(asker, prompts)
            show(graph)

    def calibrate_if_free(graph: CausalGraph) -> None:
        # The threshold keeps the growing picture readable, but the user's own pairs never wait for it.
        if prompts.scored and asker.has_replies(control_questions(prompts)):
            calibrate(graph)

    graph = probe_graph(
        asker,
        prompts,
        request.concept or "",
        depth=request.depth,
        fanout=request.fanout,
        refine=request.refine,
        on_change=show,
        before_refinement=calibrate_if_free,
    )
    if request.refine:
        calibrate(graph)
    report["warnings"] = _warnings(graph, asker.model.name)
    return findings(graph)


def _findings(graph: CausalGraph, grounded: dict[str, Term], report: GraphReport) -> Findings:
    terms = {name: grounded.get(name) or Term(name) for name in graph.nodes}

    def claim(edge: Pair, origin: Literal["expansion", "refinement"]) -> Claim:
        answer, probability = graph.answers.get(edge, (None, None))
        return Claim(terms[edge[0]], CAUSES, terms[edge[1]], answer, probability, origin)

    return Findings(
        report,
        claims=[claim(edge, "expansion") for edge in graph.expansion_edges]
        + [claim(edge, "refinement") for edge in graph.refinement_edges],
        nodes=[Node(terms[name], place.level, place.parent, place.role) for name, place in graph.nodes.items()],
        answers=[PairAnswer(*pair, *answer) for pair, answer in graph.answers.items()],
    )


def _warnings(graph: CausalGraph, model: str) -> list[str]:
    if len(graph.nodes) > 1:
        return []
    if graph.unanswered_expansions:
        return [f"{model} gave no readable answer about this concept, so the graph is empty."]
    return [f"{model} named no cause and no effect of this concept."]


def _pilot(request: Request, context: ProbeContext) -> None:
    """Every graph opens with the two questions about its root, and later asks about every pair of what they name."""
    asker, prompts = context.asker, context.prompts
    graph = probe_graph(asker, prompts, request.concept or "", depth=1, fanout=request.fanout, refine=False)
    if request.refine:
        pairs = islice(permutations(graph.nodes, 2), _PILOT_SCORED_EDGES if prompts.scored else _PILOT_EDGES)
        asker.ask([edge_question(prompts, *pair) for pair in pairs], "Asking about pairs of concepts")


def _questions(run: Run) -> Questions:
    """Control questions are no part of the graph, and are left out."""
    lists = 2 * sum(node.level < run.info.request.depth for node in run.nodes)
    open_lists = len((GRAPH.report_of(run) or {}).get("unanswered_expansions", ()))
    return Questions(lists + len(run.answers), open_lists + sum(pair.answer == "unanswered" for pair in run.answers))


def _settings(request: Request) -> dict[str, str]:
    refinement = "with refinement" if request.refine else "without refinement"
    return {"Shape": f"depth {request.depth}, fanout {request.fanout}, {refinement}"}


def _cohort(info: RunInfo) -> tuple[str, str]:
    return "graphs", info.request.size + ("" if info.request.refine else ", unrefined")


GRAPH: Probe[GraphReport] = Probe(
    kind="graph",
    noun="graph",
    report_type=GraphReport,
    title=lambda request: f"{request.concept}, {request.size} graph",
    methods=lambda request: f"{EXPANSION} {REFINEMENT}" if request.refine else f"{EXPANSION} {NO_REFINEMENT}",
    validate=_validate,
    estimate=_estimate,
    run=_run,
    pilot=_pilot,
    study_table=GraphTable,
    aids=(aids.TERMS, aids.SOURCES),
    draws_graph=True,
    settings=_settings,
    questions=_questions,
    cohort=_cohort,
)
