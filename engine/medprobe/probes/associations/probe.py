"""The record of the probe for datasets of associations."""

from medprobe.probes.associations.run import AssociationReport, check_request, probe_associations, question_count
from medprobe.probes.base import Findings, Probe, ProbeContext, Workload
from medprobe.probes.prompts import PromptSet
from medprobe.records import Request

METHOD = "The model is asked for batches of associations as JSON, each term with its name and ontology id."


def _estimate(request: Request, prompts: PromptSet) -> Workload:
    claims = 2 if request.association == "gene" else 1
    written = question_count(prompts, request.association or "", request.count)
    return Workload(written, names=(claims + 1) * request.count, pairs=claims * request.count)


def _run(request: Request, context: ProbeContext) -> Findings:
    claims, skipped, report = probe_associations(
        context.asker,
        context.prompts,
        request.association or "",
        request.count,
        request.concept,
        lambda claims: context.show(lambda: Findings({}, claims)),
    )
    return Findings(report, claims, skipped=skipped)


ASSOCIATIONS = Probe(
    kind="associations",
    noun="association dataset",
    report_type=AssociationReport,
    title=lambda request: f"{request.count:,} {request.concept or 'disease'}-{request.association} associations",
    methods=lambda request: METHOD,
    validate=lambda request: check_request(request.association or "", request.count, request.concept),
    estimate=_estimate,
    run=_run,
    page="associations",
    cohort=lambda info: ("datasets", ""),
)
