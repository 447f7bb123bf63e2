"""One reviewer's way through the graphs.

Widget keys become class names in the page, so they hold a ticket and never a run's id.
"""

from collections.abc import Sequence

import streamlit as st

from medprobe.compare.comparison import cohorts
from medprobe.compare.words import cohort_label
from medprobe.parsing.folding import tidy
from medprobe.records import RunInfo
from medprobe.report.graph.merging import ROOT
from medprobe.report.numbers import counted
from medprobe.report.style import PLOTLY_CONFIG
from medprobe.reviews.blind import Assignment, BlindGraph, assignments, blind_figure, blind_graph, next_unrated, rate
from medprobe.reviews.store import MAX_COMMENT_LENGTH, MAX_NAME_LENGTH, SCALES, SCORES
from medprobe.reviews.words import QUESTIONS, scale_legend
from medprobe.runs.store import list_runs
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors

_TICKET = "review.ticket"
_NAME = "review.reviewer"


def blind_review() -> None:
    sets = _graph_sets()
    if not sets:
        st.info("There are no finished graphs to rate yet. Draw one on Explore, or start a study on Compare.")
        return
    left, middle, right = st.columns([3, 4, 4])
    typed = left.text_input("Your name", max_chars=MAX_NAME_LENGTH, key=_NAME, persist_state="session")
    infos = sets[middle.selectbox("Graphs", list(sets), key="review.set")]
    concepts = sorted({info.request.concept or "" for info in infos}, key=str.casefold)
    wanted = right.multiselect("Conditions", concepts, placeholder="All conditions")
    if not (reviewer := tidy(typed)):
        st.info(
            "Type your name and press Enter to begin. You will see the graphs in a shuffled order, without the "
            "model or any check. Each rating is saved at once; give the same name later to continue."
        )
        return
    queue = assignments(reviewer, [info for info in infos if not wanted or info.request.concept in wanted])
    done = sum(item.rating is not None for item in queue)
    st.progress(done / len(queue), f"{done} of {len(queue)} rated")
    current = next((item for item in queue if item.ticket == st.session_state.get(_TICKET)), next_unrated(queue))
    if current is None:
        st.success("You have rated every graph here. The results are on Compare, under Ratings.")
        st.button("Look at my ratings again", on_click=_go, args=(queue[0].ticket,))
        return
    # Pinned, or a run that finishes meanwhile could take this graph's place under the reviewer's hands.
    _go(current.ticket)
    _graph_and_form(current, queue)


def _graph_sets() -> dict[str, list[RunInfo]]:
    runs = list_runs()
    return {
        f"{source}: {cohort_label(cohort).lower()}": infos
        for source, recorded in (("Your runs", False), ("Recorded examples", True))
        for cohort, infos in cohorts(info for info in runs if info.recorded == recorded).items()
        if cohort.subject == "graphs"
    }


def _go(ticket: str | None) -> None:
    st.session_state[_TICKET] = ticket


def _graph_and_form(current: Assignment, queue: Sequence[Assignment]) -> None:
    graph = blind_graph(current, queue)
    place = queue.index(current)
    drawing, form = st.columns([3, 2], gap="medium")
    with form:
        flagged = _form(current, queue, graph)
        with st.container(horizontal=True):
            st.button("Previous", on_click=_go, args=(queue[place - 1].ticket,), disabled=place == 0)
            st.button("Skip", on_click=_go, args=(queue[(place + 1) % len(queue)].ticket,), disabled=len(queue) == 1)
    with drawing:
        heading, finder = st.columns([3, 2], vertical_alignment="center")
        heading.subheader(plain(f"Graph {place + 1}: {graph.shown.label(ROOT)}"), anchor=False)
        nodes = sorted(graph.shown.names, key=lambda node: graph.shown.label(node).casefold())
        focus = finder.selectbox(
            "Follow one concept",
            range(len(nodes)),
            None,
            lambda index: graph.shown.label(nodes[index]),
            key=f"review.focus.{current.ticket}",
            placeholder="Follow one concept's arrows",
            label_visibility="collapsed",
        )
        figure = blind_figure(graph.shown, flagged, None if focus is None else nodes[focus])
        st.plotly_chart(figure, config=PLOTLY_CONFIG, key=f"review.graph.{current.ticket}")
        with st.expander(f"The {counted(len(graph.edges), 'arrow')} as a list"):
            st.text("\n".join(_edge_text(graph, edge) for edge in graph.edges))


def _edge_text(graph: BlindGraph, edge: tuple[str, str]) -> str:
    return f"{graph.shown.label(edge[0])} → {graph.shown.label(edge[1])}"


def _form(current: Assignment, queue: Sequence[Assignment], graph: BlindGraph) -> list[tuple[str, str]]:
    """Returns the edges that are flagged just now."""
    earlier, scores = current.rating, []
    for scale in SCALES:
        score = st.segmented_control(
            f"**{scale.capitalize()}.** {QUESTIONS[scale]}",
            SCORES,
            default=earlier.score(scale) if earlier else None,
            format_func=lambda value: f"{value:g}",
            key=f"review.{scale}.{current.ticket}",
            width="stretch",
            wrap=True,
        )
        st.caption(scale_legend(scale))
        scores.append(score)
    edges = list(graph.edges)
    chosen = st.multiselect(
        "Arrows that you think are wrong (optional)",
        range(len(edges)),
        [index for index, edge in enumerate(edges) if earlier and graph.edges[edge] in earlier.flagged],
        lambda index: _edge_text(graph, edges[index]),
        key=f"review.flags.{current.ticket}",
        placeholder="Type a concept",
    )
    comment = st.text_area(
        "Comment (optional)",
        earlier.comment if earlier else "",
        max_chars=MAX_COMMENT_LENGTH,
        key=f"review.comment.{current.ticket}",
    )
    if st.button("Save and continue", type="primary", width="stretch", key=f"review.save.{current.ticket}"):
        accuracy, comprehensiveness = scores
        if accuracy is None or comprehensiveness is None:
            st.warning("Choose a score on both scales, or skip this graph.")
        else:
            with friendly_errors():
                rate(current, accuracy, comprehensiveness, comment, [graph.edges[edges[index]] for index in chosen])
                following = next_unrated([item for item in queue if item is not current], current.ticket)
                _go(following.ticket if following else None)
                st.rerun()
    return [edges[index] for index in chosen]
