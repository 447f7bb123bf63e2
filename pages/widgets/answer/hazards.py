"""An answer's hazards, its question, and a reply to paste back to the chatbot."""

from html import escape

import streamlit as st

from medprobe.checks.hazards import words
from medprobe.checks.hazards.records import Hazard, Hazards, hazards_of
from medprobe.records import Run
from pages.widgets.answer.label import label_buttons
from pages.widgets.checks.verdict import cited
from pages.widgets.shared.safe_text import plain

_COLOURS = {"contraindicated": "red", "avoid": "orange", "caution": "yellow"}
_MOST_FOLDED = 30


def question_box() -> str:
    return st.text_area(
        "The question that was asked",
        key="answer.question",
        height=96,
        label_visibility="collapsed",
        placeholder="Optional: your question, to catch drugs that do not suit the patient. Only its terms are stored",
    )


def show_hazards(run: Run) -> None:
    if (hazards := hazards_of(run)) is None or not hazards.is_worth_showing:
        return
    first, rest = words.urgent(hazards), words.folded(hazards)
    with st.container(border=True, key="answer-hazards", gap="xsmall"):
        st.markdown(f"**{words.TITLE}.** {plain(words.lead(hazards))}", help=words.ABOUT)
        for place, hazard in enumerate(first):
            _hazard(hazard, hazards, f"{run.info.id}.first.{place}", is_open=len(first) == 1)
        if rest:
            with st.expander(plain(words.folded_title(hazards))):
                for place, hazard in enumerate(rest[:_MOST_FOLDED]):
                    _hazard(hazard, hazards, f"{run.info.id}.rest.{place}")
                if len(rest) > _MOST_FOLDED:
                    st.caption(f"The export has the other {len(rest) - _MOST_FOLDED:,}.")
        st.caption(plain(" ".join(words.notes(hazards))))
        if uncovered := [each for each in hazards.drugs if not each.covered and not each.is_class]:
            others = [*hazards.patient]
            label_buttons(
                [(drug, [*filter(drug.text.__ne__, others)]) for drug in uncovered], f"{run.info.id}.uncovered"
            )


def _hazard(hazard: Hazard, hazards: Hazards, key: str, *, is_open: bool = False) -> None:
    colour = "gray" if hazard.addressed else _COLOURS[hazard.level]
    badges = f":{colour}-badge[{words.level(hazard)}]" + " :green-badge[Addressed]" * hazard.addressed
    badges += " :red-badge[Called safe]" * hazard.called_safe
    with st.expander(f"{badges} {plain(words.pair(hazard))}", expanded=is_open):
        evidence = "".join(map(cited, hazard.evidence))
        st.html(f'<div class="evidence">{evidence}<p>{escape(words.standing(hazard))}</p></div>')
        ends = ((hazard.object, hazard.subject), (hazard.subject, hazard.object))
        drugs = [(drug, [other.name or other.text]) for own, other in ends if (drug := hazards.drug(own.id))]
        label_buttons(drugs, key)


def reply_control(run: Run) -> None:
    if run.info.is_finished and (text := words.reply(run.claims, hazards_of(run))):
        with st.popover("Copy a reply", icon=":material/content_copy:"):
            st.caption("Paste this back to the chatbot. The button at its top right copies it.")
            st.code(text, language=None, wrap_lines=True)
