"""The record of the probe for datasets of associations."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from medprobe.errors import InputError
from medprobe.parsing.folding import tidy
from medprobe.probes import aids
from medprobe.probes.associations.run import (
    MAX_COUNT,
    AssociationReport,
    check_request,
    probe_associations,
    question_count,
)
from medprobe.probes.base import Findings, Probe, ProbeContext, Workload
from medprobe.probes.graph.aid import graph_questions, with_own_graphs
from medprobe.probes.prompts import PromptSet
from medprobe.probes.study_tables import ProbeTable, Text, as_list, whole
from medprobe.records import Association, Request

METHOD = "The model is asked for batches of associations as JSON, each term with its name and ontology id."
ASSOCIATION_TYPES: tuple[Association, ...] = get_args(Association)

_Types = Annotated[
    list[Association],
    BeforeValidator(lambda value: [tidy(str(each)) for each in as_list(value)]),
    Field(min_length=1, description=f"among {', '.join(ASSOCIATION_TYPES)}"),
]


class AssociationsTable(ProbeTable):
    heading = "associations"
    type: _Types = Field(default_factory=list)
    types: _Types = Field(default_factory=list)
    count: int = whole(MAX_COUNT, title="how many", examples=[100])
    disease: Text = ""

    def requests(self, models: list[str], place: str) -> Iterator[Request]:
        for model, association in product(models, [*self.type, *self.types] or ASSOCIATION_TYPES):
            yield Request("associations", model, self.disease or None, association=association, count=self.count)


def _validate(request: Request) -> None:
    check_request(request.association or "", request.count, request.concept)
    if request.aid == aids.GRAPH and not request.concept:
        raise InputError("The aid graph needs one disease to draw; name a disease, or choose terms or sources.")


def _estimate(request: Request, prompts: PromptSet) -> Workload:
    claims = 2 if request.association == "gene" else 1
    written = question_count(prompts, request.association or "", request.count)
    written += graph_questions(request, [request.concept or ""])
    return Workload(written, names=(claims + 1) * request.count, pairs=claims * request.count)


def _run(request: Request, context: ProbeContext) -> Findings:
    claims, skipped, report = probe_associations(
        context.asker,
        with_own_graphs(request, context, [request.concept or ""]),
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
    validate=_validate,
    estimate=_estimate,
    run=_run,
    study_table=AssociationsTable,
    aids=tuple(aids.AIDS),
    page="associations",
    cohort=lambda info: ("datasets", ""),
)
