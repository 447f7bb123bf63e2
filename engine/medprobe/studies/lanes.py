"""Which of a study's models can be asked at the same time."""

from medprobe.models.registry import find_model
from medprobe.probes.registry import probe_of
from medprobe.records import Request
from medprobe.studies.records import Study

MOST_RUNS_AT_ONCE = 8

# These unload one model to answer for another.
_ONE_MODEL_AT_A_TIME = ("ollama", "lmstudio", "llamacpp")


def lanes(study: Study) -> list[list[str]]:
    """The models in groups that work side by side. Within a group, one ends before the next begins."""
    found: dict[str, list[str]] = {}
    for name in study.models:
        backend = find_model(name).backend
        shares_server = backend in _ONE_MODEL_AT_A_TIME or study.concurrency == 1
        lane = "local" if backend == "local" else study.endpoints[name] if shares_server else name
        found.setdefault(lane, []).append(name)
    return list(found.values())


def asks_one_at_a_time(request: Request) -> bool:
    """Such runs leave a server idle, so several of them go together."""
    return probe_of(request).draws_graph and not request.refine
