"""The three ways to a dataset: asking a model, uploading a file and pasting."""

from functools import partial
from typing import cast

import streamlit as st

from medprobe.probes.associations.run import MAX_COUNT
from medprobe.probes.registry import ASSOCIATIONS
from medprobe.records import Association, Request
from medprobe.report.associations.words import TYPE_WORDS
from medprobe.runs.requests import with_aid
from pages.widgets.associations.paste import paste_form, upload_form
from pages.widgets.associations.state import DISEASE
from pages.widgets.checks.options import advanced
from pages.widgets.shared.aid_picker import aid_field, chosen_aid
from pages.widgets.shared.model_picker import chosen_family, family_field, model_notes, pick_model
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.starting import estimate_line, pick_concept, start

_MODEL = "associations.model"
_LOCAL_COUNT, _REMOTE_COUNT = 16, 100


@st.fragment
def dataset_form() -> None:
    ask, upload, paste = st.tabs(
        ["Ask a model", "Upload a file", "Paste text"], key="associations.way", on_change="rerun"
    )
    if ask.open:
        with ask, st.container(gap=None):
            _generate()
    else:
        with upload if upload.open else paste:
            fields, checks = st.container(), advanced("associations")
            with fields:
                (upload_form if upload.open else paste_form)(checks)


def _own_options() -> None:
    family_field("associations")
    aid_field("associations", ASSOCIATIONS.aids)


def _generate() -> None:
    count_box, type_box, disease_box, model_box, button = st.columns([1.7, 1.8, 3.6, 3, 1.5], gap="xsmall")
    association = type_box.selectbox(
        "Ask for",
        TYPE_WORDS,
        format_func=TYPE_WORDS.__getitem__,
        key="associations.type",
        persist_state="session",
        label_visibility="collapsed",
    )
    with disease_box:
        disease = pick_concept("Disease", DISEASE, "For many diseases, or type one", labelled=False)
    with model_box:
        name = pick_model(_MODEL, notes=False, labelled=False)
    # Few diseases have a hundred drugs, and asking for that many invites the model to invent them.
    few = name.startswith("local:") or disease is not None
    usual, key = _LOCAL_COUNT if few else _REMOTE_COUNT, f"associations.count.{few}"
    count = count_box.number_input("How many", 1, MAX_COUNT, usual, 10, key=key, label_visibility="collapsed")
    pressed = button.button("Generate", type="primary", width="stretch")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        notes = st.container(horizontal=True, key="notes")
        checks = advanced("associations", _own_options)
    asked, family = cast(Association, association), chosen_family("associations")
    request = Request("associations", name, disease, association=asked, count=count, prompt_family=family)
    aided = partial(with_aid, request, chosen_aid("associations"), checks.get("literature"))
    with notes, friendly_errors():
        estimate_line(aided())
        model_notes(name, _MODEL)
    if pressed:
        with friendly_errors():
            start(aided(), checks)
