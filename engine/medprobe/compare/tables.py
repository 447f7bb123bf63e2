"""A comparison as rows. Numbers stay numbers, except in `overview_rows`, which is for reading."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Any

from medprobe.checks.verdict.words import LOOKS
from medprobe.compare import aid_words, words
from medprobe.compare.breakdowns import all_breakdowns, parts_of, rating_correlations
from medprobe.compare.exam_tables import Rows, exam_tables
from medprobe.compare.measures import measure_of
from medprobe.compare.records import DATASET_LABELS, EXAM_SCORE, Comparison, Summary
from medprobe.compare.verdicts import verdict_counts, worst_errors
from medprobe.measures import Breakdown
from medprobe.reviews.tables import agreement_rows, flagged_rows, rated_graph_rows, score_rows
from medprobe.stats.differences import sign_flip_p, wilcoxon_p


def ranking_rows(comparison: Comparison) -> Rows:
    """The models on the primary measure, the best first. Equal scores share a rank."""
    key = comparison.primary
    if not key or key not in comparison.measures:
        return []
    summaries = words.ranked(comparison, key)
    leads = {(d.group, words.ordered_pair(d)) for d in comparison.differences_of(key)}
    return [
        {
            "Rank": 1 + sum(other.group == s.group and other.mean > s.mean + 1e-9 for other in summaries),
            **_group(s.group),
            "Model": s.model,
            "Measure": measure_of(key).label,
            "Score": s.mean,
            "95% low": s.low,
            "95% high": s.high,
            "n": s.count,
            "Ahead of": "; ".join(
                other.model
                for other in summaries
                if other.group == s.group and (s.group, (s.model, other.model)) in leads
            ),
        }
        for s in summaries
    ]


def verdict_rows(comparison: Comparison) -> Rows:
    """Each model's distinct claims by verdict."""
    counts = verdict_counts(comparison)
    return [
        {"Model": model, "Claims": sum(own.values()), **{LOOKS[shown].label: n for shown, n in own.items()}}
        for model in words.models_in_rank(comparison)
        if (own := counts.get(model))
    ]


def error_rows(comparison: Comparison) -> Rows:
    """Each model's worst errors. This loads the exams."""
    return [
        {"Model": model, "Error": e.claim, "Kind": e.label, "Evidence": e.evidence, "Link": e.url, "Run": e.run}
        for model in words.models_in_rank(comparison)
        for e in worst_errors(comparison, model)
    ]


def backdrop_rows(comparison: Comparison) -> Rows:
    """The recorded models on every measure that they share with the comparison."""
    return [
        {
            "Measure": measure_of(key).label,
            **_group(s.group),
            "Model": s.model,
            "Mean": s.mean,
            "95% low": s.low,
            "95% high": s.high,
            "n": s.count,
        }
        for key in comparison.measures
        for s in comparison.backdrop_of(key)
    ]


