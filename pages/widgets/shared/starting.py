"""Starting work from a page: a new run, or the checks of one that exists."""

from typing import Any

import streamlit as st

from medprobe.models.registry import open_model
from medprobe.records import Changes, Request, Run
from medprobe.runs import jobs, pipeline, store
from medprobe.runs.estimates import estimate_sentence
from medprobe.vocabulary.lookup import suggestions
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import session_keys
from pages.widgets.shared.shown_run import change, show_run

REOPENED = "starting.reopened"


def pick_concept(label: str, key: str, placeholder: str) -> str | None:
    typed, names = st.session_state.get(key), suggestions()
    return st.selectbox(
        label,
        names if not typed or typed in names else [*names, typed],
        index=None,
        key=key,
        persist_state="session",
        accept_new_options=True,
        placeholder=placeholder,
        help="The suggestions are names from the Disease Ontology. Any other text works too.",
    )


def estimate_line(request: Request) -> None:
    model = open_model(request.model or "", keys=session_keys())
    st.caption(plain(estimate_sentence(request, model)), width="content")


def start(request: Request, checks: Changes, *, afresh: bool = False) -> None:
    """Start or reopen a run, and show it."""
    model = open_model(request.model or "", keys=session_keys())
    if afresh:
        request = pipeline.fresh_request(request, model)
    known = pipeline.stored_run_id(request, model)
    st.session_state[REOPENED] = known if known and store.activity(known).info.state == "done" else None
    show_run(jobs.start_run(request, checks, session_keys()))
    st.rerun()


def check_again(run: Run, **changes: Any) -> None:
    """Check the run with these options changed, and show it. A recorded example is copied first."""
    change(run=jobs.start_check(run.info.id, changes, session_keys()), check=None)
    st.rerun()
