"""A paper-size graph from a scripted loopback server, against the bound that latency and concurrency set."""

import itertools
import math
import time
from collections.abc import Callable

from benchmarks.harness import Row, fresh_folders
from medprobe.models.registry import open_entry
from medprobe.models.saved import model_entry
from medprobe.records import Checks, Request
from medprobe.runs.indexing import build_indexes
from medprobe.runs.pipeline import execute, open_run
from tests.support.chat_server import ChatRequest, ChatServer

LATENCY = 0.2
CONCURRENCY = 16
_PEER_SAMPLE = 25


def _script() -> Callable[[ChatRequest], str]:
    """Every name is new, so the graph reaches its full size; one edge question in twenty gets a yes."""
    numbers = itertools.count()

    def reply(request: ChatRequest) -> str:
        if "[yes]" in request.text:
            return "[no]" if request.number % 20 else "[yes]"
        return ", ".join(f"[Invented condition {next(numbers)}]" for _ in range(3))

    return reply


def _sequential_seconds_each(server: ChatServer, count: int) -> float:
    from openai import OpenAI

    bodies = [request.body for request in server.requests[-count:]]
    with OpenAI(base_url=server.url, api_key="none") as client:
        client.chat.completions.create(**bodies[0])
        started = time.perf_counter()
        for body in bodies:
            client.chat.completions.create(**body)
        return (time.perf_counter() - started) / count


def run(quick: bool) -> list[Row]:
    depth, nodes, expansions = (1, 7, 2) if quick else (2, 43, 14)
    pairs = nodes * (nodes - 1)
    bound = (expansions + math.ceil(pairs / CONCURRENCY)) * LATENCY
    with fresh_folders(), ChatServer(_script(), latency=LATENCY) as server:
        build_indexes()
        started = time.perf_counter()
        model = open_entry(model_entry("vllm", "scripted", server.url), concurrency=CONCURRENCY)
        request, checks = Request("graph", concept="Asthma", depth=depth), Checks("none", reference="none")
        graph = execute(open_run(request, checks, model), model)
        ours = time.perf_counter() - started
        asked = len(server.requests)
        if (len(graph.nodes), asked) != (nodes, expansions + pairs):
            raise RuntimeError(f"The method gives another graph than {len(graph.nodes)} nodes from {asked} questions.")
        sample = 5 if quick else _PEER_SAMPLE
        sequential = _sequential_seconds_each(server, sample) * asked
    return [
        Row(
            f"A graph of {nodes} nodes ({asked:,} questions), stored and checked, from a loopback server with "
            f"{LATENCY * 1000:.0f} ms latency, {CONCURRENCY} at a time",
            f"{ours:.1f} s, {ours / bound:.2f}× the bound of {bound:.1f} s",
            f"the sequential loop: {sequential:.0f} s, scaled from {sample} questions",
            "within 1.25× of the bound",
            None if quick else ours <= 1.25 * bound,
        )
    ]
