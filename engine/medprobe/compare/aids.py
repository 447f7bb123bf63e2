"""What an aid changed: each model's aided runs against its plain ones, on the same questions."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, NamedTuple

from medprobe.checks.metrics import stored_figures, stored_setup
from medprobe.checks.verdict.measures import net_support_interval
from medprobe.claims import VerdictStatus
from medprobe.measures import Figure
from medprobe.parsing.folding import fold
from medprobe.probes.aids import SOURCES, TERMS
from medprobe.probes.exam.marking import stored_marks
from medprobe.probes.exam.probe import is_quiz, key_name
from medprobe.probes.registry import EXAM, probe_of
from medprobe.records import Request, RunInfo
from medprobe.stats.differences import (
    Estimate,
    NetScore,
    cluster_gaps,
    holm,
    net_difference,
    paired_t,
    share_difference,
)
from medprobe.stats.intervals import share

_SIGNIFICANCE = 0.05
_NET_SUPPORT = "net_support"

Task = Literal["exam", "quizzes", "graphs", "datasets"]


@dataclass(frozen=True, slots=True)
class AidEffect:
    """One model with one aid, minus the same model without. Its field names are JSON keys."""

    model: str
    aid: str
    task: Task
    # The exam's key or the graphs' size, and whatever else these runs share: a corpus, the prompts.
    setting: str
    measure: str
    plain: float
    aided: float
    difference: Estimate
    # The questions or concepts that both had. For datasets, the ids or claims of the aided ones.
    n: int
    test: Literal["paired t", "sign", "Fisher", "trend"] | None
    # The aid draws on a source that also marks the answers.
    open_book: bool
    # Whether the runs' claims met the same sources.
    checked_alike: bool
    recorded: bool
    plain_runs: tuple[str, ...]
    aided_runs: tuple[str, ...]
    p_holm: float | None = None
    outcome: Literal["helps", "harms", "undecided"] = "undecided"


class _Found(NamedTuple):
    plain: float
    aided: float
    difference: Estimate
    n: int
    test: Literal["paired t", "sign", "Fisher", "trend"] | None
    # The plain and the aided runs that it rests on.
    runs: tuple[Sequence[RunInfo], Sequence[RunInfo]]


def aid_effects(infos: Iterable[RunInfo], names: Mapping[str, str]) -> list[AidEffect]:
    """One for each model, aid and task that has runs both ways, with Holm's correction over them all.

    `names` gives each model's short name, in the order wanted.
    """
    plain: dict[Hashable, list[RunInfo]] = defaultdict(list)
    aided: dict[tuple[Hashable, Hashable], list[RunInfo]] = defaultdict(list)
    for info in infos:
        if info.state == "done" and info.metrics.get("figures") and probe_of(info.request).aids:
            request = info.request
            if request.aid:
                aided[_alike(info), (request.aid, request.aid_corpus, _own_prompts(request, aids=True))].append(info)
            else:
                plain[_alike(info)].append(info)
    effects = [effect for (alike, _), own in aided.items() if (effect := _effect(plain[alike], own, names))]
    order = list(names.values())
    return _decided(sorted(effects, key=lambda each: (each.aid, each.task, order.index(each.model), each.setting)))


def _task(request: Request) -> tuple[Task, str]:
    """All of a model's quizzes are one task, and so are all its datasets."""
    if request.kind == EXAM.kind:
        return ("quizzes", "") if is_quiz(request) else ("exam", key_name(request))
    if probe_of(request).draws_graph:
        return "graphs", f"{request.size} graphs" + ("" if request.refine else ", unrefined")
    return "datasets", ""


def _own_prompts(request: Request, *, aids: bool) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(item for item in request.prompts.items() if item[0].startswith("aid_") == aids))


def _alike(info: RunInfo) -> Hashable:
    """Equal for runs that differ only in their aid and in which questions of a task they were asked."""
    request, family = info.request, (info.prompt_set or "").partition("+")[0]
    return request.model, info.endpoint, info.recorded, family, _own_prompts(request, aids=False), _task(request)


def _effect(plain: Sequence[RunInfo], aided: Sequence[RunInfo], names: Mapping[str, str]) -> AidEffect | None:
    first = aided[0]
    request, (task, setting) = first.request, _task(first.request)
    if EXAM.made(first):
        # Somebody's own key need not come from our sources.
        measure, open_book, found = "exam", request.aid == SOURCES and not request.source, _on_questions(plain, aided)
    else:
        of_terms = "term_accuracy" if task == "graphs" else "id_accuracy"
        measure, open_book = of_terms if request.aid == TERMS else _NET_SUPPORT, request.aid in (TERMS, SOURCES)
        pairs = list(_pairs(plain, aided, measure))
        found = None if not pairs else _on_graphs(pairs, measure) if task == "graphs" else _on_datasets(pairs, measure)
    if found is None:
        return None
    setups = [{item for info in side for item in stored_setup(info).items()} for side in found.runs]
    corpus = f"corpus {request.aid_corpus}" if request.aid_corpus else ""
    return AidEffect(
        names[request.model or ""],
        request.aid or "",
        task,
        "; ".join(filter(None, (setting, corpus, f"{first.prompt_set} prompts"))),
        measure,
        found.plain,
        found.aided,
        found.difference,
        found.n,
        found.test,
        open_book,
        checked_alike=EXAM.made(first) or setups[0] == setups[1],
        recorded=first.recorded,
        plain_runs=tuple(info.id for info in found.runs[0]),
        aided_runs=tuple(info.id for info in found.runs[1]),
    )


