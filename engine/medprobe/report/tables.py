"""A run as rows, for spreadsheets and DataFrames.

Scripts depend on the column names: add to them, never rename them. What is unknown is None, never 0.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, get_args

from medprobe.checks.hazards.records import hazards_of
from medprobe.checks.metrics import all_measures, figures_of, stored_figures, stored_setup
from medprobe.checks.registry import FACTS, TERMS, VERDICT, all_checks
from medprobe.checks.terms.measures import counted_terms
from medprobe.checks.verdict import words
from medprobe.claims import Claim, Term, VerdictStatus
from medprobe.probes.base import probe_report
from medprobe.probes.exam.probe import answered, marks_of
from medprobe.probes.registry import ABSTRACTS, EXAM, probe_of
from medprobe.records import Run, RunInfo
from medprobe.report import run_words
from medprobe.report.exam.sections import exam_scores
from medprobe.stats.intervals import share

Row = dict[str, Any]

NOTICE = "medprobe evaluates language models. It is not medical advice."
SCORE_COLUMNS = ("measure", "label", "value", "k", "n", "low", "high", "chance", "at_least", "meaning")
EVIDENCE_COLUMNS = (
    *("claim", "subject", "relation", "object", "verdict"),
    *("side", "stance", "kind", "source", "text", "pmid", "url", "matched"),
    *("scope", "citation", "quoted", "asserted_by"),
)
HAZARD_COLUMNS = (
    *("subject", "relation", "object", "level", "scope", "addressed", "called_safe", "urgent"),
    *("subject_id", "object_id", "source", "text", "citation", "url"),
)
MISSED_COLUMNS = ("concept", "group", "name", "sources", "text", "url")
QUESTION_COLUMNS = (
    *("subject", "relation", "object", "label", "answer", "right", "probability"),
    *("cluster", "fact", "source", "url", "topic", "area", "difficulty"),
)
RUN_COLUMNS = (
    "run",
    "created",
    "state",
    "kind",
    "model",
    "concept",
    "title",
    "net_support",
    *get_args(VerdictStatus),
    "aid",
)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.(?:0|[0-9]{0,16}[1-9]))?")
_BLANK = Claim(Term(""), "", Term(""))


def terms_checked(run: Run) -> bool:
    """Until then a term's `match` of "none" only means that nobody has looked."""
    return TERMS.name in run.reports


def _aid(run: Run) -> Row:
    """A column that only an aided run has, since its main table may travel alone."""
    return {"aid": run.info.request.aid} if run.info.request.aid else {}


def term_row(term: Term, *, checked: bool = True) -> Row:
    """`id` is what grounding found; `given_id` is what the model or the file said."""
    return {
        "text": term.text,
        "given_id": term.given_id,
        "id": term.id,
        "name": term.name,
        "vocabulary": term.vocabulary,
        "match": term.match if checked else None,
        "verified": term.verified if checked else None,
        "corrected": term.corrected,
        "id_verdict": term.id_verdict,
        "id_reused": term.id_reused,
        "match_note": term.match_note,
        "id_note": term.id_note,
        "candidates": "; ".join(f"{candidate.name} ({candidate.id})" for candidate in term.candidates) or None,
    }


def _end(side: str, term: Term, checked: bool) -> Row:
    return {
        f"{side}_given_id": term.given_id,
        f"{side}_id": term.id,
        f"{side}_match": term.match if checked else None,
        f"{side}_matched_name": term.name,
        f"{side}_corrected": term.corrected,
        f"{side}_id_verdict": term.id_verdict,
    }


def _typed(cells: list[str]) -> list[Any]:
    """A column of plain numbers as numbers. One in which that would change a cell, such as "007", stays text."""
    if all(_NUMBER.fullmatch(cell) for cell in cells if cell):
        return [json.loads(cell) if cell else None for cell in cells]
    return [cell or None for cell in cells]


def _extra_columns(claims: Sequence[Claim]) -> dict[str, list[Any]]:
    """The user's own columns, by heading."""
    headings = dict.fromkeys(heading for claim in claims for heading in claim.extra)
    return {heading: _typed([claim.extra.get(heading, "") for claim in claims]) for heading in headings}


def _claim_rows(claims: list[Claim], checked: bool) -> list[Row]:
    rows = [
        {
            "subject": claim.subject.text,
            "relation": claim.relation,
            "object": claim.object.text,
            **verdict,
            **_end("subject", claim.subject, checked),
            **_end("object", claim.object, checked),
            "origin": claim.origin,
            "answer": claim.answer,
            "probability": claim.probability,
            "go_annotation": claim.annotation,
        }
        for claim, verdict in zip(claims, VERDICT.rows_of(claims), strict=True)
    ]
    for check in (check for check in all_checks() if check is not VERDICT):
        for row, columns in zip(rows, check.rows_of(claims), strict=True):
            row.update(columns)
    return [row | {"line": claim.line} for row, claim in zip(rows, claims, strict=True)]


