"""A study's finished runs, in the groups that can be compared."""

from collections.abc import Sequence

from medprobe.studies.records import Outcome


def comparable_runs(outcomes: Sequence[Outcome]) -> dict[str, list[str]]:
    """Run ids under a label such as "medium graphs", the largest group first. Unlike runs are never pooled."""
    groups: dict[str, list[str]] = {}
    for outcome in outcomes:
        request = outcome.item.request
        if outcome.run_id and outcome.state == "done" and request.kind != "abstracts":
            graphs = f"{request.size} graphs" + ("" if request.refine else " without pair questions")
            groups.setdefault(graphs if request.kind == "graph" else "association datasets", []).append(outcome.run_id)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))
