"""Explore: the sources' map of one concept, and what holds up in a model's graph of it."""

import streamlit as st

from medprobe.probes.registry import probe_of
from medprobe.runs import store
from pages.widgets.explore.form import run_form
from pages.widgets.explore.more import chatbot_section
from pages.widgets.explore.replay import replay
from pages.widgets.explore.source_map import source_map
from pages.widgets.explore.state import settle_address
from pages.widgets.explore.viewer import viewer
from pages.widgets.shared.run_status import follow
from pages.widgets.shared.shell import setup_page
from pages.widgets.shared.shown_run import loaded, on_show, open_page_of

setup_page("Explore")
settle_address()
run_id, mapped = st.query_params.get("run"), st.query_params.get("map")
with st.container(gap=None):
    run_form()
    if run_id:
        info = store.activity(run_id).info
        shown = loaded(run_id)
        if not probe_of(info.request).gives_claims:
            open_page_of(info)
        elif not (probe_of(info.request).draws_graph or shown.nodes):
            st.switch_page("pages/associations.py", query_params={"run": run_id})
        elif "replay" in st.query_params and shown.nodes:
            replay(on_show(store.activity(run_id)))
        else:
            follow(info, viewer)
    elif mapped:
        source_map(mapped)
chatbot_section(info.request.concept if run_id else mapped)
