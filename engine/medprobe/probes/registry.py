"""Every probe, by the kind of request that it answers."""

from typing import Any

from medprobe.errors import InputError
from medprobe.probes.abstracts.probe import ABSTRACTS
from medprobe.probes.associations.probe import ASSOCIATIONS
from medprobe.probes.base import Probe
from medprobe.probes.exam.probe import EXAM
from medprobe.probes.graph.probe import GRAPH
from medprobe.probes.verify.probe import VERIFY
from medprobe.records import Request

__all__ = ["ABSTRACTS", "ASSOCIATIONS", "EXAM", "GRAPH", "VERIFY", "all_probes", "probe_of", "register"]

_PROBES: dict[str, Probe[Any]] = {}


def register(probe: Probe[Any]) -> None:
    _PROBES[probe.kind] = probe


def all_probes() -> list[Probe[Any]]:
    return list(_PROBES.values())


def probe_of(request: Request | str) -> Probe[Any]:
    """The probe of a request, or of a kind."""
    kind = request if isinstance(request, str) else request.kind
    if kind not in _PROBES:
        raise InputError(f"This medprobe knows no runs of the kind {kind[:60]!r}; upgrade medprobe.")
    return _PROBES[kind]


register(GRAPH)
register(ASSOCIATIONS)
register(ABSTRACTS)
register(EXAM)
register(VERIFY)
