"""The record of the probe for simulated abstracts."""

import math
from collections.abc import Iterator

from medprobe.errors import InputError
from medprobe.literature.corpus.catalogue import MAX_NAME_LENGTH, add_simulated, checked_name
from medprobe.parsing.folding import tidy
from medprobe.probes.abstracts.run import per_request, probe_abstracts
from medprobe.probes.base import Findings, Probe, ProbeContext, ProbeReport, Workload, require_within
from medprobe.probes.pilot import first_batch
from medprobe.probes.study_tables import ProbeTable, Text, whole
from medprobe.records import Request

MAX_COUNT = 50_000
SIMULATED = (
    "Simulated abstracts are made up by a model. They show whether models repeat a claim, and are never evidence."
)


class AbstractsReport(ProbeReport):
    abstracts: list[str]
    # The size of the corpus, with what other runs put there.
    records: int


class AbstractsTable(ProbeTable):
    heading = "abstracts"
    count: int = whole(MAX_COUNT, title="how many", examples=[100])
    corpus: Text = "Simulated by {model}"

    def requests(self, models: list[str], place: str) -> Iterator[Request]:
        if len(models) > 1 and "{model}" not in self.corpus:
            raise InputError(
                f"'corpus' in {place} must be a name with {{model}} in it, since each model's abstracts are kept apart."
            )
        room = max(1, MAX_NAME_LENGTH - len(self.corpus.replace("{model}", "")))
        for model in models:
            corpus = checked_name(self.corpus.replace("{model}", model[-room:]), model)
            yield Request("abstracts", model, corpus=corpus, count=self.count)


def _validate(request: Request) -> None:
    require_within("The count", request.count, MAX_COUNT)
    if not tidy(request.corpus or ""):
        raise InputError("The corpus has no name; give one for the simulated abstracts to go into.")


def _run(request: Request, context: ProbeContext) -> Findings:
    corpus, model = request.corpus or "", context.asker.model.name
    # Refuses a name that belongs to another corpus before any question is paid for.
    add_simulated(corpus, model, [])
    texts, unanswered = probe_abstracts(context.asker, context.prompts, request.count)
    short = f"Stopped at {len(texts):,} of {request.count:,} abstracts: the model gave no new readable ones."
    warnings = [short] if len(texts) < request.count else []
    records = add_simulated(corpus, model, texts)
    return Findings(AbstractsReport(abstracts=texts, records=records, unanswered=unanswered, warnings=warnings))


ABSTRACTS = Probe(
    kind="abstracts",
    noun="simulated-abstract set",
    report_type=AbstractsReport,
    title=lambda request: f"{request.count:,} simulated abstracts",
    methods=lambda _: f"The model is asked for abstracts about human diseases, apart from any claims. {SIMULATED}",
    validate=_validate,
    estimate=lambda request, prompts: Workload(math.ceil(request.count / per_request(prompts))),
    run=_run,
    # Unlike `_run`, it makes no corpus.
    pilot=first_batch(lambda request, context: probe_abstracts(context.asker, context.prompts, request.count)),
    study_table=AbstractsTable,
    gives_claims=False,
    fills_corpus=True,
    page="literature",
)
