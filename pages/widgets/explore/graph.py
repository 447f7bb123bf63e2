"""The picture of a run's graph, with its filters and legend."""

import streamlit as st

from medprobe.claims import Claim
from medprobe.parsing.folding import fold
from medprobe.records import Run
from medprobe.report.graph.edges import Drawing, choose_edges, control_of, control_threshold, ends
from medprobe.report.graph.layout import COLUMN_WIDTH, ROW_HEIGHT, positions
from medprobe.report.graph.styles import NODE_MARKS, NODE_NOTES, all_colourings, node_states
from pages.widgets.explore.state import View, select_node
from pages.widgets.shared.graph_view import DrawnEdge, DrawnNode, draw_graph, legend
from pages.widgets.shared.shown_run import change


def graph_controls(run: Run, view: View) -> None:
    """Each control shows the URL's value and writes to the URL."""
    state = st.session_state
    state["explore.colouring"], state["explore.focus"] = view.colour, view.focus
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Colour by", width="content")
        st.segmented_control(
            "Colour edges by",
            list(all_colourings()),
            key="explore.colouring",
            required=True,
            format_func=lambda name: all_colourings()[name].title,
            label_visibility="collapsed",
            on_change=lambda: change(colour=state["explore.colouring"], hide=None),
        )
        with st.popover("Filter", icon=":material/filter_list:"):
            _filters(run, view)
        st.toggle(
            "Neighbours only",
            key="explore.focus",
            help="Show only the selected concept and what it is linked to.",
            on_change=lambda: change(focus=state["explore.focus"]),
        )


def _filters(run: Run, view: View) -> None:
    state, styles = st.session_state, view.colouring.states
    if (control := control_of(run)) and (threshold := control_threshold(run)):
        state["explore.confidence"] = threshold if view.threshold is None else view.threshold
        st.slider(
            "Show an added edge above this confidence",
            0.5,
            1.0,
            step=0.01,
            key="explore.confidence",
            on_change=lambda: change(confidence=f"{state['explore.confidence']:.2f}"),
        )
        false_yes = control["false_yes"]
        st.caption(
            f"It starts at {threshold:.2f}, which nine in ten of this model's scores stay under on model-labelled "
            f"pairs whose answer is no. The model said yes to {false_yes['k']} of those {false_yes['n']}."
        )
    if run.answers:
        state["explore.listed"] = view.listed_only
        st.checkbox(
            "Only edges that the model listed by itself",
            key="explore.listed",
            on_change=lambda: change(listed=state["explore.listed"]),
        )
    key = f"explore.kinds.{view.colour}"
    state[key] = [name for name in styles if name not in view.hidden]
    st.pills(
        "Show",
        list(styles),
        selection_mode="multi",
        key=key,
        format_func=lambda name: styles[name].label,
        on_change=lambda: change(hide=",".join(name for name in styles if name not in state[key])),
    )


def graph_picture(run: Run, view: View) -> None:
    def keep(claim: Claim) -> bool:
        hidden = view.colouring.state_of(claim) in view.hidden
        return not hidden and not (view.listed_only and claim.origin == "refinement")

    around = (view.node or run.nodes[0].term.text) if view.focus and run.nodes else None
    selected = (fold(view.edge[0]), fold(view.edge[1])) if view.edge else None
    drawing = choose_edges(run, threshold=view.threshold, keep=keep, selected=selected, around=around)
    draw(run, drawing, view, key=f"explore.graph.{run.info.id}")
    if drawing.left_out:
        st.caption(drawing.left_out)


def draw(run: Run, drawing: Drawing, view: View, key: str) -> None:
    """A part of the run's graph, in the places that it has in the whole."""
    nodes, pairs = drawing.nodes, drawing.edges
    places, states = positions(run.nodes), node_states(run)
    name_of = {fold(node.term.text): node.term.text for node in nodes}
    styles = view.colouring.states
    edges = []
    for (cause, effect), claim in pairs.items():
        apart = abs(places[name_of[cause]][0] - places[name_of[effect]][0])
        edges.append(
            DrawnEdge(
                name_of[cause],
                name_of[effect],
                view.colouring.look(claim),
                _opacity(claim, view, crowded=len(pairs) > 40),
                # A straight line would hide its reverse, or run through the nodes between.
                curved=(effect, cause) in pairs or apart != COLUMN_WIDTH,
                selected=_is(claim, view.edge),
            )
        )
    drawn = [
        DrawnNode(
            name,
            places[name],
            NODE_MARKS[states[name]],
            dashed=states[name] == "unverified",
            root=node.role == "root",
            selected=name == view.node,
        )
        for node in nodes
        for name in [node.term.text]
    ]
    rows = [place[1] for place in places.values()] or [0]
    with st.container(border=True, gap=None):
        height = 360 if max(rows) - min(rows) <= 8 * ROW_HEIGHT else 480 if len(places) < 30 else 620
        draw_graph(drawn, edges, key=key, on_select=select_node, height=height)
        used = {edge.style for edge in edges}
        notes = [note for state, note in NODE_NOTES.items() if state in {states[node.name] for node in drawn}]
        if any(claim.origin == "refinement" for claim in pairs.values()) and not (view.node or view.edge):
            notes.insert(0, "Faint: only a yes when asked")
        legend([style for style in styles.values() if style in used], notes)


def _is(claim: Claim, edge: tuple[str, str] | None) -> bool:
    return edge == (claim.subject.text, claim.object.text)


def _opacity(claim: Claim, view: View, *, crowded: bool) -> float:
    if view.edge:
        return 1.0 if _is(claim, view.edge) else 0.18
    if view.node:
        return 1.0 if fold(view.node) in ends(claim) else 0.12
    return 1.0 if claim.origin != "refinement" else 0.3 if crowded else 0.6