def overview_rows(comparison: Comparison) -> Rows:
    """One row a measure and one column a model: the mean with its interval, n and chance."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    logit_models, models = comparison.logit_models, words.models_in_rank(comparison)
    for summary in comparison.summaries:
        blank = {"Measure": measure_of(summary.measure).label, **_group(summary.group)}
        row = rows.setdefault((summary.measure, summary.group), blank | dict.fromkeys(models, "–"))
        details = [words.interval_text(summary)] if summary.low is not None else []
        details.append(f"n = {summary.count:,}")
        if summary.chance is not None:
            details.append(f"chance {words.number(summary.measure, summary.chance)}")
        mark = " †" if measure_of(summary.measure).follows_yes_rate and summary.model in logit_models else ""
        row[summary.model] = f"{words.mean_text(summary)}{mark} ({'; '.join(details)})"
    return list(rows.values())


def overview_note(comparison: Comparison) -> str:
    """How to read `overview_rows`."""
    note = "Mean (95% interval; n; chance)."
    if comparison.cells:
        note += f" n counts {comparison.unit}s, or the items of a single one."
    if EXAM_SCORE in comparison.measures:
        note += " The exam's n counts questions."
    if "coverage" in comparison.measures and "density" in comparison.measures:
        note += " A graph that joins every pair leaves none to shuffle, and has no chance level in the literature."
    marked = comparison.logit_models and any(measure_of(key).follows_yes_rate for key in comparison.measures)
    return f"{note} † This figure {words.LOGIT_NOTE}." if marked else note


def summary_rows(comparison: Comparison) -> Rows:
    """Mean, minimum, maximum and SD of every measure for every model, and the share over all its claims."""
    return [
        {
            "Measure": measure_of(s.measure).label,
            **_group(s.group),
            "Model": s.model,
            f"{comparison.unit.capitalize()}s": s.spread.n,
            "Mean": s.mean,
            "95% low": s.low,
            "95% high": s.high,
            "Minimum": s.spread.minimum,
            "Maximum": s.spread.maximum,
            "SD": s.spread.sd,
            "Chance": s.chance,
            **_pooled(s),
            "Note": _note(comparison, s),
        }
        for s in comparison.summaries
    ]


def difference_rows(comparison: Comparison, measure: str | None = None, *, other_tests: bool = False) -> Rows:
    """Every pair of models. `other_tests` adds Wilcoxon's and the exact sign-flip test, which never decide."""
    rows = []
    for d in comparison.differences_of(measure) if measure else comparison.differences:
        estimate = asdict(d.estimate) if d.estimate else {}
        row = {
            "Measure": measure_of(d.measure).label,
            **_group(d.group),
            "A": d.a,
            "B": d.b,
            "Verdict": words.outcome_text(d),
            "In common": d.shared,
            "A minus B": estimate.get("value"),
            "95% low": estimate.get("low"),
            "95% high": estimate.get("high"),
            "Test": d.test,
            "p": estimate.get("p"),
            "p after Holm": d.p_holm,
        }
        if other_tests:
            gaps = d.gaps if d.test else ()
            row |= {"p, Wilcoxon": wilcoxon_p(gaps), "p, sign flip": sign_flip_p(gaps)}
        rows.append(row)
    return rows


def condition_means(comparison: Comparison) -> dict[str, dict[str, float]]:
    """Each concept's mean over the models that have it, by measure."""
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for cell in comparison.cells:
        for key in comparison.measures:
            if key in cell.figures:
                values[cell.concept][key].append(cell.figures[key].value)
    return {concept: {key: fmean(found) for key, found in own.items()} for concept, own in values.items()}


def ranked_concepts(comparison: Comparison, measure: str) -> list[str]:
    """Best first; concepts without the measure come last."""
    means = condition_means(comparison)
    sign = 1 if measure_of(measure).better == "lower" else -1
    known = [concept for concept in comparison.concepts if measure in means.get(concept, {})]
    ranked = sorted(known, key=lambda concept: sign * round(means[concept][measure], 9))
    return ranked + [concept for concept in comparison.concepts if concept not in known]


def condition_rows(comparison: Comparison, measure: str | None = None) -> Rows:
    """Conditions ranked by one measure, with their means over the models on every measure."""
    if not comparison.claim_measures:
        return []
    first = measure or comparison.claim_measures[0]
    means = condition_means(comparison)
    labels = {key: measure_of(key).label for key in (first, *comparison.claim_measures)}
    return [
        {
            comparison.unit.capitalize(): concept,
            "Models": sum(cell.concept == concept and first in cell.figures for cell in comparison.cells),
            **{label: means.get(concept, {}).get(key) for key, label in labels.items()},
        }
        for concept in ranked_concepts(comparison, first)
    ]


def result_rows(comparison: Comparison) -> Rows:
    """Every graph or dataset with all its figures."""
    labels = {key: measure_of(key).label for key in comparison.claim_measures}
    return [
        {
            comparison.unit.capitalize(): o.concept,
            "Model": o.model,
            **{label: o.figures[key].value if key in o.figures else None for key, label in labels.items()},
            **({"Cycles are a lower bound": o.figures["cycles"].at_least} if "cycles" in o.figures else {}),
            **({"Run": o.run} if o.run else {}),
        }
        for o in comparison.observations
    ]


def breakdown_rows(comparison: Comparison, breakdown: Breakdown) -> Rows:
    """A check's finer shares, such as term accuracy for each kind of term and rule."""
    parts = parts_of(comparison, breakdown.key)
    part_title, detail_title, share_title, items_title = breakdown.headings
    with_chance = any(part.summary.chance is not None for part in parts)
    return [
        {
            **_group(part.summary.group),
            part_title: part.part.capitalize(),
            detail_title: breakdown.detail_labels.get(part.detail, part.detail),
            "Model": part.summary.model,
            share_title: part.summary.mean,
            "95% low": part.summary.low,
            "95% high": part.summary.high,
            **({"Chance": part.summary.chance} if with_chance else {}),
            items_title: part.summary.pooled["n"] if part.summary.pooled else None,
        }
        for part in parts
    ]


