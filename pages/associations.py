"""Associations: a dataset of drugs, symptoms or genes, with a verdict on every claim."""

from functools import partial

import streamlit as st

from medprobe.probes.registry import probe_of
from medprobe.runs import store
from pages.widgets.associations.form import dataset_form
from pages.widgets.associations.state import dataset_to_show
from pages.widgets.associations.view import viewer
from pages.widgets.shared.run_status import follow
from pages.widgets.shared.shell import setup_page
from pages.widgets.shared.shown_run import open_page_of

setup_page("Associations")
run_id, datasets = dataset_to_show()
with st.container(gap=None):
    dataset_form()
    if run_id is None:
        st.info("There is no dataset yet. Ask a model for one, upload a file or paste some claims.")
    elif not probe_of((info := store.activity(run_id).info).request).gives_claims:
        open_page_of(info)
    else:
        follow(info, partial(viewer, datasets))
