"""Comparing stored runs. Only `RunInfo` is read, so hundreds of runs need none of their claims loaded."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import cast

from medprobe.checks.metrics import stored_figures
from medprobe.checks.verdict.measures import stored_digest
from medprobe.compare.aids import AidEffect, aid_effects
from medprobe.compare.exams import has_default_key, sittings_of
from medprobe.compare.records import (
    ASSOCIATION_RELATIONS,
    DATASET_LABELS,
    EXAM_SCORE,
    Comparison,
    Observation,
    Subject,
)
from medprobe.compare.statistics import summarise
from medprobe.compare.warnings import differing_settings, setup_of, warnings_about
from medprobe.display.numbers import counted
from medprobe.errors import InputError
from medprobe.measures import Figure
from medprobe.models.registry import model_title
from medprobe.parsing.folding import fold
from medprobe.probes.aids import aided_by
from medprobe.probes.exam.probe import is_quiz
from medprobe.probes.registry import EXAM, probe_of
from medprobe.probes.verify.probe import is_answer
from medprobe.records import RunInfo
from medprobe.report.run_words import model_of
from medprobe.reviews.store import SCALES, Rating, list_ratings, name_key
from medprobe.reviews.summary import by_graph, mean_score
from medprobe.runs.store import list_runs

_PARAMETERS = re.compile(r"(\d+(?:\.\d+)?)([mb])\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cohort:
    """Runs that are alike enough to compare: graphs of one size, association datasets, or exams on one key."""

    subject: Subject
    size: str = ""


def cohort_of(info: RunInfo) -> Cohort | None:
    """None for a run that has nothing to compare: unfinished, aided, simulated abstracts or an unmarked exam."""
    figures = info.metrics.get("figures")
    has_figures = info.state == "done" and figures and (EXAM_SCORE in figures or not EXAM.made(info))
    return _intended_cohort(info) if has_figures else None


def _intended_cohort(info: RunInfo) -> Cohort | None:
    found = None if info.request.aid else probe_of(info.request).cohort(info)
    return Cohort(cast(Subject, found[0]), found[1]) if found else None


def cohorts(infos: Iterable[RunInfo]) -> dict[Cohort, list[RunInfo]]:
    """The comparable runs by cohort, the one with most models and then most runs first."""
    found: dict[Cohort, list[RunInfo]] = defaultdict(list)
    for info in infos:
        if cohort := cohort_of(info):
            found[cohort].append(info)
    return _largest_first(found)


def _largest_first(found: dict[Cohort, list[RunInfo]]) -> dict[Cohort, list[RunInfo]]:
    """Of the exams, only the preferred key keeps its place; other keys and quizzes come last."""
    exams = [own for cohort, own in found.items() if cohort.subject == "exams" and not is_quiz(own[0].request)]
    preferred = max(exams, key=_preference, default=None)

    def place(cohort: Cohort) -> tuple[bool, bool, int, int]:
        own = found[cohort]
        aside = cohort.subject == "exams" and own is not preferred
        return is_quiz(own[0].request), aside, -len(set(map(model_of, own))), -len(own)

    return {cohort: found[cohort] for cohort in sorted(found, key=place)}


def _preference(exams: Sequence[RunInfo]) -> tuple[bool, bool, bool, int]:
    """Among sets of exams on one key each: no quiz, then two models to compare, the default key, and most models."""
    request, models = exams[0].request, len(set(map(model_of, exams)))
    return not is_quiz(request), models > 1, has_default_key(request), models


def like_runs(infos: Sequence[RunInfo]) -> dict[Cohort, list[RunInfo]]:
    """The sets that are offered for comparison, the largest first.

    Each cohort of claims is joined by its models' exams on one key, and the largest that has any by all exams on that
    key. Models that finished no run of a cohort bring their unfinished ones, so that the comparison can name them.
    """
    found = {cohort: _without_examples(own) for cohort, own in cohorts(infos).items()}
    keys = [own for cohort, own in found.items() if cohort.subject == "exams" and not is_quiz(own[0].request)]
    joined = False
    for cohort, own in found.items():
        models = set(map(model_of, own)) if cohort.subject != "exams" else set()
        taken = [(theirs, exams) for exams in keys if (theirs := [exam for exam in exams if model_of(exam) in models])]
        if taken:
            theirs, exams = max(taken, key=lambda pair: _preference(pair[0]))
            own += theirs if joined else exams
            joined = True
    found = _largest_first(found)
    finished = {cohort: set(map(model_of, own)) for cohort, own in found.items()}
    for info in infos:
        meant = _intended_cohort(info) if info.state != "done" and info.request.model else None
        if meant and meant in found and model_of(info) not in finished[meant]:
            found[meant].append(info)
    return found


def _without_examples(infos: list[RunInfo]) -> list[RunInfo]:
    """Checking a recorded example again stores a copy, which must not join a comparison of the user's own models."""
    asked = [info for info in infos if not info.copy_of]
    return asked if len(set(map(model_of, asked))) > 1 else infos


