"""Stepping through a finished run as it grew, and then revealing its verdicts. No model is asked."""

import time
from dataclasses import replace

import streamlit as st

from medprobe.checks.base import State
from medprobe.display import style
from medprobe.probes.graph.replay import Step, replay_steps
from medprobe.records import Run
from medprobe.report.graph.styles import Colouring
from medprobe.runs import store
from pages.widgets.checks.heading import title_row
from pages.widgets.checks.verdict import headline
from pages.widgets.explore.details import details
from pages.widgets.explore.figures import verdict_sentence
from pages.widgets.explore.graph import draw, drawing_of
from pages.widgets.explore.state import COLUMNS, View, current_view
from pages.widgets.shared.shown_run import change

_STEP_SECONDS = 0.9
_STEP, _PAUSED, _MOVED = "explore.replay.step", "explore.replay.paused", "explore.replay.moved"
_NOTICE = "This is a replay: no model is being asked, and the pace is not the model's."
_UNJUDGED = Colouring("", {"said": State("What the model says", style.GREY, 2.6)}, lambda _: "said", lambda _: "")


def replay(run: Run) -> None:
    state = st.session_state
    steps = replay_steps(replace(run, claims=current_view().claims_of(run)))
    # The step after the model's last reveals the verdicts.
    last = len(steps)
    playing = not state.get(_PAUSED) and state.get(_STEP, 0) < last

    @st.fragment(run_every=_STEP_SECONDS if playing else None)
    def player() -> None:
        view = current_view()
        if view.node or view.edge:
            _leave()
        if playing and time.monotonic() - state.setdefault(_MOVED, time.monotonic()) > _STEP_SECONDS / 2:
            state[_STEP], state[_MOVED] = min(last, state.get(_STEP, 0) + 1), time.monotonic()
        with st.container(gap="xxsmall"):
            with title_row(run):
                number = st.slider("Step", 0, last, key=_STEP, label_visibility="collapsed", width=200)
                if number == last:
                    st.button("Start again", width=120, on_click=state.update, args=(_start(),))
                elif st.button("Pause" if playing else "Play", width=120):
                    state[_PAUSED] = playing
                if st.button("Leave replay"):
                    _leave()
            _show(run, view, steps[number] if number < last else None)
        if playing != (not state.get(_PAUSED) and number < last):
            st.rerun()

    player()


def _start() -> dict[str, object]:
    return {_STEP: 0, _PAUSED: False, _MOVED: time.monotonic()}


def _leave() -> None:
    for key in _start():
        st.session_state.pop(key, None)
    change(replay=None)
    st.rerun()


def _show(run: Run, view: View, step: Step | None) -> None:
    with st.container(gap="xxsmall"):
        if step:
            headline(step.caption)
        else:
            verdict_sentence(run, view)
        st.container(key="figures").caption(_NOTICE)
    picture, panel = st.columns(COLUMNS, gap="xsmall")
    part = replace(run, nodes=step.nodes, claims=step.claims) if step else run
    with picture:
        draw(run, drawing_of(part, view), replace(view, colouring=_UNJUDGED) if step else view, marked=not step)
    with panel:
        if step:
            st.container(border=True, key="panel-replay").markdown("Which of these are right? The verdicts come last.")
        else:
            details(run, store.activity(run.info.id), view)
