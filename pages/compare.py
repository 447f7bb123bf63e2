"""Which model is better, and whether the difference is real."""

import streamlit as st

from pages.widgets.compare.choice import choose_comparison
from pages.widgets.compare.sections import show_sections
from pages.widgets.compare.studies import exam_button, follow_studies, study_panel
from pages.widgets.shared.shell import friendly_errors, setup_page

setup_page("Compare")
row = st.container(horizontal=True)
with row, friendly_errors():
    is_open = study_panel()
with friendly_errors():
    follow_studies()
with friendly_errors():
    comparison = choose_comparison()
    if not is_open:
        with row:
            exam_button(comparison)
    show_sections(comparison)