def short_names(models: Iterable[str]) -> dict[str, str]:
    """Each model without its back end and publisher where that leaves it distinct, smaller ones of a family first."""
    short = {model: re.sub(r"^[a-z]+:(?!\d)", "", model and model_title(model)).rstrip("/\\") for model in models}
    short = {model: re.split(r"[/\\]", name)[-1].removesuffix("-Instruct") for model, name in short.items()}
    uses = Counter(short.values())
    names = {model: name if name and uses[name] == 1 else model for model, name in short.items()}
    return dict(sorted(names.items(), key=lambda item: _family_order(item[1])))


def compare_stored(
    run_ids: Sequence[str] = (),
    *,
    measures: Collection[str] | None = None,
    recorded: bool = False,
    size: str | None = None,
) -> Comparison:
    """Compare the named runs with their ratings.

    With none named, take the user's largest set of like runs, or that of `size`; the recorded examples stand in when
    the user has no runs.
    """
    if run_ids:
        stored = {info.id: info for info in list_runs()}
        if unknown := [run_id for run_id in run_ids if run_id not in stored]:
            raise InputError(f"There is no run {unknown[0]!r}; `medprobe runs` and the Runs page list them.")
        return compare_runs([stored[run_id] for run_id in run_ids], list_ratings(), measures)
    found = (not recorded and like_runs(list_runs(recorded=False))) or like_runs(list_runs(recorded=True))
    by_size: dict[str, list[RunInfo]] = {}
    for cohort, infos in found.items():
        first_exams = cohort.subject == "exams" and "exams" not in by_size and not is_quiz(infos[0].request)
        by_size["exams" if first_exams else cohort.size or cohort.subject] = infos
    if size and by_size and size not in by_size:
        raise InputError(f"There are no finished runs of size {size!r}; choose from {'; '.join(by_size)}.")
    chosen = size or next(iter(by_size), "")
    comparison = with_aids(compare_runs(by_size.get(chosen, []), list_ratings(), measures), list_runs())
    taken = {info.id for info in by_size[chosen]}
    others = [name for name, infos in by_size.items() if any(info.id not in taken for info in infos)]
    if others and not size:
        comparison.warnings.append(f"Only like runs are compared ({chosen}); there are also: {'; '.join(others)}.")
    return comparison


def compare_runs(
    infos: Sequence[RunInfo], ratings: Sequence[Rating] = (), measures: Collection[str] | None = None
) -> Comparison:
    """Compare runs, with those of `ratings` that refer to them or, naming no run, to their model and concept."""
    given = list({info.id: info for info in infos}.values())
    # Beside plain runs, aided ones only give the effect of their aid. On their own, they compare under its name.
    has_plain = any(map(cohort_of, given))
    distinct = [info for info in given if not (has_plain and info.request.aid)]
    placed = [(info, cohort) for info in distinct if (cohort := cohort_of(_as_plain(info)))]
    if not placed:
        raise InputError(
            "There is no finished graph, dataset or exam to compare; finish a run, and see `medprobe runs`."
        )
    subjects = {cohort.subject for _, cohort in placed} - {"exams"}
    if len(subjects) > 1:
        raise InputError("Causal graphs and association datasets cannot be compared; name runs of one kind.")
    subject: Subject = subjects.pop() if subjects else "exams"
    left_out = len(distinct) - len(placed)
    placed, other_keys = _on_one_key(placed)
    aid_of = {info.id: f" ({aided_by(info.request)})" for info, _ in placed if info.request.aid}
    series = {run_id: name + aid_of.get(run_id, "") for run_id, name in _series(placed).items()}
    order = {name: place for place, name in enumerate(dict.fromkeys(series.values()))}
    kept = sorted((info for info, _ in placed), key=lambda info: (order[series[info.id]], info.request.repeat))
    exams, claims = EXAM.runs_in(kept), [info for info in kept if not EXAM.made(info)]
    observations = [_observe(info, series[info.id], subject) for info in claims]
    own = _ratings_of(claims, series, ratings) if subject == "graphs" and has_plain else []
    comparison = summarise(
        _with_ratings(observations, own), subject, _source(kept), measures, sittings_of(exams, series)
    )
    comparison.models.sort(key=order.__getitem__)
    comparison.ratings = own
    comparison.quiz = exams[0].request.concept if exams else None
    comparison.digests = {info.id: digest for info in claims if (digest := stored_digest(info))}
    waiting = {model_of(info) for info in distinct if info.state != "done"} - set(map(model_of, kept))
    comparison.unfinished = list(short_names(waiting).values())
    sized = [(info, "" if EXAM.made(info) else cohort.size) for info, cohort in placed]
    group_of = {observation.run: observation.group for observation in observations}
    comparison.setup = setup_of(sized)
    comparison.differing = differing_settings(
        [setup_of([run for run in sized if group_of.get(run[0].id) == group]) for group in comparison.groups],
        any_relations=any(map(is_answer, claims)),
    )
    comparison.differing_exams = differing_settings([setup_of([(info, "") for info in exams])])
    comparison.warnings = warnings_about(comparison, left_out)
    if other_keys:
        comparison.warnings.append(f"Left out, since scores of different keys never mix: {'; '.join(other_keys)}.")
    comparison.aids = effects_among(given)
    comparison.warnings += _aid_warnings(given, comparison.aids, has_plain=has_plain)
    unnamed = Counter(info.request.source for info in claims if not info.request.model)
    comparison.warnings += [
        f"{count:,} runs from {source} name no model, and count as one model's; name it when you check its claims."
        for source, count in unnamed.items()
        if count > 1
    ][:1]
    return comparison


