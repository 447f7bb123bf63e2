"""How many questions a request takes, and roughly how long."""

import math
from dataclasses import dataclass
from itertools import islice

from medprobe.models.base import Model
from medprobe.models.local.files import KNOWN_BYTES
from medprobe.probes.abstracts.run import per_request
from medprobe.probes.associations.run import question_count
from medprobe.probes.graph.edges import control_pairs
from medprobe.probes.graph.run import most_nodes
from medprobe.probes.prompts import prompts_for
from medprobe.records import Request
from medprobe.runs import store

# Seconds for each gigabyte of a local model's weights on two slow cores: an edge, and a written reply by kind of run.
_LOCAL_EDGE_SECONDS = 0.08
_LOCAL_REPLY_SECONDS = {"graph": 2.2, "associations": 5.0, "abstracts": 5.0}
_REMOTE_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class Estimate:
    """For a graph, the most that it can take; for the others, the least."""

    written: int
    edges: int
    seconds: float
    # Whether the pace comes from an earlier run of this model on this machine.
    measured: bool

    @property
    def questions(self) -> int:
        return self.written + self.edges


def estimate(request: Request, model: Model) -> Estimate:
    prompts, edges = prompts_for(model, request.prompts), 0
    if request.kind == "graph":
        nodes = most_nodes(request.depth, request.fanout)
        written = 2 * most_nodes(request.depth - 1, request.fanout)
        if request.refine:
            edges = nodes * (nodes - 1) + (len(control_pairs()) if prompts.small else 0)
    elif request.kind == "associations":
        written = question_count(prompts, request.association or "", request.count)
    else:
        written = math.ceil(request.count / per_request(prompts))

    per_reply, per_edge = _measured_pace(request, model)
    measured = per_reply is not None
    if model.reads_logits:
        gigabytes = KNOWN_BYTES.get(model.name.partition(":")[2], max(KNOWN_BYTES.values())) / 1e9
        per_reply = per_reply or _LOCAL_REPLY_SECONDS[request.kind] * gigabytes
        seconds = written * per_reply + edges * (per_edge or _LOCAL_EDGE_SECONDS * gigabytes)
    else:
        per_reply = per_reply or _REMOTE_SECONDS
        # Expansion is sequential; everything else goes out concurrently.
        rounds = written if request.kind == "graph" else math.ceil(written / model.concurrency)
        seconds = rounds * per_reply + math.ceil(edges / model.concurrency) * (per_edge or per_reply)
    return Estimate(written, edges, seconds, measured)


def _measured_pace(request: Request, model: Model) -> tuple[float | None, float | None]:
    alike = (
        info
        for info in store.list_runs(recorded=False)
        if (info.request.kind, info.request.model, info.endpoint) == (request.kind, model.name, model.endpoint)
    )
    for info in islice(alike, 3):
        usage = store.load_run(info.id).reports.get("probe", {})
        # A copied example or an imported bundle was timed on another machine.
        if usage.get("requests") and usage.get("seconds_per_reply") and usage["first_asked"] >= info.created:
            return usage["seconds_per_reply"], usage["seconds_per_edge"]
    return None, None
