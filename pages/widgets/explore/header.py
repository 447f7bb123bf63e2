"""Above the graph: whose run it is, its figures, and what can be done with it next."""

from dataclasses import replace

import streamlit as st

from medprobe.compare.comparison import reads_logits
from medprobe.literature.corpus.downloads import DOWNLOADS
from medprobe.literature.sources import PUBMED, STARTER, default_source
from medprobe.models.registry import open_model
from medprobe.progress import Progress
from medprobe.records import SIZES, Checks, Run, RunInfo
from medprobe.report import run_words
from medprobe.report.run_words import figure
from medprobe.runs import jobs, pipeline
from medprobe.runs.estimates import estimate
from medprobe.stats.intervals import Share
from pages.widgets.checks.comention import source_note
from pages.widgets.explore.form import REOPENED, choose_checks, start
from pages.widgets.explore.state import change, show_run
from pages.widgets.shared.exports import run_exports
from pages.widgets.shared.model_picker import allowed_models
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.tasks import task_button

_NOT_COMPARABLE = (
    " A small model's density and reciprocity largely reflect the wording, so they do not compare with a chat model's."
)


def heading(run: Run, info: RunInfo) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(plain(run.nodes[0].term.text if run.nodes else run_words.run_title(info.request)), anchor=False)
        if info.state == "done":
            _actions(run, info)
    st.caption(plain(run_words.provenance(run)))
    for warning in info.warnings if info.state == "done" else ():
        st.warning(plain(warning), icon=":material/info:")
    if info.state == "done" and not info.recorded:
        _reuse_notice(run, info)


def _actions(run: Run, info: RunInfo) -> None:
    if info.request.kind == "graph" and run.claims and st.button("Replay", icon=":material/play_arrow:"):
        change(replay=True, node=None, cause=None, effect=None)
        st.rerun()
    larger = list(SIZES)[list(SIZES).index(info.request.size) + 1 :] if info.request.size in SIZES else []
    if info.request.kind == "graph" and larger and allowed_models([info.request.model or ""]):
        grow = st.popover("Grow", icon=":material/open_in_full:", key="explore.grow", on_change="rerun")
        if grow.open:
            with grow, friendly_errors():
                _grow(info, larger)
    again = st.popover("Check again", icon=":material/fact_check:", key="explore.again", on_change="rerun")
    if again.open:
        with again, friendly_errors():
            chosen = choose_checks(f"explore.again.{info.id}", pipeline.last_checks(info.id))
            if st.button("Check", type="primary", help="The model is not asked again."):
                _check(info, chosen)
    run_exports(run)


def _grow(info: RunInfo, sizes: list[str]) -> None:
    model = open_model(info.request.model or "", keys=session_keys())
    for size in sizes:
        request = replace(info.request, depth=SIZES[size][0], fanout=SIZES[size][1])
        if st.button(f"Grow to {size} size"):
            start(request, pipeline.last_checks(info.id))
        st.caption(plain(run_words.estimate_sentence(request, estimate(request, model))))
    st.caption(
        "Answers already given are reused. Medium asks for two causes and two effects of each concept, "
        "so it can lack a third that the quick graph has."
    )


def _check(info: RunInfo, checks: Checks) -> None:
    show_run(jobs.start_check(info.id, checks, session_keys()))
    st.rerun()


def _reuse_notice(run: Run, info: RunInfo) -> None:
    probe = run.reports.get("probe", {})
    if st.session_state.get(REOPENED) == info.id:
        notice = f"This is the stored result of {info.created[:10]}; the model was not asked again."
    elif probe.get("from_cache"):
        notice = f"{probe['from_cache']:,} of {probe['questions']:,} answers came from the cache of earlier replies."
    else:
        notice = ""
    open_questions = info.summary.get("unanswered")
    if not (notice or open_questions) or not allowed_models([info.request.model or ""]):
        return
    with friendly_errors(), st.container(horizontal=True, vertical_alignment="center"):
        if notice:
            st.caption(plain(notice), width="content")
            if st.button("Ask afresh", type="tertiary", icon=":material/refresh:"):
                start(info.request, info.checks, afresh=True)
        if open_questions and st.button("Ask the unanswered questions again", type="tertiary"):
            jobs.continue_run(info.id, session_keys(), retry_unanswered=True)
            st.rerun()


