"""The "Prepare demo" section of Settings."""

from functools import partial

import streamlit as st

from medprobe.runs.demo import demo_steps, prepare_demo
from medprobe.runs.evidence import missing_evidence
from pages.widgets.checks.evidence import missing_table
from pages.widgets.shared.model_picker import pick_model
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.tasks import task_button


def show() -> None:
    st.write(
        "The recorded examples work without any of this. To run a new concept in front of an audience, prepare while "
        "you have a network, and leave medprobe running: the model stays in memory until it closes."
    )
    with st.container(width=420):
        model = pick_model("demo.model", "Model for the demo", notes=False)
    with st.container(border=True):
        for step in demo_steps(model):
            title, state, note = st.columns([2, 2, 7])
            title.markdown(f"**{step.title}**")
            if step.ready:
                state.badge("Ready", icon=":material/check:", color="green")
            elif step.work:
                state.badge("To prepare", icon=":material/schedule:", color="gray")
            else:
                state.badge("Needs network", icon=":material/wifi:", color="orange")
            note.markdown(plain(step.note))
    if missing_evidence():
        with st.expander("Sizes and licences of the evidence"):
            missing_table()
    task_button("Prepare demo", f"demo {model}", partial(prepare_demo, model), type="primary")
