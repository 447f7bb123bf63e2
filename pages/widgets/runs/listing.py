"""Listing runs, to open, continue or delete them."""

import math
from collections.abc import Sequence
from functools import partial

import streamlit as st

from medprobe.checks.verdict.measures import stored_digest
from medprobe.checks.verdict.words import lead_of
from medprobe.files.folders import home
from medprobe.records import RunInfo
from medprobe.report.run_words import STATES, model_title, run_title
from medprobe.runs import store
from pages.widgets.shared.confirm import confirm
from pages.widgets.shared.exports import import_bundle
from pages.widgets.shared.run_status import run_status
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import open_page_of
from pages.widgets.shared.study_cards import study_list

_PER_PAGE = 15


def runs_sections() -> None:
    names = ["Your runs", "Studies", "Recorded examples", "Import"]
    own, studies, examples, importing = st.tabs(names, key="runs.section", on_change="rerun")
    if own.open:
        with own:
            _listing(store.list_runs(recorded=False), "own")
    elif examples.open:
        with examples:
            st.caption("Real runs of small models that ship with medprobe, so that it shows something offline.")
            _listing(store.list_runs(recorded=True), "recorded")
    elif studies.open:
        with studies:
            study_list()
    else:
        with importing:
            import_bundle()


def _listing(infos: Sequence[RunInfo], key: str) -> None:
    if not infos:
        st.info("No runs yet. Draw a graph on Explore, or look at the recorded examples.")
        return
    search, pager = st.columns([4, 1])
    words = search.text_input("Search", key=f"runs.search.{key}", placeholder="A concept, a model or a state")
    found = [info for info in infos if all(word in _description(info).casefold() for word in words.casefold().split())]
    pages = max(1, math.ceil(len(found) / _PER_PAGE))
    page = pager.number_input(f"Page, of {pages}", 1, pages) if pages > 1 else 1
    if not found:
        st.caption("No run matches.")
    for info in found[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
        with st.container(border=True):
            _row(info)


def _description(info: RunInfo) -> str:
    repeat = f" · repeat {info.request.repeat}" if info.request.repeat > 1 else ""
    when = f"{info.created[:16].replace('T', ' ')} UTC" + (" · recorded example, checked again" if info.copy_of else "")
    model = model_title(info.request.model)
    return f"{run_title(info.request)}\n{model}{repeat} · {when} · {STATES[info.state]} · {info.id}"


@st.cache_data(max_entries=1000, show_spinner=False)
def _lead(run_id: str, version: str) -> str:
    return lead_of(store.load_run(run_id))


def _row(info: RunInfo) -> None:
    title, facts = _description(info).split("\n", 1)
    has_verdicts = info.state == "done" and stored_digest(info)
    verdicts = f" · {plain(_lead(info.id, repr((home(), store.activity(info.id).revision))))}" if has_verdicts else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(title)}**{verdicts}  \n:small[{plain(facts)}]", width="stretch")
        if st.button("Open", key=f"runs.open.{info.id}"):
            open_page_of(info)
        if not info.recorded and info.state != "running":
            consequence = "This deletes the run with its prompts and replies. Its ratings stay."
            delete = partial(store.delete_run, info.id)
            confirm("Delete", f"runs.delete.{info.id}", consequence, "Delete this run", delete)
    if info.state != "done":
        run_status(info)
