"""The box for an answer, the earlier answers, and the way from a reading to its run."""

import streamlit as st

from medprobe.checks.base import NONE
from medprobe.extraction.files.claims import PASTED
from medprobe.extraction.reading import Reading
from medprobe.files.limits import MAX_ANSWER_CHARACTERS
from medprobe.records import Checks
from medprobe.runs import jobs, store
from medprobe.runs.verifying import open_reading
from pages.widgets.answer.hazards import question_box
from pages.widgets.checks.pasting import chosen_checks, paste_box
from pages.widgets.shared.shell import session_keys
from pages.widgets.shared.shown_run import run_label, run_menu, show_run


def answer_form() -> None:
    paste_box(
        "answer",
        "A chatbot's answer",
        "Check the answer",
        f"Paste any chatbot's answer here, as it was written (up to {MAX_ANSWER_CHARACTERS:,} characters)",
        lambda pasted: check_reading(pasted.reading, pasted.author, PASTED),
        beside=question_box,
    )
    answers = [info for info in store.list_runs(recorded=False) if info.request.answer]
    # Two answers of one minute may have the same label.
    earlier = {f"{run_label(info)} · {info.id}": info.id for info in answers}
    with st.container(width=560):
        if earlier and (picked := run_menu("Earlier answers", "answer.earlier", earlier, "Open an earlier answer")):
            show_run(picked)


def chosen_key(run_id: str) -> str:
    """Where the session keeps the place of the claim whose evidence is shown."""
    return f"answer.chosen.{run_id}"


def check_reading(
    reading: Reading, author: str | None, source: str, revises: str | None = None, opens: int | None = None
) -> None:
    """`opens` is the place of the claim whose evidence to show."""
    # Paths through a reference graph decide no verdict, and this page does not show them.
    checks = Checks(reference=NONE).changed(chosen_checks())
    run = open_reading(reading, source=source, checks=checks, model=author, keep_text=True, revises=revises)
    show_run(jobs.start(run, None, session_keys()))
    if opens is not None:
        st.session_state[chosen_key(run.info.id)] = opens
    jobs.wait_briefly(run.info.id)
    st.rerun()
