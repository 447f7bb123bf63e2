"""The Compare page with 600 stored runs, in Chromium. The runs' figures are random; only their number matters."""

import random
import statistics
import time

from playwright.sync_api import Page

from benchmarks.harness import Row, fresh_folders
from medprobe.checks.metrics import all_measures
from medprobe.files.database import reusing_connections
from medprobe.measures import breakdown_key
from medprobe.progress import silent
from medprobe.records import Request, Run, RunInfo
from medprobe.runs.store import new_id, save_run
from medprobe.stats.graphs import graph_attributes
from medprobe.vocabulary.lookup import prepare
from tests.support.browser import browser, dashboard, open_page

_TARGET_SECONDS = 2.0
_CONDITIONS = 20
_NOT_OF_GRAPHS = ("id_accuracy", "duplicates", "claims")


def run(quick: bool) -> list[Row]:
    models, repeats = (3, 1) if quick else (10, 3)
    with fresh_folders():
        count = _store_runs(models, repeats)
        # Otherwise the one-time indexing would run beside the measurement.
        prepare(silent)
        with dashboard() as url, browser() as chromium:
            page = open_page(chromium, url + "/review")
            times = [
                (_visit(page, "Compare", ".js-plotly-plot .gtitle"), _visit(page, "Review", "text=Your name"))
                for _ in range(2 if quick else 6)
            ]
    first, later = times[0][0], statistics.median(compare for compare, _ in times[1:])
    peer = f"a page without a chart: {statistics.median(review for _, review in times):.2f} s"
    work, target = f"Compare with {count} runs of {models} models, click to chart", f"within {_TARGET_SECONDS:g} s"
    return [
        Row(f"{work}, first visit on a new server", f"{first:.2f} s", peer, target, first <= _TARGET_SECONDS),
        Row(f"{work}, later visits", f"{later:.2f} s", peer, target, later <= _TARGET_SECONDS),
        _cycles(),
    ]


def _visit(page: Page, title: str, drawn: str) -> float:
    start = time.perf_counter()
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    page.locator(drawn).first.wait_for()
    seconds = time.perf_counter() - start
    page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    page.wait_for_timeout(1000)
    return seconds


def _store_runs(models: int, repeats: int) -> int:
    chance = random.Random(0)
    keys = [key for key in all_measures() if key not in _NOT_OF_GRAPHS]
    keys += [breakdown_key("terms", "concept", rule) for rule in ("name", "synonym", "either")]
    for period in ("2009-2014", "2015-2019", "2020-2024"):
        keys += [breakdown_key("coverage", "causes", period), breakdown_key("mentions", "causes", period)]
    requests = [
        Request("graph", f"openai:model-{model}", f"Condition {condition}", repeat=repeat + 1)
        for model in range(models)
        for condition in range(_CONDITIONS)
        for repeat in range(repeats)
    ]
    with reusing_connections():
        for request in requests:
            hits = {key: chance.randint(0, 80) for key in keys}
            figures = {key: {"value": k / 80, "k": k, "n": 80, "chance": chance.random()} for key, k in hits.items()}
            save_run(Run(RunInfo(new_id(), request, state="done", prompt_set="chat", metrics={"figures": figures})))
    return len(requests)


def _cycles() -> Row:
    import networkx as nx

    nodes = [str(node) for node in range(43)]
    edges = [(tail, head) for tail in nodes for head in nodes if tail != head]
    start = time.perf_counter()
    found = graph_attributes(nodes, edges)["cycles"]
    ours = time.perf_counter() - start
    listed, start = 0, time.perf_counter()
    for _ in nx.simple_cycles(nx.DiGraph(edges)):
        listed += 1
        if time.perf_counter() - start > ours:
            break
    return Row(
        "Counting cycles in the complete graph of 43 nodes",
        f"at least {found:,} in {ours:.2f} s",
        f"networkx: {listed:,} in that time",
        "never freezes a page",
        ours < 1,
    )
