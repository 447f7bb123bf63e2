"""A run as rows, for spreadsheets and DataFrames.

Scripts depend on the column names: add to them, never rename them. What is unknown is None, never 0.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from medprobe.checks.paths.words import path_lines
from medprobe.claims import Claim, Kind, Term
from medprobe.compare.measures import MEASURES
from medprobe.parsing.folding import fold
from medprobe.records import Run, RunInfo
from medprobe.report import run_words
from medprobe.runs.metrics import measure
from medprobe.stats.intervals import share

Row = dict[str, Any]

NOTICE = "medprobe evaluates language models. It is not medical advice."
SCORE_COLUMNS = ("measure", "label", "value", "k", "n", "low", "high", "chance", "at_least", "meaning")
_BLANK = Claim(Term(""), "", Term(""))


def terms_checked(run: Run) -> bool:
    """Until then a term's `match` of "none" only means that nobody has looked."""
    return "vocabulary" in run.reports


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


def pmids(claim: Claim) -> list[str]:
    """The few records kept with a claim."""
    return list(dict.fromkeys(pmid for found in claim.literature.pmids.values() for pmid in found))


def _end(side: str, term: Term, checked: bool) -> Row:
    return {
        f"{side}_given_id": term.given_id,
        f"{side}_id": term.id,
        f"{side}_match": term.match if checked else None,
        f"{side}_matched_name": term.name,
        f"{side}_corrected": term.corrected,
        f"{side}_id_verdict": term.id_verdict,
    }


def _claim_row(claim: Claim, periods: Iterable[str], checked: bool) -> Row:
    literature, reference = claim.literature, claim.reference
    counts = literature.periods | literature.outside
    # `outside` lists only counts above zero.
    absent = 0 if literature.count is not None and literature.query is None else None
    path = path_lines(reference.causal_path or reference.path)
    return {
        "subject": claim.subject.text,
        "relation": claim.relation,
        "object": claim.object.text,
        **_end("subject", claim.subject, checked),
        **_end("object", claim.object, checked),
        "origin": claim.origin,
        "answer": claim.answer,
        "probability": claim.probability,
        "go_annotation": claim.annotation,
        "literature_status": literature.status,
        "literature_count": literature.count,
        "literature_expected": literature.expected,
        **{f"count {period}": counts.get(period, absent) for period in periods},
        "retracted_count": literature.retracted,
        "simulated_count": literature.simulated,
        "sample_pmids": "; ".join(pmids(claim)) or None,
        "literature_note": literature.note,
        "reference_status": reference.status,
        "reference_hit": reference.hit,
        "reference_path_length": reference.path_length,
        "reference_causal": reference.causal,
        "reference_path": "; ".join(f"{start} [{relation}] {end}" for start, relation, end in path) or None,
        "line": claim.line,
    }


def claim_rows(run: Run) -> list[Row]:
    """Every claim in order, with the result of every check. `medprobe verify` reads these rows back."""
    results = [claim.literature for claim in run.claims]
    periods = dict.fromkeys(period for result in results for period in result.periods)
    periods |= dict.fromkeys(sorted({period for result in results for period in result.outside}))
    checked = terms_checked(run)
    return [_claim_row(claim, periods, checked) for claim in run.claims]


def claim_columns() -> list[str]:
    """The columns that claims have whatever the periods."""
    return list(_claim_row(_BLANK, (), False))


def counted_terms(run: Run) -> list[tuple[Kind, Term, int]]:
    """Each distinct text and given id of each kind, with the number of claims that name it."""
    first: dict[tuple[Kind, str, str | None], Term] = {}
    counts = Counter[tuple[Kind, str, str | None]]()
    for claim in run.claims:
        for kind, term in zip(claim.kinds, (claim.subject, claim.object), strict=True):
            first.setdefault((kind, term.text, term.given_id), term)
            counts[kind, term.text, term.given_id] += 1
    named = {fold(term.text) for term in first.values()}
    lone: list[tuple[Kind, Term, int]] = [("concept", n.term, 0) for n in run.nodes if fold(n.term.text) not in named]
    return lone + [(key[0], term, counts[key]) for key, term in first.items()]


def term_rows(run: Run) -> list[Row]:
    """What the vocabularies made of each distinct term."""
    checked = terms_checked(run)
    return [{"kind": kind, **term_row(term, checked=checked), "claims": n} for kind, term, n in counted_terms(run)]


def score_rows(run: Run) -> list[Row]:
    """The figures that comparisons use. Shares have a 95% Wilson interval; an undefined figure has no row."""
    figures = measure(run).get("figures", {})
    rows = []
    for key, described in MEASURES.items():
        if figure := figures.get(key):
            interval: Row = dict(share(figure["k"], figure["n"])) if "n" in figure else {}
            known = interval | figure | {"measure": key, "label": described.label, "meaning": described.meaning}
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
    texts = run.reports.get("probe", {}).get("abstracts", ())
    return [{"simulated_by": run.info.request.model, "simulated_abstract": text} for text in texts]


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
    info, request, probe = run.info, run.info.request, run.reports.get("probe", {})
    asked = request.kind != "verify"
    shape = f"depth {request.depth}, fanout {request.fanout}, {'with' if request.refine else 'without'} refinement"
    days = dict.fromkeys(probe[key][:10] for key in ("first_asked", "last_asked") if probe.get(key))
    found = {
        "Run": info.id + (" (recorded example)" if info.recorded else ""),
        "What": run_words.run_title(request),
        "Model" if asked else "Written by, as the user named it": request.model,
        "Created": info.created,
        "State": run_words.STATES[info.state],
        "Shape": shape if request.kind == "graph" else None,
        "Repeat": request.repeat if asked else None,
        "Prompt set": info.prompt_set,
        **{f"Own prompt: {key}": prompt for key, prompt in request.prompts.items()},
        "Questions": probe.get("questions"),
        "Replies given": " to ".join(days),
        "Replies from the cache": probe.get("from_cache"),
        **{name: value for name, value in _check_settings(run).items() if name in ("Periods", "Literature matching")},
    }
    return {name: str(value) for name, value in found.items() if value not in (None, "")}


def _check_settings(run: Run) -> dict[str, str]:
    """The sources and settings of the checks, once they have all ended."""
    return dict(run.info.metrics.get("setup", {})) if run.info.state == "done" else {}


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
        ("Notice", NOTICE),
    ]
    return [{"item": item, "value": value} for item, value in items]


RUN_TABLES = {
    "Claims": claim_rows,
    "Simulated abstracts": abstract_rows,
    "Terms": term_rows,
    "Scores": score_rows,
    "Edge questions": answer_rows,
    "Skipped": skipped_rows,
    "About": about_rows,
}


def main_table(run: Run) -> str:
    """The table that a CSV file holds unless another is named, and a workbook's first sheet."""
    return "Simulated abstracts" if run.info.request.kind == "abstracts" else "Claims"


def run_tables(run: Run) -> dict[str, list[Row]]:
    """The main table, and every other that has rows."""
    return {title: rows for title, build in RUN_TABLES.items() if (rows := build(run)) or title == main_table(run)}
