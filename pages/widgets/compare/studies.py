"""Studies on Compare: the ways to start one, and the cards of those that are not done."""

import streamlit as st

from medprobe.compare.exams import has_default_key
from medprobe.compare.records import Comparison
from medprobe.models.registry import known_models
from medprobe.probes.registry import EXAM
from medprobe.records import RunInfo
from medprobe.runs.store import list_runs
from medprobe.studies import store
from medprobe.studies.records import StudyStatus
from medprobe.studies.results import comparable_runs

EXAM_DESIGN = "exam"
# The studies that this session has started or seen running, whose results open when they are done.
FOLLOWED = "study.followed"
_OPEN, _FILLED, _BESIDE = "compare.study", "compare.study.filled", "compare.study.beside"
_MOST_PAUSED = 2


def study_panel() -> bool:
    """The form that starts a study, and whether it is open."""
    state = st.session_state
    if state.get("compare.runs") != (chosen := st.query_params.get("runs")):
        # A study has ended and opened its results, so the form makes way for them.
        state["compare.runs"], state[_OPEN], state[_FILLED] = chosen, False, False
    panel = st.expander("Compare your own models", key=_OPEN, on_change="rerun", icon=":material/add:")
    # Streamlit forgets a field that is not drawn, so once opened the form is drawn even while it is folded.
    state[_FILLED] = state.get(_FILLED) or panel.open
    if state[_FILLED]:
        from pages.widgets.compare.study_form import study_form

        with panel:
            study_form(with_plan=bool(panel.open))
    return bool(panel.open)


def exam_button(comparison: Comparison) -> None:
    """Opens the form on the exam, with those of the user's compared models that have not taken it."""

    def prepare() -> None:
        compared = set(comparison.runs)
        own = [info for info in list_runs(recorded=False) if info.id in compared]
        # The new exams are on the default key, and no other mixes with them.
        beside = [info for info in own if not EXAM.made(info) or has_default_key(info.request)]
        waiting = {info.request.model for info in own} - {info.request.model for info in EXAM.runs_in(beside)}
        st.session_state.update(
            {
                _OPEN: True,
                _BESIDE: [info.id for info in beside],
                "study.design": EXAM_DESIGN,
                "study.models": [name for name in known_models() if name in waiting],
            }
        )

    st.button(
        "Give the exam",
        on_click=prepare,
        icon=":material/quiz:",
        help="Yes-or-no questions with known answers: the quickest way to tell which model is better.",
    )


def follow_studies() -> None:
    """A card for each study that is running or was left unfinished, since the results below it are partial."""
    followed: set[str] = st.session_state.setdefault(FOLLOWED, set())
    studies = [status for status in store.list_studies() if status.state != "done" or status.id in followed]
    if not studies:
        return
    # Loaded only now, so that the chart does not wait for it.
    from pages.widgets.shared.study_cards import show_here, study_card

    runs, paused = {info.id: info for info in list_runs(recorded=False)}, 0
    for status in studies:
        if status.state == "done":
            followed.remove(status.id)
            if run_ids := _results(status, runs):
                show_here(run_ids)
        elif status.state == "running":
            followed.add(status.id)
            study_card(status, "form")
        elif any(outcome.state != "done" for outcome in store.outcomes(status, runs)):
            paused += 1
            if paused <= _MOST_PAUSED:
                study_card(status, "form", runs)
    if paused > _MOST_PAUSED:
        st.page_link("pages/runs.py", label=f"Runs lists all {paused} unfinished studies", icon=":material/history:")


def _results(status: StudyStatus, runs: dict[str, RunInfo]) -> list[str]:
    """Its largest set of claims with its exams. Exams alone join the user's runs from which they were given."""
    groups = list(comparable_runs(store.outcomes(status, runs)).values())
    exams = [run_id for group in groups for run_id in group if EXAM.made(runs[run_id])]
    claims = next((group for group in groups if group[0] not in exams), [])
    beside = st.session_state.pop(_BESIDE, [])
    return list(dict.fromkeys([*exams, *(claims or (beside if exams else []))]))
