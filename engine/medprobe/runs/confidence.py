"""The confidence filter, which keeps a small model's many yeses from turning its graph into a hairball."""

from collections.abc import Sequence

from medprobe.claims import Claim
from medprobe.records import Run


def control_threshold(run: Run) -> float | None:
    """The confidence above which an added edge is shown at first; None for a model that gives no probabilities."""
    control = run.reports.get("probe", {}).get("control")
    return max(0.5, control["threshold"]) if control else None


def confident(claims: Sequence[Claim], threshold: float | None) -> list[Claim]:
    """The edges that the model listed, and those added with a probability above `threshold`."""
    return [
        claim
        for claim in claims
        if threshold is None or claim.origin != "refinement" or (claim.probability or 1) > threshold
    ]