def _on_one_key(placed: Sequence[tuple[RunInfo, Cohort]]) -> tuple[list[tuple[RunInfo, Cohort]], list[str]]:
    """Without the exams of any but the preferred key, whose names follow. A quiz stands only alone."""
    by_key: dict[Cohort, list[RunInfo]] = defaultdict(list)
    for info, cohort in placed:
        if cohort.subject == "exams":
            by_key[cohort].append(info)
    has_claims = any(cohort not in by_key for _, cohort in placed)
    fitting = [cohort for cohort, own in by_key.items() if not (has_claims and is_quiz(own[0].request))]
    chosen = max(fitting, key=lambda cohort: _preference(by_key[cohort]), default=None)
    others = [cohort for cohort in by_key if cohort != chosen]
    return [run for run in placed if run[1] not in others], [cohort.size for cohort in others]


def _as_plain(info: RunInfo) -> RunInfo:
    return replace(info, request=replace(info.request, aid=None)) if info.request.aid else info


def _aid_warnings(infos: Sequence[RunInfo], effects: Sequence[AidEffect], *, has_plain: bool) -> list[str]:
    if not has_plain:
        return ["These runs are aided. An aid that draws on the checker's own sources makes their scores open book."]
    paired = {run_id for effect in effects for run_id in effect.aided_runs}
    unpaired = sum(bool(info.request.aid) and info.id not in paired for info in infos)
    return [f"Left out for lack of a finished pair with and without the aid: {counted(unpaired, 'aided run')}."] * bool(
        unpaired
    )


def effects_among(infos: Sequence[RunInfo]) -> list[AidEffect]:
    """What aids changed, wherever these runs hold a model's work both with and without one."""
    return aid_effects(infos, short_names({model_of(info) for info in infos if info.request.aid}))


def stored_effects(*, recorded: bool = False) -> list[AidEffect]:
    """Among the user's runs; the recorded examples stand in when those have none."""
    return (not recorded and effects_among(list_runs(recorded=False))) or effects_among(list_runs(recorded=True))


def with_aids(comparison: Comparison, stored: Sequence[RunInfo]) -> Comparison:
    """With what aids changed for the compared models, on any task. The user's runs never pair with recorded ones."""
    compared = set(comparison.runs)
    shown = {(model_of(info), info.recorded) for info in stored if info.id in compared}
    return replace(
        comparison, aids=effects_among([info for info in stored if (model_of(info), info.recorded) in shown])
    )


def compare_ratings(ratings: Sequence[Rating], measures: Collection[str] | None = None) -> Comparison:
    """Compare models on their ratings alone, whether or not the rated graphs are stored here."""
    if not ratings:
        raise InputError("There are no ratings yet; rate graphs on the Review page, or import a file of ratings.")
    spelling = {name_key(rating.model): rating.model for rating in reversed(ratings)}
    names = short_names(spelling.values())
    order = list(names.values())
    renamed = [replace(rating, model=names[spelling[name_key(rating.model)]]) for rating in ratings]
    observations = sorted(rated_graphs(renamed), key=lambda observation: order.index(observation.model))
    comparison = summarise(observations, "graphs", "Ratings", measures)
    comparison.ratings = renamed
    comparison.warnings = warnings_about(comparison)
    return comparison


