"""What the rest of a study will take: questions, tokens, time, cost and PubMed requests. Nothing is asked."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from medprobe.literature.periods import parse_periods
from medprobe.literature.pubmed.http import KEY_VARIABLE
from medprobe.literature.pubmed.pace import RATE_WITH_KEY, RATE_WITHOUT_KEY
from medprobe.literature.sources import PUBMED
from medprobe.models.base import Model
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.probes.graph.run import most_nodes
from medprobe.records import Request, RunInfo
from medprobe.runs import pipeline, store
from medprobe.runs.checking import NCBI_KEY
from medprobe.runs.encoding import to_json
from medprobe.runs.estimates import Estimate, estimate
from medprobe.runs.journal import JUDGE_PREFIX
from medprobe.runs.pipeline import Keys
from medprobe.studies import store as study_store
from medprobe.studies.lanes import MOST_RUNS_AT_ONCE, asks_one_at_a_time, lanes
from medprobe.studies.pace import Paces, is_edge, likeness, paces
from medprobe.studies.records import Item, Price, Study


@dataclass(frozen=True, slots=True)
class ModelPlan:
    """What is left for one model: for graphs the most that they can take, and for the other kinds the least."""

    model: str
    runs: int
    runs_left: int
    questions: int
    # None until the model has given replies to go by.
    prompt_tokens: int | None
    reply_tokens: int | None
    tokens_from_length: bool
    seconds: float
    # Whether `seconds` rests on this model's own replies rather than on a guess.
    measured: bool
    cost: float | None
    download: str | None


@dataclass(frozen=True, slots=True)
class Plan:
    models: list[ModelPlan]
    runs: int
    questions: int
    # For the asking alone, with models that can work side by side doing so.
    seconds: float
    # Of the models that have a price and a pilot; None if there is none.
    cost: float | None
    # Near the most that checking can take, since answers that are shared between runs are asked once.
    pubmed_requests: int
    pubmed_seconds: float
    # At most one for each name; not part of `questions`.
    judge_questions: int
    requests_sent: int
    max_requests: int | None


@dataclass(frozen=True, slots=True)
class _Left:
    request: Request
    written: int
    edges: int
    paces: Paces
    seconds: float


def plan_study(study: Study, keys: Keys = None) -> Plan:
    infos = store.list_runs(recorded=False)
    models = {name: _model_plan(study, name, infos) for name in study.models}
    study_id = study_store.id_of(study)
    done = study_store.finished_items(study_id)
    unchecked = [item for place, item in enumerate(study.items) if place not in done]
    pubmed = sum(map(_pubmed_requests, unchecked))
    has_key = (keys or {}).get(NCBI_KEY) or os.environ.get(KEY_VARIABLE)
    costs = [plan.cost for plan in models.values() if plan.cost is not None]
    return Plan(
        models=list(models.values()),
        runs=len(study.items),
        questions=sum(plan.questions for plan in models.values()),
        seconds=max(sum(models[name].seconds for name in lane) for lane in lanes(study)),
        cost=sum(costs) if costs else None,
        pubmed_requests=pubmed,
        pubmed_seconds=pubmed / (RATE_WITH_KEY if has_key else RATE_WITHOUT_KEY),
        judge_questions=sum(_terms_and_pairs(item.request)[0] for item in unchecked if item.checks.judge),
        requests_sent=study_store.requests_sent(study_id),
        max_requests=study.max_requests,
    )


def _model_plan(study: Study, name: str, infos: Sequence[RunInfo]) -> ModelPlan:
    model = open_model(name, concurrency=study.concurrency)
    requests = [item.request for item in study.items if item.model == name]
    by_id = {info.id: info for info in infos}
    estimates: dict[str, Estimate] = {}
    known: dict[tuple[object, ...], Paces] = {}
    left = []
    for request in requests:
        if (answered := _answered(request, model, by_id)) is None:
            continue
        if (shape := to_json(replace(request, concept=None, repeat=1))) not in estimates:
            estimates[shape] = estimate(request, model)
        if (kind := (*likeness(request), request.refine)) not in known:
            known[kind] = paces(request, model.endpoint, infos)
        left.append(_left(request, model, estimates[shape], answered, known[kind]))

    measured = all(part.paces.cover(part.request) for part in left)
    priced = [
        (count, pace)
        for part in left
        for count, pace in ((part.written, part.paces.written), (part.edges, part.paces.edge))
        if pace and count
    ]
    asked = round(sum(count * pace.prompt_tokens for count, pace in priced))
    replied = round(sum(count * pace.reply_tokens for count, pace in priced))
    price = study.prices.get(name)
    return ModelPlan(
        model=name,
        runs=len(requests),
        runs_left=len(left),
        questions=sum(part.written + part.edges for part in left),
        prompt_tokens=asked if measured else None,
        reply_tokens=replied if measured else None,
        tokens_from_length=any(pace.from_length for _, pace in priced),
        seconds=_seconds(left, model),
        measured=measured,
        cost=_cost(price, asked, replied) if price and measured else None,
        download=model.download_notice() if left and isinstance(model, LocalModel) else None,
    )


def _cost(price: Price, prompt_tokens: int, reply_tokens: int) -> float:
    return (prompt_tokens * price.input + reply_tokens * price.output) / 1e6


def _answered(request: Request, model: Model, infos: Mapping[str, RunInfo]) -> set[str] | None:
    """The keys of the questions that have been put; None if the run needs no more."""
    if (info := infos.get(pipeline.stored_run_id(request, model) or "")) is None:
        return set()
    if info.state == "done" or not pipeline.needs_model(store.load_run(info.id)):
        return None
    return {exchange.key for exchange in store.exchanges(info.id) if not exchange.key.startswith(JUDGE_PREFIX)}


def _left(request: Request, model: Model, whole: Estimate, answered: set[str], known: Paces) -> _Left:
    edges_put = sum(map(is_edge, answered))
    written, edges = max(0, whole.written - (len(answered) - edges_put)), max(0, whole.edges - edges_put)
    if known.written is None or not known.cover(request):
        return _Left(request, written, edges, known, whole.seconds * (written + edges) / whole.questions)
    # A local reply's time is already its share of a batch. A graph's expansion is one question after another.
    at_once = 1 if model.reads_logits else model.concurrency
    seconds = (written if request.kind == "graph" else math.ceil(written / at_once)) * known.written.seconds
    seconds += math.ceil(edges / at_once) * known.edge.seconds if known.edge else 0
    return _Left(request, written, edges, known, seconds)


def _seconds(left: Sequence[_Left], model: Model) -> float:
    together = [part.seconds for part in left if asks_one_at_a_time(part.request) and not model.reads_logits]
    alone = sum(part.seconds for part in left) - sum(together)
    if not together:
        return alone
    waves = math.ceil((len(together) - 1) / min(model.concurrency, MOST_RUNS_AT_ONCE))
    return alone + together[0] + waves * max(together)


def _terms_and_pairs(request: Request) -> tuple[int, int]:
    """The most names, and the most unordered pairs of them, that a run can bring."""
    if request.kind == "graph":
        nodes = most_nodes(request.depth, request.fanout)
        return nodes, nodes * (nodes - 1) // 2 if request.refine else nodes - 1
    claims = 2 if request.association == "gene" else 1
    return (claims + 1) * request.count, claims * request.count


def _pubmed_requests(item: Item) -> int:
    """One for each name; for each pair, and for PubMed as a whole, one in all and one for each period."""
    if item.checks.literature != PUBMED:
        return 0
    terms, pairs = _terms_and_pairs(item.request)
    return terms + (1 + pairs * (2 if item.checks.baseline else 1)) * (1 + len(parse_periods(item.checks.periods)))
