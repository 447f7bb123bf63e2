"""One exam: its score, its worst errors and every answer."""

import streamlit as st

from medprobe.display.style import PLOTLY_CONFIG
from medprobe.probes.exam.probe import EXAM, answered, is_quiz, is_whole, marks_of
from medprobe.records import Run
from medprobe.report.exam import words
from medprobe.report.exam.sections import question_table, score_figure, score_table
from medprobe.runs.store import Activity
from pages.widgets.checks.heading import notices, title_row
from pages.widgets.checks.results import show_block
from pages.widgets.checks.verdict import headline
from pages.widgets.exam.quiz import question_list
from pages.widgets.shared.compare_link import compare_link
from pages.widgets.shared.exports import run_exports
from pages.widgets.shared.run_status import show_activity
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import on_show


def viewer(activity: Activity) -> None:
    run = on_show(activity)
    with title_row(run):
        if is_quiz(request := run.info.request):
            back = {"map": request.concept or ""}
            st.page_link("pages/explore.py", label="The sources' map", icon=":material/hub:", query_params=back)
        else:
            compare_link("Compare models", run.info)
        run_exports(run)
    notices(run, activity.info)
    show_activity(activity)
    headline(words.lead(run))
    st.markdown(plain(" ".join(words.details(run))))
    if is_quiz(run.info.request):
        question_list(run)
    elif is_whole(run):
        _results(run)
    st.caption(plain(EXAM.full_methods(run.info.request)))


def _results(run: Run) -> None:
    scores, errors = st.columns([3, 2], gap="large")
    if figure := score_figure(run):
        scores.plotly_chart(figure, config=PLOTLY_CONFIG, key="exam.scores")
    with errors:
        _worst_errors(run)
    show_block(score_table(run), "exam.table")
    if wrong := words.errors(run):
        show_block(question_table("Wrong answers, the gravest first", wrong, folded=True), "exam.wrong")
    show_block(question_table("Every question", answered(run), folded=True), "exam.questions")


def _worst_errors(run: Run) -> None:
    worst = words.worst_errors(run)
    st.subheader("Worst errors" if worst else words.no_wrong_answer(marks_of(run)), anchor=False)
    for error in worst:
        with st.container(gap="xxsmall"):
            st.markdown(f"{plain(error.question)} **It said {error.answer}.**")
            st.caption(plain(f"{error.why} ({error.source})"))
            if error.url:
                st.link_button("Source", error.url, type="tertiary", key=f"exam.source.{error.question}")
