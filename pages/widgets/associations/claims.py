"""The table of claims, and everything known about the chosen one."""

from functools import partial

import streamlit as st

from medprobe.checks.registry import TERMS
from medprobe.checks.verdict.reasons import statement
from medprobe.checks.verdict.words import LOOKS, shown_as
from medprobe.claims import Claim, Kind, Term
from medprobe.records import Run
from medprobe.report.associations.table import FILTERS, matching, table_columns
from pages.widgets.checks.results import claim_results
from pages.widgets.checks.terms import term_panel
from pages.widgets.checks.verdict import error_rates, verdict_panel, verdict_table
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import change
from pages.widgets.shared.starting import check_again

# The widths of the table or network, and of the panel beside it.
COLUMNS = (2.15, 1)
_TABLE_COLUMNS = (2.7, 1)
_ROWS_IN_VIEW = 10
_HEIGHT = 38 + 35 * _ROWS_IN_VIEW


def filtered(run: Run) -> list[int]:
    """Draws the filters, which the table and the network share, and gives the places of the claims that pass."""
    checked, present = TERMS.name in run.reports, {shown_as(claim.verdict) for claim in run.claims}
    with st.container(horizontal=True, vertical_alignment="center"):
        verdicts = st.pills(
            "Verdicts",
            [shown for shown in LOOKS if shown in present],
            selection_mode="multi",
            format_func=lambda shown: plain(f"{LOOKS[shown].mark} {LOOKS[shown].label}"),
            key=f"associations.verdicts.{run.info.id}",
            persist_state="page",
            label_visibility="collapsed",
        )
        show = st.selectbox(
            "Show",
            FILTERS,
            key=f"associations.show.{run.info.id}",
            persist_state="page",
            disabled=not checked,
            label_visibility="collapsed",
            width=230,
        )
        search = st.text_input(
            "Search",
            key=f"associations.search.{run.info.id}",
            placeholder="Search names and ids",
            persist_state="page",
            label_visibility="collapsed",
        )
    places = matching(run.claims, search, show if checked else next(iter(FILTERS)), verdicts)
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

    chosen = next((place for place in places if str(place + 1) == st.query_params.get("claim")), places[0])
    claim = run.claims[chosen]
    table, panel = st.columns(_TABLE_COLUMNS, gap="xsmall")
    with table:
        verdict_table(
            table_columns([run.claims[place] for place in places], checked=TERMS.name in run.reports),
            key=key,
            on_select=choose,
            height=_HEIGHT if len(places) > _ROWS_IN_VIEW else "auto",
        )
        st.caption(f"{len(places):,} of {len(run.claims):,} rows, problems first. Click one to see its evidence.")
    with panel, st.container(height=_HEIGHT, gap="xsmall", key=f"claim-{chosen}"):
        claim_details(run, claim)
    sides = zip(st.columns(2, border=True), ("subject", "object"), claim.ends, strict=True)
    for column, side, (kind, term) in sides:
        with column:
            term_details(run, term, kind, side)


def claim_details(run: Run, claim: Claim) -> None:
    st.markdown(f"##### “{plain(statement(claim))}”", anchors=False)
    verdict_panel(claim, running=run.info.state == "running")
    claim_results(run, claim)
    error_rates()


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
