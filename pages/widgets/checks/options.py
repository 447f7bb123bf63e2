"""Choosing what claims are checked against."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from medprobe.literature.periods import DEFAULT_PERIODS
from medprobe.literature.sources import NONE, default_source
from medprobe.records import Checks
from pages.widgets.checks.comention import pick_literature
from pages.widgets.checks.paths import pick_reference


def advanced(page: str, first: Callable[[], None] = lambda: None) -> Checks:
    """The Advanced button of a form. `first` draws the form's own fields above those of the checks."""
    checks: Checks = st.session_state.get(f"{page}.checks", Checks())
    popover = st.popover("Advanced", key=f"{page}.advanced", on_change="rerun", type="tertiary")
    if popover.open:
        with popover:
            first()
            checks = st.session_state[f"{page}.checks"] = choose_checks(f"{page}.new", checks)
    return checks


def choose_checks(key: str, current: Checks) -> Checks:
    """What to check the claims against, starting from `current`."""
    literature = pick_literature(f"{key}.literature", current.literature)
    periods = st.text_input("Periods", current.periods or DEFAULT_PERIODS, key=f"{key}.periods")
    reference = pick_reference(f"{key}.reference", current.reference)
    # Leaving "none" unsaid lets a source that is installed later become the default.
    unsaid = literature == NONE and default_source() is None
    return replace(current, literature=None if unsaid else literature, periods=periods or None, reference=reference)
