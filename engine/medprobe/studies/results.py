"""A study's finished runs, in the groups that can be compared."""

from collections.abc import Sequence

from medprobe.compare.exams import has_default_key
from medprobe.probes.exam.probe import is_quiz
from medprobe.probes.registry import probe_of
from medprobe.records import RunInfo
from medprobe.studies.records import Outcome


def comparable_runs(outcomes: Sequence[Outcome]) -> dict[str, list[str]]:
    """Run ids under a label such as "medium graphs", the largest group first. Unlike runs are never pooled."""
    groups: dict[str, list[str]] = {}
    for outcome in outcomes:
        request, probe = outcome.item.request, probe_of(outcome.item.request)
        if outcome.run_id and outcome.state == "done" and probe.cohort(RunInfo(outcome.run_id, request)):
            label = f"{probe.noun}s"
            if probe.draws_graph:
                label = f"{request.size} {label}" + ("" if request.refine else " without pair questions")
            elif is_quiz(request):
                label = f"quizzes on {request.concept}"
            elif request.key_version and not has_default_key(request):
                label += f" on {request.source or f'key {request.key_version}'}"
            groups.setdefault(label, []).append(outcome.run_id)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))
