"""The effects of aids in sentences and table rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from medprobe.compare.aids import AidEffect
from medprobe.compare.measures import measure_of
from medprobe.display import numbers
from medprobe.probes.aids import AIDS, aid_title

TITLE = "Effect of aids"
MEANING = "Each mark is a model's score with an aid, minus its score without. Lines are 95% intervals."
METHOD = (
    "An aided run is set against the same model's plain runs with the same prompts, and is never pooled with them. "
    "Exams and quizzes are paired by question, with a claim and its wrong twin as one cluster; graphs are paired by "
    "concept; datasets hold different rows, and are compared as two samples. An aid helps or harms only after Holm's "
    "correction over the effects shown."
)
_OPEN_BOOK = (
    "Open book: the aid draws on a source that also marks the answers, so a gain shows use of it, not knowledge."
)
_UNLIKE = "Some aided runs were checked against other sources than their plain ones, which can move their figures."
_UNITS = {"exam": "question", "quizzes": "question", "graphs": "graph", "datasets": "claim"}
_OUTCOMES = {"helps": "The aid helps", "harms": "The aid does harm", "undecided": "The data do not decide"}
_WHAT = {"id_accuracy": "on ids", "term_accuracy": "on terms", "net_support": "on net support"}


def points(value: float) -> str:
    return ("+" if round(value, 3) > 0 else "") + numbers.gap(value, "share")


def _task(effect: AidEffect) -> str:
    if effect.measure in _WHAT:
        return f"{_WHAT[effect.measure]} in {effect.task}"
    return "on the exam" if effect.task == "exam" else f"on {effect.task}"


def _size(effect: AidEffect) -> str:
    return numbers.counted(effect.n, "id" if effect.measure == "id_accuracy" else _UNITS[effect.task])


def _told_apart(effects: Sequence[AidEffect]) -> list[str]:
    """Each model's name, with the setting where only that tells two effects apart."""
    uses = Counter((each.model, each.aid, each.task) for each in effects)
    return [e.model if uses[e.model, e.aid, e.task] == 1 else f"{e.model} ({e.setting})" for e in effects]


def labels(effects: Sequence[AidEffect]) -> list[tuple[str, str]]:
    """Such as "Sources, on the exam" and "SmolLM3-3B"."""
    tasks = (f"{aid_title(effect.aid).capitalize()}, {_task(effect)}" for effect in effects)
    return list(zip(tasks, _told_apart(effects), strict=True))


def scores(effect: AidEffect) -> str:
    return f"{numbers.percent(effect.plain)} to {numbers.percent(effect.aided)}".replace("-", "−")


def _outcome(effect: AidEffect) -> str:
    if effect.test == "sign" and not effect.difference.value:
        return "The aid changed nothing"
    return _OUTCOMES[effect.outcome]


def _sentence(effect: AidEffect, model: str) -> str:
    found = effect.difference
    bounds = "" if found.low is None else f"95% interval {numbers.interval(found.low, found.high, points)}; "
    tested = "" if effect.p_holm is None else f" ({numbers.p_value(effect.p_holm)})"
    return (
        f"With {aid_title(effect.aid)}, {model} went from {scores(effect)} {_task(effect)}: {points(found.value)} "
        f"points ({bounds}{_size(effect)}). {_outcome(effect)}{tested}.{' Open book.' * effect.open_book}"
    )


def sentences(effects: Sequence[AidEffect]) -> list[str]:
    return [_sentence(effect, model) for effect, model in zip(effects, _told_apart(effects), strict=True)]


def headline(effects: Sequence[AidEffect]) -> str:
    """The one effect, or how each aid fared."""
    if len(effects) == 1:
        return sentences(effects)[0]
    parts = []
    for aid, group in groupby(effects, lambda effect: effect.aid):
        own = list(group)
        fared = []
        for outcome, verb in (("helps", "helped"), ("harms", "did harm")):
            if such := [effect for effect in own if effect.outcome == outcome]:
                is_open = outcome == "helps" and any(effect.open_book for effect in such)
                fared.append(f"{verb} in {len(such)} of {numbers.counted(len(own), 'test')}{' (open book)' * is_open}")
        name = "A model's own graph" if aid == "graph" else aid_title(aid).capitalize()
        parts.append(f"{name} {' and '.join(fared) or 'made no clear difference'}.")
    return " ".join(parts)


def notes(effects: Sequence[AidEffect]) -> list[str]:
    """What a reader of the chart must know."""
    applies = {
        _OPEN_BOOK: any(effect.open_book for effect in effects),
        _UNLIKE: not all(effect.checked_alike for effect in effects),
    }
    return [note for note, holds in applies.items() if holds]


def source_line(effects: Sequence[AidEffect]) -> str:
    whose = dict.fromkeys("Recorded examples" if effect.recorded else "Your runs" for effect in effects)
    settings = dict.fromkeys(part for effect in effects for part in effect.setting.split("; "))
    return f"{' and '.join(whose)}: {'; '.join(settings)}."


def methods(effects: Sequence[AidEffect]) -> list[str]:
    used = [aid for aid in AIDS if any(effect.aid == aid for effect in effects)]
    return [METHOD, *(f"Aided by {AIDS[aid].title}. {AIDS[aid].method}" for aid in used)] if effects else []


def effect_rows(effects: Sequence[AidEffect]) -> list[dict[str, Any]]:
    return [
        {
            "Model": effect.model,
            "Aid": effect.aid,
            "Task": effect.task,
            "Measure": measure_of(effect.measure).label,
            "Without": effect.plain,
            "With": effect.aided,
            "Difference": effect.difference.value,
            "95% low": effect.difference.low,
            "95% high": effect.difference.high,
            "n": effect.n,
            "p (Holm)": effect.p_holm,
            "Outcome": _outcome(effect),
            "Open book": effect.open_book,
            "Setting": effect.setting,
        }
        for effect in effects
    ]


def effect_entries(effects: Sequence[AidEffect]) -> list[dict[str, Any]]:
    """For JSON: every field, with the difference's own beside them."""
    entries = []
    for effect, said in zip(effects, sentences(effects), strict=True):
        fields = asdict(effect)
        difference = fields.pop("difference")
        entries.append(fields | difference | {"sentence": said})
    return entries