def period_rows(comparison: Comparison) -> Rows:
    """Literature coverage and mean co-mentions in each period."""
    mentions = {(p.summary.model, p.part, p.detail): p.summary.mean for p in parts_of(comparison, "mentions")}
    return [
        {
            "Claims": DATASET_LABELS.get(part.part, part.part),
            "Period": part.detail,
            "Model": part.summary.model,
            "Found together": part.summary.mean,
            "Not found": 1 - part.summary.mean,
            "95% low": part.summary.low,
            "95% high": part.summary.high,
            "Chance": part.summary.chance,
            "Distinct claims": part.summary.pooled["n"] if part.summary.pooled else None,
            "Mean records per claim": mentions.get((part.summary.model, part.part, part.detail)),
        }
        for part in parts_of(comparison, "coverage")
    ]


def consistency_rows(comparison: Comparison) -> Rows:
    """Claims found in simulated abstracts, which are never evidence."""
    return [
        {
            "Claims": DATASET_LABELS.get(entry.relation, entry.relation),
            "Claims by": entry.model,
            "Simulated abstracts": entry.corpus,
            "Found": entry.found["k"],
            "Of": entry.found["n"],
            "Share": entry.found["value"],
            "95% low": entry.found["low"],
            "95% high": entry.found["high"],
            "Chance": entry.chance,
        }
        for entry in comparison.consistency
    ]


def correlation_rows(comparison: Comparison) -> Rows:
    """Ratings against the shape of the graph."""
    return [
        {
            "Rating": measure_of(found.scale).label,
            "Against": measure_of(found.measure).label,
            "Graphs": found.graphs,
            "Spearman's rho": found.rho,
            "p, uncorrected": found.p,
        }
        for found in rating_correlations(comparison)
    ]


def setup_rows(comparison: Comparison) -> Rows:
    """Where the figures come from, and every warning."""
    return [
        {"Item": "Source", "Value": words.provenance(comparison)},
        *({"Item": setting, "Value": value} for setting, values in comparison.setup.items() for value in values),
        *({"Item": "Warning", "Value": warning} for warning in comparison.warnings),
        {"Item": "Method", "Value": words.METHOD},
    ]


def comparison_tables(comparison: Comparison) -> dict[str, Rows]:
    """Every table that has rows, by title."""
    tables = {
        "Overview": overview_rows(comparison),
        "Ranking": ranking_rows(comparison),
        "Claims by verdict": verdict_rows(comparison),
        **exam_tables(comparison),
        words.BACKDROP_TITLE: backdrop_rows(comparison),
        "Summary": summary_rows(comparison),
        "Differences": difference_rows(comparison, other_tests=True),
        "Conditions ranked": condition_rows(comparison) if comparison.subject == "graphs" else [],
        "Every result": result_rows(comparison),
        **{breakdown.title: breakdown_rows(comparison, breakdown) for breakdown in all_breakdowns()},
        "Literature by period": period_rows(comparison),
        "Simulated abstracts": consistency_rows(comparison),
        "Ratings by graph": rated_graph_rows(comparison.ratings),
        "Reviewer agreement": agreement_rows(comparison.ratings),
        "Every rating": score_rows(comparison.ratings),
        "Arrows flagged as wrong": flagged_rows(comparison.ratings),
        "Ratings against shape": correlation_rows(comparison),
        aid_words.TITLE: aid_words.effect_rows(comparison.aids),
        "Sources and method": setup_rows(comparison),
    }
    return {title: rows for title, rows in tables.items() if rows}


def _group(group: str) -> dict[str, str]:
    return {"Dataset type": group} if group else {}


def _pooled(summary: Summary) -> dict[str, Any]:
    pooled: dict[str, Any] = dict(summary.pooled or {})
    titles = {"k": "Hits", "n": "Of", "value": "Pooled share", "low": "Wilson low", "high": "Wilson high"}
    return {title: pooled.get(key) for key, title in titles.items()}


def _note(comparison: Comparison, summary: Summary) -> str:
    from_logits = measure_of(summary.measure).follows_yes_rate and summary.model in comparison.logit_models
    notes = {
        "primary measure": summary.measure == comparison.primary,
        "the count is of questions": summary.measure == EXAM_SCORE and bool(comparison.cells),
        "lower bound": summary.at_least,
        "from logits: not comparable with a chat model's": from_logits,
    }
    return "; ".join(note for note, applies in notes.items() if applies)
