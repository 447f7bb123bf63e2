"""A comparison as JSON. Scripts depend on these keys: add to them, never rename them."""

from dataclasses import asdict
from typing import Any

from medprobe.compare import words
from medprobe.compare.breakdowns import all_breakdowns
from medprobe.compare.records import Comparison, Difference, Summary
from medprobe.compare.tables import breakdown_rows, condition_means, consistency_rows, period_rows
from medprobe.reviews.summary import agreement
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
        "verdicts": outcomes(comparison),
        "caveats": {key: notes for key in comparison.measures if (notes := words.caveats(comparison, key))},
        "summaries": [_summary(summary) for summary in comparison.summaries],
        "differences": difference_entries(comparison),
        "conditions": condition_means(comparison),
        **{breakdown.key: breakdown_rows(comparison, breakdown) for breakdown in all_breakdowns()},
        "periods": period_rows(comparison),
        "consistency": consistency_rows(comparison),
        "alpha": agreement(comparison.ratings),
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
        **(asdict(estimate) if estimate else dict.fromkeys(("value", "low", "high", "p"))),
        "test": difference.test,
        "p_holm": difference.p_holm,
        "p_wilcoxon": wilcoxon_p(gaps),
        "p_sign_flip": sign_flip_p(gaps),
        "outcome": "decided" if pair else difference.outcome,
        "ahead": pair[0] if pair else None,
        "sentence": words.sentence(comparison, difference),
    }
