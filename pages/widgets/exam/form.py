"""Setting an exam for one model, from the built-in key or an uploaded one."""

import streamlit as st

from medprobe.probes.exam.key import MAX_QUESTIONS, VERSION, built_in_key
from medprobe.probes.exam.probe import DEFAULT_QUESTIONS, UNCHECKED, exam_request
from medprobe.probes.registry import EXAM
from medprobe.runs.requests import with_aid
from pages.widgets.shared.aid_picker import aid_field, chosen_aid
from pages.widgets.shared.model_picker import model_notes, pick_model
from pages.widgets.shared.shell import friendly_errors
from pages.widgets.shared.starting import estimate_line, start
from pages.widgets.shared.tasks import saved_upload

_MODEL = "exam.model"
_KEY_HELP = "Your own key: a table of subject, relation, object and label. The label true means yes, and any other no."


@st.fragment
def exam_form() -> None:
    model_box, count_box, aid_box, key_box, button = st.columns([4, 1.7, 2.4, 2, 2], vertical_alignment="bottom")
    with model_box:
        name = pick_model(_MODEL, notes=False)
    with aid_box:
        aid_field("exam", EXAM.aids)
    with key_box.popover("Other questions", icon=":material/upload:", width="stretch"):
        version = "1" if st.toggle("The first built-in key: fewer questions, a quarter of them on genes") else VERSION
        upload = st.file_uploader(_KEY_HELP, key="exam.key")
    if upload:
        count = count_box.number_input("Questions", 2, MAX_QUESTIONS, None, 20, placeholder="All")
    else:
        count = count_box.number_input("Questions", 2, len(built_in_key(version)), DEFAULT_QUESTIONS, 20)
    pressed = button.button("Take the exam", type="primary", width="stretch")
    with st.container(horizontal=True), friendly_errors():
        key = saved_upload(upload) if upload else None
        request = exam_request(name, count, key, version=None if key else version)
        request = with_aid(request, chosen_aid("exam"))
        estimate_line(request, f"From {request.source}. " if upload else "")
        model_notes(name, _MODEL)
        if pressed:
            start(request, UNCHECKED)
