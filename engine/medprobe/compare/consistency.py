"""Every compared model's claims against every set of simulated abstracts."""

from collections.abc import Sequence
from dataclasses import replace

from medprobe.checks.comention.consistency import SimulatedSet
from medprobe.compare.comparison import short_names
from medprobe.compare.records import Comparison, Consistency
from medprobe.progress import Progress, silent
from medprobe.runs.consistency import consistency, simulated_sets
from medprobe.runs.store import load_run


def with_consistency(
    comparison: Comparison, progress: Progress = silent, sets: Sequence[SimulatedSet] | None = None
) -> Comparison:
    """The comparison with its `consistency` counted. This loads claims and searches text, so it is done on request."""
    if comparison.subject != "datasets" or not comparison.runs:
        return comparison
    sets = simulated_sets() if sets is None else sets
    writers = short_names(simulated.model for simulated in sets)
    sets = sorted(sets, key=lambda simulated: list(writers).index(simulated.model))
    entries = []
    for model in comparison.models if sets else ():
        first_repeats = [cell.runs[0] for cell in comparison.cells if cell.model == model and cell.runs]
        claims = [claim for run_id in first_repeats for claim in load_run(run_id).claims]
        for hits in consistency(claims, sets, progress):
            writer = writers[hits["model"]]
            if sum(simulated.model == hits["model"] for simulated in sets) > 1:
                writer += f", {hits['corpus']}"
            corpus = f"{writer} ({hits['abstracts']:,})"
            entries.append(Consistency(model, hits["relation"], corpus, hits["found"], hits["chance"]))
    return replace(comparison, consistency=entries)
