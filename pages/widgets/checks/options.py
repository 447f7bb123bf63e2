"""The options of every registered check. Only those that the user touched are passed on; the rest stay as they are."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from medprobe.checks.base import NONE, Option
from medprobe.checks.registry import all_options
from medprobe.evidence.stance.network import default_reader
from medprobe.literature.periods import DEFAULT_PERIODS
from medprobe.literature.sources import default_source
from medprobe.models.registry import known_models
from medprobe.records import Checks
from medprobe.reference.catalogue import default_reference
from pages.widgets.checks.comention import source_choice_notes, source_labels
from pages.widgets.checks.paths import reference_labels
from pages.widgets.checks.sentences import reader_labels, reader_notes
from pages.widgets.shared.model_picker import model_label
from pages.widgets.shared.safe_text import plain

_MENUS: dict[str, Callable[[], dict[Any, str]]] = {
    "literature": source_labels,
    "reference": reference_labels,
    "reader": reader_labels,
}
# What an option stands for while it is None.
_DEFAULTS: dict[str, Callable[[], object]] = {
    "literature": default_source,
    "periods": lambda: DEFAULT_PERIODS,
    "reference": default_reference,
    "reader": default_reader,
}


def advanced(page: str, first: Callable[[], None] = lambda: None) -> dict[str, Any]:
    """The Advanced button of a form. `first` draws the form's own fields above those of the checks."""
    popover = st.popover("Advanced", key=f"{page}.advanced", on_change="rerun", type="tertiary")
    if popover.open:
        with popover:
            first()
            choose_checks(f"{page}.new", Checks())
    return touched(f"{page}.new")


def touched(key: str) -> dict[str, Any]:
    changes: dict[str, Any] = st.session_state.setdefault(f"{key}.changes", {})
    return changes


def choose_checks(key: str, current: Checks, options: Sequence[Option] = ()) -> dict[str, Any]:
    """A field for each of `options`, or for all, starting from `current`. Gives what the user changed."""
    changes = touched(key)
    # Side by side, so that they and their button fit a small window.
    columns = st.container(width=640 if options else 920, key=f"options-{key}").columns(2 if options else 3)
    for option in sorted(options or all_options(), key=lambda option: (option.type is bool, option.name != "reader")):
        default = _DEFAULTS[option.name]() if option.name in _DEFAULTS else option.default
        is_source = option.name in _MENUS or option.metavar == "MODEL"
        with columns[0 if option.name == "literature" else 1 if is_source else -1]:
            value = _field(option, key, [changes.get(option.name), current.get(option.name), default])
            if option.name == "literature":
                source_choice_notes(value, key, lambda name: changes.update(literature=name))
            elif option.name == "reader":
                reader_notes(value)
    return changes


def _menu(option: Option) -> dict[Any, str] | None:
    if option.name in _MENUS:
        return _MENUS[option.name]()
    if option.metavar == "MODEL":
        return {NONE: "None"} | {name: model_label(name) for name in known_models()}
    return {"auto": "Default", True: "Yes", False: "No"} if option.type is bool and option.default is None else None


def _field(option: Option, form: str, values: Sequence[object]) -> Any:
    """It shows the first of `values` that it can."""
    state, key, labels = st.session_state, f"{form}.{option.name}", _menu(option)
    label, about = option.name.replace("_", " ").capitalize(), plain(option.help)

    def keep() -> None:
        touched(form)[option.name] = None if state[key] == "auto" else state[key]

    if labels:
        state[key] = next(value for value in (*values, NONE, *labels) if value in labels)
        return st.selectbox(label, list(labels), format_func=labels.__getitem__, key=key, help=about, on_change=keep)
    state[key] = next((value for value in values if value is not None), None)
    if option.type is bool:
        return st.checkbox(about, key=key, on_change=keep, wrap=True)
    if option.type is str:
        return st.text_input(label, key=key, help=about, on_change=keep)
    step, form = (1, "%d") if option.type is int else (0.01, "%g")
    return st.number_input(label, value=None, step=step, format=form, key=key, help=about, on_change=keep)
