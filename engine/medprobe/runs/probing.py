"""The first half of the pipeline: ask the model, and turn what it says into a run's claims."""

from collections.abc import Callable
from dataclasses import replace

from medprobe.checks.terms.run import ground_terms
from medprobe.claims import CAUSES, Claim, Term
from medprobe.models.asking import Asker
from medprobe.models.base import Model
from medprobe.models.local.model import LocalModel
from medprobe.probes.abstracts.run import probe_abstracts
from medprobe.probes.associations.run import probe_associations
from medprobe.probes.graph.edges import probe_control
from medprobe.probes.graph.run import CausalGraph, probe_graph
from medprobe.probes.prompts import PromptSet, prompts_for
from medprobe.records import Node, PairAnswer, Run
from medprobe.runs.journal import RunJournal
from medprobe.runs.summary import summarise
from medprobe.runs.watching import Watch
from medprobe.vocabulary.lookup import is_ready

Show = Callable[[Callable[[], None]], None]


def probe(run: Run, model: Model, watch: Watch, *, retry_unanswered: bool) -> None:
    """Fill `run` from its journal, asking the model only what the journal lacks."""
    request = run.info.request
    journal = RunJournal(run.info.id)
    asker = Asker(model, journal, request.repeat, watch.progress, retry_unanswered)
    prompts = prompts_for(model, request.prompts)
    is_new = not (run.nodes or run.claims)

    def show(update: Callable[[], None]) -> None:
        def apply() -> None:
            # Checks made on earlier claims no longer describe these.
            run.reports = {"probe": run.reports.get("probe", {})}
            update()
            run.info.summary = summarise(run)

        # While a continued run replays its journal, what is stored is further along than the replay.
        if journal.grown or is_new:
            watch.changed(apply)

    try:
        _PROBES[request.kind](run, asker, prompts, show, watch)
    finally:
        run.reports["probe"] = run.reports.get("probe", {}) | journal.usage()
        run.reports["probe"]["warnings"] = list(
            dict.fromkeys([*run.reports["probe"].get("warnings", ()), *model.warnings])
        )
    run.reports["probe"]["complete"] = True
    if isinstance(model, LocalModel) and (revision := model.revision()):
        run.info.versions.setdefault("model", f"{model.name} at revision {revision}")


def _graph(run: Run, asker: Asker, prompts: PromptSet, show: Show, watch: Watch) -> None:
    request = run.info.request
    terms: dict[str, Term] = {}

    def write(graph: CausalGraph) -> None:
        # Names are grounded as they appear, unless that would mean waiting for the one-time indexing.
        if (new := [Term(name) for name in graph.nodes if name not in terms]) and is_ready():
            terms.update((term.text, term) for term in ground_terms(new))
        _write_graph(run, graph, terms)

    def calibrate(graph: CausalGraph) -> None:
        # Known before refinement, the threshold keeps the growing picture readable.
        if prompts.small and len(graph.nodes) > 1:
            run.reports["probe"] = run.reports.get("probe", {}) | {"control": probe_control(asker, prompts)}

    graph = probe_graph(
        asker,
        prompts,
        request.concept or "",
        depth=request.depth,
        fanout=request.fanout,
        refine=request.refine,
        on_change=lambda graph: show(lambda: write(graph)),
        before_refinement=calibrate,
    )
    watch.settle()
    write(graph)
    run.reports["probe"]["warnings"] = _graph_warnings(graph, asker)


def _write_graph(run: Run, graph: CausalGraph, terms: dict[str, Term]) -> None:
    def term(name: str) -> Term:
        return terms.get(name) or Term(name)

    def claim(cause: str, effect: str) -> Claim:
        answer, probability = graph.answers.get((cause, effect), (None, None))
        return Claim(term(cause), CAUSES, term(effect), answer, probability)

    run.nodes = [Node(term(name), place.level, place.parent, place.role) for name, place in graph.nodes.items()]
    run.claims = [replace(claim(*edge), origin="expansion") for edge in graph.expansion_edges]
    run.claims += [replace(claim(*edge), origin="refinement") for edge in graph.refinement_edges]
    run.answers = [PairAnswer(*pair, *answer) for pair, answer in graph.answers.items()]
    run.reports["probe"] = run.reports.get("probe", {}) | {
        "unanswered_expansions": [list(question) for question in graph.unanswered_expansions],
        "grounded": len(terms) == len(graph.nodes),
    }


def _graph_warnings(graph: CausalGraph, asker: Asker) -> list[str]:
    if len(graph.nodes) > 1:
        return []
    if graph.unanswered_expansions:
        return [f"{asker.model.name} gave no readable answer about this concept, so the graph is empty."]
    return [f"{asker.model.name} named no cause and no effect of this concept."]


def _associations(run: Run, asker: Asker, prompts: PromptSet, show: Show, watch: Watch) -> None:
    request = run.info.request
    claims, skipped, report = probe_associations(
        asker,
        prompts,
        request.association or "",
        request.count,
        request.concept,
        lambda claims: show(lambda: setattr(run, "claims", claims)),
    )
    watch.settle()
    run.claims, run.skipped, run.reports["probe"] = claims, skipped, dict(report)


def _abstracts(run: Run, asker: Asker, prompts: PromptSet, show: Show, watch: Watch) -> None:
    from medprobe.literature.corpus.catalogue import add_simulated

    request = run.info.request
    # Refuses a name that belongs to another corpus before any question is paid for.
    add_simulated(request.corpus or "", asker.model.name, [])
    texts, unanswered = probe_abstracts(asker, prompts, request.count)
    records = add_simulated(request.corpus or "", asker.model.name, texts)
    short = f"Stopped at {len(texts):,} of {request.count:,} abstracts: the model gave no new readable ones."
    run.reports["probe"] = {
        "abstracts": texts,
        "records": records,
        "unanswered": unanswered,
        "warnings": [short] if len(texts) < request.count else [],
    }


_PROBES = {"graph": _graph, "associations": _associations, "abstracts": _abstracts}
