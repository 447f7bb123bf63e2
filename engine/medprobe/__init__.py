"""See what a language model really knows about medicine.

The names in `__all__` are the public API. They load on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from medprobe.api import (
        Comparison,
        Result,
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
    from medprobe.errors import InputError, MedprobeError

__version__ = "0.3.0"
__all__ = [
    "Comparison",
    "InputError",
    "MedprobeError",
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


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'medprobe' has no attribute {name!r}")
    return getattr(import_module("medprobe.errors" if name.endswith("Error") else "medprobe.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
