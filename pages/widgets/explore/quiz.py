"""From the concept in view to a quiz on it."""

import streamlit as st

from medprobe.probes.exam.probe import UNCHECKED, exam_request
from medprobe.runs import jobs, store
from pages.widgets.shared.shell import session_keys


def concept_in_view() -> str | None:
    if run_id := st.query_params.get("run"):
        return store.activity(run_id).info.request.concept
    return st.query_params.get("map")


def quiz_button() -> bool:
    hint = "Asks the chosen model about 20 yes-or-no questions on the concept in view, and marks each answer."
    return st.button("Quiz the model", icon=":material/quiz:", type="tertiary", help=hint)


def start_quiz(model: str, concept: str) -> None:
    run_id = jobs.start_run(exam_request(model, concept=concept), UNCHECKED, session_keys())
    st.switch_page("pages/exam.py", query_params={"run": run_id})
