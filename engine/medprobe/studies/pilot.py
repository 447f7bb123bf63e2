"""A short pilot: the first few questions of a study's own runs, asked early to learn each model's pace."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial

from medprobe.aids.briefing import run_prompts
from medprobe.errors import MedprobeError, Stopped, describe
from medprobe.files.locks import BusyError
from medprobe.models.asking import Asker
from medprobe.models.base import Model
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.probes.base import ProbeContext
from medprobe.probes.pilot import first_batch
from medprobe.probes.registry import probe_of
from medprobe.progress import Progress, silent
from medprobe.runs import pipeline, store
from medprobe.runs.estimates import Estimator, pace_key
from medprobe.runs.jobs import ThreadGroup
from medprobe.runs.journal import RunJournal
from medprobe.runs.pipeline import Keys
from medprobe.studies import store as study_store
from medprobe.studies.cap import Meter, open_metered
from medprobe.studies.lanes import lanes
from medprobe.studies.records import Item, Study

_PILOT_ONLY = "Only a study's pilot has been asked so far."


def pilot_items(study: Study) -> list[Item]:
    """One item for each model and kind of question that no stored reply tells about.

    A model that would first have to be downloaded is left out, since the user has not yet agreed to the study.
    """
    infos = store.list_runs(recorded=False)
    models = {name: open_model(name) for name in study.models}
    absent = [name for name, model in models.items() if isinstance(model, LocalModel) and model.download_notice()]
    first: dict[Hashable, Item] = {}
    # A refined graph tells about both of its kinds of question.
    for item in sorted(study.items, key=lambda item: not item.request.refine):
        if item.model not in absent:
            first.setdefault((item.model, pace_key(item.request)), item)
    return [item for item in first.values() if not Estimator(models[item.model], infos).estimate(item.request).measured]


def run_pilot(study: Study, progress: Progress = silent, keys: Keys = None) -> dict[str, str]:
    """Ask, and give the reason for each model that could not be asked.

    The replies are stored with the runs that they belong to, and count towards the cap.
    """
    problems: dict[str, str] = {}
    if not (items := pilot_items(study)):
        return problems
    threads = ThreadGroup()
    with study_store.working_on(study):
        meter = Meter(study_store.id_of(study), study.max_requests)

        def lane(models: Sequence[str]) -> None:
            for item in (item for item in items if item.model in models and item.model not in problems):
                title = f"Pilot of {item.model}"
                try:
                    with meter.counting(), suppress(BusyError):
                        _pilot(item, open_metered(study, item.model, meter, keys), threads.progress_of(title))
                except Stopped:
                    return
                except MedprobeError as error:
                    problems[item.model] = describe(error)
                finally:
                    threads.finished(title)

        threads.work([partial(lane, models) for models in lanes(study)], lambda s: progress(s[0] if s else "", 0, None))
    return problems


def _pilot(item: Item, model: Model, progress: Progress) -> None:
    run_id = pipeline.open_run(item.request, item.checks, model).info.id
    request, probe = item.request, probe_of(item.request)
    with store.working_on(run_id):
        run = store.load_run(run_id)
        if not (probe.run and pipeline.needs_model(run)):
            return
        run.info.state, run.info.message = "stopped", _PILOT_ONLY
        store.save_run(run)
        asker = Asker(model, RunJournal(run.info.id), request.repeat, progress)
        with run_prompts(request, model, progress) as prompts:
            (probe.pilot or first_batch(probe.run))(request, ProbeContext(asker, prompts))
