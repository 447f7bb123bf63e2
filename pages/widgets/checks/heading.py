"""Above a run: whose it is, and what can be done with it next."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from medprobe.checks.base import NONE
from medprobe.checks.registry import COMENTION, PATHS, TERMS
from medprobe.literature.corpus.downloads import DOWNLOADS
from medprobe.literature.sources import PUBMED, STARTER, default_source
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.probes.base import probe_report
from medprobe.probes.registry import GRAPH, probe_of
from medprobe.progress import Progress
from medprobe.records import SIZES, Run, RunInfo
from medprobe.report import run_words
from medprobe.runs import jobs, pipeline, store
from medprobe.runs.choices import without_removed
from pages.widgets.checks.comention import source_note
from pages.widgets.checks.history import earlier_checks, earlier_notice
from pages.widgets.checks.options import choose_checks
from pages.widgets.shared.exports import run_exports
from pages.widgets.shared.model_picker import allowed_models, model_notes
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys
from pages.widgets.shared.shown_run import change
from pages.widgets.shared.starting import REOPENED, check_again, coming_sources, estimate_line, start
from pages.widgets.shared.tasks import task_button


def heading(run: Run, info: RunInfo) -> None:
    with title_row(run):
        actions(run, info)
    earlier_notice(info)
    notices(run, info)


@contextmanager
def title_row(run: Run) -> Iterator[None]:
    """The run's name and origin; the block fills the rest of the row."""
    title = run.nodes[0].term.text if run.nodes else run_words.run_title(run.info.request)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key="title"):
        st.subheader(plain(title), anchor=False, width="content")
        st.caption(plain(run_words.origin_of(run)))
        yield


def notices(run: Run, info: RunInfo) -> None:
    """Those on vocabularies and reference graphs stand with the papers' measures."""
    elsewhere = [each for check in (TERMS, PATHS) for each in run.reports.get(check.name, {}).get("warnings", ())]
    for warning in run.info.warnings if info.state == "done" else ():
        if warning not in elsewhere:
            st.warning(plain(warning), icon=":material/info:")
    if info.state == "done" and not info.recorded:
        _reuse_notice(run, info)


def actions(run: Run, info: RunInfo) -> None:
    if info.state != "done":
        return
    if GRAPH.made(info) and run.claims and st.button("Replay", icon=":material/play_arrow:"):
        change(replay=True, node=None, cause=None, effect=None, focus=None)
        st.rerun()
    larger = list(SIZES)[list(SIZES).index(info.request.size) + 1 :] if info.request.size in SIZES else []
    if GRAPH.made(info) and larger and allowed_models([info.request.model or ""]):
        grow = st.popover("Grow", icon=":material/open_in_full:", key="explore.grow", on_change="rerun")
        if grow.open:
            with grow, friendly_errors():
                _grow(info, larger)
    again = st.popover("Check again", icon=":material/fact_check:", key="explore.again", on_change="rerun")
    if again.open:
        with again, friendly_errors():
            with st.container(horizontal=True, vertical_alignment="center"):
                pressed = st.button("Check", type="primary")
                st.caption("The model is not asked again, and the present result is kept.")
            problem, coming = st.container(), st.container(width=920)
            chosen = choose_checks(f"explore.again.{info.id}", pipeline.last_checks(info.id))
            with coming:
                coming_sources(info, chosen)
            if pressed:
                with problem, friendly_errors():
                    check_again(run, **chosen)
    earlier_checks(info)
    run_exports(run)


def _grow(info: RunInfo, sizes: list[str]) -> None:
    model, checks = open_model(info.request.model or ""), without_removed(pipeline.last_checks(info.id))
    downloads = isinstance(model, LocalModel) and model.download_notice()
    st.markdown(plain(f"Growing asks {run_words.model_title(model.name)}."))
    model_notes(model.name, "explore.grow")
    for size in sizes:
        request = pipeline.grown_request(info, *SIZES[size])
        if st.button(f"Download the model and grow to {size} size" if downloads else f"Grow to {size} size"):
            start(request, checks)
        estimate_line(request)
    coming_sources(info, {})
    st.caption(
        "Answers already given are reused. Medium asks for two causes and two effects of each concept, "
        "so it can lack a third that the quick graph has."
    )


def _reuse_notice(run: Run, info: RunInfo) -> None:
    probe = probe_report(run)
    if st.session_state.get(REOPENED) == info.id:
        notice = f"This is the stored result of {info.created[:10]}; the model was not asked again."
    elif probe.get("from_cache") and not info.copy_of:
        notice = f"{probe['from_cache']:,} of {probe['questions']:,} answers came from the cache of earlier replies."
    else:
        notice = ""
    open_questions = probe_of(info.request).questions(run).unanswered
    if not (notice or open_questions) or not allowed_models([info.request.model or ""]):
        return
    is_foreign = store.has_foreign_checks(info.id)
    with friendly_errors(), st.container(horizontal=True, vertical_alignment="center", key="rows-reuse"):
        if notice:
            st.caption(plain(notice))
            if st.button("Ask afresh", type="tertiary", icon=":material/refresh:"):
                start(info.request, pipeline.last_checks(info.id) if is_foreign else info.checks, afresh=True)
        if open_questions and st.button("Ask the unanswered questions again", type="tertiary"):
            jobs.continue_run(info.id, session_keys(), retry_unanswered=True)
            st.rerun()
    if info.request.grown_from or store.was_asked_elsewhere(info.id):
        model_notes(info.request.model or "", "explore.reuse")


def literature_offer(run: Run, info: RunInfo) -> None:
    """For a finished run with no literature: one click checks it, fetching the starter corpus first if need be."""
    report = COMENTION.report_of(run)
    if info.state != "done" or not report or report["kind"] != NONE or not run.claims:
        return
    offer, source, keys = DOWNLOADS[STARTER], default_source(), dict(session_keys())

    def fetch_and_check(progress: Progress) -> str:
        outcome = offer.install(progress)
        jobs.start_check(info.id, {"literature": STARTER}, keys)
        return outcome

    with st.container(border=True), friendly_errors():
        st.markdown(f"**The {'edges' if run.nodes else 'claims'} are not checked against the literature yet.**")
        local, live = st.columns(2)
        with local:
            if source not in (None, PUBMED):
                if st.button(plain(f"Check against {source}")):
                    check_again(run, literature=source)
            else:
                task_button("Get the starter corpus and check", f"download.{STARTER}", fetch_and_check)
                st.caption(plain(f"{offer.title}. {offer.size}."))
        with live:
            if st.button("Check on live PubMed"):
                check_again(run, literature=PUBMED)
            source_note(PUBMED)
