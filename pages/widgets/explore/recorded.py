"""The recorded concepts, which open at once and need no model."""

from collections.abc import Iterable

import streamlit as st

from medprobe.models.registry import BEST_MODEL
from medprobe.parsing.folding import fold
from medprobe.probes.registry import GRAPH
from medprobe.runs.examples import recorded_runs
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import run_menu, show_run


def _examples(model: str | None) -> dict[str, str]:
    """A run's id by concept: this model's if it was recorded, and otherwise the best built-in model's."""
    infos = GRAPH.runs_in(info for info in recorded_runs().values() if not info.request.aid)
    models = [model, BEST_MODEL, *(info.request.model for info in infos)]
    infos.sort(key=lambda info: (models.index(info.request.model), info.request.size != "medium"))
    return dict(sorted({info.request.concept or "": info.id for info in reversed(infos)}.items()))


def recorded_menu(model: str) -> None:
    if run_id := run_menu("Recorded concepts", "explore.recorded", _examples(model), "Or open a recorded one"):
        show_run(run_id)
        st.rerun()


def recorded_button(names: Iterable[str]) -> None:
    """Leads to a recorded graph of the concept that has these names, if there is one."""
    examples = {fold(concept): run_id for concept, run_id in _examples(None).items()}
    if run_id := next(filter(None, (examples.get(fold(name)) for name in names)), None):
        st.button("See a model's recorded graph", icon=":material/hub:", on_click=show_run, args=(run_id,))


def recorded_offer(model: str | None) -> None:
    """In place of a graph that could not be had."""
    st.markdown("**These concepts are recorded. They open at once, with no model and no network.**")
    with st.container(horizontal=True, gap="xsmall"):
        for concept, run_id in _examples(model).items():
            if st.button(plain(concept), key=f"explore.offer.{run_id}"):
                show_run(run_id)
                st.rerun()
