"""Every check, in the order in which they are shown."""

from typing import Any

from medprobe.checks.base import Check, Option
from medprobe.checks.comention.check import COMENTION
from medprobe.checks.facts.check import FACTS
from medprobe.checks.paths.check import PATHS
from medprobe.checks.sentences.check import SENTENCES
from medprobe.checks.terms.check import TERMS
from medprobe.checks.verdict.check import VERDICT
from medprobe.records import Checks, Request

__all__ = [
    "COMENTION",
    "FACTS",
    "PATHS",
    "SENTENCES",
    "TERMS",
    "VERDICT",
    "all_checks",
    "all_options",
    "notices",
    "refuse_unfit",
    "register",
    "resolved",
    "running_order",
    "unregister",
]

_CHECKS: dict[str, Check[Any, Any]] = {}


def register(check: Check[Any, Any]) -> None:
    """Add a check after the others, or replace the one of its name."""
    _CHECKS[check.name] = check


def unregister(check: Check[Any, Any]) -> None:
    del _CHECKS[check.name]


def all_checks() -> list[Check[Any, Any]]:
    return list(_CHECKS.values())


def running_order() -> list[Check[Any, Any]]:
    """The order in which claims meet the checks."""
    return sorted(_CHECKS.values(), key=lambda check: check.concludes)


def all_options() -> list[Option]:
    return [option for check in all_checks() for option in check.options]


def resolved(checks: Checks) -> Checks:
    """The same choice with defaults filled in. A wrong name fails here, before any question is paid for."""
    unset = {option.name: option.default for option in all_options() if checks.get(option.name) is None}
    checks = checks.changed(unset)
    for check in all_checks():
        checks = check.resolve(checks)
    return checks


def refuse_unfit(checks: Checks, request: Request) -> None:
    for check in all_checks():
        check.refuse(checks, request)


def notices(checks: Checks) -> list[str]:
    """What this choice downloads or sends away, to be said before the work starts."""
    return [notice for check in all_checks() for notice in check.notices(checks)]


for _check in (VERDICT, TERMS, FACTS, COMENTION, PATHS, SENTENCES):
    register(_check)
