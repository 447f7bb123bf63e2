"""What the Compare page opens on, and the comparisons that it made last, since every click asks for one again."""

from collections import deque
from collections.abc import Collection, Sequence

from medprobe.compare.comparison import Cohort, compare_runs, like_runs
from medprobe.compare.records import Comparison
from medprobe.records import RunInfo
from medprobe.report.run_words import model_of
from medprobe.reviews.store import Rating

Sets = dict[Cohort, list[RunInfo]]

_last: deque[tuple[object, Comparison]] = deque(maxlen=6)


def own_and_recorded(runs: Sequence[RunInfo]) -> tuple[Sets, Sets]:
    """The user's sets of like runs and the recorded ones, which never join."""
    return like_runs([info for info in runs if not info.recorded]), like_runs([info for info in runs if info.recorded])


def opens_on_own(own: Sets) -> bool:
    """Whether the user's largest set has two models to compare."""
    return len({model_of(info) for info in next(iter(own.values()), []) if info.state == "done"}) > 1


def remembered_comparison(
    infos: Sequence[RunInfo], ratings: Sequence[Rating], measures: Collection[str] | None = None
) -> Comparison:
    """`compare_runs`, worked out once for equal input. The result is shared: read it, never change it."""
    given = list(infos), list(ratings), set(measures or ())
    for earlier, comparison in list(_last):
        if earlier == given:
            return comparison
    comparison = compare_runs(infos, ratings, measures)
    _last.append((given, comparison))
    return comparison
