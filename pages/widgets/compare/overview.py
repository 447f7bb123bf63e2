"""What Compare opens with: who is ahead, each model's claims by verdict, and its worst errors."""

from html import escape

import streamlit as st

from medprobe.checks.verdict.words import ABOUT, LOOKS
from medprobe.compare import tables, words
from medprobe.compare.exam_tables import charted_divisions, harm_rows
from medprobe.compare.figures.exams import exam_figure
from medprobe.compare.figures.opening import ranking_figure, verdict_figure
from medprobe.compare.figures.slides import slides
from medprobe.compare.measures import measure_of
from medprobe.compare.records import EXAM_SCORE, NET_SUPPORT, Comparison
from medprobe.compare.verdicts import Mistake, no_errors, verdict_counts, worst_errors
from medprobe.display import numbers
from pages.widgets.checks.verdict import headline
from pages.widgets.compare.aids import effects_chart
from pages.widgets.compare.choice import BACKDROP
from pages.widgets.compare.parts import chart, pair_sentences, show_warnings, text_table
from pages.widgets.shared.compare_link import OWN
from pages.widgets.shared.pictures import save_picture
from pages.widgets.shared.safe_text import plain

_COLUMNS = 5
_MOST_MODELS = 12


def overview(comparison: Comparison, measure: str) -> None:
    lead, saving = st.columns([5, 1], vertical_alignment="center")
    with lead:
        headline(words.headline(comparison, measure))
    show_warnings(comparison)
    if len(comparison.models) == 1 and comparison.source == OWN and not comparison.backdrop:
        st.caption(f"To see where it stands, choose **{BACKDROP}** under Advanced.")
    _charts(comparison, measure)
    with saving:
        _slide_menu(comparison, measure)
    _worst_errors(comparison)
    if comparison.aids:
        st.subheader("Does help make a model better?", anchor=False)
        effects_chart(comparison.aids, "aids.overview")
    if comparison.differences_of(measure):
        st.subheader("Pair by pair", anchor=False)
        pair_sentences(comparison, measure)
    text_table("Every measure", tables.overview_rows(comparison))
    secondary = f" Only {words.topic_of(comparison.primary, comparison)} is primary." if comparison.primary else ""
    st.caption(plain(tables.overview_note(comparison) + secondary))


def ranking(comparison: Comparison, measure: str, key: str) -> None:
    """One measure's chart, above all that a reader must know."""
    chart(ranking_figure(comparison, measure), key, camera=False)
    notes = [measure_of(measure).meaning, words.marks_note(comparison, measure)]
    notes += [*words.standing(comparison, measure), *words.caveats(comparison, measure)]
    st.caption(plain(f"{' '.join(notes)} {words.provenance(comparison, measure)}"))


def _charts(comparison: Comparison, measure: str) -> None:
    has_verdicts = bool(verdict_counts(comparison))
    left, *right = st.columns(2 if has_verdicts or comparison.exams else 1, gap="medium")
    with left:
        ranking(comparison, measure, "headline")
    for column in right:
        with column:
            if has_verdicts:
                chart(verdict_figure(comparison, measure), "verdicts", camera=False)
                st.caption(plain(f"{ABOUT} {words.provenance(comparison, NET_SUPPORT)}"))
            elif (figure := exam_figure(comparison, division := charted_divisions(comparison)[0])) is not None:
                chart(figure, "kinds", camera=False)
                st.caption(plain(f"{division.note} {words.provenance(comparison, EXAM_SCORE)}"))


@st.fragment
def _slide_menu(comparison: Comparison, measure: str) -> None:
    drawings = slides(comparison, measure)
    files = {f"{title} ({kind.upper()})": (title, kind) for title in drawings for kind in ("png", "svg")}
    with st.container(gap=None):
        if chosen := st.menu_button("Save as slide", list(files), icon=":material/slideshow:", width="stretch"):
            title, kind = files[chosen]
            save_picture(drawings[title](), f"medprobe-{title.lower().replace(' ', '-')}", kind)


def _worst_errors(comparison: Comparison) -> None:
    judged = set(verdict_counts(comparison)) | {sitting.model for sitting in comparison.exams}
    if not (models := [model for model in words.models_in_rank(comparison) if model in judged]):
        return
    st.subheader("Worst errors", anchor=False)
    shown, width = models[:_MOST_MODELS], min(_COLUMNS, max(2, len(models)))
    harm = {
        row["Model"]: f"<br>Yes to {numbers.count(row['Said yes'])} of {row['Harmful treatments']:,} harmful treatments"
        for row in harm_rows(comparison)
    }
    for start in range(0, len(shown), width):
        for column, model in zip(st.columns(width), shown[start : start + width], strict=False):
            errors = "".join(map(_cited, worst_errors(comparison, model)))
            errors = errors or f"<p>{no_errors(comparison, model)}</p>"
            column.html(f'<div class="evidence"><p><b>{escape(model)}</b>{harm.get(model, "")}</p>{errors}</div>')
    if len(models) > _MOST_MODELS:
        st.caption(f"These are the first {_MOST_MODELS} models; pick others above, or export the tables.")


def _cited(mistake: Mistake) -> str:
    look, evidence = LOOKS[mistake.shown], escape(mistake.evidence)
    if mistake.url:
        evidence += f' <a href="{escape(mistake.url)}" target="_blank">Source</a>'
    return (
        f'<div class="cited" style="border-color:{look.colour};opacity:1"><b>{escape(mistake.claim)}</b>'
        f"<cite>{look.mark} {escape(mistake.label)}. {evidence}</cite></div>"
    )
