"""Exam: one model's answers to questions whose answers are known."""

import streamlit as st

from medprobe.models.registry import BEST_MODEL
from medprobe.probes.exam.key import VERSION
from medprobe.probes.registry import EXAM
from medprobe.runs import store
from pages.widgets.exam.form import exam_form
from pages.widgets.exam.view import viewer
from pages.widgets.shared.run_status import follow
from pages.widgets.shared.shell import setup_page
from pages.widgets.shared.shown_run import open_page_of, show_run

setup_page("Exam")
if "run" not in st.query_params:
    recorded = EXAM.runs_in(store.list_runs(recorded=True))
    usual = [info for info in recorded if info.request.key_version == VERSION and not info.request.aid]
    usual.sort(key=lambda info: info.request.model != BEST_MODEL)
    if exams := EXAM.runs_in(store.list_runs(recorded=False)) or usual or recorded:
        show_run(exams[0].id)
exam_form()
if run_id := st.query_params.get("run"):
    if EXAM.made(info := store.activity(run_id).info):
        follow(info, viewer)
    else:
        open_page_of(info)
