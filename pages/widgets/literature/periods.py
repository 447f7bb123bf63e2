"""The Literature page's headline figures and its charts by period."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from medprobe.checks.comention import words
from medprobe.checks.comention.figures import coverage_figure, paper_figure
from medprobe.checks.comention.measures import LiteratureReport
from medprobe.checks.registry import COMENTION
from medprobe.display.numbers import percent, share_detail
from medprobe.display.style import PLOTLY_CONFIG
from medprobe.literature.periods import period_title
from medprobe.records import Run, RunInfo
from medprobe.report.run_words import model_title, run_title
from medprobe.runs.passages import comparable_runs
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import loaded, run_label

_HEADLINES = {
    "coverage": ("Found at least once", 'Both terms are in one title or abstract. The paper calls this "verified".'),
    "testable": ("Found, where one can tell", "The same, leaving out claims with too little literature to tell."),
    "enriched": (words.STATUS_WORDS["enriched"], words.STATUS_MEANINGS["enriched"]),
}
_MOST_COMPARED = 11


def headline(report: LiteratureReport) -> None:
    overall: Mapping[str, Any] = report["overall"]
    for column, (key, (label, meaning)) in zip(st.columns(len(_HEADLINES)), _HEADLINES.items(), strict=True):
        chance = overall["chance"] and overall["chance"][key]["value"]
        with column.container(border=True, gap=None, height="stretch"):
            st.metric(label, percent(overall[key]["value"]), help=meaning)
            st.caption(plain(share_detail(overall[key])))
            if chance is None:
                st.markdown("Chance level not measured")
            else:
                st.markdown(f"By chance: **{percent(chance)}** of {overall['chance'][key]['n']:,} shuffled pairs")
    counts = [
        f"{count:,} {words.STATUS_WORDS[status].lower()}" for status, count in overall["statuses"].items() if count
    ]
    repeats = ""
    if overall["rows"] > overall["claims"]:
        share = percent(overall["row_coverage"]["value"])
        repeats = f" Counting repeats, as the paper does, {share} of {overall['row_coverage']['n']:,} rows are found."
    st.caption(plain(f"{overall['claims']:,} distinct claims: {', '.join(counts)}.{repeats} {words.CO_MENTION}"))


def by_period(run: Run, report: LiteratureReport, runs: Sequence[RunInfo]) -> None:
    comparable, suggested = comparable_runs(run.info, runs)
    labels = {info.id: run_label(info) for info in comparable}
    others = []
    row = st.container(horizontal=True, vertical_alignment="center")
    row.subheader("Claims found in each period", anchor=False)
    if labels:
        others = (
            row.popover("Other runs in the chart")
            .container(width=720)
            .multiselect(
                "Show beside it",
                list(labels),
                [info.id for info in suggested[:_MOST_COMPARED]],
                format_func=labels.__getitem__,
                max_selections=_MOST_COMPARED,
                key=f"literature.beside.{run.info.id}",
                help="Runs that were checked against the same source, with the same periods.",
            )
        )
    shown = _named([run, *map(loaded, others)])
    equal_size = row.toggle(
        "At equal size",
        key="literature.equal",
        help="More records find more claims. This is what to expect if each period were as small as the smallest.",
    )
    if (figure := coverage_figure(shown, equal_size=equal_size)) is None:
        st.info("No claim has a count in these periods; check again with other periods or another source.")
        return
    st.plotly_chart(figure, config=PLOTLY_CONFIG, key="literature.coverage")
    sizes = {**report["period_records"], **report["outside_records"]}
    listed = "; ".join(f"{period_title(label)}: {size:,}" for label, size in sizes.items() if size is not None)
    st.caption(
        plain(f"{'' if equal_size else 'Lines on the bars are 95% intervals. '}Records in the source: {listed}.")
    )
    model = run.info.request.model
    st.subheader("Mean counts, and claims found or not", anchor=False)
    own = [
        found
        for other in map(loaded, others)
        if other.info.request.model == model and (found := COMENTION.checked_report(other))
    ]
    st.plotly_chart(paper_figure(report, *own), config=PLOTLY_CONFIG, key="literature.paper")
    st.caption(
        plain(f"For {model_title(model)}, laid out as Figure 4 of Hamed and Lee. Not found does not mean false.")
    )
    with st.expander("The figures as a table"):
        rows = [{"Run": name, **row} for name, found in shown for row in words.period_rows(found)]
        st.dataframe(rows, hide_index=True)


def _named(runs: Sequence[Run]) -> list[tuple[str, LiteratureReport]]:
    """Each under its model's name, unless that would put two runs in one bar."""
    named = []
    taken: set[tuple[str, str]] = set()
    for run in runs:
        if report := COMENTION.checked_report(run):
            model, title = model_title(run.info.request.model), run_title(run.info.request)
            names = (model, f"{model}: {title}", f"{model}: {title} ({run.info.id})")
            name = next(
                name for name in names if all((name, relation) not in taken for relation in report["relations"])
            )
            taken.update((name, relation) for relation in report["relations"])
            named.append((name, report))
    return named
