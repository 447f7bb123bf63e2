"""What Explore is showing. It lives in the URL, so that a link reopens the same view."""

from dataclasses import dataclass

import streamlit as st

from medprobe.claims import Claim
from medprobe.probes.registry import GRAPH
from medprobe.records import Run
from medprobe.report.graph.diagram import Selection
from medprobe.report.graph.edges import causal_claims, is_listed
from medprobe.report.graph.styles import Colouring, all_colourings
from medprobe.runs import store
from pages.widgets.shared.shown_run import change

# The widths of the picture and of the panel beside it.
COLUMNS = (2.15, 1)
CONCEPT = "explore.concept"
# The text in the Concept box that the page has already answered.
ANSWERED = "explore.concept.answered"
_LAST_VIEW = "explore.last_view"


@dataclass(frozen=True, slots=True)
class View:
    node: str | None
    edge: tuple[str, str] | None
    colour: str
    colouring: Colouring
    hidden: frozenset[str]
    threshold: float | None
    focus: bool
    # Whether the links that were only a yes when asked are shown too.
    with_added: bool
    with_missed: bool

    def claims_of(self, run: Run) -> list[Claim]:
        return [claim for claim in causal_claims(run) if self.with_added or is_listed(claim)]


def current_view() -> View:
    params = st.query_params
    st.session_state[_LAST_VIEW] = params.to_dict()
    try:
        threshold = min(1.0, max(0.5, float(params["confidence"])))
    except (KeyError, ValueError):
        threshold = None
    colour = params["colour"] if params.get("colour") in all_colourings() else next(iter(all_colourings()))
    return View(
        colour=colour,
        node=params.get("node"),
        edge=(params["cause"], params["effect"]) if "cause" in params and "effect" in params else None,
        colouring=all_colourings()[colour],
        hidden=frozenset(params.get("hide", "").split(",")) - {""},
        threshold=threshold,
        focus="focus" in params,
        with_added="added" in params,
        with_missed="alone" not in params,
    )


def select(selection: Selection | None) -> None:
    node, (cause, effect) = (None, selection) if isinstance(selection, tuple) else (selection, (None, None))
    change(node=node, cause=cause, effect=effect)


def open_claim(claim: Claim) -> None:
    """Back then leads to the concept that was open, if any."""
    change(cause=claim.subject.text, effect=claim.object.text)


def show_map(concept: str) -> None:
    st.query_params.from_dict(
        {"map": concept} | {key: value for key, value in st.query_params.items() if key == "model"}
    )


def settle_address() -> None:
    """Make the URL name a run or a map: its own; else the one that this session last saw; else the first example.

    The Concept box follows a map, and the `concept` of a link from another page.
    """
    state, params = st.session_state, st.query_params.to_dict()
    concept = params.pop("concept", None)
    if not params.keys() & {"run", "map"}:
        params |= _linked(concept) if concept else _last_or_first()
    if params != st.query_params.to_dict():
        st.query_params.from_dict(params)
    mapped = params.get("map")
    text = concept or (mapped if mapped != state.get(_LAST_VIEW, {}).get("map") else None)
    # What the user is typing stays as it is.
    if text and text != state.get(ANSWERED):
        state[CONCEPT] = state[ANSWERED] = text


def _linked(concept: str) -> dict[str, str]:
    graphs = GRAPH.runs_in(info for info in store.list_runs() if not info.request.aid)
    named = [info.id for info in graphs if (info.request.concept or "").casefold() == concept.casefold()]
    return {"run": named[0]} if named else {"map": concept}


def _last_or_first() -> dict[str, str]:
    last: dict[str, str] = st.session_state.get(_LAST_VIEW, {})
    infos = store.list_runs(recorded=None if "run" in last else True)
    if "map" in last or any(info.id == last.get("run") for info in infos):
        return last
    return next(({"run": info.id} for info in GRAPH.runs_in(infos) if info.recorded and not info.request.aid), {})
