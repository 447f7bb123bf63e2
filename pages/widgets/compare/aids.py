"""Whether help makes a model better: the effects of aids."""

from collections.abc import Sequence

import streamlit as st

from medprobe.compare import aid_words
from medprobe.compare.aids import AidEffect
from medprobe.compare.comparison import stored_effects
from medprobe.compare.figures.aids import aid_figure
from medprobe.compare.figures.slides import aid_slide
from medprobe.compare.records import Comparison
from pages.widgets.checks.verdict import headline
from pages.widgets.compare.parts import chart, table
from pages.widgets.shared.pictures import save_picture
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors

_SHARES = ("Without", "With", "Difference", "95% low", "95% high")


def aids_section(comparison: Comparison) -> None:
    """The compared models' effects or, if they have none, whichever are stored."""
    if effects := comparison.aids or stored_effects():
        effects_chart(effects, "aids")
    # Loaded only now, so that the chart does not wait for it.
    from pages.widgets.compare.aid_trial import trial

    st.subheader("Try an aid on a model", anchor=False)
    with friendly_errors():
        trial()
    table("Every effect", aid_words.effect_rows(effects), _SHARES)
    st.caption(plain(" ".join(aid_words.methods(effects))))


def effects_chart(effects: Sequence[AidEffect], key: str) -> None:
    lead, saving = st.columns([5, 1], vertical_alignment="center")
    with lead:
        headline(aid_words.headline(effects))
    chart(aid_figure(effects), key, camera=False)
    st.caption(plain(" ".join([aid_words.MEANING, *aid_words.notes(effects), aid_words.source_line(effects)])))
    with saving:
        _slide_menu(effects)


@st.fragment
def _slide_menu(effects: Sequence[AidEffect]) -> None:
    with st.container(gap=None):
        if kind := st.menu_button(
            "Save as slide", ["PNG", "SVG"], key="aids.slide", icon=":material/slideshow:", width="stretch"
        ):
            save_picture(aid_slide(effects), "medprobe-effect-of-aids", kind.lower())
