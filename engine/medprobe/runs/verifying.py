"""Runs for claims that were read from a file or pasted."""

from dataclasses import dataclass, replace

from medprobe.claims import Claim
from medprobe.display.numbers import counted
from medprobe.errors import InputError
from medprobe.extraction.answers.text import UNREAD_TERMS
from medprobe.extraction.reading import Reading
from medprobe.parsing.folding import tidy
from medprobe.records import Changes, Checks
from medprobe.runs.answers import ANSWER, answer_of
from medprobe.runs.choices import checks_to_repeat, without_removed
from medprobe.runs.pipeline import OpenedRun, open_claims_run, predecessor
from medprobe.runs.store import load_run

MOST_PARTS = 1_000


@dataclass(frozen=True, slots=True)
class Part:
    """The claims of one run."""

    reading: Reading
    model: str | None
    concept: str | None


def _cell(claim: Claim, column: str) -> str | None:
    """None where the table has no such column."""
    return next((tidy(cell) for heading, cell in claim.extra.items() if heading.casefold() == column), None)


def parts_of(reading: Reading, model: str | None, concept: str | None, *, split: bool) -> list[Part]:
    """The whole, or a part for each value of the `model` and `concept` columns; the arguments fill empty cells."""
    if not split:
        return [Part(reading, model, concept)]
    if all(_cell(claim, "model") is None and _cell(claim, "concept") is None for claim in reading.claims):
        raise InputError("There is no column named model or concept to split the claims by; add one, or do not split.")
    parts: dict[tuple[str, str], Part] = {}
    for claim in reading.claims:
        own_model, own_concept = _cell(claim, "model") or model, _cell(claim, "concept") or concept
        key = (own_model or "").casefold(), (own_concept or "").casefold()
        if key not in parts:
            # A row that could not be read belongs to no part, so it is listed once, with the first.
            empty = replace(reading, claims=[], skipped=[] if parts else reading.skipped)
            parts[key] = Part(empty, own_model, own_concept)
        parts[key].reading.claims.append(claim)
    if len(parts) > MOST_PARTS:
        raise InputError(f"Splitting would make {len(parts):,} runs, and the limit is {MOST_PARTS:,}; divide the file.")
    return list(parts.values())


def _pooled_models(reading: Reading) -> list[str]:
    models = {name.casefold() for claim in reading.claims if (name := _cell(claim, "model"))}
    advice = "`medprobe verify FILE --split`, or `split=True` in Python, makes a run for each"
    return [f"The figures pool the claims of {len(models):,} models; {advice}."] if len(models) > 1 else []


def open_reading(
    reading: Reading,
    *,
    source: str,
    checks: Changes,
    model: str | None = None,
    concept: str | None = None,
    single_prompt: bool = False,
    keep_text: bool = False,
    revises: str | None = None,
) -> OpenedRun:
    """Like `open_claims_run`, and what the reader had to assume stays with the run as its warnings.

    The text of an answer in prose stays too, and with `keep_text` so does that of a list of claims. `revises` is
    the id of the run whose claims these correct: it lends its question, and its sources unless `checks` names others.
    """
    follows = predecessor(revises, checks) if revises else None
    if follows:
        own = checks.given() if isinstance(checks, Checks) else checks
        checks = without_removed(checks_to_repeat(follows.info)).changed(own)
    answer = reading.answer
    if answer and revises and "asked" in (revised := answer_of(load_run(revises)) or answer):
        answer.setdefault("asked", revised["asked"])
    answer = answer if answer and (answer["is_prose"] or keep_text or "asked" in answer) else None
    run = open_claims_run(
        reading.claims,
        reading.skipped,
        source=source,
        model=model,
        concept=answer["concept"] if answer else concept,
        answer=answer,
        single_prompt=single_prompt,
        checks=checks,
    )
    unread = sum(not item.reason.startswith(UNREAD_TERMS) for item in reading.skipped)
    listed = [f"{counted(unread, 'sentence' if answer else 'row')} could not be read; each is listed with the reason."]
    run.reports["reader"] = {"warnings": reading.warnings + (listed if unread else []) + _pooled_models(reading)}
    if answer:
        run.reports[ANSWER] = answer
    return replace(run, follows=follows)
