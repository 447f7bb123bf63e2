"""Correcting what was read: the concept, and the list of claims."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from medprobe.claims import CAUSES, DENIAL, MAX_TERM_LENGTH, Claim, Term
from medprobe.errors import InputError
from medprobe.extraction.answers.record import Answer
from medprobe.extraction.files.claims import PASTED
from medprobe.parsing.folding import tidy
from medprobe.records import Run
from medprobe.relations import RELATIONS
from medprobe.report.answer.marking import badge_of
from medprobe.runs.answers import edited, with_edits
from pages.widgets.answer.form import check_reading
from pages.widgets.checks.pasting import read_text
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors

_VERBS = {name: each.verb for name, each in RELATIONS.items()}
_VERBS |= {DENIAL + name: each.denied_verb for name, each in RELATIONS.items()}
_PARTS = ("Subject", "Relation", "Object")


def concept_control(run: Run, answer: Answer) -> None:
    request, concept = run.info.request, answer["concept"]
    label = f"About: {plain(concept)}" if concept else "Name the concept"
    with st.popover(label, icon=":material/edit:"), st.form(f"answer.about.{run.info.id}", border=False):
        typed = st.text_input("The answer is about", concept or "", max_chars=MAX_TERM_LENGTH)
        st.caption("Lists and sentences that name no disease are read as being about this one. Your edits stay.")
        if st.form_submit_button("Read it again"):
            with friendly_errors():
                reading = with_edits(read_text(answer["text"], typed), run)
                check_reading(reading, request.model, request.source or PASTED, _stored_id(run))


def claim_editor(run: Run, answer: Answer) -> None:
    rows = [
        (place, claim.subject.text, claim.relation, claim.object.text, badge_of(claim).label)
        for place, claim in enumerate(run.claims)
    ]
    relations = list(dict.fromkeys([*_VERBS, *(claim.relation for claim in run.claims)]))
    name = st.column_config.TextColumn(max_chars=MAX_TERM_LENGTH)
    with st.expander("Edit or add claims"), st.form(f"answer.claims.{run.info.id}", border=False):
        st.caption("Change a cell, add a row at the foot, or select rows at the left and delete them.")
        table = st.data_editor(
            pd.DataFrame(rows, columns=["place", *_PARTS, "Verdict"]),
            key=f"answer.table.{run.info.id}",
            num_rows="dynamic",
            hide_index=True,
            disabled=["Verdict"],
            column_config={
                "place": None,
                "Subject": name,
                "Relation": st.column_config.SelectboxColumn(
                    options=relations,
                    default=CAUSES,
                    required=True,
                    format_func=lambda name: _VERBS.get(str(name), str(name)),
                ),
                "Object": name,
            },
        )
        if st.form_submit_button("Check these claims"):
            with friendly_errors():
                request, claims = run.info.request, claims_in(table, run.claims)
                before = {claim.key for claim in run.claims}
                new = next((place for place, claim in enumerate(claims) if claim.key not in before), None)
                reading = edited(answer, claims, run.claims)
                check_reading(reading, request.model, request.source or PASTED, _stored_id(run), opens=new)


def _stored_id(run: Run) -> str | None:
    """The page's example is stored nowhere."""
    return run.info.id if run.info.created else None


def claims_in(table: pd.DataFrame, before: list[Claim]) -> list[Claim]:
    """A changed row keeps its place in the text."""
    claims = []
    for number, row in enumerate(table.to_dict("records"), 1):
        subject, relation, object_ = (tidy(row[part]) if isinstance(row[part], str) else "" for part in _PARTS)
        if not (subject or object_):
            continue
        if not (subject and relation and object_):
            raise InputError(f"Row {number} lacks a subject, a relation or an object; fill it in or delete it.")
        claim = Claim(Term(subject), relation, Term(object_))
        old = None if pd.isna(row["place"]) else before[int(row["place"])]
        claims.append(replace(claim, line=old.line, span=old.span) if old else claim)
    return claims
