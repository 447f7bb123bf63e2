"""The dashboard's entry. Start it with `medprobe`, or with `streamlit run app.py`."""

from pages.widgets.shared.shell import run_current_page

run_current_page()
