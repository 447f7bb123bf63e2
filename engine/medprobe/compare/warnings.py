"""What could make a comparison unfair."""

from collections import defaultdict
from collections.abc import Sequence

from medprobe.checks.metrics import stored_setup
from medprobe.checks.registry import all_checks
from medprobe.compare.records import Cell, Comparison
from medprobe.display import numbers
from medprobe.display.numbers import counted, listed
from medprobe.records import RunInfo

_OF_PROBES = {
    "Size": "larger graphs have lower density and more far-fetched concepts",
    "Prompt set": "part of any difference may come from the wording",
}
_MOST_MODELS_NAMED = 4
# An odd unreadable reply among hundreds is left to its own measure.
_LEAST_UNANSWERED = 0.05


def setup_of(runs: Sequence[tuple[RunInfo, str]]) -> dict[str, list[str]]:
    """Each setting with its distinct values among runs, given with their sizes."""
    values: dict[str, set[str]] = defaultdict(set)
    for info, size in runs:
        prompts = (info.prompt_set or "written elsewhere") + (", edited" if info.request.prompts else "")
        for setting, value in {"Size": size, "Prompt set": prompts, **stored_setup(info)}.items():
            if value:
                values[setting].add(value)
    return {setting: sorted(found) for setting, found in values.items()}


def differing_settings(setups: Sequence[dict[str, list[str]]], *, any_relations: bool = False) -> list[str]:
    """The settings that vary within a group's setup. Each type of dataset may have a corpus of its own.

    A run consults the vocabularies that its relations need, so with `any_relations` only their releases must agree.
    """
    return list(
        dict.fromkeys(
            setting
            for setup in setups
            for setting, values in setup.items()
            if len(values) > 1 and not (any_relations and setting == "Vocabularies" and _same_releases(values))
        )
    )


def _same_releases(values: Sequence[str]) -> bool:
    titles = {title for value in values for title in value.split(", ")}
    return len(titles) == len({title.partition(" ")[0] for title in titles})


def warnings_about(comparison: Comparison, left_out: int = 0) -> list[str]:
    """One sentence for each way in which the runs are not alike, or not all there."""
    consequences = _OF_PROBES | {setting: text for check in all_checks() for setting, text in check.settings.items()}
    warnings = [
        f"These runs differ in {setting.lower()} ({' | '.join(comparison.setup[setting])}): "
        f"{consequences.get(setting, 'the figures may depend on it')}."
        for setting in dict.fromkeys([*comparison.differing_exams, *comparison.differing])
    ]
    if len(comparison.cells) < len({cell.model for cell in comparison.cells}) * len(comparison.concepts):
        warnings.append(
            f"The models do not all have the same {comparison.unit}s: a mean covers all of a model's own, "
            "and a difference only those that both have."
        )
    warnings += dict.fromkeys([*missing_from_exams(comparison), *missing_from_claims(comparison)])
    if left_out:
        warnings.append(f"Left out as unfinished or without claims: {left_out} of the runs.")
    if note := narrowing(comparison):
        warnings.append(note)
    return warnings


def narrowing(comparison: Comparison) -> str | None:
    """None unless leaving measures out has eased a correction."""
    if len(comparison.measures) == comparison.measures_offered or comparison.measures == [comparison.primary]:
        return None
    return (
        f"Narrowed to {len(comparison.measures)} of {comparison.measures_offered} measures, which eases the "
        "correction and is sound only if they were chosen before looking."
    )


def missing_from_exams(comparison: Comparison) -> list[str]:
    """Refusals and shorter exams, model by model."""
    most, notes = max((sitting.questions for sitting in comparison.exams), default=0), []
    for sitting in comparison.exams:
        parts = []
        if sitting.questions < most:
            parts.append(f"was asked only {sitting.questions:,} of the {most:,} exam questions")
        if sitting.unanswered:
            share = f"{numbers.count(sitting.unanswered)} of its {counted(sitting.questions, 'exam question')}"
            parts.append(f"refused or gave no readable answer to {share}, which count as not right")
        notes += [f"{sitting.model} {' and '.join(parts)}."] if parts else []
    return _first_few(notes) + (_unfinished(comparison) if comparison.exams else [])


def missing_from_claims(comparison: Comparison) -> list[str]:
    """Refusals, empty answers and absent runs, model by model."""
    by_model: dict[str, list[Cell]] = defaultdict(list)
    for cell in comparison.cells if comparison.runs else ():
        by_model[cell.model].append(cell)
    notes = [
        f"{model} {listed(parts)}." for model, cells in by_model.items() if (parts := _shortfalls(comparison, cells))
    ]
    return _first_few(notes) + (_unfinished(comparison) if by_model else [])


def _shortfalls(comparison: Comparison, cells: Sequence[Cell]) -> list[str]:
    of_all = f"of {counted(len(comparison.concepts), comparison.unit)}"
    empty = [cell for cell in cells if cell.is_empty]
    refused = [cell for cell in empty if "unanswered" in cell.figures and cell.figures["unanswered"].value]
    counts = {
        "refused or gave no readable answer on": len(refused),
        "made no claim on": len(empty) - len(refused),
        "has no finished run for": len(comparison.concepts) - len(cells),
    }
    parts = [f"{what} {count:,} {of_all}" for what, count in counts.items() if count]
    asked = [cell.figures["unanswered"] for cell in cells if not cell.is_empty and "unanswered" in cell.figures]
    k, n = round(sum(figure.k or 0 for figure in asked)), round(sum(figure.n or 0 for figure in asked))
    if n and k / n >= _LEAST_UNANSWERED:
        parts.append(f"left {numbers.out_of(k, n)} {'other ' if refused else ''}questions unanswered")
    return parts


def _first_few(notes: list[str]) -> list[str]:
    if len(notes) <= _MOST_MODELS_NAMED:
        return notes
    named = _MOST_MODELS_NAMED - 1
    return [*notes[:named], f"{len(notes) - named:,} more models have such gaps; see each one's n."]


def _unfinished(comparison: Comparison) -> list[str]:
    return [f"No run is finished for {listed(comparison.unfinished)}."] if comparison.unfinished else []
