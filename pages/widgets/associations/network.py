"""A dataset as a network."""

import streamlit as st

from medprobe.checks.registry import COMENTION, TERMS
from medprobe.records import Run
from medprobe.report.associations.network import Key, link_of, network
from medprobe.report.graph.styles import NODE_MARKS, term_state
from pages.widgets.associations.claims import filtered, term_details
from pages.widgets.shared.graph_view import DrawnEdge, DrawnNode, draw_graph, legend


def network_section(run: Run) -> None:
    if not (places := filtered(run)):
        return
    shown, checked = network([run.claims[place] for place in places]), TERMS.name in run.reports
    # The same name may stand in two columns, and the picture knows a node by its name alone.
    names: dict[Key, str] = {key: term.text + "\u200b" * key[0] for key, term in shown.terms.items()}
    kinds = {key: kind for c in shown.links.values() for key, kind in zip(link_of(c), c.kinds, strict=True)}
    state = f"associations.node.{run.info.id}"
    selected = next((key for key, name in names.items() if name == st.session_state.get(state)), None)
    nodes = [
        DrawnNode(
            names[key],
            shown.positions[key],
            NODE_MARKS[term_state(term, looked_up=checked)],
            dashed=checked and term.id is None,
            root=kinds[key] == "disease",
            selected=key == selected,
        )
        for key, term in shown.terms.items()
    ]
    edges = [
        DrawnEdge(names[a], names[b], COMENTION.states[claim.literature.status])
        for (a, b), claim in shown.links.items()
    ]
    picture, panel = st.columns([2.6, 1])
    with picture:
        draw_graph(
            nodes, edges, key="associations.network", on_select=lambda name: st.session_state.update({state: name})
        )
        marks = ["Filled box: disease", "≈ close match", "? not in the vocabulary"]
        legend([style for style in COMENTION.states.values() if any(edge.style == style for edge in edges)], marks)
        if len(shown.links) < shown.total:
            st.caption(
                f"Showing {len(shown.links):,} of {shown.total:,} links, around the best connected names. "
                "Search or filter to see others."
            )
    with panel:
        if selected:
            term_details(run, shown.terms[selected], kinds[selected], "network")
        else:
            st.markdown("An arrow is **a claim, not a fact**. Click a name to see whether it is a real medical term.")
