"""The table of claims, and everything known about the chosen one."""

from functools import partial

import streamlit as st

from medprobe.checks.comention.words import claim_title
from medprobe.checks.registry import TERMS
from medprobe.claims import Claim, Kind, Term
from medprobe.records import Run
from medprobe.report.associations.table import FILTERS, matching, table_columns
from pages.widgets.checks.results import claim_results
from pages.widgets.checks.terms import term_panel
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import change
from pages.widgets.shared.starting import check_again

_ROWS_IN_VIEW = 9


def filtered(run: Run) -> list[int]:
    """Draws the filters, which the table and the network share, and gives the places of the claims that pass."""
    search_box, show_box = st.columns(2)
    search = search_box.text_input(
        "Search", key=f"associations.search.{run.info.id}", placeholder="A name or an id", persist_state="page"
    )
    checked = TERMS.name in run.reports
    show = show_box.selectbox(
        "Show", FILTERS, key=f"associations.show.{run.info.id}", persist_state="page", disabled=not checked
    )
    places = matching(run.claims, search, show if checked else next(iter(FILTERS)))
    if not places:
        waiting = "The first rows appear as soon as the model has answered." if run.info.state == "running" else ""
        st.caption("No claim matches the filters." if run.claims else waiting or "This run holds no claims.")
    return places


def claims_section(run: Run) -> None:
    if not (places := filtered(run)):
        return
    key = f"associations.table.{run.info.id}"

    def choose() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            change(claim=places[row] + 1)

    columns = table_columns([run.claims[place] for place in places], checked=TERMS.name in run.reports)
    st.dataframe(
        columns,
        key=key,
        on_select=choose,
        selection_mode="single-cell",
        hide_index=True,
        placeholder="",
        height=38 + 35 * min(len(places), _ROWS_IN_VIEW),
    )
    st.caption(f"{len(places):,} of {len(run.claims):,} rows. Click one to see its terms and evidence below.")
    chosen = next((place for place in places if str(place + 1) == st.query_params.get("claim")), places[0])
    _details(run, run.claims[chosen])


def _details(run: Run, claim: Claim) -> None:
    st.markdown(f"#### {plain(claim_title(claim))}")
    terms, evidence = st.columns(2, gap="medium")
    with terms:
        for side, term, kind in zip(("subject", "object"), (claim.subject, claim.object), claim.kinds, strict=True):
            with st.container(border=True):
                term_details(run, term, kind, side)
    with evidence:
        claim_results(run, claim)


def term_details(run: Run, term: Term, kind: Kind, key: str) -> None:
    """One term's verdicts, with a way to correct its match and, for a disease, a way to its causal graph."""
    given = f", given the id {plain(term.given_id)}" if term.given_id else ""
    st.markdown(f"**{plain(term.text)}** ({kind}{given})")
    if TERMS.name in run.reports:
        term_panel(
            term, kind, partial(check_again, run) if run.info.state == "done" and not run.info.recorded else None, key
        )
    else:
        st.caption("This name has not been looked up yet.")
    if kind == "disease":
        link = {"concept": term.text}
        st.page_link("pages/explore.py", label="Its causes and effects", icon=":material/hub:", query_params=link)
