"""The public Python API: probe a model or verify claims, and get DataFrames and a networkx graph.

Scripts depend on every name here; docs/api.md describes them. Use them as `medprobe.verify(...)`.
"""

from medprobe.api.functions import (
    atlas,
    compare_runs,
    ground,
    label,
    list_runs,
    load_run,
    probe_associations,
    probe_exam,
    probe_graph,
    verify,
)
from medprobe.api.results import Comparison, Result

__all__ = [
    "Comparison",
    "Result",
    "atlas",
    "compare_runs",
    "ground",
    "label",
    "list_runs",
    "load_run",
    "probe_associations",
    "probe_exam",
    "probe_graph",
    "verify",
]
