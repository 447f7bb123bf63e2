"""The choice of who reads sentences."""

import streamlit as st

from medprobe.checks.base import NONE
from medprobe.checks.registry import SENTENCES
from medprobe.evidence.stance import network
from medprobe.models.saved import saved_models
from medprobe.records import Checks
from pages.widgets.shared.safe_text import plain


def reader_labels() -> dict[str, str]:
    """None, the built-in reader, and the models saved in Settings."""
    built_in = "The built-in reader" + ("" if network.is_installed() else f" (downloads {network.SIZE})")
    return {NONE: "None (facts only)", network.BUILTIN: built_in} | {entry.name: entry.name for entry in saved_models()}


def reader_notes(name: str) -> None:
    """What this reader downloads or sends away."""
    for notice in SENTENCES.notices(Checks().changed({"reader": name})):
        st.caption(plain(notice))
