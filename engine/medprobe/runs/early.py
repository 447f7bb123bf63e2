"""Verdicts for the links of a graph that is still growing, from the facts alone. The full check replaces them."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from medprobe.checks.registry import FACTS
from medprobe.checks.verdict import decide
from medprobe.claims import CAUSES, Claim, Findings, Verdict
from medprobe.records import Run

if TYPE_CHECKING:
    from medprobe.checks.facts.run import Lookup


class EarlyVerdicts:
    """Serves one run, and looks each link up once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str, str], tuple[Findings, Verdict]] = {}

    @cached_property
    def _lookup(self) -> "Lookup":
        from medprobe.checks.facts.run import Lookup

        return Lookup([CAUSES])

    def give(self, run: Run) -> None:
        """Write verdicts, and what is missed so far, into a graph whose terms are grounded."""
        from medprobe.checks.facts.run import report_on

        run.claims = list(map(self._decided, run.claims))
        run.reports[FACTS.name] = report_on(run.claims, run.nodes[0].term, self._lookup)

    def _decided(self, claim: Claim) -> Claim:
        if claim.key not in self._known:
            facts = self._lookup.findings(claim)
            self._known[claim.key] = facts, decide(replace(claim, facts=facts))
        facts, verdict = self._known[claim.key]
        return replace(claim, facts=facts, verdict=verdict)
