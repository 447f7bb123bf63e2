"""Choosing a concept, a model and a size, and starting the run."""

from dataclasses import replace

import streamlit as st

from medprobe.literature.periods import DEFAULT_PERIODS
from medprobe.literature.sources import NONE, default_source
from medprobe.models.registry import open_model
from medprobe.probes.graph.run import most_nodes
from medprobe.records import SIZES, Checks, Request
from medprobe.report.run_words import estimate_sentence
from medprobe.runs import jobs, pipeline, store
from medprobe.runs.estimates import estimate
from medprobe.vocabulary.lookup import suggestions
from pages.widgets.checks.comention import pick_literature
from pages.widgets.checks.paths import pick_reference
from pages.widgets.explore.state import show_run
from pages.widgets.shared.model_picker import model_notes, pick_model
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys

REOPENED = "explore.reopened"
CONCEPT = "explore.concept"


@st.fragment
def run_form() -> None:
    with st.container(gap=None):
        _form()


def _form() -> None:
    concept_box, model_box, size_box, button = st.columns([3, 3, 2.6, 1.5], vertical_alignment="bottom")
    with concept_box:
        concept = _pick_concept()
    with model_box:
        name = pick_model("explore.model", notes=False)
    local = name.startswith("local:")
    with size_box:
        size = st.segmented_control(
            "Size",
            list(SIZES),
            default="quick" if local else "medium",
            required=True,
            format_func=str.title,
            key=f"explore.size.{local}",
            persist_state="session",
            width="stretch",
            help=" ".join(f"{size.title()}: up to {most_nodes(*shape)} concepts." for size, shape in SIZES.items()),
        )
    draw = button.button("Draw graph", type="primary", width="stretch")
    with st.container(horizontal=True, vertical_alignment="center"):
        notes = st.container(horizontal=True, gap="xsmall")
        refine, checks = _advanced()
    request = Request("graph", name, concept, *SIZES[size], refine)
    with notes, friendly_errors():
        st.caption(
            plain(estimate_sentence(request, estimate(request, open_model(name, keys=session_keys())))), width="content"
        )
        model_notes(name, "explore.model")
    if draw:
        with friendly_errors():
            start(request, checks)


def _pick_concept() -> str | None:
    if (linked := st.query_params.pop("concept", None)) is not None:
        st.session_state[CONCEPT] = linked
    typed = st.session_state.get(CONCEPT)
    names = suggestions()
    return st.selectbox(
        "Concept",
        names if not typed or typed in names else [*names, typed],
        index=None,
        key=CONCEPT,
        persist_state="session",
        accept_new_options=True,
        placeholder="Type any concept, such as Asthma",
        help="The suggestions are names from the Disease Ontology. Any other text works too.",
    )


def _advanced() -> tuple[bool, Checks]:
    state = st.session_state
    popover = st.popover("Advanced", key="explore.advanced", on_change="rerun", type="tertiary")
    if popover.open:
        with popover:
            state["explore.refine.kept"] = st.checkbox(
                "Ask about every pair of concepts",
                state.get("explore.refine.kept", True),
                key="explore.refine",
                help="The method's refinement step. It takes most of the questions.",
            )
            state["explore.checks"] = choose_checks("explore.new", state.get("explore.checks", Checks()))
    return state.get("explore.refine.kept", True), state.get("explore.checks", Checks())


def choose_checks(key: str, current: Checks) -> Checks:
    """What to check the claims against, starting from `current`."""
    literature = pick_literature(f"{key}.literature", current.literature)
    periods = st.text_input("Periods", current.periods or DEFAULT_PERIODS, key=f"{key}.periods")
    reference = pick_reference(f"{key}.reference", current.reference)
    # Leaving "none" unsaid lets a source that is installed later become the default.
    unsaid = literature == NONE and default_source() is None
    return replace(current, literature=None if unsaid else literature, periods=periods or None, reference=reference)


def start(request: Request, checks: Checks, *, afresh: bool = False) -> None:
    """Start or reopen a run, and show it."""
    model = open_model(request.model or "", keys=session_keys())
    if afresh:
        request = pipeline.fresh_request(request, model)
    known = pipeline.stored_run_id(request, model)
    st.session_state[REOPENED] = known if known and store.activity(known).info.state == "done" else None
    show_run(jobs.start_run(request, checks, session_keys()))
    st.rerun()