def literature_offer(run: Run, info: RunInfo) -> None:
    """For a finished run with no literature: one click checks it, fetching the starter corpus first if need be."""
    if info.state != "done" or run.reports.get("literature", {}).get("kind") != "none" or not run.claims:
        return
    offer, source, keys = DOWNLOADS[STARTER], default_source(), dict(session_keys())

    def fetch_and_check(progress: Progress) -> str:
        outcome = offer.install(progress)
        jobs.start_check(info.id, replace(info.checks, literature=STARTER), keys)
        return outcome

    with st.container(border=True), friendly_errors():
        st.markdown(f"**The {'edges' if run.nodes else 'claims'} are not checked against the literature yet.**")
        local, live = st.columns(2)
        with local:
            if source not in (None, PUBMED):
                if st.button(plain(f"Check against {source}")):
                    _check(info, replace(info.checks, literature=source))
            else:
                task_button("Get the starter corpus and check", f"download.{STARTER}", fetch_and_check)
                st.caption(plain(f"{offer.title}. {offer.size}."))
        with live:
            if st.button("Check on live PubMed"):
                _check(info, replace(info.checks, literature=PUBMED))
            source_note(PUBMED)


def figures(run: Run) -> None:
    """Each counts every edge, whatever the filters hide."""
    summary = run.info.summary
    if not summary:
        return
    caveat, star = (_NOT_COMPARABLE, "*") if reads_logits(run.info) else ("", "")
    literature = run.reports.get("literature", {}).get("overall")
    chance = literature["chance"]["coverage"]["value"] if literature and literature["chance"] else None
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        _metric("Nodes", f"{summary['nodes']:,}", "The concepts in the graph.")
        _metric("Edges", f"{summary['edges']:,}", "Every 'causes' link, including those that the filters hide.")
        _metric(f"Density{star}", figure(summary["density"]), "Edges as a share of all ordered pairs." + caveat)
        _metric(f"Reciprocity{star}", figure(summary["reciprocity"]), "Edges whose reverse is an edge too." + caveat)
        _metric("Cycles", run_words.cycles(summary), "Closed loops of causes.")
        _share(
            "Terms verified",
            run.reports.get("vocabulary", {}).get("verified"),
            "Names that are literally a name or synonym in a medical vocabulary. Unverified does not mean false.",
        )
        _share(
            "Edges in the literature",
            literature["coverage"] if literature else None,
            "Edges whose two terms share at least one abstract, which shows neither direction nor truth. "
            "Chance is the same figure for shuffled pairs.",
            "" if chance is None else f", chance {chance:.0%}",
        )
        _metric(
            "Unanswered", f"{summary['unanswered']:,}", "Questions with no readable answer. They never count as no."
        )


def _metric(label: str, value: str, meaning: str, below: str | None = None) -> None:
    st.metric(plain(label), value, below, "off", delta_arrow="off", help=meaning, width="content")


def _share(label: str, share: Share | None, meaning: str, beside: str = "") -> None:
    if not share or share["value"] is None:
        _metric(label, "not checked", meaning)
        return
    interval = f" 95% interval: {share['low']:.0%} to {share['high']:.0%}."
    _metric(label, f"{share['value']:.0%}", meaning + interval, f"{share['k']:,} of {share['n']:,}{beside}")


def small_model_note(run: Run) -> None:
    if run.answers and reads_logits(run.info):
        st.caption(plain(f"* {_NOT_COMPARABLE}"))
