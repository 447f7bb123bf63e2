"""Every compared model's claims against every set of simulated abstracts."""

from collections.abc import Sequence
from dataclasses import replace

from medprobe.checks.comention.consistency import SimulatedSet
from medprobe.claims import Claim
from medprobe.compare.comparison import short_names
from medprobe.compare.records import Comparison, Consistency
from medprobe.files.database import reusing_connections
from medprobe.progress import Progress, silent
from medprobe.runs.consistency import consistency_of_each, simulated_sets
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
    claims: dict[str, list[Claim]] = {model: [] for model in comparison.models}
    with reusing_connections():
        for cell in comparison.cells if sets else ():
            claims[cell.model] += load_run(cell.runs[0]).claims if cell.runs else []
    entries = []
    for model, found in zip(claims, consistency_of_each(list(claims.values()), sets, progress), strict=True):
        for hits in found:
            writer = writers[hits["model"]]
            if sum(simulated.model == hits["model"] for simulated in sets) > 1:
                writer += f", {hits['corpus']}"
            corpus = f"{writer} ({hits['abstracts']:,})"
            entries.append(Consistency(model, hits["relation"], corpus, hits["found"], hits["chance"]))
    return replace(comparison, consistency=entries)
