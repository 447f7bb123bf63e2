"""Asking before something is removed."""

from collections.abc import Callable

import streamlit as st

from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors


def confirm(label: str, key: str, consequence: str, confirmation: str, action: Callable[[], object]) -> None:
    """`key` names the item. The open menu belongs to it, and so cannot pass to the item that takes its place."""

    def close() -> None:
        st.session_state[f"{key}.menu"] = False

    menu = st.popover(label, key=f"{key}.menu", on_change="rerun")
    if menu.open:
        menu.caption(consequence)
        menu.button(plain(confirmation), key=key, type="primary", on_click=close)
    elif st.session_state.get(key):
        with friendly_errors():
            action()
            st.rerun()
