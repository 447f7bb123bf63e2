"""Ratings in and out as files. No model is named here, because a blind reviewer shares the page."""

import streamlit as st

from medprobe.files.spreadsheet import csv_bytes
from medprobe.reviews.file import import_ratings, rating_rows
from medprobe.reviews.store import list_ratings
from medprobe.reviews.words import import_text
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.tasks import saved_upload

_SKIPPED_SHOWN = 10


def review_files() -> None:
    with st.expander("Import and export ratings"):
        file = st.file_uploader(
            "A table with the columns condition, model, reviewer, accuracy and comprehensiveness",
            max_upload_size=100,
            key="review.upload",
        )
        if st.button("Import ratings", disabled=file is None) and file:
            with friendly_errors():
                result = import_ratings(saved_upload(file))
                st.success(plain(import_text(result)))
                for row in result.skipped[:_SKIPPED_SHOWN]:
                    st.caption(plain(f"Skipped line {row.line}: {row.reason}."))
        with friendly_errors():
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
        st.caption("The file and the results on Compare name the models, so finish rating before you open them.")
