"""A checked answer: how much was checked, the marked text, its problems, and the evidence for one claim."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from operator import setitem

import streamlit as st

from medprobe.checks.terms.run import SYMP_NOTE
from medprobe.checks.verdict.reasons import statement
from medprobe.checks.verdict.words import PROBLEMS, shown_as
from medprobe.checks.verdict.words import problems as problems_of
from medprobe.claims import Claim, distinct_claims
from medprobe.extraction.answers.record import Answer
from medprobe.records import Run, RunInfo
from medprobe.report.answer import marking, words
from medprobe.report.exports import formats
from medprobe.report.run_words import source_warnings
from medprobe.runs.answers import answer_of
from medprobe.runs.store import Activity
from pages.widgets.answer.editing import claim_editor, concept_control
from pages.widgets.answer.form import chosen_key
from pages.widgets.answer.hazards import reply_control, show_hazards
from pages.widgets.answer.label import claim_labels
from pages.widgets.answer.marked import marked_text
from pages.widgets.checks.evidence import evidence_offer
from pages.widgets.checks.verdict import error_rates, verdict_panel
from pages.widgets.shared.run_status import follow, show_activity
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import on_show

# The panel stays in view while a long answer scrolls past it: beside the text, or on a phone at its foot.
_LAYOUT = """<style>
[data-testid="stColumn"]:has(.st-key-answer-panel) { position: sticky; top: 4rem; align-self: flex-start; }
.st-key-answer-panel { max-height: calc(100vh - 5rem); overflow-y: auto; }
.st-key-answer-panel > * { flex-shrink: 0; }
.st-key-answer-panel h5 { padding: 0; }
@media (max-width: 640px) {
  [data-testid="stColumn"]:has(.st-key-answer-panel) { top: auto; bottom: 0; z-index: 2; background: Canvas; }
  .st-key-answer-panel { max-height: 42vh; }
  .st-key-answer-panel > :has(.st-key-answer-evidence) { order: -1; }
}
</style>"""


def follow_answer(info: RunInfo) -> None:
    def show(activity: Activity) -> None:
        show_activity(activity)
        show_answer(on_show(activity), activity.info)

    follow(info, show)


def show_answer(run: Run, stored: RunInfo | None = None) -> None:
    if (answer := answer_of(run)) is None:
        return
    st.html(_LAYOUT)
    _summary(run, answer)
    show_hazards(run)
    key = chosen_key(run.info.id)
    choose = partial(setitem, st.session_state, key)
    problems = problems_of(run.claims)
    chosen = st.session_state.get(key, marking.ranked(run.claims)[0] if problems else None)
    chosen = chosen if chosen is not None and chosen < len(run.claims) else None
    text, panel = st.columns([3, 2], gap="medium")
    with text, st.container(border=True):
        html = marking.legend_html(answer, run.claims) + marking.marked_html(answer, run.claims, chosen)
        marked_text(html, f"answer.marked.{run.info.id}", choose)
    with panel, st.container(border=True, key="answer-panel"):
        st.markdown(f"##### Problems ({len(problems):,})" if problems else "##### Problems")
        _buttons(run, problems, "problem", choose)
        if not problems:
            st.markdown(plain(words.no_problems(answer, run.claims) if run.info.is_finished else "None so far."))
        with st.container(key="answer-evidence"):
            _evidence(run, chosen)
        _further_lists(run, choose)
        if stored:
            evidence_offer(run, stored)
    claim_editor(run, answer)
    author = f"Said to be written by {run.info.request.model}. " if run.info.request.model else ""
    st.caption(plain(author + words.origin(answer)))
    error_rates()


def _summary(run: Run, answer: Answer) -> None:
    leads, controls = st.columns([3, 2], vertical_alignment="center")
    coverage, outcome = escape(words.coverage(answer, run.claims)), escape(words.outcome(run.claims))
    leads.html(f'<p class="lead">{coverage}</p><p style="margin:0;font-size:1.1rem">{outcome}</p>')
    with controls, st.container(horizontal=True, horizontal_alignment="right"):
        reply_control(run)
        concept_control(run, answer)
        known = formats.FORMATS["html"]
        st.download_button(
            "Export",
            partial(formats.export_run, run, "html"),
            formats.run_file_name(run, "html"),
            known.mime,
            on_click="ignore",
            icon=":material/download:",
            help="The marked answer with its evidence, as one page to send or print.",
        )
    # This page shows no rates to compare with the paper's.
    for warning in (each for each in source_warnings(run) if each != SYMP_NOTE):
        st.warning(plain(warning), icon=":material/warning:")
    if run.info.is_finished and (caution := words.caution(answer, run.claims)):
        st.warning(plain(caution), icon=":material/visibility_off:")
    for warning in run.reports.get("reader", {}).get("warnings", ()):
        if "could not be read" not in warning:
            st.caption(plain(warning))


def _buttons(run: Run, claims: Sequence[Claim], group: str, choose: Callable[[int], None]) -> None:
    with st.container(key=f"rows-answer-{group}", gap=None):
        for claim in claims:
            row = run.claims.index(claim)
            st.button(_labelled(claim), key=f"answer.{group}.{row}", type="tertiary", on_click=choose, args=(row,))


def _further_lists(run: Run, choose: Callable[[int], None]) -> None:
    """A claim that was added by hand has no mark in the text to click."""
    if added := distinct_claims(claim for claim in run.claims if claim.span is None):
        st.markdown("##### Added by you")
        _buttons(run, added, "added", choose)
    if strange := words.unrecognised(run.claims):
        with st.expander(f"{words.UNRECOGNISED_HEADING} ({len(strange):,})"):
            st.caption(words.UNRECOGNISED_MEANING)
            _buttons(run, strange, "unrecognised", choose)


def _labelled(claim: Claim) -> str:
    badge, shown = marking.badge_of(claim), shown_as(claim.verdict)
    colour = "gray" if shown not in PROBLEMS else "orange" if shown == "reversed" else "red"
    return f"{plain(statement(claim))} :{colour}-badge[{plain(f'{badge.mark} {badge.label}')}]"


def _evidence(run: Run, chosen: int | None) -> None:
    """For the chosen claim, and any other that the same words make."""
    if chosen is None:
        st.caption("Click a marked claim to see its evidence.")
        return
    first = run.claims[chosen]
    beside = [claim for claim in run.claims if first.span and claim.span == first.span]
    for claim in distinct_claims([first, *beside]):
        st.markdown(f"##### {plain(statement(claim))}")
        verdict_panel(claim, running=run.info.state == "running")
        claim_labels(run, claim)
