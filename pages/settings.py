"""Settings: models, data, and preparing a demo."""

import streamlit as st

from medprobe import __version__
from medprobe.files.folders import cache, home
from pages.widgets.settings import demo as settings_demo
from pages.widgets.settings import literature as settings_literature
from pages.widgets.settings import models as settings_models
from pages.widgets.settings import references as settings_references
from pages.widgets.settings import vocabularies as settings_vocabularies
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, is_shared_server, setup_page

SECTIONS = {
    "Models": settings_models.show,
    "Literature": settings_literature.show,
    "Vocabularies": settings_vocabularies.show,
    "Reference graphs": settings_references.show,
    "Prepare demo": settings_demo.show,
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
