"""One graph: its verdicts in a sentence, the picture, and the panel beside it."""

import streamlit as st

from medprobe.runs.store import Activity
from pages.widgets.checks.heading import actions, heading, title_row
from pages.widgets.explore.details import details
from pages.widgets.explore.figures import figures, verdict_sentence
from pages.widgets.explore.graph import draw, drawing_of, graph_controls
from pages.widgets.explore.more import more
from pages.widgets.explore.recorded import recorded_offer
from pages.widgets.explore.state import COLUMNS, current_view
from pages.widgets.shared.run_status import show_activity
from pages.widgets.shared.shown_run import on_show


def viewer(activity: Activity) -> None:
    run, info, view = on_show(activity), activity.info, current_view()
    running = info.state == "running"
    if info.state == "failed" and not run.claims:
        heading(run, info)
        show_activity(activity)
        recorded_offer(info.request.model)
        return
    drawing = drawing_of(run, view)
    # Containers keep the graph's place on the page steady, so that its frame is not reloaded.
    with st.container(gap="xxsmall"):
        with st.container(gap="xxsmall"):
            with title_row(run):
                actions(run, info)
                if running:
                    show_activity(activity)
            verdict_sentence(run, view, running=running)
            figures(run, view)
        picture, panel = st.columns(COLUMNS, gap="xsmall")
        with picture:
            draw(run, drawing, view)
        with panel:
            details(run, activity, view)
    with st.container(gap="xsmall"):
        graph_controls(run, view)
        if drawing.left_out:
            st.caption(drawing.left_out)
    more(run)
