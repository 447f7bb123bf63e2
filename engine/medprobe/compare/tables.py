"""A comparison as rows. Numbers stay numbers, except in `overview_rows`, which is for reading."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Any

from medprobe.compare import words
from medprobe.compare.breakdowns import breakdown, rating_correlations
from medprobe.compare.measures import MEASURES
from medprobe.compare.records import DATASET_LABELS, Comparison, Summary
from medprobe.reviews.tables import agreement_rows, rated_graph_rows
from medprobe.stats.differences import sign_flip_p, wilcoxon_p

Rows = list[dict[str, Any]]
RULE_LABELS = {"name": "name", "synonym": "synonym", "either": "name or synonym"}


def overview_rows(comparison: Comparison) -> Rows:
    """One row a measure and one column a model: the mean with its interval, n and chance."""
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    logit_models = comparison.logit_models
    for summary in comparison.summaries:
        blank = {"Measure": MEASURES[summary.measure].label, **_group(summary.group)}
        row = rows.setdefault((summary.measure, summary.group), blank | dict.fromkeys(comparison.models, "–"))
        details = [words.interval_text(summary)] if summary.low is not None else []
        details.append(f"n = {summary.count:,}")
        if summary.chance is not None:
            details.append(f"chance {words.number(summary.measure, summary.chance)}")
        mark = " †" if MEASURES[summary.measure].follows_yes_rate and summary.model in logit_models else ""
        row[summary.model] = f"{words.mean_text(summary)}{mark} ({'; '.join(details)})"
    return list(rows.values())


def overview_note(comparison: Comparison) -> str:
    """How to read `overview_rows`."""
    note = f"Mean (95% interval; n; chance). n counts {words.unit_of(comparison)}s, or the items of a single one."
    if "coverage" in comparison.measures and "density" in comparison.measures:
        note += " A graph that joins every pair leaves none to shuffle, and has no chance level in the literature."
    marked = comparison.logit_models and any(MEASURES[key].follows_yes_rate for key in comparison.measures)
    return f"{note} † This figure {words.LOGIT_NOTE}." if marked else note


def summary_rows(comparison: Comparison) -> Rows:
    """Mean, minimum, maximum and SD of every measure for every model, and the share over all its claims."""
    return [
        {
            "Measure": MEASURES[s.measure].label,
            **_group(s.group),
            "Model": s.model,
            f"{words.unit_of(comparison).capitalize()}s": s.spread.n,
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
            "Measure": MEASURES[d.measure].label,
            **_group(d.group),
            "A": d.a,
            "B": d.b,
            "Verdict": words.outcome_text(d),
            "In common": len(d.gaps),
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
            if key in cell.scores:
                values[cell.concept][key].append(cell.scores[key].value)
    return {concept: {key: fmean(found) for key, found in own.items()} for concept, own in values.items()}


def ranked_concepts(comparison: Comparison, measure: str) -> list[str]:
    """Best first; concepts without the measure come last."""
    means = condition_means(comparison)
    sign = 1 if MEASURES[measure].better == "lower" else -1
    known = [concept for concept in comparison.concepts if measure in means.get(concept, {})]
    ranked = sorted(known, key=lambda concept: sign * round(means[concept][measure], 9))
    return ranked + [concept for concept in comparison.concepts if concept not in known]


def condition_rows(comparison: Comparison, measure: str | None = None) -> Rows:
    """Conditions ranked by one measure, with their means over the models on every measure."""
    first = measure or comparison.measures[0]
    means = condition_means(comparison)
    keys = dict.fromkeys([first, *comparison.measures])
    return [
        {
            words.unit_of(comparison).capitalize(): concept,
            "Models": sum(cell.concept == concept and first in cell.scores for cell in comparison.cells),
            **{MEASURES[key].label: means.get(concept, {}).get(key) for key in keys},
        }
        for concept in ranked_concepts(comparison, first)
    ]


def result_rows(comparison: Comparison) -> Rows:
    """Every graph or dataset with all its figures."""
    return [
        {
            words.unit_of(comparison).capitalize(): o.concept,
            "Model": o.model,
            **{MEASURES[key].label: o.scores[key].value if key in o.scores else None for key in comparison.measures},
            **({"Cycles are a lower bound": o.scores["cycles"].at_least} if "cycles" in o.scores else {}),
            **({"Run": o.run} if o.run else {}),
        }
        for o in comparison.observations
    ]


def term_rows(comparison: Comparison) -> Rows:
    """Term accuracy for each kind of term, by name, by synonym and by either."""
    return [
        {
            **_group(part.summary.group),
            "Term": part.part.capitalize(),
            "Matched by": RULE_LABELS[part.detail],
            "Model": part.summary.model,
            "Accuracy": part.summary.mean,
            "95% low": part.summary.low,
            "95% high": part.summary.high,
            "Terms": part.summary.pooled["n"] if part.summary.pooled else None,
        }
        for part in breakdown(comparison, "terms")
    ]


def period_rows(comparison: Comparison) -> Rows:
    """Literature coverage and mean co-mentions in each period."""
    mentions = {(p.summary.model, p.part, p.detail): p.summary.mean for p in breakdown(comparison, "mentions")}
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
        for part in breakdown(comparison, "coverage")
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
            "Rating": MEASURES[found.scale].label,
            "Against": MEASURES[found.measure].label,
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
        "Summary": summary_rows(comparison),
        "Differences": difference_rows(comparison, other_tests=True),
        "Conditions ranked": condition_rows(comparison) if comparison.subject == "graphs" else [],
        "Every result": result_rows(comparison),
        "Terms": term_rows(comparison),
        "Literature by period": period_rows(comparison),
        "Simulated abstracts": consistency_rows(comparison),
        "Ratings by graph": rated_graph_rows(comparison.ratings),
        "Reviewer agreement": agreement_rows(comparison.ratings),
        "Ratings against shape": correlation_rows(comparison),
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
    from_logits = MEASURES[summary.measure].follows_yes_rate and summary.model in comparison.logit_models
    notes = {"lower bound": summary.at_least, "from logits: not comparable with a chat model's": from_logits}
    return "; ".join(note for note, applies in notes.items() if applies)
