"""Comparing many runs, on the page and in a terminal. Their figures are random; only their number matters."""

import random
import time

from playwright.sync_api import Browser, Page

import medprobe
from benchmarks.harness import Row, clock_and_cpu, fresh_folders, load
from medprobe.checks.metrics import all_measures
from medprobe.checks.verdict.words import LOOKS
from medprobe.files.database import reusing_connections
from medprobe.measures import breakdown_key
from medprobe.probes.exam.key import built_in_key
from medprobe.records import Request, Run, RunInfo
from medprobe.runs.indexing import build_indexes
from medprobe.runs.store import new_id, save_run
from medprobe.stats.graphs import graph_attributes
from tests.support.browser import browser, dashboard, open_page, wait_until_preloaded

_MOST_SECONDS_MORE = 1.5
_ROUNDS = 3
_CONDITIONS = 20
_CLAIMS_A_FILE = 20
_MOST_GROWTH = 3
_NOT_OF_GRAPHS = ("id_accuracy", "duplicates", "claims", "exam")


def run(quick: bool) -> list[Row]:
    models, repeats = (3, 1) if quick else (10, 3)
    with fresh_folders():
        count = _store_runs(models, repeats)
        # Otherwise the one-time indexing would run beside the measurement.
        build_indexes()
        with browser() as chromium:
            rounds = [(*_visits(chromium, True), _visits(chromium, False)[0]) for _ in range(1 if quick else _ROUNDS)]
    first, plain, later, at_once = map(min, zip(*rounds, strict=True))
    peer = f"a page without a chart: {plain:.2f} s; {load()}"
    work = f"Compare with {count} runs of {models} models, click to chart, best of {len(rounds)}"
    target, most = f"within {_MOST_SECONDS_MORE:g} s more", plain + _MOST_SECONDS_MORE
    return [
        Row(f"{work}: first visit, from a page that has been at rest", f"{first:.2f} s", peer, target, first <= most),
        Row(f"{work}: first visit, at once", f"{at_once:.2f} s", peer, "", None),
        Row(f"{work}: later visits", f"{later:.2f} s", peer, target, later <= most),
        _verified_files(3 if quick else 10),
        _cycles(),
    ]


def _visits(chromium: Browser, rest: bool) -> list[float]:
    """On a new server: Compare, a page without a chart, and Compare again."""
    with dashboard() as url:
        page = open_page(chromium, url + "/review", preload=True)
        if rest:
            wait_until_preloaded(page)
        compare = "Compare", ".js-plotly-plot .point"
        visits = [compare, ("Review", "input[aria-label='Your name']"), compare] if rest else [compare]
        seconds = [_visit(page, *visit) for visit in visits]
        page.context.close()
    return seconds


def _visit(page: Page, title: str, drawn: str) -> float:
    start = time.perf_counter()
    page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    # Not a locator, which backs off to half a second.
    page.wait_for_function("selector => document.querySelector(selector)", arg=drawn, polling=50)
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
            counts = {shown: chance.randint(0, 20) for shown in LOOKS}
            error = {"claim": "a causes b", "shown": "reversed", "reason": "", "evidence": new_id(), "url": None}
            metrics = {"figures": figures, "verdict": {"counts": counts, "worst": [error] * 3}}
            save_run(Run(RunInfo(new_id(), request, state="done", prompt_set="chat", metrics=metrics)))
    return len(requests)


def _verified_files(few: int) -> Row:
    """Files without a model's name, each of which is a series of its own: the pairs grow with the square."""
    chance, seconds = random.Random(0), []
    rows = [(row.subject, row.relation, row.object) for row in built_in_key() if row.relation == "treated_by"]
    with fresh_folders() as folder:
        for numbers in (range(few), range(few, 10 * few)):
            for number in numbers:
                path = folder / f"claims-{number}.tsv"
                lines = [("subject", "relation", "object"), *chance.sample(rows, _CLAIMS_A_FILE)]
                path.write_text("\n".join(map("\t".join, lines)), encoding="utf-8")
                medprobe.verify(path, literature="none", reference="none")
            seconds.append(min(clock_and_cpu("compare")[1] for _ in range(2)))
    ratio = seconds[1] / seconds[0]
    return Row(
        f"`compare` over {10 * few} verified files of {_CLAIMS_A_FILE} claims",
        f"{seconds[1]:.1f} CPU s, {ratio:.1f}×",
        f"{few} files: {seconds[0]:.1f} CPU s",
        f"at most {_MOST_GROWTH}×",
        ratio <= _MOST_GROWTH,
    )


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
