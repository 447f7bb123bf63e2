"""Associations: a dataset of drugs, symptoms or genes, with a verdict on every term, id and pair."""

import streamlit as st

from medprobe.runs import store
from pages.widgets.associations.form import dataset_form
from pages.widgets.associations.state import dataset_to_show, pick_dataset
from pages.widgets.associations.view import viewer
from pages.widgets.shared.run_status import follow
from pages.widgets.shared.shell import setup_page

setup_page("Associations")
run_id, datasets = dataset_to_show()
with st.container(border=True):
    dataset_form()
if run_id is None:
    st.info("There is no dataset yet. Ask a model for one, upload a file or paste some claims.")
elif store.activity(run_id).info.request.kind == "abstracts":
    st.switch_page("pages/literature.py")
else:
    pick_dataset(run_id, datasets)
    follow(run_id, viewer)
