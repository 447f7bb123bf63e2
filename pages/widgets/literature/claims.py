"""Lists of claims worth a look, with the evidence and the yearly trend of the one selected."""

import streamlit as st

from medprobe.checks.comention import words
from medprobe.checks.comention.figures import trend_figure
from medprobe.checks.context import NCBI_KEY
from medprobe.checks.verdict.words import marked_label
from medprobe.claims import Claim, distinct_claims
from medprobe.display.style import PLOTLY_CONFIG
from medprobe.records import Run
from medprobe.runs.passages import claim_lists, trend_for
from pages.widgets.checks.comention import evidence_panel
from pages.widgets.checks.verdict import error_note, verdict_column
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys


def claims_section(run: Run) -> None:
    found = claim_lists(run)
    lists = {
        "Strongest": (found.strongest, "Often mentioned together, the most records first."),
        "One record": (found.single_record, "These rest on a single record."),
        "Old literature only": (
            found.old_only,
            f"Mentioned together, but not in {found.recent_from or 'recent years'} or later.",
        ),
        "Never found": (
            found.never_found,
            "In no record together. Those that chance alone should have found come first.",
        ),
        "All": (distinct_claims(run.claims), "Every distinct claim, in the run's order."),
    }
    name = st.segmented_control(
        "List",
        list(lists),
        default=next((name for name, (claims, _) in lists.items() if claims), "All"),
        required=True,
        format_func=lambda name: f"{name} ({len(lists[name][0]):,})",
        key=f"literature.list.{run.info.id}",
        label_visibility="collapsed",
    )
    claims, meaning = lists[name or "All"]
    if not claims:
        st.caption(f"{meaning} This run has none.")
        return
    left, right = st.columns([1.4, 1], gap="medium")
    with left:
        st.caption(f"{meaning} Select a row to read its evidence.")
        event = st.dataframe(
            _columns(claims, with_status=name != "Strongest"),
            hide_index=True,
            on_select="rerun",
            selection_mode="single-row-required",
            key=f"literature.table.{run.info.id}.{name}.{len(claims)}",
            column_config={
                "Verdict": verdict_column(),
                "By chance": st.column_config.NumberColumn(format="%.1f", help="Records to expect by chance."),
            },
        )
        claim = claims[next(iter(event["selection"]["rows"]), 0)]
    with right:
        st.markdown(f"#### {plain(words.claim_title(claim))}")
        if claim.verdict.status != "not_checked":
            st.markdown(f"**{plain(marked_label(claim.verdict))}.** {plain(claim.verdict.reason)}", help=error_note())
        evidence_panel(run, claim)
    with left, friendly_errors():
        _trend(run, claim)


def _columns(claims: list[Claim], *, with_status: bool) -> dict[str, list[object]]:
    columns: dict[str, list[object]] = {
        "Claim": [words.claim_title(claim) for claim in claims],
        "Verdict": [[marked_label(claim.verdict)] for claim in claims],
        "Records": [claim.literature.count for claim in claims],
        "By chance": [claim.literature.expected for claim in claims],
    }
    return columns | {"Result": [words.STATUS_WORDS[c.literature.status] for c in claims]} if with_status else columns


def _trend(run: Run, claim: Claim) -> None:
    if not claim.literature.count:
        return
    st.markdown("**The selected claim, year by year**")
    if query := claim.literature.query:
        asked: set[str] = st.session_state.setdefault("literature.trends", set())
        if query not in asked and not st.button("Ask PubMed for each year", help="Takes about ten seconds."):
            return
        asked.discard(query)
    with st.spinner("Counting by year"):
        trend = trend_for(run, claim, api_key=session_keys().get(NCBI_KEY))
    if query:
        asked.add(query)
    if trend is None:
        st.caption("The run keeps counts by period only, and its corpus is not on this computer to count by year.")
    elif figure := trend_figure(
        trend, relative=st.toggle("Relative to the size of each year", True, key="literature.relative")
    ):
        st.plotly_chart(figure, config=PLOTLY_CONFIG, key="literature.trend")
    else:
        st.caption("The records of this source have no years.")
