"""The sources' own map of a condition or drug. No model is asked."""

import zlib
from collections.abc import Sequence
from html import escape

import streamlit as st

from medprobe.checks.facts.topic import UNREVIEWED, Fact, look_up
from medprobe.display.numbers import counted
from medprobe.report.graph.diagram import Selection
from medprobe.report.graph.source_map import STYLES, Entry, SourceMap
from pages.widgets.checks.verdict import headline
from pages.widgets.explore.recorded import recorded_button
from pages.widgets.explore.state import COLUMNS, current_view, select, show_map
from pages.widgets.shared.graph_view import draw_graph, legend
from pages.widgets.shared.safe_text import plain
from pages.widgets.shared.shown_run import change

_LISTED = 12


def source_map(text: str) -> None:
    with st.spinner("Indexing the sources, which is done once …"):
        shown = SourceMap(look_up(text))
    edge, (nodes, edges) = current_view().edge, shown.picture()

    def clicked(selection: Selection) -> None:
        if isinstance(selection, tuple):
            select(selection)
        elif selection != shown.name:
            show_map(selection)

    with st.container(gap="xxsmall"):
        with st.container(gap="xxsmall"):
            _title(shown)
            headline(shown.lead())
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="figures"):
                _ways_on(shown)
        if shown.entries:
            picture, panel = st.columns(COLUMNS, gap="xsmall")
            with picture, st.container(border=True, gap=None, key="picture"):
                draw_graph(nodes, edges, key="explore.map", selected=edge or shown.name, on_select=clicked)
                legend(edges, STYLES, ["Click a name to walk on to it, or a mark for the citation."])
            key = f"panel-{zlib.crc32(ascii((shown.name, edge)).encode())}"
            with panel, st.container(border=True, gap="xsmall", key=key):
                if edge:
                    _link(shown, edge)
                else:
                    st.html(f'<div class="evidence facts">{_listing(shown.beside())}</div>')
                if shown.in_atlas:
                    st.caption(UNREVIEWED)
    with st.container(key="all-facts"):
        _table(shown.topic.facts)


def _title(shown: SourceMap) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key="title"):
        st.subheader(plain(shown.name[0].upper() + shown.name[1:]), anchor=False, width="content")
        st.caption("The sources' own map. No model was asked.")
        recorded_button([shown.topic.text, shown.name, *shown.topic.synonyms])


def _ways_on(shown: SourceMap) -> None:
    if not shown.topic.nearest:
        st.caption("**Draw graph** lays a model's answer over this map. The model never sees the map.")
        return
    st.caption("The nearest names that it has:", width="content")
    for name in shown.topic.nearest:
        st.button(plain(name), key=f"explore.nearest.{name}", on_click=show_map, args=(name,))


def _source(fact: Fact, text: str) -> str:
    """A link where the fact has a web address; a user's table can give any text."""
    title = escape(fact.citation or fact.source)
    if fact.url and fact.url.startswith(("https://", "http://")):
        return f'<a href="{escape(fact.url)}" title="{title}" target="_blank">{escape(text)}</a>'
    return f'<span title="{title}">{escape(text)}</span>'


def _listing(entries: dict[str, list[Entry]]) -> str:
    """Each name with the number of its citation, and then the citations."""
    cited: dict[str, tuple[int, Fact]] = {}

    def item(entry: Entry) -> str:
        fact = entry.facts[0]
        number, _ = cited.setdefault(fact.citation or fact.source, (len(cited) + 1, fact))
        return f"{escape(entry.label)}<sup>{_source(fact, str(number))}</sup>"

    parts = []
    for heading, own in entries.items():
        more = f"; and {len(own) - _LISTED:,} more in the table below" if len(own) > _LISTED else ""
        parts.append(f"<h6>{escape(heading)}</h6><p>{'; '.join(map(item, own[:_LISTED]))}{more}</p>")
    notes = "".join(f"<li>{_source(fact, citation)}</li>" for citation, (_, fact) in cited.items())
    return f"{''.join(parts)}<h6>Citations</h6><ol>{notes}</ol>"


def _link(shown: SourceMap, edge: tuple[str, str]) -> None:
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.markdown(f"##### {plain(edge[0])} → {plain(edge[1])}", width="stretch", anchors=False)
        st.button(
            "Back", icon=":material/arrow_back:", type="tertiary", on_click=lambda: change(cause=None, effect=None)
        )
    blocks = (
        f'<div class="cited"><span>{escape(fact.text)}</span>'
        f"<cite>{_source(fact, fact.citation or fact.source)}</cite></div>"
        for fact in shown.facts_between(edge)
    )
    st.html(f'<div class="evidence">{"".join(blocks) or "<p>The sources have no such link.</p>"}</div>')


def _table(facts: Sequence[Fact]) -> None:
    section = (
        st.expander(f"All {counted(len(facts), 'fact')}", key="explore.facts", on_change="rerun") if facts else None
    )
    if section and section.open:
        rows = [
            {
                "Under": fact.heading,
                "Name": fact.other,
                "Rank": fact.rank,
                "Limit": fact.scope,
                "Said of": fact.inherited_from,
                "Citation": fact.citation or fact.source,
                "Address": fact.url,
            }
            for fact in facts
        ]
        section.dataframe(rows, hide_index=True, placeholder="")
