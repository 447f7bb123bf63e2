"""A short pilot: the first few questions of a study's own runs, asked early to learn each model's pace."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, permutations

from medprobe.errors import MedprobeError, Stopped, describe
from medprobe.models.asking import Asker
from medprobe.models.base import Model, Prompt, Reply
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.probes.abstracts.run import probe_abstracts
from medprobe.probes.associations.run import probe_associations
from medprobe.probes.graph.edges import edge_question
from medprobe.probes.graph.run import probe_graph
from medprobe.probes.prompts import prompts_for
from medprobe.progress import Progress, silent
from medprobe.records import Request
from medprobe.runs import pipeline, store
from medprobe.runs.journal import RunJournal
from medprobe.runs.pipeline import Keys
from medprobe.studies import store as study_store
from medprobe.studies.cap import Meter, open_metered
from medprobe.studies.lanes import Crew, lanes
from medprobe.studies.pace import likeness, paces
from medprobe.studies.records import Item, Study

_REMOTE_EDGES = 4
# A local model scores many edges in one pass, so a few alone would make it look slow.
_LOCAL_EDGES = 20
_WRITTEN = 2
_PILOT_ONLY = "Only a study's pilot has been asked so far."


def pilot_items(study: Study) -> list[Item]:
    """One item for each model and kind of question that no stored reply tells about.

    A model that would first have to be downloaded is left out, since the user has not yet agreed to the study.
    """
    infos = store.list_runs(recorded=False)
    models = {name: open_model(name) for name in study.models}
    absent = [name for name, model in models.items() if isinstance(model, LocalModel) and model.download_notice()]
    first: dict[tuple[object, ...], Item] = {}
    # A refined graph tells about both of its kinds of question.
    for item in sorted(study.items, key=lambda item: not item.request.refine):
        if item.model not in absent:
            first.setdefault(likeness(item.request), item)
    return [i for i in first.values() if not paces(i.request, study.endpoints[i.model], infos).cover(i.request)]


def run_pilot(study: Study, progress: Progress = silent, keys: Keys = None) -> dict[str, str]:
    """Ask, and give the reason for each model that could not be asked.

    The replies are stored with the runs that they belong to, and count towards the cap.
    """
    problems: dict[str, str] = {}
    if not (items := pilot_items(study)):
        return problems
    crew = Crew()
    with study_store.working_on(study) as study_id:
        meter = Meter(study_id, study.max_requests)

        def lane(models: Sequence[str]) -> None:
            for item in (item for item in items if item.model in models and item.model not in problems):
                title = f"Pilot of {item.model}"
                try:
                    with meter.counting(), suppress(store.RunBusyError):
                        _pilot(item, open_metered(study, item.model, meter, keys), crew.progress_of(title))
                except Stopped:
                    return
                except MedprobeError as error:
                    problems[item.model] = describe(error)
                finally:
                    crew.finished(title)

        crew.work([partial(lane, models) for models in lanes(study)], lambda s: progress(s[0] if s else "", 0, None))
    return problems


class _Enough(Exception):  # noqa: N818 - not a fault
    pass


class _Brief:
    """A model that answers the first prompts of one batch, and then ends the probe."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.name, self.endpoint, self.warnings = model.name, model.endpoint, model.warnings
        self.reads_logits, self.concurrency = model.reads_logits, model.concurrency

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        # A local model writes a whole batch in little more time than one reply.
        yield from self._model.ask(prompts[: self.concurrency if self.reads_logits else _WRITTEN], seed, progress)
        raise _Enough


def _pilot(item: Item, model: Model, progress: Progress) -> None:
    run = pipeline.open_run(item.request, item.checks, model)
    if not pipeline.needs_model(run):
        return
    with store.working_on(run.info.id):
        run.info.state, run.info.message = "stopped", _PILOT_ONLY
        store.save_run(run)
        asked = model if item.request.kind == "graph" else _Brief(model)
        with suppress(_Enough):
            _ask(item.request, Asker(asked, RunJournal(run.info.id), item.request.repeat, progress))


def _ask(request: Request, asker: Asker) -> None:
    prompts = prompts_for(asker.model, request.prompts)
    if request.kind == "associations":
        probe_associations(asker, prompts, request.association or "", request.count, request.concept, lambda _: None)
    elif request.kind == "abstracts":
        probe_abstracts(asker, prompts, request.count)
    else:
        # Every graph opens with these two questions, and later asks about every pair of what they name.
        graph = probe_graph(asker, prompts, request.concept or "", depth=1, fanout=request.fanout, refine=False)
        if request.refine:
            pairs = islice(permutations(graph.nodes, 2), _LOCAL_EDGES if prompts.small else _REMOTE_EDGES)
            asker.ask([edge_question(prompts, *pair) for pair in pairs], "Asking about pairs of concepts")
