"""Runs as the JSON documents of the command line."""

from typing import Any

from medprobe.checks.hazards.records import HAZARDS
from medprobe.records import Run, RunInfo


def info_document(info: RunInfo) -> dict[str, Any]:
    return {
        "run": info.id,
        "state": info.state,
        "message": info.message,
        "created": info.created,
        "checked": info.checked,
        "recorded": info.recorded,
        "request": info.request,
        "checks": info.checks,
        "prompt_set": info.prompt_set,
        "summary": info.summary,
        "versions": info.versions,
        "warnings": info.warnings,
    }


def run_document(run: Run) -> dict[str, Any]:
    """Holds records; `runs.encoding.to_json` writes it."""
    hazards = run.reports.get(HAZARDS, {}).get("found", [])
    results = {
        "claims": run.claims,
        "hazards": hazards,
        "nodes": run.nodes,
        "skipped": run.skipped,
        "reports": run.reports,
    }
    return info_document(run.info) | results
