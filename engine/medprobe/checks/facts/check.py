"""The facts check's place among the checks. Its findings are shown through the verdict."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from medprobe.checks.base import NONE, Check
from medprobe.checks.facts import words
from medprobe.checks.facts.records import FactsReport
from medprobe.claims import Claim, Findings, Term
from medprobe.display.sections import Blocks, Table
from medprobe.records import Run
from medprobe.reference.catalogue import is_built_in, open_reference, resolve_reference

if TYPE_CHECKING:
    from medprobe.checks.context import Context

_SETTING = "Sources of facts"


def _run(claims: Sequence[Claim], context: "Context") -> tuple[list[Claim], FactsReport]:
    from medprobe.checks.facts.edges import ReferenceEdges
    from medprobe.checks.facts.run import check_facts
    from medprobe.checks.terms.run import ground_terms

    reference, edges = resolve_reference(context.options.reference), None
    # Each built-in graph is a source in its own right.
    if reference and not is_built_in(reference):
        edges = ReferenceEdges(open_reference(reference, context.progress), claims, context.names, context.progress)
    return check_facts(
        claims,
        root=ground_terms([Term(context.root)])[0] if context.root else None,
        edges=edges,
        more_to_come=context.options.get("reader") not in (None, NONE),
        progress=context.progress,
    )


def _section(run: Run, report: FactsReport) -> Blocks:
    note = words.missed_note(run.info.request)
    return [note, Table(words.MISSED, words.missed_rows(report))] if report["missed"] else []


FACTS = Check[FactsReport, Findings](
    name="facts",
    title="Known facts",
    report_type=FactsReport,
    result_type=Findings,
    run=_run,
    setup=lambda _, report: {_SETTING: ", ".join(sorted(report["installed"]))},
    settings={_SETTING: "more sources support, and contradict, more claims"},
    columns=lambda claims: [{} for _ in claims],
    section=_section,
    method=(
        "Facts are matched by concept across vocabularies. A drug inherits what a source says of its class, and a "
        "subtype its parent's symptoms and warnings. A fact with a limit that the claim lacks decides nothing."
    ),
)
