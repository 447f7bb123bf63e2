"""Models side by side, and whether their differences are real."""

import streamlit as st

from medprobe.studies.store import list_studies
from pages.widgets.compare.choice import choose_comparison
from pages.widgets.compare.sections import show_sections
from pages.widgets.shared.shell import friendly_errors, setup_page

setup_page("Compare")
with friendly_errors():
    running = any(study.state == "running" for study in list_studies())
    if running and "compare.study" not in st.session_state:
        st.session_state["compare.study"] = True
    if st.session_state.get("compare.runs") != (chosen := st.query_params.get("runs")):
        # A study has ended and opened its results, so the form makes way for them.
        st.session_state["compare.runs"], st.session_state["compare.study"] = chosen, running
    form = st.expander("Compare your own models", key="compare.study", on_change="rerun", icon=":material/add:")
    if form.open:
        from pages.widgets.compare.study_form import study_form

        with form:
            study_form()
with friendly_errors():
    show_sections(choose_comparison())
