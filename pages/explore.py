"""Explore: the causal graph around one concept, and what holds up in it."""

import streamlit as st

from medprobe.probes.registry import probe_of
from medprobe.runs import store
from medprobe.runs.store import Activity
from pages.widgets.checks.heading import heading, literature_offer
from pages.widgets.explore.details import details
from pages.widgets.explore.figures import figures, small_model_note
from pages.widgets.explore.form import run_form
from pages.widgets.explore.graph import graph_controls, graph_picture
from pages.widgets.explore.more import chatbot_section, more
from pages.widgets.explore.replay import replay
from pages.widgets.explore.state import current_view, run_to_show
from pages.widgets.shared.run_status import follow, show_activity
from pages.widgets.shared.shell import setup_page
from pages.widgets.shared.shown_run import loaded, on_show, open_page_of


def viewer(activity: Activity) -> None:
    run, view = on_show(activity), current_view()
    # Containers keep the graph's place on the page steady, so that its frame is not reloaded.
    with st.container(gap="xsmall"):
        heading(run, activity.info)
        show_activity(activity)
        literature_offer(run, activity.info)
        figures(run)
    picture, panel = st.columns([2.2, 1])
    with picture:
        graph_picture(run, view)
        graph_controls(run, view)
        small_model_note(run)
    with panel, st.container(height=600):
        details(run, view)
    more(run)


setup_page("Explore")
run_id = run_to_show()
run_form()
if run_id:
    shown = loaded(run_id)
    if not probe_of(shown.info.request).gives_claims:
        open_page_of(shown.info)
    elif not (probe_of(shown.info.request).draws_graph or shown.nodes):
        st.switch_page("pages/associations.py", query_params={"run": run_id})
    elif "replay" in st.query_params and shown.nodes:
        replay(shown)
    else:
        follow(store.activity(run_id).info, viewer)
chatbot_section(shown.info.request.concept if run_id else None)
