"""The reference check on a page: choosing a graph, one claim's path, and the scores."""

from collections.abc import Sequence

import streamlit as st

from medprobe.checks.paths import words
from medprobe.checks.paths.figures import precision_by_length
from medprobe.checks.paths.records import ReferenceReport
from medprobe.checks.registry import PATHS
from medprobe.claims import CAUSES, Claim, PathStep
from medprobe.display.numbers import percent
from medprobe.display.style import PLOTLY_CONFIG
from medprobe.parsing.folding import fold
from medprobe.records import Run
from medprobe.reference.catalogue import NONE, default_reference, is_imported, list_references
from medprobe.reference.downloads import DOWNLOADS
from pages.widgets.checks.mappings import mappings_panel
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, is_dark
from pages.widgets.shared.starting import check_again
from pages.widgets.shared.tasks import task_button

_ICONS: dict[words.EdgeState, str] = {
    "causal": "arrow_forward",
    "linked": "link",
    "no_path": "link_off",
    "same_concept": "equal",
    "unmapped": "help",
    "not_checked": "remove",
}


def reference_labels() -> dict[str, str]:
    """What can be chosen, by name."""
    usable = [info for info in list_references() if not info.problem]
    labels = {info.name: f"{info.title} (built in)" if info.embedded else info.title for info in usable}
    return labels | {NONE: "No reference graph"}


def pick_reference(key: str, current: str | None = None) -> str:
    """A menu of the reference graphs that opens on `current` or the default. Gives a name, or "none"."""
    labels = reference_labels()
    names, first = list(labels), current if current in labels else default_reference()
    return st.selectbox(
        "Reference graph",
        names,
        names.index(first) if first in labels else 0,
        key=key,
        format_func=labels.__getitem__,
        help="A graph of known relations to compare the model's links with. Add more in Settings.",
    )


def download_offer(name: str) -> None:
    """What a download is, and the button for it."""
    offer = DOWNLOADS[name]
    st.caption(plain(f"{offer.title}. Size: {offer.size}, from {offer.origin}. Licence: {offer.licence}."))
    task_button(
        f"Download {offer.title.partition(':')[0]}", f"download.{name}", offer.install, icon=":material/download:"
    )


def _path(path: Sequence[PathStep]) -> None:
    lines = [f"**{plain(a)}** *{plain(relation)}* **{plain(b)}**" for a, relation, b in words.path_lines(path)]
    st.markdown("\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1)))


def path_panel(run: Run, claim: Claim) -> None:
    """What the reference says about one claim, with the connecting path."""
    result, state = claim.reference, words.edge_state(claim.reference)
    st.markdown(f":material/{_ICONS[state]}: **{words.EDGE_WORDS[state]}**")
    st.caption(words.explain(result, causal_claim=claim.relation == CAUSES))
    report = PATHS.report_of(run)
    if not report or state == "not_checked":
        return
    if path := result.causal_path or result.path:
        _path(path)
    if result.causal_path and len(result.path) < len(result.causal_path):
        st.caption("A shorter path, of any relations and directions:")
        _path(result.path)
    notes = []
    if state == "linked" and (chance := report["by_length"][len(result.path) - 1]["chance"]) is not None:
        notes.append(f"{percent(chance)} of all pairs of the covered terms are at least this close.")
    ends = {fold(claim.subject.text), fold(claim.object.text)}
    for mapping in (mapping for mapping in report["mappings"] if fold(mapping["text"]) in ends):
        if mapping["concept"] is None:
            notes.append(f"“{mapping['text']}” was not found in it.")
        elif mapping["by"] != "name":
            how = words.MAPPED_BY_WORDS[mapping["by"]].lower()
            notes.append(f"“{mapping['text']}” is taken as “{mapping['concept']['name']}” ({how}).")
    st.caption(plain(" ".join([*notes, f"Reference: {report['versions']['reference']}."])))


def reference_report(run: Run) -> None:
    """The scores beside chance, the coverage, what the model missed, and the mappings."""
    report = PATHS.report_of(run)
    if report and report["reference"]:
        _scores(report)
        _missed(report)
        with friendly_errors():
            mappings_panel(run, report)
    elif run.info.state == "running":
        st.caption("The reference check comes last.")
        return
    else:
        st.info("These links have not been checked against a reference graph.")
    with friendly_errors():
        _other_references(run, report)


def _scores(report: ReferenceReport) -> None:
    st.markdown(f"**{plain(words.headline(report))}**")
    if figure := words.headline_figure(report):
        st.markdown(plain(figure))
    limits = words.LIMITS.get(report["reference"] or "", "") if report["embedded"] else ""
    st.markdown(plain(f"{words.coverage(report)} {limits}"))
    st.table([{key: plain(cell) for key, cell in row.items()} for row in words.score_rows(report)], hide_index=True)
    st.caption(plain(f"{words.SCORE_NOTES} Reference: {report['versions']['reference']}."))
    if chart := precision_by_length(report):
        st.markdown("**Precision by path length**")
        # A chart keeps the text colour of the theme that it was first drawn in, unless its key changes.
        st.plotly_chart(chart, config=PLOTLY_CONFIG, key=f"reference.by_length.{is_dark()}")


def _missed(report: ReferenceReport) -> None:
    if not report["missed"]:
        return
    with st.expander(
        plain(f"Reference links around {report['root']} that the model missed ({report['missed_total']:,})")
    ):
        first = (
            f"These are the first {len(report['missed'])}. " if report["missed_total"] > len(report["missed"]) else ""
        )
        st.caption(f"{first}The model was asked for only a few causes and effects, so a missing link is not an error.")
        rows = [
            {
                "From": edge["subject"],
                "Relation": edge["relation"],
                "To": edge["object"],
                "Causal": "Yes" if edge["causal"] else "No",
                "Both in the model's graph": "Yes" if edge["in_graph"] else "No",
            }
            for edge in report["missed"]
        ]
        st.dataframe(rows, hide_index=True)


def _other_references(run: Run, report: ReferenceReport | None) -> None:
    current = report["reference"] if report else None
    wants_causes = bool(report and report["embedded"]) and any(claim.relation == CAUSES for claim in run.claims)
    with st.container(border=True):
        if wants_causes and not is_imported("causenet"):
            st.markdown("**For more causal relations, add CauseNet.**")
            download_offer("causenet")
        suggested = "causenet" if wants_causes and is_imported("causenet") else current
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = pick_reference(f"reference.other.{run.info.id}.{suggested}", suggested)
            if st.button("Check against it", key="reference.check", disabled=run.info.state == "running"):
                check_again(run, reference=chosen)
