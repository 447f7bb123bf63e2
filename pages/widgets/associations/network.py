"""A dataset as a network."""

import streamlit as st

from medprobe.checks.registry import TERMS
from medprobe.checks.verdict.words import EVERY_LOOK, look_of
from medprobe.records import Run
from medprobe.report.associations.network import Key, link_of, network
from medprobe.report.associations.table import NO_TREATMENT
from medprobe.report.graph.diagram import DrawnEdge, DrawnNode
from medprobe.report.graph.styles import UNRECOGNISED
from pages.widgets.associations.claims import COLUMNS, claim_details, filtered, term_details
from pages.widgets.checks.verdict import error_rates
from pages.widgets.shared.graph_view import draw_graph, legend


def network_section(run: Run) -> None:
    if not (places := filtered(run)):
        return
    # An arrow to a drug reads as a treatment, so denials, warnings and prevention are left out.
    claims = [
        claim for place in places if not (claim := run.claims[place]).denied and claim.relation not in NO_TREATMENT
    ]
    shown, checked = network(claims), TERMS.name in run.reports
    # The same name may stand in two columns, and the picture knows a node by its name alone.
    names: dict[Key, str] = {key: term.text + "\u200b" * key[0] for key, term in shown.terms.items()}
    kinds = {key: kind for c in shown.links.values() for key, kind in zip(link_of(c), c.kinds, strict=True)}
    links = {(names[a], names[b]): claim for (a, b), claim in shown.links.items()}
    state = f"associations.selected.{run.info.id}"
    selected = st.session_state.get(state)
    nodes = [
        DrawnNode(
            names[key],
            "root" if kinds[key] == "disease" else "model",
            dashed=checked and term.id is None,
            column=shown.columns[key],
        )
        for key, term in shown.terms.items()
    ]
    edges = [DrawnEdge(*ends, look_of(c.verdict).edge, look_of(c.verdict).mark) for ends, c in links.items()]
    picture, panel = st.columns(COLUMNS, gap="xsmall")
    with picture:
        with st.container(border=True, gap=None, key="picture"):
            draw_graph(
                nodes,
                edges,
                key="associations.network",
                selected=selected,
                on_select=lambda selection: st.session_state.update({state: selection}),
            )
            legend(edges, (look.edge for look in EVERY_LOOK), ["Filled box: disease", UNRECOGNISED])
        if len(shown.links) < shown.total:
            st.caption(
                f"Showing {len(shown.links):,} of {shown.total:,} links, around the best connected names. "
                "Search or filter to see others."
            )
        if len(claims) < len(places):
            st.caption("Denials and drugs to avoid are only in the table.")
    with panel, st.container(border=True, gap="xsmall", key="panel-network"):
        if selected in links:
            claim_details(run, links[selected])
        elif key := next((key for key, name in names.items() if name == selected), None):
            term_details(run, shown.terms[key], kinds[key], "network")
        else:
            st.markdown("An arrow is **a claim, not a fact**. Click its mark for the evidence, or a name for its term.")
            error_rates()
