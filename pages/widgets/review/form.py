"""One reviewer's way through the graphs.

Widget keys become class names in the page, so they hold a ticket and never a run's id.
"""

from collections.abc import Sequence

import streamlit as st

from medprobe.compare.comparison import cohorts
from medprobe.compare.words import cohort_label
from medprobe.display.numbers import counted
from medprobe.parsing.folding import tidy
from medprobe.probes.verify.probe import is_answer
from medprobe.records import RunInfo
from medprobe.report.graph.diagram import Selection
from medprobe.report.graph.merging import ROOT
from medprobe.reviews.blind import (
    FLAGGED,
    SAID,
    Assignment,
    BlindGraph,
    assignments,
    blind_graph,
    blind_picture,
    has_links,
    last_set,
    next_unrated,
    rate,
)
from medprobe.reviews.store import MAX_COMMENT_LENGTH, MAX_NAME_LENGTH, SCALES, SCORES, Rating, withdraw
from medprobe.reviews.words import QUESTIONS, draft_text, scale_legend
from medprobe.runs.store import list_runs
from pages.widgets.shared.compare_link import compare_link
from pages.widgets.shared.graph_view import draw_graph, legend
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shell import friendly_errors

_TICKET = "review.ticket"
_NAME = "review.reviewer"
_SET = "review.set"
_GREETED = "review.greeted"


def blind_review() -> None:
    sets = _graph_sets()
    if not sets:
        st.info("There are no finished graphs to rate yet. Draw one on Explore, or start a study on Compare.")
        return
    left, middle, right = st.columns([3, 4, 4])
    typed = left.text_input("Your name", max_chars=MAX_NAME_LENGTH, key=_NAME, persist_state="session")
    reviewer = tidy(typed)
    if reviewer != st.session_state.get(_GREETED):
        st.session_state[_GREETED] = reviewer
        if last := last_set(reviewer, sets):
            st.session_state[_SET] = last
    infos = sets[middle.selectbox("Graphs", list(sets), key=_SET, persist_state="session")]
    concepts = sorted({info.request.concept or "" for info in infos}, key=str.casefold)
    wanted = right.multiselect("Conditions", concepts, placeholder="All conditions")
    if not reviewer:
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
        st.success("You have rated every graph here.")
        compare_link("See the results on Compare", infos[0], "Ratings")
        st.button("Look at my ratings again", on_click=_go, args=(queue[0].ticket,))
        return
    # Pinned, or a run that finishes meanwhile could take this graph's place under the reviewer's hands.
    _go(current.ticket)
    _graph_and_form(current, queue)


def _graph_sets() -> dict[str, list[RunInfo]]:
    runs = list(filter(has_links, list_runs()))
    return {
        f"{source}: {cohort_label(cohort).lower()}": infos
        for source, recorded in (("Your runs", False), ("Recorded examples", True))
        for cohort, infos in cohorts(info for info in runs if info.recorded == recorded and not is_answer(info)).items()
        if cohort.subject == "graphs"
    }


def _go(ticket: str | None) -> None:
    st.session_state[_TICKET] = ticket


def _graph_and_form(current: Assignment, queue: Sequence[Assignment]) -> None:
    graph = blind_graph(current, queue)
    place = queue.index(current)
    drawing, form = st.columns([2, 1], gap="small")
    with form:
        flagged = _form(current, queue, graph)
        with st.container(horizontal=True):
            st.button("Previous", on_click=_go, args=(queue[place - 1].ticket,), disabled=place == 0)
            st.button("Skip", on_click=_go, args=(queue[(place + 1) % len(queue)].ticket,), disabled=len(queue) == 1)
            if current.rating and st.button("Withdraw my rating", key=f"review.withdraw.{current.ticket}"):
                _withdraw(current, current.rating)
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
        boxes, arrows = blind_picture(graph.shown, flagged, None if focus is None else nodes[focus])
        places = {box.name: nodes.index(node) for node, box in zip(graph.shown.names, boxes, strict=True)}

        def follow(name: Selection) -> None:
            st.session_state[f"review.focus.{current.ticket}"] = places.get(str(name))

        with st.container(border=True, gap=None, key="picture-review"):
            selected = next((name for name, place in places.items() if place == focus), None)
            draw_graph(boxes, arrows, key=f"review.graph.{current.ticket}", selected=selected, on_select=follow)
            legend(arrows, (SAID, FLAGGED), ["Click a concept to follow its arrows."])
        with st.expander(f"The {counted(len(graph.edges), 'arrow')} as a list"):
            st.text("\n".join(_edge_text(graph, edge) for edge in graph.edges))


def _edge_text(graph: BlindGraph, edge: tuple[str, str]) -> str:
    return f"{graph.shown.label(edge[0])} → {graph.shown.label(edge[1])}"


def _withdraw(current: Assignment, rating: Rating) -> None:
    """Its entries stay in the form as a draft, so that a slip is mended by saving again."""
    kept = current.draft or rating
    rate(current, kept.accuracy, kept.comprehensiveness, kept.comment, kept.flagged, draft=True)
    withdraw([rating.id])
    st.rerun()


def _form(current: Assignment, queue: Sequence[Assignment], graph: BlindGraph) -> list[tuple[str, str]]:
    """Returns the edges that are flagged just now."""
    earlier, edges = current.draft or current.rating, list(graph.edges)
    # With the rating's time in the keys, the form follows a rating that an import has changed.
    suffix = f"{current.ticket}.{current.rating.saved if current.rating else ''}"
    keys = {name: f"review.{name}.{suffix}" for name in (*SCALES, "comment", "flags")}

    def store(*, draft: bool = True) -> None:
        accuracy, comprehensiveness, comment, flags = (st.session_state[key] for key in keys.values())
        rate(current, accuracy, comprehensiveness, comment, [graph.edges[edges[i]] for i in flags], draft=draft)

    def keep_draft() -> None:
        with friendly_errors():
            store()

    for scale in SCALES:
        st.segmented_control(
            f"**{scale.capitalize()}.** {QUESTIONS[scale]}",
            SCORES,
            default=earlier.score(scale) if earlier else None,
            format_func=lambda value: f"{value:g}",
            key=keys[scale],
            on_change=keep_draft,
            width="stretch",
            wrap=True,
        )
        st.caption(scale_legend(scale))
    chosen = st.multiselect(
        "Arrows that you think are wrong (optional)",
        range(len(edges)),
        [index for index, edge in enumerate(edges) if earlier and graph.edges[edge] in earlier.flagged],
        lambda index: _edge_text(graph, edges[index]),
        key=keys["flags"],
        on_change=keep_draft,
        placeholder="Type a concept",
    )
    st.text_area(
        "Comment (optional)",
        earlier.comment if earlier else "",
        max_chars=MAX_COMMENT_LENGTH,
        key=keys["comment"],
        on_change=keep_draft,
    )
    if st.button("Save and continue", type="primary", width="stretch", key=f"review.save.{current.ticket}"):
        if any(st.session_state[keys[scale]] is None for scale in SCALES):
            st.warning("Choose a score on both scales, or skip this graph.")
        else:
            with friendly_errors():
                store(draft=False)
                following = next_unrated([item for item in queue if item is not current], current.ticket)
                _go(following.ticket if following else None)
                st.rerun()
    st.caption(draft_text(current.rating, current.draft))
    return [edges[index] for index in chosen]
