"""Explore in Chromium, beside a bare Streamlit page."""

import re
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.harness import Row, fresh_folders, load, real_data
from medprobe.checks.facts.topic import look_up
from medprobe.report.graph.source_map import SourceMap
from medprobe.runs import store
from medprobe.runs.examples import recorded_runs
from medprobe.runs.indexing import build_indexes
from tests.support.browser import browser, choose, dashboard, open_page, settle
from tests.support.graph_frame import drawn_nodes, graph_frame, wait_for_node

_BARE = """import streamlit as st
st.title("Bare")
if st.button("Press"):
    st.text(f"Pressed {st.session_state.get('n', 0)}")
    st.session_state["n"] = st.session_state.get("n", 0) + 1
"""
_CLICKS = 5
_STARTS = 5
_WINDOW = (1600, 1200)


def _timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def _appears(page: Page, text: str) -> None:
    """Polled at every frame, since a locator backs off to half a second."""
    page.wait_for_function("text => document.body.textContent.includes(text)", arg=text, polling="raf")


def _click(page: Page, x: float, y: float, text: str) -> float:
    seconds = _timed(lambda: (page.mouse.click(x, y), _appears(page, text)))
    page.wait_for_timeout(700)
    return seconds


def bare_page(chromium: Browser, folder: Path) -> tuple[float, float]:
    """The seconds until a bare page shows, and until its button answers."""
    (folder / "bare.py").write_text(_BARE, encoding="utf-8")
    flags = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    command = [sys.executable, "-m", "streamlit", "run", str(folder / "bare.py"), *flags, "--server.port"]
    with dashboard(command=command) as url:
        started = time.perf_counter()
        page = open_page(chromium, url, size=_WINDOW, wait=False)
        _appears(page, "Press")
        first = time.perf_counter() - started
        settle(page)
        box = page.get_by_role("button", name="Press").bounding_box()
        clicks = [_click(page, box["x"] + 9, box["y"] + 9, f"Pressed {n}") for n in range(_CLICKS)]
        page.context.close()
    return first, statistics.median(clicks)


def _first_graph(chromium: Browser) -> float:
    with fresh_folders(), dashboard() as url:
        started = time.perf_counter()
        page = open_page(chromium, url, size=_WINDOW, wait=False, preload=True)
        drawn_nodes(page)
        seconds = time.perf_counter() - started
        page.context.close()
    return seconds


def _selections(page: Page) -> tuple[float, float]:
    """Median seconds from a click on a node, and on one of its edges, to their panels."""
    nodes, edges = [], []
    own = {node.term.text for node in store.load_run(next(iter(recorded_runs()))).nodes[1:]}
    for name, (x, y) in [each for each in drawn_nodes(page).items() if each[0] in own][:_CLICKS]:
        frame = graph_frame(page).bounding_box()
        nodes.append(_click(page, frame["x"] + x, frame["y"] + y, f"Links of {name}"))
        box = page.get_by_role("button", name=re.compile(" · ")).first
        box.scroll_into_view_if_needed()
        place = box.bounding_box()
        edges.append(_click(page, place["x"] + 9, place["y"] + 9, "The reverse direction"))
    return statistics.median(nodes), statistics.median(edges)


def _maps(page: Page, quick: bool) -> list[float]:
    """For each common condition that the atlas has, the seconds from typing its name until its map is drawn."""
    names = (real_data() / "pages" / "common-conditions.txt").read_text(encoding="utf-8").splitlines()
    maps = {name: SourceMap(look_up(name)) for name in (names[:_CLICKS] if quick else names)}
    field, seconds = page.get_by_role("textbox", name="Concept", exact=True), []
    for name, shown in maps.items():
        if shown.in_atlas:
            started = time.perf_counter()
            field.fill(name)
            _appears(page, shown.lead())
            wait_for_node(page, shown.name)
            seconds.append(time.perf_counter() - started)
            settle(page)
    return seconds


def _while_a_model_works(chromium: Browser, url: str, page: Page, model: str) -> tuple[float, float]:
    worker = open_page(chromium, url + "/?concept=Gout")
    choose(worker, "Model", model)
    worker.get_by_text("Medium", exact=True).click()
    worker.get_by_role("button", name="Draw graph").click()
    _appears(worker, "Asking for the effects of Gout")
    worker.context.close()
    seconds = _selections(page)[0]
    servers = [child for child in psutil.Process().children(recursive=True) if "pages.server" in child.cmdline()]
    return seconds, max(server.memory_info().rss for server in servers) / 1e9


def run(quick: bool) -> list[Row]:
    with fresh_folders() as folder, browser() as chromium:
        starts = [(*bare_page(chromium, folder), _first_graph(chromium)) for _ in range(1 if quick else _STARTS)]
        bare_first, bare_click, first = map(min, zip(*starts, strict=True))
        busy_machine = load()
        build_indexes()
        with dashboard() as url:
            page = open_page(chromium, url, size=_WINDOW)
            node, edge = _selections(page)
            maps = _maps(open_page(chromium, url, size=_WINDOW, preload=True), quick)
            busy, memory = _while_a_model_works(chromium, url, page, "SmolLM2 135M" if quick else "SmolLM2 1.7B")
    peer = f"a bare page's button: {bare_click:.2f} s"
    return [
        Row(
            f"First graph on a new server with an empty cache, best of {len(starts)}",
            f"{first:.1f} s, {first - bare_first:.1f} s more",
            f"a bare Streamlit page: {bare_first:.1f} s; {busy_machine}",
            "within 2 s more",
            first - bare_first <= 2,
        ),
        Row(
            f"From typing a common condition to its map, over {len(maps)}",
            f"median {statistics.median(maps):.2f} s, slowest {max(maps):.2f} s",
            peer,
            "within 1 s more",
            max(maps) - bare_click <= 1,
        ),
        Row("Selecting a node; an edge", f"{node:.2f} s; {edge:.2f} s", peer, "0.5 s", max(node, edge) <= 0.5),
        Row("Selecting a node while a local model works", f"{busy:.2f} s, server at {memory:.1f} GB", peer, "", None),
    ]