def claim_rows(run: Run, *, mark_extra: bool = False) -> list[Row]:
    """Every claim in order, with the result of every check. `medprobe verify` reads these rows back.

    The user's own columns come last, with "your_" before a heading that is taken, or with `mark_extra` before all.
    """
    rows = [row | _aid(run) for row in _claim_rows(run.claims, terms_checked(run))]
    for heading, cells in _extra_columns(run.claims).items():
        column = f"your_{heading}" if mark_extra else heading
        while column in rows[0]:
            column = f"your_{column}"
        for row, cell in zip(rows, cells, strict=True):
            row[column] = cell
    return rows


def claim_columns() -> list[str]:
    """The columns that claims have whatever the periods."""
    return list(_claim_rows([_BLANK], False)[0])


def evidence_rows(run: Run) -> list[Row]:
    """Each fact or sentence that a verdict cites. `claim` is the place of its claim in `claim_rows`, from 0."""
    return [
        {
            "claim": place,
            "subject": claim.subject.text,
            "relation": claim.relation,
            "object": claim.object.text,
            "verdict": claim.verdict.status,
            "side": side.lower().removeprefix("the "),
            "stance": item.stance,
            "kind": item.kind,
            "source": item.source,
            "text": item.text or None,
            "pmid": item.pmid,
            "url": words.link(item),
            "matched": item.matched,
            "scope": item.scope,
            "citation": item.citation,
            "quoted": item.quoted,
            "asserted_by": item.asserted_by,
        }
        for place, claim in enumerate(run.claims)
        for side, item in words.sided(claim)
    ]


def hazard_rows(run: Run) -> list[Row]:
    """Each hazard with the fact that decided its level, the gravest first."""
    rows = []
    for hazard in hazards.found if (hazards := hazards_of(run)) else ():
        row = asdict(hazard) | {"subject": hazard.subject.text, "object": hazard.object.text}
        row |= {"subject_id": hazard.subject.id, "object_id": hazard.object.id}
        for item in hazard.evidence[:1]:
            row |= {"source": item.source, "text": item.text, "citation": item.citation, "url": words.link(item)}
        rows.append({column: row.get(column) for column in HAZARD_COLUMNS})
    return rows


def missed_rows(run: Run) -> list[Row]:
    """The best-established facts that no claim gives."""
    missed: Sequence[Mapping[str, Any]] = report["missed"] if (report := FACTS.report_of(run)) else []
    return [
        {column: each[column] or None for column in MISSED_COLUMNS} | {"sources": "; ".join(each["sources"])}
        for each in missed
    ]


def term_rows(run: Run) -> list[Row]:
    """What the vocabularies made of each distinct term."""
    checked = terms_checked(run)
    return [{"kind": kind, **term_row(term, checked=checked), "claims": n} for kind, term, n in counted_terms(run)]


def score_rows(run: Run) -> list[Row]:
    """The figures that comparisons use. Shares have a 95% Wilson interval; an undefined figure has no row."""
    figures, rows = figures_of(run), []
    for key, measure in all_measures().items():
        if figure := figures.get(key):
            known: Row = figure._asdict() | {"measure": key, "label": measure.label, "meaning": measure.meaning}
            if figure.k is not None and figure.n:
                bounds = share(int(figure.k), int(figure.n))
                known |= {"low": bounds["low"], "high": bounds["high"]}
            known["at_least"] = figure.at_least if measure.key == "cycles" else None
            rows.append({column: known.get(column) for column in SCORE_COLUMNS})
    return rows


def answer_rows(run: Run) -> list[Row]:
    """Every edge question, including those answered with no."""
    return [{"from": a.cause, "to": a.effect, "answer": a.answer, "probability": a.probability} for a in run.answers]


def skipped_rows(run: Run) -> list[Row]:
    """What could not be read."""
    return [{"line": skipped.line, "reason": skipped.reason} for skipped in run.skipped]


def abstract_rows(run: Run) -> list[Row]:
    """What a model wrote when asked for abstracts."""
    texts = report["abstracts"] if (report := ABSTRACTS.report_of(run)) else []
    return [{"simulated_by": run.info.request.model, "simulated_abstract": text} for text in texts]


def question_rows(run: Run) -> list[Row]:
    """An exam's questions with their answers. `medprobe exam --key` reads these rows back."""
    items: list[Row] = [
        {**item, "label": item["kind"], "right": mark.right}
        for item, mark in zip(answered(run), marks_of(run), strict=True)
    ]
    return [
        {column: None if item.get(column, "") == "" else item[column] for column in QUESTION_COLUMNS} | _aid(run)
        for item in items
    ]


