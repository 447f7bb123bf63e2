"""The picture of a run's graph, with its filters and legend."""

from dataclasses import replace

import streamlit as st

from medprobe.parsing.folding import fold
from medprobe.records import Run
from medprobe.report.graph.edges import (
    Drawing,
    choose_edges,
    control_of,
    control_threshold,
)
from medprobe.report.graph.overlay import ONLY_IN_SOURCES, missed_part, model_part
from medprobe.report.graph.styles import UNRECOGNISED, all_colourings
from pages.widgets.explore.state import View, select
from pages.widgets.shared.graph_view import draw_graph, legend
from pages.widgets.shared.shown_run import change


def graph_controls(run: Run, view: View) -> None:
    """Each control shows the URL's value and writes to the URL."""
    state, names = st.session_state, [node.term.text for node in run.nodes]
    state["explore.colouring"], state["explore.focus"] = view.colour, view.focus
    state["explore.missed"] = view.with_missed
    state["explore.node"] = view.node if view.node in names else None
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
        st.selectbox(
            "Selected concept",
            names,
            index=None,
            key="explore.node",
            placeholder="Find a concept",
            label_visibility="collapsed",
            width=230,
            on_change=lambda: select(state["explore.node"]),
        )
        st.toggle(
            "Neighbours only",
            key="explore.focus",
            help="Show only the selected concept and what it is linked to.",
            on_change=lambda: change(focus=state["explore.focus"]),
        )
        st.toggle(
            "What it missed",
            key="explore.missed",
            help="Draw the sources' main causes and effects that the model did not give.",
            on_change=lambda: change(alone=not state["explore.missed"]),
        )


def _filters(run: Run, view: View) -> None:
    state, styles = st.session_state, view.colouring.states
    if view.with_added and (control := control_of(run)) and (threshold := control_threshold(run)):
        state["explore.confidence"] = threshold if view.threshold is None else view.threshold
        st.slider(
            "Show an added link above this confidence",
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


def drawing_of(run: Run, view: View) -> Drawing:
    around = (view.node or run.nodes[0].term.text) if view.focus and run.nodes else None
    return choose_edges(
        run,
        added=view.with_added,
        threshold=view.threshold,
        keep=lambda claim: view.colouring.state_of(claim) not in view.hidden,
        selected=(fold(view.edge[0]), fold(view.edge[1])) if view.edge else None,
        around=around,
    )


def draw(run: Run, drawing: Drawing, view: View, *, marked: bool = True) -> None:
    """A part of the run's graph, in the places that it has in the whole. Without `marked`, nothing is given away."""
    selected = view.edge or view.node
    nodes, edges = model_part(run, drawing, view.colouring, selected, alone=view.focus)
    if view.with_missed and not view.focus:
        missed_nodes, missed_edges = missed_part(run, hidden=not marked, faint=bool(selected))
        nodes, edges = nodes + missed_nodes, edges + missed_edges
    if not marked:
        edges = [replace(edge, mark=None) for edge in edges]
    with st.container(border=True, gap=None, key="picture"):
        draw_graph(nodes, edges, key=f"explore.graph.{run.info.id}", selected=selected, on_select=select)
        notes = {
            "An arrow reads “causes”" + ("; click its mark." if marked else "."): drawing.edges,
            "Faint: only a yes when asked": any(edge.loose for edge in edges) and not selected,
            UNRECOGNISED: any(node.dashed and not node.hidden for node in nodes),
            drawing.brief: drawing.brief,
        }
        styles = [*view.colouring.states.values(), ONLY_IN_SOURCES]
        legend(edges, styles, [note for note, applies in notes.items() if applies])
