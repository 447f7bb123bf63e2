"""Getting ready everything that a live run needs, so that it then waits for nothing and needs no network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from medprobe.errors import MedprobeError
from medprobe.literature.corpus.downloads import DOWNLOADS
from medprobe.literature.sources import PUBMED, STARTER, default_source, find_corpus
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.probes.graph.run import sample_prompts
from medprobe.probes.prompts import prompts_for
from medprobe.progress import Progress, silent
from medprobe.records import SIZES
from medprobe.reference.catalogue import list_references, open_reference, resolve_reference
from medprobe.runs import evidence
from medprobe.runs.indexing import build_indexes, is_indexed


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that a live run needs. Without `work`, preparing cannot change it."""

    title: str
    ready: bool
    note: str
    work: Callable[[Progress], object] | None = None


def demo_steps(model_name: str) -> list[Step]:
    """How things stand. Nothing is fetched or loaded."""
    indexed = is_indexed()
    vocabularies = Step(
        "Vocabularies", indexed, "Indexed." if indexed else "To be indexed; no download.", build_indexes
    )
    return [vocabularies, _reference(), _literature(), _evidence(), _model(model_name)]


def prepare_demo(model_name: str, progress: Progress = silent) -> str:
    """Do every step. One that fails, such as a download without a network, does not hold back the others."""
    steps = [(step.title, step.work) for step in demo_steps(model_name) if step.work]
    failures = []
    for number, (title, work) in enumerate(steps, 1):
        heading = f"Step {number} of {len(steps)}"
        progress(f"{heading}: {title}", 0, None)
        try:
            work(partial(_under, heading, progress))
        except MedprobeError as error:
            failures.append(f"{title}: {error}")
    if failures:
        raise MedprobeError(" ".join(failures))
    left = [step.title.lower() for step in demo_steps(model_name) if not step.ready]
    return f"Prepared, except for the {' and the '.join(left)}." if left else "Ready: a live run now needs no network."


def _under(heading: str, progress: Progress, stage: str, done: int, total: int | None) -> None:
    progress(stage and f"{heading}: {stage}", done, total)


def _reference() -> Step:
    name = resolve_reference(None)
    if name is None:
        return Step("Reference graph", True, "None is chosen.")
    info = next(info for info in list_references() if info.name == name)
    indexed = bool(info.edges)
    note = f"{info.title}, indexed." if indexed else f"{info.title}, to be indexed; no download."
    return Step("Reference graph", indexed, note, partial(open_reference, name))


def _literature() -> Step:
    source, offer = default_source(), DOWNLOADS[STARTER]
    if source == PUBMED:
        return Step("Literature", False, "Live PubMed is chosen, which needs a network; a local corpus does not.")
    if source:
        return Step("Literature", True, f"The local corpus {source}.")
    fetch = "Will be chosen." if find_corpus(STARTER) else f"Downloads {offer.size}: {offer.origin}."
    return Step("Literature", False, f"{offer.title}. {fetch}", offer.install)


def _evidence() -> Step:
    if not evidence.missing_evidence():
        return Step("Evidence", True, "The recommended sources and a reader are installed.")
    return Step("Evidence", False, evidence.download_sentence(), evidence.get_evidence)


def _model(name: str) -> Step:
    model = open_model(name)
    if not isinstance(model, LocalModel):
        return Step("Model", False, f"It runs at {model.endpoint}, which must be reachable; test it under Models.")
    loaded = "Loaded in memory." if model.is_loaded else "Downloaded, to be loaded into memory."
    openings = sample_prompts(prompts_for(model), sorted({fanout for _, fanout in SIZES.values()}))
    return Step("Model", model.is_loaded, model.download_notice() or loaded, partial(model.warm, prompts=openings))
