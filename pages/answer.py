"""Check an answer: any chatbot's text, with each claim marked by its verdict."""

import streamlit as st

from medprobe.runs import store
from pages.widgets.answer.example import show_example
from pages.widgets.answer.form import answer_form
from pages.widgets.answer.view import follow_answer
from pages.widgets.shared.shell import setup_page
from pages.widgets.shared.shown_run import open_page_of

setup_page("Check an answer")
answer_form()
if not (run_id := st.query_params.get("run")):
    show_example()
elif (info := store.activity(run_id).info).request.answer:
    follow_answer(info)
else:
    open_page_of(info)
