"""What could make a comparison unfair."""

from collections import defaultdict
from collections.abc import Sequence

from medprobe.checks.metrics import stored_setup
from medprobe.checks.registry import all_checks
from medprobe.compare.records import Comparison
from medprobe.records import RunInfo

_OF_PROBES = {
    "Size": "larger graphs have lower density and more far-fetched concepts",
    "Prompt set": "part of any difference may come from the wording",
}


def setup_of(runs: Sequence[tuple[RunInfo, str]]) -> dict[str, list[str]]:
    """Each setting with its distinct values among runs, given with their sizes."""
    values: dict[str, set[str]] = defaultdict(set)
    for info, size in runs:
        prompts = (info.prompt_set or "written elsewhere") + (", edited" if info.request.prompts else "")
        for setting, value in {"Size": size, "Prompt set": prompts, **stored_setup(info)}.items():
            if value:
                values[setting].add(value)
    return {setting: sorted(found) for setting, found in values.items()}


def differing_settings(setups: Sequence[dict[str, list[str]]]) -> list[str]:
    """The settings that vary within a group's setup. Each type of dataset may have a corpus of its own."""
    return list(dict.fromkeys(setting for setup in setups for setting, values in setup.items() if len(values) > 1))


def warnings_about(comparison: Comparison, left_out: int = 0) -> list[str]:
    """One sentence for each way in which the runs are not alike."""
    consequences = _OF_PROBES | {setting: text for check in all_checks() for setting, text in check.settings.items()}
    warnings = [
        f"These runs differ in {setting.lower()} ({' | '.join(comparison.setup[setting])}): "
        f"{consequences.get(setting, 'the figures may depend on it')}."
        for setting in comparison.differing
    ]
    if len(comparison.cells) < len(comparison.models) * len(comparison.concepts):
        what = "conditions" if comparison.subject == "graphs" else "datasets"
        warnings.append(
            f"The models do not all have the same {what}: a mean covers all of a model's own, "
            "and a difference only those that both have."
        )
    if left_out:
        warnings.append(f"Left out as unfinished or without claims: {left_out} of the runs.")
    return warnings
