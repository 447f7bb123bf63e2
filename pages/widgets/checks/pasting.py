"""The one box for pasted text, and the way from that text to its claims."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.extraction.files.claims import read_answer
from medprobe.extraction.reading import Reading
from medprobe.models.registry import known_models, open_model
from medprobe.models.remote.model import RemoteModel
from medprobe.report.answer.words import PATIENT_WARNING
from medprobe.runs.answers import helper_for
from medprobe.vocabulary.lookup import is_ready
from pages.widgets.shared.model_picker import key_input
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, session_keys

_READER = "paste.reader"
_CHECKED = "paste.checked"
_RULES = "medprobe's rules"


@dataclass(frozen=True, slots=True)
class Pasted:
    reading: Reading
    author: str


def paste_box(
    key: str,
    label: str,
    button: str,
    placeholder: str,
    check: Callable[[Pasted], None],
    *,
    height: int = 96,
    beside: Callable[[], str] | None = None,
) -> None:
    """`check` gets what was read, once the button is pressed. `beside` draws a box for the question, and gives it."""
    box, side = st.columns([5, 1], vertical_alignment="bottom")
    box, asked = box.columns([3, 2]) if beside else (box, box)
    text = box.text_area(label, key=f"{key}.text", height=height, label_visibility="collapsed", placeholder=placeholder)
    with asked:
        question = beside() if beside else None
    with side:
        submitted = st.button(button, type="primary", width="stretch")
        with st.popover("Options", width="stretch"):
            concept, author = _options(key)
    _say_where_it_goes()
    if submitted:
        with friendly_errors():
            pasted = Pasted(read_text(text, concept, question), author)
            st.session_state[_CHECKED] = st.session_state.get(_CHECKED, 0) + 1
            check(pasted)


def _options(page: str) -> tuple[str, str]:
    # The fields empty with each check, so that what was said of one text never passes to the next.
    key = f"{page}.{st.session_state.get(_CHECKED, 0)}"
    concept = st.text_input(
        "What is it about?", key=f"{key}.concept", max_chars=MAX_TERM_LENGTH, placeholder="Taken from the text"
    )
    author = st.text_input("Which chatbot wrote it?", key=f"{key}.author", max_chars=100, placeholder="For the record")
    # The small local models read worse than the rules do.
    capable = [name for name in known_models() if not name.startswith("local:")]
    st.selectbox(
        "Who reads it?",
        [_RULES, *capable],
        key=_READER,
        help="A chat model that you added in Settings can find the claims, and read the sources' passages on them.",
    )
    return concept, author


def _chosen_model() -> str | None:
    name: str = st.session_state.get(_READER, _RULES)
    return None if name == _RULES else name


def _say_where_it_goes() -> None:
    """Outside the options, so that it is in view whenever the button is."""
    st.caption(f":material/privacy_tip: {PATIENT_WARNING}")
    if name := _chosen_model():
        with friendly_errors():
            if isinstance(model := open_model(name, keys=session_keys()), RemoteModel):
                notice = f"The whole text, its claims and passages from your sources go to {model.endpoint} ({name})."
                st.warning(plain(notice), icon=":material/cloud_upload:")
                if model.lacks_key:
                    key_input(model.endpoint, f"{_READER}.key")


def chosen_checks() -> dict[str, str]:
    """The model that finds the claims also reads their passages."""
    return {"reader": name} if (name := _chosen_model()) else {}


def read_text(text: str, concept: str | None, question: str | None = None) -> Reading:
    waiting = "Reading the text" if is_ready() else "Getting the medical vocabularies ready, which is needed only once"
    with st.spinner(waiting, show_time=True):
        return read_answer(text, concept or None, helper_for(_chosen_model(), keys=session_keys()), question)
