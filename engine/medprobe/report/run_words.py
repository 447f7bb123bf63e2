"""Plain words for runs, shared by the pages, the command line and exports."""

from typing import Any

from medprobe.checks.registry import COMENTION
from medprobe.models.registry import BUILT_IN_MODELS
from medprobe.models.registry import model_title as model_title
from medprobe.probes.aids import aided_by
from medprobe.probes.base import probe_report
from medprobe.probes.registry import probe_of
from medprobe.records import Request, Run, RunInfo

STATES = {"running": "Running", "done": "Done", "stopped": "Stopped", "interrupted": "Interrupted", "failed": "Failed"}
ANSWERS = {"yes": "Yes", "no": "No", "unanswered": "No readable answer", None: "Not asked"}
SMALL_MODEL = "This is a small model, made to run on a laptop. Expect mistakes that a large model would not make."


def model_of(info: RunInfo) -> str:
    """The model's full name; claims from a file without one go by the file."""
    return info.request.model or info.request.source or "Unnamed"


def run_title(request: Request) -> str:
    return probe_of(request).full_title(request)


def duration(seconds: float) -> str:
    """As rough as an estimate deserves."""
    if seconds < 55:
        return f"{max(5, round(seconds / 5) * 5)} seconds"
    if seconds < 90:
        return "a minute"
    return f"{round(seconds / 60)} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def cycles(summary: dict[str, Any]) -> str:
    return ("at least " if summary.get("cycles_capped") else "") + f"{summary.get('cycles') or 0:,}"


def origin_of(run: Run) -> str:
    """Who wrote the claims, and when."""
    info, request = run.info, run.info.request
    model = model_title(request.model) + (" (a small model)" if request.model in BUILT_IN_MODELS else "")
    day = (probe_report(run).get("last_asked") or info.created)[:10]
    if probe_of(request).asks_model:
        repeat = f", repeat {request.repeat}" if request.repeat > 1 else ""
        size = f", {request.size} size" if probe_of(request).draws_graph else ""
        aid = f", {aided_by(request)}" if request.aid else ""
        example = "Recorded example" + (", checked again here" if info.copy_of else "")
        run_words = f"{example}: a real run" if info.recorded or info.copy_of else "Run"
        return f"{run_words} of {model} on {day}{size}{repeat}{aid}."
    if request.single_prompt:
        return f"Single-prompt result from {model}, pasted on {day}; not comparable with a graph probed pair by pair."
    return f"Claims by {model}, read from {request.source} on {day}."


def source_warnings(run: Run) -> list[str]:
    """The run's warnings, less those on how its file or text was read: a source that failed or was left out."""
    of_reading = run.reports.get("reader", {}).get("warnings", ())
    return [warning for warning in run.info.warnings if warning not in of_reading] if run.info.is_finished else []


def provenance(run: Run) -> str:
    """The origin of the claims, and what literature they were checked against."""
    origin, literature = origin_of(run), COMENTION.report_of(run)
    if not literature or literature["kind"] == "none":
        return origin
    records = f" ({literature['records']:,} records)" if literature["records"] else ""
    return f"{origin} Literature: {literature['description'].rstrip('.')}{records}."
