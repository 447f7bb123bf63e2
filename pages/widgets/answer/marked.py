"""The marked text, in which a click chooses a claim."""

from collections.abc import Callable

import streamlit as st

from medprobe.report.answer.marking import STYLE

_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector("#text");
  const focused = parentElement.activeElement?.dataset.row;
  root.innerHTML = data;
  root.querySelector(`[data-row="${focused}"]`)?.focus({ preventScroll: true });
  root.onclick = (event) => {
    const mark = event.target.closest("[data-row]");
    if (!mark) return;
    event.preventDefault();
    setTriggerValue("opened", mark.dataset.row);
  };
}
"""


def marked_text(html: str, key: str, on_open: Callable[[int], None]) -> None:
    """`html` must come from `report.answer.marking`, which escapes the user's text."""

    def opened() -> None:
        if (row := st.session_state[key].get("opened")) and str(row).isdecimal():
            on_open(int(row))

    component = st.components.v2.component("marked_answer", html='<div id="text"></div>', css=STYLE, js=_SCRIPT)
    component(key=key, data=html, on_opened_change=opened)
