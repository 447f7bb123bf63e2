"""Which options a check takes over from the one before it, and what the user is told when its sources differ."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from medprobe.checks.base import NONE, Option
from medprobe.checks.registry import all_options, notices, resolved
from medprobe.display.numbers import listed
from medprobe.errors import InputError
from medprobe.evidence.stance.network import BUILTIN
from medprobe.records import Checks, RunInfo
from medprobe.runs import store

_NOT_SOURCES = ("medprobe", "model")


def checks_to_repeat(info: RunInfo) -> Checks:
    """The run's options. Of somebody else's, only those stay that can be used here and send or download nothing."""
    checks = replace(info.checks, literature=None) if info.checks.literature == NONE else info.checks
    if not store.has_foreign_checks(info.id):
        return checks
    kept = {each.name: checks.get(each.name) for each in all_options() if _stays_here(each, checks.get(each.name))}
    return Checks().changed(kept)


def without_removed(checks: Checks) -> Checks:
    """The user's defaults in place of sources that are no longer here."""
    return checks.changed({name: None for name, value in checks.given().items() if not _is_here(name, value)})


def _is_here(name: str, value: object) -> bool:
    try:
        resolved(Checks().changed({name: value}))
    except InputError:
        return False
    return True


def _stays_here(option: Option, value: object) -> bool:
    if value is None or (option.names_model and value not in (NONE, BUILTIN)) or not _is_here(option.name, value):
        return False
    return not set(notices(resolved(Checks().changed({option.name: value})))) - set(notices(Checks()))


def _sources(checks: Checks) -> dict[str, str]:
    """By option, each corpus, graph or model that is named."""
    names = [each.name for each in all_options() if each.names_model or each.name in ("literature", "reference")]
    return {name: value for name in names if (value := checks.get(name)) not in (None, NONE)}


def sources_sentence(checks: Checks) -> str:
    """What a check with these resolved options uses."""
    named = [f"{name} {value}" for name, value in _sources(checks).items()]
    return f"The check will use {listed(['the sources of facts installed here', *named])}."


def dropped_sources(before: Checks, now: Checks, asked_for: Collection[str] = ()) -> list[str]:
    """Such as "reader builtin", for each that is left out although the user did not ask for a change of it."""
    present = _sources(now)
    return [
        f"{name} {value}"
        for name, value in _sources(before).items()
        if name not in asked_for and present.get(name) != value
    ]


def dropped_sentence(dropped: Collection[str]) -> str:
    """To be said before the check; empty if nothing is dropped."""
    reason = "which the last check had: only what is installed here, or chosen by you, is used"
    return f"It goes without {listed(list(dropped))}, {reason}." if dropped else ""


@dataclass(frozen=True, slots=True)
class Predecessor:
    """The result that the user had before them when they asked for a check."""

    info: RunInfo
    # The options that they changed themselves.
    asked_for: frozenset[str]
    # Whether other data, such as sources of facts, were installed where it was made.
    is_foreign: bool

    def dropped(self, now: Checks) -> list[str]:
        return dropped_sources(self.info.checks, now, self.asked_for)

    def changes(self, now: RunInfo) -> list[str]:
        """A warning for the new result, if it lacks sources that this one had."""
        absent = self.info.versions.keys() - {*now.versions, *now.checks.values(), *_NOT_SOURCES}
        if not (lost := self.dropped(now.checks) + sorted(absent if self.is_foreign else ())):
            return []
        warning = f"This check went without {listed(lost)}, which the one before it had."
        before, after = ((info.summary.get("verdicts") or {}).get("supported") for info in (self.info, now))
        if self.info.request == now.request and None not in (before, after):
            warning += f" Supported claims: {before:,} then, {after:,} now."
        return [warning]
