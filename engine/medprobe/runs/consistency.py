"""A run's claims against every set of simulated abstracts at hand."""

from collections.abc import Sequence
from functools import cache

from medprobe.checks.comention.consistency import Hits, SimulatedSet, count_hits
from medprobe.claims import Claim
from medprobe.literature.sources import list_corpora
from medprobe.probes.registry import ABSTRACTS
from medprobe.progress import Progress, silent
from medprobe.runs import store
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, search_names


def simulated_sets() -> list[SimulatedSet]:
    """The installed simulated corpora, and the abstracts of runs that have none here, such as recorded examples."""
    sets = [SimulatedSet(info.name, info.simulated_by, info.records) for info in list_corpora() if info.simulated_by]
    installed = {(simulated.name.casefold(), simulated.model) for simulated in sets}
    kept: dict[tuple[str, str, bool], dict[str, None]] = {}
    for info in ABSTRACTS.runs_in(store.list_runs()):
        name, model = info.request.corpus or info.id, info.request.model or ""
        if info.recorded or (name.casefold(), model) not in installed:
            report = ABSTRACTS.report_of(store.load_run(info.id))
            texts = report["abstracts"] if report else []
            label = f"{name} (recorded)" if info.recorded else name
            kept.setdefault((label, model, info.recorded), {}).update(dict.fromkeys(texts))
    sets += [
        SimulatedSet(name, model, len(texts), tuple(texts), recorded) for (name, model, recorded), texts in kept.items()
    ]
    return [simulated for simulated in sets if simulated.abstracts]


def consistency(
    claims: Sequence[Claim], sets: Sequence[SimulatedSet] | None = None, progress: Progress = silent
) -> list[Hits]:
    """Hits by model and relation, as in Hamed and Lee's Table 5; by default for all of `simulated_sets`."""
    return consistency_of_each([claims], simulated_sets() if sets is None else sets, progress)[0]


def consistency_of_each(
    groups: Sequence[Sequence[Claim]], sets: Sequence[SimulatedSet], progress: Progress = silent
) -> list[list[Hits]]:
    """The same for several groups of claims at once."""
    return count_hits(groups, sets, names=cache(search_names), ambiguous=is_ambiguous_abbreviation, progress=progress)