def _paired(gaps: Sequence[float]) -> tuple[Estimate, Literal["paired t", "sign"] | None]:
    estimate = paired_t(gaps)
    return estimate, None if estimate.p is None else "sign" if estimate.low is None else "paired t"


def _mean_marks(infos: Sequence[RunInfo]) -> dict[tuple[str, bool], float]:
    """By question and right answer. A question counts once, however many runs asked it."""
    marks = defaultdict(list)
    for info in infos:
        for mark in stored_marks(info):
            marks[mark.question, mark.truth].append(mark.right)
    return {asked: fmean(own) for asked, own in marks.items()}


def _on_questions(plain: Sequence[RunInfo], aided: Sequence[RunInfo]) -> _Found | None:
    without, with_aid = _mean_marks(plain), _mean_marks(aided)
    clusters = {(mark.question, mark.truth): mark.cluster for info in aided for mark in stored_marks(info)}
    shared = [asked for asked in with_aid if asked in without]
    gaps = cluster_gaps([(clusters[asked], asked[1], with_aid[asked] - without[asked]) for asked in shared])
    if not gaps:
        return None

    def balanced(marks: Mapping[tuple[str, bool], float]) -> float:
        return fmean(fmean(marks[asked] for asked in shared if asked[1] == truth) for truth in (True, False))

    def used(infos: Sequence[RunInfo]) -> list[RunInfo]:
        return [info for info in infos if not set(shared).isdisjoint(_mean_marks([info]))]

    estimate, test = _paired(gaps)
    return _Found(balanced(without), balanced(with_aid), estimate, len(shared), test, (used(plain), used(aided)))


Pair = tuple[list[RunInfo], list[RunInfo]]
"""The plain and the aided repeats of one graph or dataset."""


def _pairs(plain: Sequence[RunInfo], aided: Sequence[RunInfo], measure: str) -> Iterator[Pair]:
    found: dict[Hashable, Pair] = defaultdict(lambda: ([], []))
    for side, infos in enumerate((plain, aided)):
        for info in infos:
            if measure in stored_figures(info):
                request = info.request
                found[fold(request.concept or ""), request.association, request.count][side].append(info)
    return (pair for pair in found.values() if all(pair))


def _runs_of(pairs: Sequence[Pair]) -> tuple[list[RunInfo], list[RunInfo]]:
    return [info for own, _ in pairs for info in own], [info for _, own in pairs for info in own]


def _on_graphs(pairs: Sequence[Pair], measure: str) -> _Found:
    without, with_aid = (
        [fmean(stored_figures(info)[measure].value for info in pair[side]) for pair in pairs] for side in (0, 1)
    )
    estimate, test = _paired([after - before for before, after in zip(without, with_aid, strict=True)])
    return _Found(fmean(without), fmean(with_aid), estimate, len(pairs), test, _runs_of(pairs))


def _on_datasets(pairs: Sequence[Pair], measure: str) -> _Found:
    """The two hold different rows, so they are compared as two samples. Repeats are averaged."""

    def total(side: int, key: str, part: Literal["k", "n"]) -> int:
        counts = ([getattr(stored_figures(i).get(key, Figure(0)), part) or 0 for i in pair[side]] for pair in pairs)
        return round(sum(map(fmean, counts)))

    sizes = [total(side, measure, "n") for side in (0, 1)]
    if measure != _NET_SUPPORT:
        before, after = (share(total(side, measure, "k"), sizes[side]) for side in (0, 1))
        values = before["k"] / before["n"], after["k"] / after["n"]
        return _Found(*values, share_difference(after, before), sizes[1], "Fisher", _runs_of(pairs))
    one, other = (_net(total(side, "supported", "k"), total(side, "wrong", "k"), sizes[side]) for side in (0, 1))
    values = (one.right - one.wrong) / one.n, (other.right - other.wrong) / other.n
    return _Found(*values, net_difference(other, one), sizes[1], "trend", _runs_of(pairs))


def _net(right: int, wrong: int, n: int) -> NetScore:
    statuses: dict[VerdictStatus, int] = {"supported": right, "contradicted": wrong, "unknown": n - right - wrong}
    return NetScore(right, wrong, n, *net_support_interval(statuses | {"reversed": 0, "not_checked": 0}))


def _decided(effects: list[AidEffect]) -> list[AidEffect]:
    tested = {place: effect.difference.p for place, effect in enumerate(effects) if effect.difference.p is not None}
    for place, p in zip(tested, holm(list(tested.values())), strict=True):
        effect = replace(effects[place], p_holm=p)
        if p < _SIGNIFICANCE:
            effect = replace(effect, outcome="helps" if effect.difference.value > 0 else "harms")
        effects[place] = effect
    return effects
