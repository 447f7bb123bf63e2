"""A checked answer as one page to send or print: the problems, the marked text, and the evidence for every claim."""

from medprobe.checks.hazards import words as hazard_words
from medprobe.checks.hazards.records import hazards_of
from medprobe.checks.verdict import words as verdicts
from medprobe.checks.verdict.reasons import statement
from medprobe.extraction.answers.record import Answer
from medprobe.records import Run
from medprobe.report.answer import marking, words
from medprobe.report.html.page import render
from medprobe.report.run_words import run_title, source_warnings
from medprobe.report.tables import versions


def answer_bytes(run: Run, answer: Answer) -> bytes:
    """It has no script, and fetches nothing."""
    claims, problems, strange = run.claims, verdicts.problems(run.claims), words.unrecognised(run.claims)
    rows: dict[tuple[str, str, str], list[int]] = {}
    for row in marking.ranked(claims):
        rows.setdefault(claims[row].key, []).append(row)
    entries = [(claims[places[0]], places) for places in rows.values()]
    unfinished = None if run.info.is_finished else "This check is not finished, so some verdicts are missing."
    return render(
        "answer.html",
        title=run_title(run.info.request),
        author=run.info.request.model,
        leads=[words.coverage(answer, claims), words.outcome(claims)],
        cautions=list(filter(None, [unfinished, *source_warnings(run), words.caution(answer, claims)])),
        origin=words.origin(answer),
        problems=entries[: len(problems)],
        unrecognised=entries[len(problems) : len(problems) + len(strange)],
        others=entries[len(problems) + len(strange) :],
        words=words,
        no_problems=None if problems else words.no_problems(answer, claims),
        legend=marking.legend_html(answer, claims),
        marked=marking.marked_html(answer, claims),
        marks=marking.STYLE,
        versions=versions(run),
        badge_of=marking.badge_of,
        statement=statement,
        verdicts=verdicts,
        hazards=hazards_of(run),
        hazard_words=hazard_words,
    )
