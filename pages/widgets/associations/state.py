"""Which dataset the Associations page shows. It lives in the URL, so that a link reopens it."""

import streamlit as st

from medprobe.parsing.folding import fold
from medprobe.probes.registry import ASSOCIATIONS, VERIFY
from medprobe.records import RunInfo
from medprobe.runs import store
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import run_label, run_menu, show_run

DISEASE = "associations.disease"
_LAST = "associations.last"
_LINKED = "associations.linked"
_JUST_OPENED = "associations.just_opened"
_LISTED = 200


def show_new_dataset(run_id: str) -> None:
    """Open a run whose checks have just started."""
    st.session_state[_JUST_OPENED] = st.query_params.get("run"), run_id
    show_run(run_id)


def _keep_new_dataset(datasets: list[RunInfo]) -> None:
    """The rerun at the end of the checks can still carry the previous address, which would hide their result."""
    previous, new = st.session_state.pop(_JUST_OPENED, (None, None))
    if new and st.query_params.get("run") == previous:
        show_run(new)
    if any(info.id == new == st.query_params.get("run") and info.state == "running" for info in datasets):
        st.session_state[_JUST_OPENED] = previous, new


def dataset_to_show() -> tuple[str | None, list[RunInfo]]:
    """The URL's run, else one on the linked concept, the one last seen, the latest, or a recorded one; and them all."""
    datasets = [info for info in store.list_runs() if ASSOCIATIONS.made(info) or VERIFY.made(info)]
    _keep_new_dataset(datasets)
    concept = st.query_params.pop("concept", None)
    if concept is not None:
        st.session_state[DISEASE] = concept
    if "run" not in st.query_params:
        generated = ASSOCIATIONS.runs_in(info for info in datasets if not (info.recorded and info.request.aid))
        about = [info for info in generated if concept and fold(info.request.concept or "") == fold(concept)]
        last = [info for info in datasets if info.id == st.session_state.get(_LAST)]
        filled = [info for info in generated if info.summary.get("edges")]
        if choices := about or last or filled or datasets:
            show_run(choices[0].id)
            st.session_state[_LINKED] = (choices[0].id, concept) if concept and not about else None
    st.session_state[_LAST] = run_id = st.query_params.get("run")
    return run_id, datasets


def pick_dataset(shown: str, datasets: list[RunInfo]) -> None:
    """A menu of the datasets. Runs lists those beyond the latest ones."""
    listed = [*datasets[:_LISTED], *(info for info in datasets if info.recorded)]
    labels = {info.id: run_label(info) for info in listed}
    # The menu tells options apart by their text.
    texts = list(labels.values())
    options = {text if texts.count(text) == 1 else f"{text} · {key}": key for key, text in labels.items()}
    menu = st.popover("Other datasets", icon=":material/folder_open:", key=f"associations.datasets.{shown}")
    with menu, st.container(width=620):
        if run_id := run_menu("Dataset", "associations.dataset", options, "Choose one, or type to search"):
            st.session_state.pop(_JUST_OPENED, None)
            show_run(run_id)
            st.rerun()


def linked_notice(run_id: str) -> None:
    shown_for, concept = st.session_state.get(_LINKED) or (None, None)
    if shown_for == run_id:
        st.info(plain(f"There is no dataset about {concept} yet, so another is shown. Press Generate to make one."))
