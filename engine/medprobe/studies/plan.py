"""What the rest of a study will take: questions, tokens, time, cost and PubMed requests. Nothing is asked."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from medprobe.checks.context import NCBI_KEY
from medprobe.literature.periods import parse_periods
from medprobe.literature.pubmed.http import KEY_VARIABLE
from medprobe.literature.pubmed.pace import RATE_WITH_KEY, RATE_WITHOUT_KEY
from medprobe.literature.sources import PUBMED
from medprobe.models.base import Model
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.probes.base import Workload
from medprobe.records import Request, RunInfo
from medprobe.runs import pipeline, store
from medprobe.runs.estimates import Estimate, Estimator, workload_of
from medprobe.runs.journal import JUDGE_PREFIX
from medprobe.runs.pipeline import Keys
from medprobe.studies import store as study_store
from medprobe.studies.lanes import MOST_RUNS_AT_ONCE, asks_one_at_a_time, lanes
from medprobe.studies.records import Item, Study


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
    # How to read `questions`: "Up to", "At least", "Exactly" or, for a mixture, "About".
    bound: str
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


def plan_study(study: Study, keys: Keys = None) -> Plan:
    infos = store.list_runs(recorded=False)
    opened = {name: open_model(name, concurrency=study.concurrency) for name in study.models}
    models = {name: _model_plan(study, model, infos) for name, model in opened.items()}
    study_id = study_store.id_of(study)
    done = study_store.finished_items(study_id)
    workloads = [(item, workload_of(item.request, opened[item.model])) for item in study.items]
    bounds = {workload.bound for _, workload in workloads} - {"Exactly"} or {"Exactly"}
    unchecked = [each for place, each in enumerate(workloads) if place not in done]
    pubmed = sum(_pubmed_requests(item, workload) for item, workload in unchecked)
    has_key = (keys or {}).get(NCBI_KEY) or os.environ.get(KEY_VARIABLE)
    costs = [plan.cost for plan in models.values() if plan.cost is not None]
    return Plan(
        models=list(models.values()),
        runs=len(study.items),
        questions=sum(plan.questions for plan in models.values()),
        bound=bounds.pop() if len(bounds) == 1 else "About",
        seconds=max(sum(models[name].seconds for name in lane) for lane in lanes(study)),
        cost=sum(costs) if costs else None,
        pubmed_requests=pubmed,
        pubmed_seconds=pubmed / (RATE_WITH_KEY if has_key else RATE_WITHOUT_KEY),
        judge_questions=sum(workload.names for item, workload in unchecked if item.checks.judge),
        requests_sent=study_store.requests_sent(study_id),
        max_requests=study.max_requests,
    )


def _model_plan(study: Study, model: Model, infos: Sequence[RunInfo]) -> ModelPlan:
    requests = [item.request for item in study.items if item.model == model.name]
    by_id, estimator = {info.id: info for info in infos}, Estimator(model, infos)
    left = [
        (request, estimator.estimate(request, answered))
        for request in requests
        if (answered := _answered(request, model, by_id)) is not None
    ]
    estimates = [estimate for _, estimate in left]
    measured = all(estimate.measured for estimate in estimates)
    asked = round(sum(estimate.prompt_tokens for estimate in estimates))
    replied = round(sum(estimate.reply_tokens for estimate in estimates))
    price = study.prices.get(model.name)
    return ModelPlan(
        model=model.name,
        runs=len(requests),
        runs_left=len(left),
        questions=sum(estimate.workload.questions for estimate in estimates),
        prompt_tokens=asked if measured else None,
        reply_tokens=replied if measured else None,
        tokens_from_length=any(estimate.tokens_from_length for estimate in estimates),
        seconds=_seconds(left, model),
        measured=measured,
        cost=(asked * price.input + replied * price.output) / 1e6 if price and measured else None,
        download=model.download_notice() if left and isinstance(model, LocalModel) else None,
    )


def _answered(request: Request, model: Model, infos: Mapping[str, RunInfo]) -> set[str] | None:
    """The keys of the questions that have been put; None if the run needs no more."""
    if (info := infos.get(pipeline.stored_run_id(request, model) or "")) is None:
        return set()
    if info.state == "done" or not pipeline.needs_model(store.load_run(info.id)):
        return None
    return {exchange.key for exchange in store.exchanges(info.id) if not exchange.key.startswith(JUDGE_PREFIX)}


def _seconds(left: Sequence[tuple[Request, Estimate]], model: Model) -> float:
    together = [each.seconds for request, each in left if asks_one_at_a_time(request) and not model.reads_logits]
    alone = sum(each.seconds for _, each in left) - sum(together)
    if not together:
        return alone
    waves = math.ceil((len(together) - 1) / min(model.concurrency, MOST_RUNS_AT_ONCE))
    return alone + together[0] + waves * max(together)


def _pubmed_requests(item: Item, workload: Workload) -> int:
    """One for each name; for each pair, and for PubMed as a whole, one in all and one for each period."""
    if item.checks.literature != PUBMED:
        return 0
    pairs = workload.pairs * (2 if item.checks.baseline else 1)
    return workload.names + (1 + pairs) * (1 + len(parse_periods(item.checks.periods)))
