"""Choosing a model, with what that choice sends or downloads."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from medprobe.errors import MedprobeError
from medprobe.files.preferences import preference, set_preference
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import (
    BUILT_IN_MODELS,
    FirstChoice,
    find_model,
    first_choice,
    known_models,
    model_title,
    open_model,
)
from medprobe.models.remote.model import RemoteModel
from medprobe.models.remote.outcomes import NEEDS_KEY, REFUSED_KEY
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, is_shared_server, session_keys

_FAMILIES = {"": "Those that suit the model", "chat": "The paper's, step by step", "small": "Short, for small models"}


def model_label(name: str) -> str:
    """A model's name for a menu."""
    if name in BUILT_IN_MODELS:
        return f"{model_title(name).replace('-', ' ')} (small, local)"
    return name


def completed(typed: str) -> str:
    """The known model that a few typed letters single out. A menu's first offer is always the bare letters."""
    fitting = [name for name in known_models() if typed.strip().casefold() in model_label(name).casefold()]
    return fitting[0] if len(fitting) == 1 and ":" not in typed else typed


def pick_model(key: str, label: str = "Model", *, notes: bool = True, labelled: bool = True) -> str:
    """A menu of the known models, which remembers its choice across pages and reloads.

    With `notes=False` the caller shows `model_notes` itself, somewhere wider.
    """
    if (entered := st.session_state.get(key)) and completed(entered) != entered:
        st.session_state[key] = completed(entered)
    _drop_if_removed(key)
    last = _last_model(key)
    typed = [] if is_shared_server() else [st.session_state.get(key), last]
    names = list(dict.fromkeys([_first_choice().name, *known_models(), *filter(None, typed)]))
    if key not in st.session_state and last in names:
        st.session_state[key] = last
    name = st.selectbox(
        label,
        names,
        key=key,
        format_func=model_label,
        accept_new_options=not is_shared_server(),
        on_change=_remember,
        args=(key,),
        label_visibility="visible" if labelled else "collapsed",
        help="Add a hosted model or a model server in Settings.",
    )
    name = name if name and allowed_models([name]) else names[0]
    if notes:
        model_notes(name, key)
    return name


def _first_choice() -> FirstChoice:
    """Decided once a session, since free memory changes and the menu must not."""
    choice: FirstChoice = st.session_state.setdefault("models.first", first_choice())
    return choice


def _drop_if_removed(key: str) -> None:
    """A remembered model that has since been removed in Settings gives way to the first choice."""
    name = None if is_shared_server() else preference(key)
    if not name or name in known_models():
        return
    with suppress(MedprobeError):  # the name of a removed model at an address of its own leads nowhere
        if find_model(name) and not preference(f"{key}.listed"):
            return
    with suppress(MedprobeError):
        set_preference(key, None)
    for place in (key, f"{key}.chosen"):
        if st.session_state.get(place) == name:
            del st.session_state[place]


def _last_model(key: str) -> str | None:
    if is_shared_server():
        return st.session_state.get(f"{key}.chosen") or st.query_params.get("model")
    return st.session_state.get(f"{key}.chosen") or preference(key)


def _remember(key: str) -> None:
    """A visitor of a shared server must not choose for the others, so their choice goes into their address."""
    name = st.session_state[f"{key}.chosen"] = completed(st.session_state[key] or "")
    if is_shared_server():
        st.query_params["model"] = name
    else:
        with suppress(MedprobeError):  # a home that cannot be written, or a name that is no model's
            set_preference(key, find_model(name).name)
            set_preference(f"{key}.listed", name in known_models())


def allowed_models(names: Sequence[str]) -> list[str]:
    """Those that this visitor may ask. On a shared server a typed name could be a folder or a costly model."""
    return [name for name in names if not is_shared_server() or name in known_models()]


def model_notes(name: str, key: str) -> None:
    """Says where the questions go, and asks for a key if the provider needs one."""
    with friendly_errors():
        model = open_model(name, keys=session_keys())
        if isinstance(model, LocalModel):
            first = _first_choice()
            notes = [
                first.reason if name == first.name else "",
                "It is small, and far weaker than hosted models." if name in BUILT_IN_MODELS else "",
                model.download_notice() or "Nothing leaves this computer.",
            ]
            st.caption(plain(" ".join(notes)))
        elif isinstance(model, RemoteModel):
            st.caption(plain(f"Questions go to {model.endpoint}."))
            if model.lacks_key:
                key_input(model.endpoint, f"{key}.key")


def family_field(page: str) -> None:
    """For a form's Advanced menu, whose fields exist only while it is open."""
    st.session_state[f"{page}.family.kept"] = st.selectbox(
        "Prompts",
        list(_FAMILIES),
        list(_FAMILIES).index(chosen_family(page) or ""),
        format_func=_FAMILIES.__getitem__,
        key=f"{page}.family",
        help="Runs made with different prompts do not compare. A local model is far slower on the paper's.",
    )


def chosen_family(page: str) -> str | None:
    return st.session_state.get(f"{page}.family.kept") or None


def key_input(address: str, key: str, label: str = "API key") -> None:
    """A field whose value is kept for this browser session and this address, and never shown again."""

    def keep() -> None:
        if typed := st.session_state[key].strip():
            session_keys()[address] = typed
        st.session_state[key] = ""

    st.text_input(
        label,
        key=key,
        type="password",
        autocomplete="off",
        on_change=keep,
        placeholder="Kept for this session" if address in session_keys() else "",
        help="Held in memory for this browser tab and its runs. It is never saved.",
    )


def ask_for_keys(names: Sequence[str], place: str, failure: str = "") -> bool:
    """A field for each server that needs a key and has none, and whether there is such a server.

    That a server of the user's own wants a key, or another one, is known only from a run's `failure`.
    """
    keys = session_keys()
    models = [open_model(name, keys=keys) for name in names]
    lacking = dict.fromkeys(
        model.endpoint
        for model in models
        if isinstance(model, RemoteModel)
        and (model.lacks_key or REFUSED_KEY in failure or (NEEDS_KEY in failure and model.endpoint not in keys))
    )
    for address in lacking:
        key_input(address, f"{place}.key.{address}", plain(f"API key for {address}"))
    return bool(lacking)