def rated_graphs(ratings: Sequence[Rating]) -> list[Observation]:
    """One observation for each graph, with its mean on each scale that was rated."""
    return [
        Observation(
            graph[0].model,
            graph[0].concept,
            {scale: Figure(mean) for scale in SCALES if (mean := mean_score(graph, scale)) is not None},
            run=graph[0].run,
        )
        for graph in by_graph(ratings)
    ]


def reads_logits(info: RunInfo) -> bool:
    """Whether yes and no came from a small model's logits rather than from written replies."""
    return (info.prompt_set or "").startswith("small")


def _family_order(name: str) -> tuple[str, float, str]:
    size = _PARAMETERS.search(name)
    if not size:
        return name.casefold(), 0.0, name
    return name[: size.start()].casefold(), float(size[1]) * (1000 if size[2] in "bB" else 1), name


def _source(infos: Sequence[RunInfo]) -> str:
    recorded = {info.recorded for info in infos}
    if len(recorded) > 1:
        return "Your runs and recorded examples"
    return "Recorded examples" if True in recorded else "Your runs"


def _series(placed: Sequence[tuple[RunInfo, Cohort]]) -> dict[str, str]:
    """Run id to the name it is compared under. Runs of one model that were asked differently are not repeats."""
    alike: dict[tuple[str, bool], list[tuple[RunInfo, Cohort]]] = defaultdict(list)
    for info, cohort in placed:
        alike[model_of(info), EXAM.made(info)].append((info, cohort))
    series: dict[str, str] = {}
    for model, name in short_names({model for model, _ in alike}).items():
        series |= _told_apart(name, alike[model, False]) | _told_apart(name, alike[model, True])
    return series


def _told_apart(name: str, own: Sequence[tuple[RunInfo, Cohort]]) -> dict[str, str]:
    endpoints = sorted({info.endpoint or "" for info, _ in own})
    traits = {
        info.id: (cohort.size, _prompts(info), f"endpoint {endpoints.index(info.endpoint or '') + 1}")
        for info, cohort in own
    }
    varying = [place for place, values in enumerate(zip(*traits.values(), strict=True)) if len(set(values)) > 1]
    series = {}
    for run_id, values in sorted(traits.items(), key=lambda item: item[1]):
        detail = ", ".join(values[place] for place in varying if values[place])
        series[run_id] = f"{name} ({detail})" if detail else name
    return series


def _prompts(info: RunInfo) -> str:
    if not info.request.prompts:
        return f"{info.prompt_set} prompts" if info.prompt_set else ""
    text = json.dumps(info.request.prompts, sort_keys=True)
    return f"own prompts {hashlib.sha256(text.encode()).hexdigest()[:4]}"


def _observe(info: RunInfo, model: str, subject: Subject) -> Observation:
    request = info.request
    figures = stored_figures(info)
    if subject == "graphs":
        return Observation(model, request.concept or "", figures, "", info.id, reads_logits(info))
    relation = ASSOCIATION_RELATIONS.get(request.association or "") or info.metrics.get("relation", "")
    group = "Answers" if is_answer(info) else DATASET_LABELS.get(relation, "Other claims")
    concept = f"{group}: {request.concept}" if request.concept else group
    return Observation(model, concept, figures, group, info.id)


def _ratings_of(infos: Sequence[RunInfo], series: dict[str, str], ratings: Sequence[Rating]) -> list[Rating]:
    if not ratings:
        return []
    names = short_names({model_of(info) for info in infos})
    candidates: dict[tuple[str, str], set[str]] = defaultdict(set)
    for info in infos:
        for name in (model_of(info), names[model_of(info)]):
            candidates[name_key(name), fold(info.request.concept or "")].add(series[info.id])
    own = []
    for rating in ratings:
        if rating.run:
            fitting = {series[rating.run]} if rating.run in series else set()
        else:
            fitting = candidates.get(rating.graph[:2], set())
        if len(fitting) == 1:
            own.append(replace(rating, model=next(iter(fitting))))
    return own


def _with_ratings(observations: Sequence[Observation], ratings: Sequence[Rating]) -> list[Observation]:
    rated = rated_graphs(ratings)
    by_run = {o.run: o.figures for o in rated}
    joined = [replace(o, figures=o.figures | by_run.get(o.run, {})) for o in observations]
    return joined + [o for o in rated if not o.run]
