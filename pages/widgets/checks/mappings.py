"""Inspecting, correcting and exporting which reference concept each term was taken for."""

from collections.abc import Callable

import streamlit as st

from medprobe.checks.paths import words
from medprobe.checks.paths.records import ReferenceReport
from medprobe.claims import Candidate
from medprobe.corrections import forget, reference_scope, remember
from medprobe.errors import InputError
from medprobe.progress import Progress
from medprobe.records import Run
from medprobe.reference.candidates import offered_concepts
from medprobe.reference.catalogue import open_reference
from medprobe.reference.embedder import download_notice
from medprobe.reference.records import Concept
from pages.widgets.shared.model_picker import pick_model
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.starting import check_again, has_reference
from pages.widgets.shared.tasks import task_button

_CORRECTING = "reference.correcting"
_NO_CONCEPT = "No concept of this reference fits"


@st.cache_resource(show_spinner=False)
def _offered() -> dict[tuple[str, str], list[Concept]]:
    """Candidates by reference and term. Shared by all sessions, like the tasks that find them."""
    return {}


def mappings_panel(run: Run, report: ReferenceReport) -> None:
    """The table of mappings, and the ways to change them."""
    # The panel is gone while a correction is checked, and should come back open for the next one.
    correcting_now = st.session_state.get(_CORRECTING, False)
    label = "How terms were matched to the reference"
    panel = st.expander(label, correcting_now, key="reference.mappings", on_change="rerun")
    if not (panel.open and report["mappings"]):
        return
    with panel:
        st.dataframe(words.mapping_rows(report), hide_index=True)
        st.download_button(
            "Export as JSON",
            words.mappings_json(report),
            f"mappings-{run.info.id}.json",
            "application/json",
            icon=":material/download:",
            on_click="ignore",
        )
        if run.info.state == "running":
            st.caption("Matches can be corrected once the run has ended.")
            return
        if not has_reference(report["reference"]):
            st.caption("This reference graph has been removed; add it again in Settings to correct its matches.")
            return
        correcting, judging = st.tabs(["Correct a match", "Advanced: let a model match the rest"])
        with judging:
            _judge(run)
        with correcting:
            _correct(run, report)


def _correct(run: Run, report: ReferenceReport) -> None:
    reference, mappings = report["reference"] or "", report["mappings"]
    by_text = {mapping["text"]: mapping for mapping in sorted(mappings, key=lambda m: m["concept"] is not None)}
    text = st.selectbox("Term", list(by_text), key=f"reference.term.{run.info.id}")
    mapping = by_text[text]
    found = _find_candidates(reference, report["versions"]["reference"], text)
    current = [mapping["concept"]] if mapping["concept"] else []
    offered = [*current, *mapping["candidates"], *found]
    options = {
        c["name"] if c["id"] == c["name"] else f"{c['name']} ({c['id']})": Candidate(c["id"], c["name"])
        for c in offered
    }
    choice = st.selectbox(
        "Stands for",
        [*options, _NO_CONCEPT],
        index=None,
        key=f"reference.concept.{run.info.id}.{text}",
        accept_new_options=True,
        placeholder=f"Choose among {len(options)} candidates, or type a name" if options else "Type a concept's name",
        help="Candidates are only similar, and may mean the opposite. Your choice applies to all later checks too.",
    )
    with st.container(horizontal=True):
        save = st.button("Save and check again", key="reference.save", disabled=choice is None, type="primary")
        undo = mapping["by"] == "user" and st.button("Undo my choice", key="reference.undo")
    if undo:
        forget(text, reference_scope(reference))
    elif save and choice == _NO_CONCEPT:
        remember(text, reference_scope(reference), None)
    elif save and choice:
        remember(
            text, reference_scope(reference), options.get(choice) or open_reference(reference).concept_named(choice)
        )
    if save or undo:
        st.session_state[_CORRECTING] = True
        check_again(run)


def _find_candidates(reference: str, version: str, text: str) -> list[Concept]:
    """The buttons that search, and what they have found so far."""
    offered = _offered().setdefault((version, text), [])

    def finder(*, by_meaning: bool) -> Callable[[Progress], str]:
        def work(progress: Progress) -> str:
            [found] = offered_concepts(reference, [text], by_meaning=by_meaning, progress=progress)
            if not found:
                raise InputError("No concept is spelled anything like this term; type a concept's name instead.")
            offered[:0] = found
            return f"Candidates: {'; '.join(concept['name'] for concept in found)}."

        return work

    spelling, meaning = st.columns(2)
    with spelling:
        task_button("Find candidates by spelling", f"spelling.{version}.{text}", finder(by_meaning=False))
    with meaning:
        task_button("Find candidates by meaning", f"meaning.{version}.{text}", finder(by_meaning=True))
        if notice := download_notice():
            st.caption(plain(notice))
    return offered


def _judge(run: Run) -> None:
    st.caption(
        "A judge model sees each term that was not found beside the five nearest concepts, and picks one or none. "
        "Use the same judge for all runs that you compare. A small local judge often picks wrongly: read its choices."
    )
    judge = pick_model("reference.judge", "Judge model")
    embed_all = st.checkbox(
        "Draw candidates from every concept, as the paper did",
        key="reference.embed_all",
        help="Otherwise they come from the 20 closest in spelling. The first use takes minutes to hours on a CPU.",
    )
    if notice := download_notice():
        st.caption(plain(notice))
    with st.container(horizontal=True):
        ask = st.button("Match with this judge", key="reference.ask")
        drop = run.info.checks.judge is not None and st.button("Check without a judge", key="reference.no_judge")
    if ask or drop:
        check_again(run, judge=judge if ask else "none", embed_all=ask and embed_all)
