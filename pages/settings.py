"""Settings: models, data, and preparing a demo."""

import streamlit as st

from medprobe import __version__
from medprobe.files.folders import cache, home
from pages.widgets.settings import demo, evidence, literature, models, references, vocabularies
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, is_shared_server, setup_page

SECTIONS = {
    "Models": models.show,
    "Evidence": evidence.show,
    "Literature": literature.show,
    "Vocabularies": vocabularies.show,
    "Reference graphs": references.show,
    "Prepare demo": demo.show,
}

setup_page("Settings")
asked = st.query_params.get("section")
tabs = st.tabs(list(SECTIONS), default=asked if asked in SECTIONS else None, key="settings.section", on_change="rerun")
for tab, show in zip(tabs, SECTIONS.values(), strict=True):
    if tab.open:
        with tab, friendly_errors():
            show()

folders = "" if is_shared_server() else f" Your runs and data are in {home()}. The cache, {cache()}, is safe to delete."
st.caption(plain(f"medprobe {__version__}.{folders}"))
