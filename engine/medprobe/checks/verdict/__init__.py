"""The verdict on a claim, from the facts and sentences that were found."""

from medprobe.checks.verdict.rules import decide, decided

__all__ = ["decide", "decided"]
