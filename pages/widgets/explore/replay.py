"""Stepping through a finished run as it grew. No model is asked."""

import time
from dataclasses import replace

import streamlit as st

from medprobe.probes.graph.replay import replay_steps
from medprobe.records import Run
from medprobe.report.graph.edges import choose_edges
from medprobe.report.run_words import provenance
from pages.widgets.explore.graph import draw
from pages.widgets.explore.state import current_view
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import change

_STEP_SECONDS = 0.9
_STEP, _PAUSED, _MOVED = "explore.replay.step", "explore.replay.paused", "explore.replay.moved"


def replay(run: Run) -> None:
    steps, state = replay_steps(run), st.session_state
    last = len(steps) - 1
    playing = not state.get(_PAUSED) and state.get(_STEP, 0) < last

    @st.fragment(run_every=_STEP_SECONDS if playing else None)
    def player() -> None:
        if playing and time.monotonic() - state.setdefault(_MOVED, time.monotonic()) > _STEP_SECONDS / 2:
            state[_STEP], state[_MOVED] = min(last, state.get(_STEP, 0) + 1), time.monotonic()
        with st.container(horizontal=True, vertical_alignment="center"):
            number = st.slider("Step", 0, max(1, last), key=_STEP, label_visibility="collapsed")
            if st.button("Pause" if playing else "Play", disabled=number >= last):
                state[_PAUSED] = playing
                st.rerun()
            if st.button("Leave replay"):
                state.pop(_PAUSED, None)
                state.pop(_MOVED, None)
                change(replay=None)
                st.rerun()
        step = steps[min(number, last)]
        st.markdown(plain(step.caption))
        draw(
            run, choose_edges(replace(run, nodes=step.nodes, claims=step.claims)), current_view(), key="explore.replay"
        )
        if playing and number >= last:
            st.rerun()

    st.info(plain(f"This is a replay: no model is being asked, and the pace is not the model's. {provenance(run)}"))
    player()
