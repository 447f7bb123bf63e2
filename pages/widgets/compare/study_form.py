"""Starting a study."""

import streamlit as st

from medprobe.errors import MedprobeError
from medprobe.progress import Progress
from medprobe.runs.jobs import task_status
from medprobe.studies import store, words
from medprobe.studies.pilot import pilot_items, run_pilot
from medprobe.studies.plan import plan_study
from medprobe.studies.records import Study
from medprobe.studies.running import start_study
from pages.widgets.compare.studies import FOLLOWED
from pages.widgets.compare.study_choices import choose_study
from pages.widgets.shared.model_picker import ask_for_keys
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.tasks import task_button


def study_form(*, with_plan: bool = True) -> None:
    """The fields, then what the study will take, and Start."""
    with friendly_errors():
        if (study := choose_study()) and with_plan:
            _offer(study)


def _offer(study: Study) -> None:
    keys, study_id = dict(session_keys()), store.id_of(study)
    if any(status.id == study_id and status.state == "running" for status in store.list_studies()):
        return
    if departures := words.departures(study):
        st.markdown(f"**Departures from** {plain(study.paper or 'the paper')}")
        st.markdown("\n".join(f"- {plain(line)}" for line in departures))
    plan = plan_study(study, keys)
    st.table([{k: plain(cell) for k, cell in row.items()} for row in words.plan_rows(study, plan)], hide_index=True)
    st.markdown(plain(f"{words.contents(study)}. {words.plan_sentence(study, plan)}"))
    st.caption(plain(" ".join([*words.destinations(study), *words.plan_notes(study, plan)])))
    waits_for_key = ask_for_keys(study.models, "study.form")

    def pilot(progress: Progress) -> str:
        if problems := run_pilot(study, progress, keys):
            raise MedprobeError(" ".join(f"{model}: {problem}" for model, problem in problems.items()))
        return "The figures now rest on the pilot, whose replies the study will use."

    task = f"study.pilot.{study_id}"
    last = task_status(task)
    piloting = last is not None and last.state == "running"
    with st.container(horizontal=True, vertical_alignment="center"):
        start = st.button(
            "Start study", type="primary", disabled=waits_for_key or piloting, icon=":material/play_arrow:"
        )
        task_button(
            "Measure with a short pilot",
            task,
            pilot,
            disabled=waits_for_key or not pilot_items(study),
            help="Asks each model the study's first few questions, for its tokens, time and cost. No reply is wasted.",
        )
    if start:
        st.session_state.setdefault(FOLLOWED, set()).add(start_study(study, keys))
        st.rerun()
