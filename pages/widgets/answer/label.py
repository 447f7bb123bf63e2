"""A drug's current label, fetched at a press."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise

import streamlit as st

from medprobe.checks.hazards.records import Drug, hazards_of
from medprobe.claims import Claim
from medprobe.errors import MedprobeError
from medprobe.evidence.labels import passages
from medprobe.evidence.labels.fetching import fetch_label
from medprobe.evidence.labels.records import BOXED_WARNING, DISCLAIMER, DOSAGE, SECTIONS, Label, Passage
from medprobe.records import Run
from pages.widgets.shared.safe_text import plain

_SENT = "A label comes from openFDA, which is sent only the drug's name."
_MOST_BUTTONS = 8
_MOST_TERMS = 6


def label_buttons(drugs: Sequence[tuple[Drug, Sequence[str]]], key: str) -> None:
    """For each drug, with the terms to look for in its label."""
    if not (drugs := [each for each in drugs if not each[0].is_class][:_MOST_BUTTONS]):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        pressed = [
            (drug, terms)
            for place, (drug, terms) in enumerate(drugs)
            if st.button(f"Label of {plain(drug.name)}", key=f"label.{key}.{place}", icon=":material/description:")
        ]
        st.caption(_SENT, width="content")
    for drug, terms in pressed:
        _label(drug, terms[:_MOST_TERMS])


def claim_labels(run: Run, claim: Claim) -> None:
    if hazards := hazards_of(run):
        ends = ((claim.object, claim.subject), (claim.subject, claim.object))
        drugs = [(drug, [other.text]) for own, other in ends if (drug := hazards.drug(own.id, own.text))]
        label_buttons(drugs, f"{run.info.id}.claim.{run.claims.index(claim)}")


@st.dialog("The current US label", width="large")
def _label(drug: Drug, terms: Sequence[str]) -> None:
    key = f"label.route.{drug.name}"
    try:
        with st.spinner("Asking openFDA"):
            label = fetch_label(drug.name, st.session_state.get(key))
    except MedprobeError as error:
        st.warning(f"{plain(error)} The check itself does not need the label.", icon=":material/cloud_off:")
        return
    link = f" [Read it at DailyMed]({label.url})" if label.url else ""
    st.markdown(plain(passages.heading(label)) + link)
    if label.warning:
        st.warning(plain(label.warning), icon=":material/cloud_off:")
    if label.other_routes:
        st.pills("Other routes", sorted({*label.routes, *label.other_routes}), key=key, format_func=plain)
    for term in terms:
        quotes = "".join(map(_quoted, passages.passages_on(label, term)))
        body = quotes or f"<p>{escape(passages.no_passage(term))}</p>"
        st.html(f'<div class="evidence label"><h6>On {escape(term)}</h6>{body}</div>')
    _section(label, BOXED_WARNING, is_open=True)
    _section(label, DOSAGE, is_open=bool(drug.dose), beside=drug.dose and f"The answer gives {drug.dose}.")
    st.caption(DISCLAIMER)


def _quoted(passage: Passage) -> str:
    edges = [0, *(place for mark in passage.marks for place in mark), len(passage.text)]
    pieces = (escape(passage.text[start:end]) for start, end in pairwise(edges))
    text = "".join(f"<b>{piece}</b>" if place % 2 else piece for place, piece in enumerate(pieces))
    return f'<blockquote class="cited"><span>{text}</span><cite>{escape(passage.section)}</cite></blockquote>'


def _section(label: Label, field: str, *, is_open: bool, beside: str | None = None) -> None:
    if text := label.sections.get(field):
        with st.expander(SECTIONS[field], expanded=is_open):
            note = f"<p><b>{escape(beside)}</b> medprobe does not compare doses.</p>" if beside else ""
            st.html(f'<div class="evidence label">{note}<blockquote class="cited">{escape(text)}</blockquote></div>')
