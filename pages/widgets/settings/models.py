"""The Models section of Settings."""

from functools import partial

import streamlit as st

from medprobe.errors import InputError
from medprobe.models.connection import check_connection
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import BUILT_IN_MODELS, address_of, find_model, known_models, open_entry
from medprobe.models.remote.model import RemoteModel
from medprobe.models.remote.presets import PRESETS
from medprobe.models.saved import ModelEntry, forget_model, model_entry, save_model
from medprobe.progress import Progress
from pages.widgets.shared.confirm import confirm
from pages.widgets.shared.model_picker import key_input, model_label
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors, is_shared_server, session_keys
from pages.widgets.shared.tasks import task_button

_TITLES = {**{name: preset.title for name, preset in PRESETS.items()}, "local": "A Hugging Face model on this computer"}


def show() -> None:
    listed, adding = st.columns(2, gap="large")
    with adding:
        st.subheader("Add a model", anchor=False)
        if is_shared_server():
            st.info("This server is shared, so only the person who runs it can add or remove models.")
        else:
            with friendly_errors():
                _add_model()
    with listed:
        st.subheader("Your models", anchor=False)
        for name in known_models():
            with st.container(border=True), friendly_errors():
                _model_card(find_model(name))


def _model_card(entry: ModelEntry) -> None:
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f"**{plain(model_label(entry.name))}**")
        if entry.name not in BUILT_IN_MODELS and not is_shared_server():
            remove = partial(forget_model, entry.name)
            confirm("Remove", f"remove.{entry.name}", "Its runs are kept.", f"Remove {entry.name}", remove)
    if entry.backend == "local":
        _local_model(entry)
        return
    address = address_of(entry)
    st.caption(plain(f"Questions go to {address}. {_key_state(entry)}"))
    key_input(address, f"key.{entry.name}")
    if st.button("Test connection", key=f"test.{entry.name}"):
        _test(entry)


def _local_model(entry: ModelEntry) -> None:
    model = LocalModel(entry.model)

    def fetch(progress: Progress) -> str:
        model.warm(progress)
        return "The model is downloaded and loaded."

    notice = model.download_notice()
    st.caption(plain(notice or "Downloaded. It runs on this computer and needs no network or key."))
    if notice:
        task_button("Download", f"download {entry.name}", fetch, icon=":material/download:")


def _key_state(entry: ModelEntry) -> str:
    preset, address = PRESETS[entry.backend], address_of(entry)
    if address in session_keys():
        return "It uses the key that you entered in this session."
    return f"It uses the key in {preset.key_variable}." if preset.key_for(address, None) else "It has no key."


def _add_model() -> None:
    backend = st.selectbox("Provider", list(_TITLES), format_func=_TITLES.__getitem__)
    if backend == "local":
        source = st.text_input("Hugging Face name or folder", placeholder="HuggingFaceTB/SmolLM2-360M-Instruct")
        if st.button("Add model", type="primary"):
            _save(model_entry(backend, source))
        return
    address = st.text_input(
        "Address",
        PRESETS[backend].configured_address() or "",
        key=f"new.address.{backend}",
        placeholder="https://NAME.openai.azure.com/openai/v1" if backend == "azure" else None,
    )
    # One field for each address, so that a key typed for one server is never sent to the next.
    typed = st.text_input(
        "API key, if the server needs one",
        key=f"new.key.{address}",
        type="password",
        autocomplete="off",
        help=f"Held in memory for this browser tab only. To keep it, set {PRESETS[backend].key_variable} instead.",
    )
    offered = st.session_state.setdefault("new.offered", {})
    label = "Deployment name" if backend == "azure" else "Model name"
    name: str | None
    if address in offered:
        name = st.selectbox(label, offered[address], index=None, key=f"new.offer.{backend}", accept_new_options=True)
    else:
        # Not a menu, which drops what was typed unless Enter is pressed.
        hint = "Type a name, or list the server's models"
        name = st.text_input(label, key=f"new.name.{backend}", placeholder=hint).strip()
    with st.container(horizontal=True):
        add, test, listing = (
            st.button("Add model", type="primary"),
            st.button("Test connection", key="new.test"),
            st.button("List the server's models"),
        )
    if not (add or test or listing):
        return
    if not name and not listing:
        raise InputError("The model needs a name; type one, or list the server's models and choose.")
    entry = model_entry(backend, name or "any", address)
    if typed.strip():
        session_keys()[address_of(entry)] = typed.strip()
    if add:
        _save(entry)
    elif test:
        _test(entry)
    else:
        offered[address] = _offered(entry)
        st.toast(f"Models found: {len(offered[address]):,}. Choose one under Model name.")
        st.rerun()


def _offered(entry: ModelEntry) -> list[str]:
    model = open_entry(entry, keys=session_keys())
    with st.spinner("Asking the server for its models"):
        names = model.offered_models() if isinstance(model, RemoteModel) else []
    if not names:
        raise InputError("The server lists no models; check the address, or type the model's name.")
    return names


def _save(entry: ModelEntry) -> None:
    save_model(entry)
    st.success(plain(f"{entry.name} is now in every model menu."), icon=":material/check_circle:")


def _test(entry: ModelEntry) -> None:
    line = st.empty()

    def waiting(stage: str, done: int, total: int | None) -> None:
        line.caption(plain(stage or "Asking one short question …"))

    waiting("", 0, None)
    try:
        result = check_connection(open_entry(entry, keys=session_keys()), waiting)
    finally:
        line.empty()
    st.success(plain(result), icon=":material/check_circle:")