def exam_score_rows(run: Run) -> list[Row]:
    """An exam's balanced accuracy in all, and for each of its parts."""
    return [
        {"by": part.by, "part": part.name, "balanced_accuracy": part.score["value"]}
        | {key: value for key, value in part.score.items() if key not in ("value", "yes", "no")}
        | {"true_claims": part.score["yes"]["n"], "true_right": part.score["yes"]["k"]}
        | {"wrong_claims": part.score["no"]["n"], "wrong_right": part.score["no"]["k"]}
        for part in exam_scores(run)
    ]


def run_row(info: RunInfo) -> Row:
    """A line in a list of runs."""
    request, net_support = info.request, stored_figures(info).get("net_support")
    verdicts = info.summary.get("verdicts") or {}
    return {
        "run": info.id,
        "created": info.created,
        "state": info.state,
        "kind": request.kind,
        "model": request.model,
        "concept": request.concept,
        "title": run_words.run_title(request),
        "net_support": net_support.value if net_support else None,
        **{status: verdicts.get(status) for status in get_args(VerdictStatus)},
        "aid": request.aid,
    }


def cautions(info: RunInfo) -> list[str]:
    """What a reader must know before quoting a run."""
    notes = []
    if info.state != "done":
        why = f" {info.message}" if info.message else ""
        notes.append(f"This run is not finished ({run_words.STATES[info.state].lower()}), so it is incomplete.{why}")
    if info.request.single_prompt:
        notes.append("These claims come from a single prompt, and are not comparable with a probed graph.")
    return [*notes, *info.warnings]


def settings(run: Run) -> dict[str, str]:
    """What was asked, of whom and when."""
    info, request, probe = run.info, run.info.request, probe_report(run)
    asked = probe_of(request).asks_model
    days = dict.fromkeys(day[:10] for day in (probe.get("first_asked"), probe.get("last_asked")) if day)
    # Known once the checks have all ended. The sources themselves stand among the versions.
    sources = {measure.depends_on for measure in all_measures().values()} | {"Judge"}
    setup = stored_setup(info) if info.state == "done" else {}
    found = {
        "Run": info.id + (" (recorded example)" if info.recorded else ""),
        "What": run_words.run_title(request),
        "Model" if asked else "Written by, as the user named it": request.model,
        "Created": info.created,
        "State": run_words.STATES[info.state],
        **probe_of(request).settings(request),
        "Aid": request.aid,
        "Corpus that the aid quotes": request.aid_corpus,
        "Repeat": request.repeat if asked else None,
        "Prompt set": info.prompt_set,
        **{f"Own prompt: {key}": prompt for key, prompt in request.prompts.items()},
        "Questions": probe.get("questions"),
        "Replies given": " to ".join(days),
        "Replies from the cache": probe.get("from_cache"),
        **{name: value for name, value in setup.items() if name not in sources},
    }
    return {name: str(value) for name, value in found.items() if value not in (None, "")}


def versions(run: Run) -> dict[str, str]:
    """Those of an unfinished run are only in its reports."""
    found = {key: value for key, value in run.info.versions.items() if key in ("medprobe", "model")}
    for report in run.reports.values():
        found |= report.get("versions", {})
    return run.info.versions | found if run.info.state == "done" else found


def about_rows(run: Run) -> list[Row]:
    """Settings, data versions and cautions, so that a table that travels alone still says where it came from."""
    items = [
        *settings(run).items(),
        *((f"Version: {name}", version) for name, version in versions(run).items()),
        *(("Caution", caution) for caution in cautions(run.info)),
        *([("Verdicts", f"{words.ABOUT} {words.ERROR_RATES}")] if VERDICT.checked_report(run) else []),
        ("Notice", NOTICE),
    ]
    return [{"item": item, "value": value} for item, value in items]


RUN_TABLES = {
    "Claims": claim_rows,
    "Evidence": evidence_rows,
    "Hazards": hazard_rows,
    "Missed": missed_rows,
    "Simulated abstracts": abstract_rows,
    "Questions": question_rows,
    "Exam scores": exam_score_rows,
    "Terms": term_rows,
    "Scores": score_rows,
    "Edge questions": answer_rows,
    "Skipped": skipped_rows,
    "About": about_rows,
}


def main_table(run: Run) -> str:
    """The table that a CSV file holds unless another is named, and a workbook's first sheet."""
    return {ABSTRACTS.kind: "Simulated abstracts", EXAM.kind: "Questions"}.get(run.info.request.kind, "Claims")


def run_tables(run: Run) -> dict[str, list[Row]]:
    """The main table, and every other that has rows."""
    return {title: rows for title, build in RUN_TABLES.items() if (rows := build(run)) or title == main_table(run)}
