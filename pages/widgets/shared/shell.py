"""What all pages share: navigation, the notice, this session's keys, and errors in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from medprobe.errors import MedprobeError, describe
from medprobe.models.remote.presets import is_loopback
from pages.server.login import LOGIN_IN_FORCE, SIGNED_IN
from pages.server.preload import wait_for_preloading
from pages.widgets.shared.indexing import indexing_status
from pages.widgets.shared.pictures import page_scripts
from pages.widgets.shared.safe_text import plain

NOTICE = "medprobe evaluates language models. It is not medical advice."

_FOLDER = Path(__file__).resolve().parents[2]
_ICONS = {
    "Explore": "hub",
    "Check an answer": "fact_check",
    "Associations": "join_inner",
    "Literature": "library_books",
    "Compare": "bar_chart",
    "Review": "rate_review",
    "Runs": "history",
    "Settings": "settings",
}


def run_current_page() -> None:
    """The whole of one script run."""
    wait_for_preloading()
    page = _navigation()
    with friendly_errors():
        page.run()


def setup_page(title: str) -> None:
    """Called first by every page; draws the heading."""
    if not st.session_state.get("shell.navigated"):
        # A deep link that is a server's first request runs the page without the entry script.
        _navigation()
        st.rerun()
    st.set_page_config(page_title=f"{title} · medprobe")
    if is_shared_server() and not LOGIN_IN_FORCE.is_set():
        st.error(
            "Other computers can reach this server, so it needs a login; start it with `medprobe dashboard --host`."
        )
        st.stop()
    st.html(Path(__file__).with_name("style.css"))
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute", key="masthead"):
        if LOGIN_IN_FORCE.is_set():
            st.html(SIGNED_IN, unsafe_allow_javascript=True)
        st.html(page_scripts(), unsafe_allow_javascript=True)
        st.title(title, anchor=False, width="content")
        st.caption(NOTICE, width="content")
        indexing_status()


def session_keys() -> dict[str, str]:
    """The keys typed in this browser session, by server address. They live in memory only."""
    keys: dict[str, str] = st.session_state.setdefault("shell.keys", {})
    return keys


def is_shared_server() -> bool:
    """Whether visitors may be other people, who must not name this server's paths or a model's address."""
    return LOGIN_IN_FORCE.is_set() or not is_loopback(st.get_option("server.address") or "")


def is_dark() -> bool:
    return st.context.theme.type == "dark"


@contextmanager
def friendly_errors() -> Iterator[None]:
    """Show a failure inside the block as its one sentence, and go on after the block."""
    try:
        yield
    except (MedprobeError, OSError) as error:
        st.error(plain(describe(error)), icon=":material/error:")


def _navigation() -> StreamlitPage:
    st.session_state["shell.navigated"] = True
    # Before the pages, or the browser fetches the page's own icon from a font server.
    st.set_page_config(page_icon=Path(__file__).with_name("icon.svg"), layout="wide")
    pages = [
        st.Page(_FOLDER / f"{name.split()[-1].lower()}.py", title=name, icon=f":material/{_ICONS[name]}:")
        for name in _ICONS
    ]
    # Compare and Runs lead to it.
    pages.append(st.Page(_FOLDER / "exam.py", title="Exam", visibility="hidden"))
    return st.navigation(pages, position="top")
