"""Which stored runs to compare."""

from collections.abc import Collection, Sequence

from medprobe.compare.comparison import cohorts, compare_runs
from medprobe.compare.records import Comparison
from medprobe.errors import InputError
from medprobe.reviews.store import list_ratings
from medprobe.runs.store import list_runs


def compare_stored(
    run_ids: Sequence[str] = (),
    *,
    measures: Collection[str] | None = None,
    recorded: bool = False,
    size: str | None = None,
) -> Comparison:
    """Compare the named runs with their ratings.

    With none named, take the user's largest cohort, or that of `size`; the recorded examples stand in when the user
    has no runs.
    """
    if run_ids:
        stored = {info.id: info for info in list_runs()}
        if unknown := [run_id for run_id in run_ids if run_id not in stored]:
            raise InputError(f"There is no run {unknown[0]!r}; `medprobe runs` and the Runs page list them.")
        return compare_runs([stored[run_id] for run_id in run_ids], list_ratings(), measures)
    found = (not recorded and cohorts(list_runs(recorded=False))) or cohorts(list_runs(recorded=True))
    by_size = {cohort.size or cohort.subject: infos for cohort, infos in found.items()}
    if size and by_size and size not in by_size:
        raise InputError(f"There are no finished runs of size {size!r}; choose from {'; '.join(by_size)}.")
    chosen = size or next(iter(by_size), "")
    comparison = compare_runs(by_size.get(chosen, []), list_ratings(), measures)
    if not size and len(by_size) > 1:
        others = "; ".join(name for name in by_size if name != chosen)
        comparison.warnings.append(f"Only like runs are compared ({chosen}); there are also: {others}.")
    return comparison
