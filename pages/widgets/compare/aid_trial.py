"""Running a model with and without an aid: with one press, or as part of the study form."""

from typing import Any

import streamlit as st

from medprobe.literature.sources import NONE, PUBMED, default_source
from medprobe.probes.aids import AIDS, GRAPH, PLAIN, TERMS, aid_title
from medprobe.probes.exam.probe import DEFAULT_QUESTIONS
from medprobe.studies import store, words
from medprobe.studies.file import study_from
from medprobe.studies.plan import plan_study
from medprobe.studies.running import start_study
from pages.widgets.compare.studies import FOLLOWED
from pages.widgets.shared.aid_picker import AID_HELP, AID_LABELS
from pages.widgets.shared.model_picker import ask_for_keys, pick_model
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import session_keys

_ROWS = 20
_EXAM, _DATASETS = f"The exam: {DEFAULT_QUESTIONS} questions", f"{_ROWS} drugs and {_ROWS} symptoms, with ids"
_TABLES: dict[str, dict[str, Any]] = {
    _EXAM: {"exams": {}},
    _DATASETS: {"associations": {"types": ["drug", "symptom"], "count": _ROWS}},
}


def trial() -> None:
    model_box, aid_box, task_box, button = st.columns([3.4, 2.4, 3.4, 2.6], vertical_alignment="bottom")
    with model_box:
        model = pick_model("aids.model", notes=False)
    aid = aid_box.selectbox("Aid", list(AIDS), 1, AID_LABELS.__getitem__, key="aids.aid", help=AID_HELP)
    tasks = [_EXAM] if aid == GRAPH else [_DATASETS, _EXAM] if aid == TERMS else [_EXAM, _DATASETS]
    task = task_box.selectbox("On", tasks, key=f"aids.task.{aid}")
    # Live PubMed would add minutes, and the aid quotes only a local corpus.
    literature = source if (source := default_source()) not in (None, PUBMED) else NONE
    name = f"With and without {aid_title(aid)}"
    study = study_from({"name": name, "models": model, "aid": [PLAIN, aid], "literature": literature} | _TABLES[task])
    if any(status.id == store.id_of(study) and status.state == "running" for status in store.list_studies()):
        return
    plan = plan_study(study, dict(session_keys()))
    notes = [words.plan_sentence(study, plan), *words.destinations(study), plan.models[0].download]
    st.caption(plain(" ".join(filter(None, notes))))
    waits_for_key = ask_for_keys(study.models, "aids")
    if button.button("Run with and without", type="primary", disabled=waits_for_key, width="stretch"):
        st.session_state.setdefault(FOLLOWED, set()).add(start_study(study, dict(session_keys())))
        st.rerun()


def with_chosen_aids(design: dict[str, Any]) -> dict[str, Any]:
    """The study form's field. Each part of the design is also run with those of the chosen aids that suit it."""
    picked = st.multiselect(
        "Also run with these aids", list(AIDS), None, AID_LABELS.__getitem__, "study.aids", AID_HELP, placeholder="None"
    )
    # The form's datasets have no one disease, whose graph could be drawn.
    others = [aid for aid in picked if aid != GRAPH]
    suiting = {"exams": picked, "graphs": others, "associations": others}
    if GRAPH in picked and not design.get("exams"):
        st.caption("A model's own graph aids only the exam, and this study has none.")
    return design | {
        part: [table | {"aid": [PLAIN, *aids]} for table in design[part]]
        for part, aids in suiting.items()
        if part in design
    }
