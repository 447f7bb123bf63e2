"""Ratings in and out as files. No model is named here, because a blind reviewer shares the page."""

from pathlib import Path

import streamlit as st

from medprobe.display.numbers import counted
from medprobe.files.spreadsheet import csv_bytes
from medprobe.reviews.file import rating_rows
from medprobe.reviews.importing import import_ratings
from medprobe.reviews.store import list_batches, list_ratings, undo
from medprobe.reviews.words import batch_text, change_rows, import_text, skipped_text, undone_text
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.tasks import saved_upload

_SKIPPED_SHOWN = 10
_CHANGES_SHOWN = 1000
_DONE = "review.done"
# Part of the key of the uploader, which is thereby emptied after an import.
_ROUND = "review.round"


def review_files() -> None:
    with st.expander("Import and export ratings"):
        file = st.file_uploader(
            "A table with the columns condition, model, reviewer, accuracy and comprehensiveness",
            max_upload_size=100,
            key=f"review.upload.{st.session_state.get(_ROUND, 0)}",
        )
        if done := st.session_state.pop(_DONE, None):
            st.success(plain(done))
        if file:
            with friendly_errors():
                _preview(saved_upload(file), file.file_id)
        with friendly_errors():
            _undo_button()
        with friendly_errors():
            _export_button()
        st.caption("The file and the results on Compare name the models, so finish rating before you open them.")


def _finish(message: str) -> None:
    st.session_state[_DONE] = message
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()


def _preview(path: Path, upload: str) -> None:
    key = f"review.overwrite.{upload}"
    overwrite = st.session_state.get(key, False)
    plan = import_ratings(path, dry_run=True, overwrite=overwrite)
    st.info(plain(f"Nothing is stored yet. {import_text(plan)}"))
    for warning in plan.warnings:
        st.warning(plain(warning))
    if rows := change_rows(plan, blind=True):
        st.dataframe(rows[:_CHANGES_SHOWN], hide_index=True)
    if len(rows) > _CHANGES_SHOWN:
        st.caption(f"The first {_CHANGES_SHOWN:,} of {counted(len(rows), 'row')}.")
    for row in plan.skipped[:_SKIPPED_SHOWN]:
        st.caption(plain(skipped_text(row)))
    if overwrite or plan.counts["kept"]:
        st.checkbox("Replace newer and withdrawn ratings too", key=key)
    if st.button("Import ratings", type="primary", disabled=not any(change.after for change in plan.changes)):
        _finish(import_text(import_ratings(path, overwrite=overwrite)))


def _undo_button() -> None:
    latest = next((batch for batch in list_batches() if batch.file is not None and not batch.undone), None)
    # The key ties a click to the import that was on show, should someone else import meanwhile.
    if latest and st.button(plain(f"Undo {batch_text(latest)}"), key=f"review.undo.{latest.number}"):
        _finish(undone_text(undo(latest.number)))


def _export_button() -> None:
    count = len(list_ratings())
    st.download_button(
        f"Export all ratings as CSV ({count:,})",
        # Read at the click, so that the file has what other reviewers have saved meanwhile.
        lambda: csv_bytes(rating_rows(list_ratings())),
        "ratings.csv",
        "text/csv",
        disabled=not count,
        on_click="ignore",
        icon=":material/download:",
    )
