"""Checking a request before anything is asked, and telling whether it was made before."""

import hashlib
from dataclasses import replace

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.models.base import Model
from medprobe.parsing.folding import fold, tidy
from medprobe.probes.associations.run import MAX_COUNT, check_request
from medprobe.probes.graph.run import most_nodes
from medprobe.records import Request
from medprobe.runs.encoding import to_json, to_plain

MAX_DEPTH = 4
MAX_FANOUT = 10
MAX_NODES = 2_000
MAX_REFINED_NODES = 300
MAX_REPEAT = 1_000_000


def validated(request: Request) -> Request:
    """The request in its plain form, or an `InputError` that says what to change."""
    concept = tidy(request.concept or "")
    if request.kind == "graph" and not fold(concept):
        raise InputError("The concept is empty; type a medical concept, such as Asthma.")
    if len(concept) > MAX_TERM_LENGTH:
        raise InputError(f"The concept is longer than {MAX_TERM_LENGTH} characters; give only its name.")
    _within("The repeat number", request.repeat, MAX_REPEAT)
    if request.kind == "graph":
        _within("Depth", request.depth, MAX_DEPTH)
        _within("Fanout", request.fanout, MAX_FANOUT)
        nodes, limit = most_nodes(request.depth, request.fanout), MAX_REFINED_NODES if request.refine else MAX_NODES
        if nodes > limit:
            skip = ", or skip refinement" if nodes <= MAX_NODES else ""
            raise InputError(
                f"Depth {request.depth} with fanout {request.fanout} allows {nodes:,} nodes, above the limit of "
                f"{limit:,}; lower one of them{skip}."
            )
    elif request.kind == "associations":
        check_request(request.association or "", request.count, request.concept)
    elif request.kind == "abstracts":
        _within("The count", request.count, MAX_COUNT)
        if not tidy(request.corpus or ""):
            raise InputError("The corpus has no name; give one for the simulated abstracts to go into.")
    return replace(request, concept=concept or None)


def _within(what: str, value: int, most: int) -> None:
    if not 1 <= value <= most:
        raise InputError(f"{what} must be between 1 and {most:,}, not {value}.")


def fingerprint(request: Request, model: Model | None, content: object = None) -> str:
    """Equal for runs that ask the same of the same endpoint, or that check the same `content`.

    Fields at their default are left out, so that adding a field keeps the fingerprints of stored runs.
    """
    defaults = to_plain(Request(request.kind))
    chosen = {key: value for key, value in to_plain(request).items() if value != defaults[key]}
    chosen["prompts"] = sorted(request.prompts.items())
    identity = [request.kind, sorted(chosen.items()), model.endpoint if model else None, content]
    return hashlib.sha256(to_json(identity).encode("ascii")).hexdigest()
