"""Download buttons for a run or a comparison, and the way in for a bundle. A file is built only on a click."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from medprobe.compare.records import Comparison
from medprobe.probes.registry import probe_of
from medprobe.records import Run
from medprobe.report.exports import formats as exports
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.shown_run import open_page_of
from pages.widgets.shared.tasks import brief_upload

_ICONS = {"html": "description", "svg": "image", "graphml": "hub", "dot": "hub", "bundle": "inventory_2"}
_CHARTS = "To save a chart on white, point at it and press the camera. The report saves each one as PNG or SVG."


def run_exports(run: Run) -> None:
    """An Export button with a menu of files."""
    picture = ["svg"] if run.nodes else []
    graphs = ["graphml", "dot"] if probe_of(run.info.request).gives_claims else []
    with st.popover("Export", icon=":material/download:"):
        for name in ("html", "xlsx", "csv", *picture, *graphs, "bundle"):
            build = partial(exports.export_run, run, name)
            _button(name, f"export.{run.info.id}", exports.run_file_name(run, name), build)
        st.caption("This run is not finished, so its files are incomplete." if run.info.state != "done" else _CHARTS)


def comparison_exports(comparison: Comparison, measure: str | None = None) -> None:
    """The same for a comparison, whose report leads with `measure`."""
    with st.popover("Export", icon=":material/download:"):
        for name in ("html", "xlsx", "csv"):
            build = partial(exports.export_comparison, comparison, name, measure=measure)
            _button(name, "export.comparison", exports.comparison_file_name(name), build)
        st.caption(_CHARTS)


def _button(name: str, key: str, file_name: str, build: Callable[[], bytes]) -> None:
    known = exports.FORMATS[name]
    with st.container(horizontal=True, vertical_alignment="center"):
        icon = f":material/{_ICONS.get(name, 'table')}:"
        st.download_button(
            known.label, build, file_name, known.mime, key=f"{key}.{name}", on_click="ignore", icon=icon, width=190
        )
        st.caption(known.purpose)


def import_bundle() -> None:
    """An uploader, and a way to the run that it brought."""
    state = st.session_state
    file = st.file_uploader("A run bundle from another medprobe", key="export.bundle")
    if file is None:
        return
    with friendly_errors():
        # An upload stays in its widget, and must not bring back a run that was deleted since.
        if state.get("export.imported", (None, None))[0] != file.file_id:
            with st.spinner("Checking the bundle"), brief_upload(file) as path:
                state["export.imported"] = file.file_id, exports.import_file(path)
        imported = state["export.imported"][1]
        st.success(plain(exports.import_sentence(imported)), icon=":material/check_circle:")
        if st.button("Open", key="export.open", type="primary"):
            open_page_of(imported.info)
