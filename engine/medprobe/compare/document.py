"""A comparison as JSON. Scripts depend on these keys: add to them, never rename them."""

from dataclasses import asdict
from typing import Any

from medprobe.compare import exam_tables, tables, words
from medprobe.compare.aid_words import effect_entries
from medprobe.compare.breakdowns import all_breakdowns
from medprobe.compare.measures import measure_of
from medprobe.compare.records import Comparison, Difference, Summary
from medprobe.compare.verdicts import verdict_counts
from medprobe.reviews.summary import agreement
from medprobe.reviews.tables import flagged_rows, score_rows
from medprobe.stats.differences import sign_flip_p, wilcoxon_p


def comparison_document(comparison: Comparison) -> dict[str, Any]:
    """Everything that `medprobe compare --json` prints."""
    return {
        "subject": comparison.subject,
        "source": comparison.source,
        "credit": comparison.credit,
        "runs": comparison.runs,
        "models": comparison.models,
        "concepts": comparison.concepts,
        "primary": comparison.primary,
        "headline": words.headline(comparison),
        "ranking": tables.ranking_rows(comparison),
        "verdict_counts": verdict_counts(comparison),
        "worst_errors": tables.error_rows(comparison),
        "exam": exam_tables.exam_rows(comparison),
        "exam_by_area": exam_tables.division_rows(comparison, exam_tables.AREA),
        "exam_by_difficulty": exam_tables.division_rows(comparison, exam_tables.DIFFICULTY),
        "harmful_yes": exam_tables.harm_rows(comparison),
        "verdicts": outcomes(comparison),
        "caveats": {key: notes for key in comparison.measures if (notes := words.caveats(comparison, key))},
        "summaries": [_summary(summary) for summary in comparison.summaries],
        "backdrop": [_summary(summary) for summary in comparison.backdrop],
        "differences": difference_entries(comparison),
        "aids": effect_entries(comparison.aids),
        "conditions": tables.condition_means(comparison),
        **{breakdown.key: tables.breakdown_rows(comparison, breakdown) for breakdown in all_breakdowns()},
        "periods": tables.period_rows(comparison),
        "consistency": tables.consistency_rows(comparison),
        "alpha": agreement(comparison.ratings),
        "ratings": score_rows(comparison.ratings),
        "flagged": flagged_rows(comparison.ratings),
        "setup": comparison.setup,
        "warnings": comparison.warnings,
    }


def outcomes(comparison: Comparison) -> dict[str, str]:
    """Who is ahead, by measure."""
    return {key: words.outcome(comparison, key) for key in comparison.measures}


def difference_entries(comparison: Comparison) -> list[dict[str, Any]]:
    """Every pair of models, with the tests that never decide."""
    return [_difference(comparison, difference) for difference in comparison.differences]


def _summary(summary: Summary) -> dict[str, Any]:
    fields = asdict(summary)
    return {**fields.pop("spread"), **fields}


def _difference(comparison: Comparison, difference: Difference) -> dict[str, Any]:
    estimate, pair = difference.estimate, words.ordered_pair(difference)
    gaps = difference.gaps if difference.test else ()
    return {
        "measure": difference.measure,
        "group": difference.group,
        "a": difference.a,
        "b": difference.b,
        "n": len(difference.gaps),
        "questions": difference.items,
        **(asdict(estimate) if estimate else dict.fromkeys(("value", "low", "high", "p"))),
        "test": difference.test,
        "p_holm": difference.p_holm,
        "comparisons": difference.family,
        "p_wilcoxon": wilcoxon_p(gaps),
        "p_sign_flip": sign_flip_p(gaps),
        "outcome": "decided" if pair else difference.outcome,
        "ahead": pair[0] if pair and measure_of(difference.measure).ranks_models else None,
        "higher": {"a": difference.a, "b": difference.b}.get(difference.outcome),
        "sentence": words.sentence(comparison, difference),
    }
