"""The local back end beside plain transformers in float32. Each side runs in a process of its own, for its memory."""

import csv
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from multiprocessing import get_context
from typing import Any

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.models.asking import Asker
from medprobe.models.base import Prompt, Reply
from medprobe.models.local.files import installed_folder
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import DEFAULT_MODEL
from medprobe.probes.graph.edges import control_pairs, edge_question, probe_control
from medprobe.probes.graph.run import CausalGraph, probe_graph
from medprobe.probes.prompts import prompt_set
from medprobe.progress import silent

_TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
_CONCEPT = "Gout"
# The peer needs hours for everything, so it is timed on this many edge questions and scaled.
_PEER_QUESTIONS = 6

Pair = tuple[str, str]


def _edge_prompts(pairs: Sequence[Pair]) -> list[Prompt]:
    return [edge_question(prompt_set("small"), *pair).prompt for pair in pairs]


def _scores(model: LocalModel, pairs: Sequence[Pair]) -> list[float]:
    replies: dict[int, Reply] = dict(model.ask(_edge_prompts(pairs), 1, silent))
    return [replies[index].probability or 0.0 for index in range(len(pairs))]


def _pairs_of_nodes(count: int) -> list[Pair]:
    names = list(dict.fromkeys(name for pair in control_pairs() for name in pair))
    return list(permutations(names[:count], 2))


def _gold(name: str) -> list[Pair]:
    with (real_data() / "gold" / f"causes-{name}.tsv").open(encoding="utf-8", newline="") as file:
        return [(row["cause name"], row["outcome name"]) for row in csv.DictReader(file, delimiter="\t")]


def _auc(higher: Sequence[float], lower: Sequence[float]) -> float:
    return sum((a > b) + (a == b) / 2 for a in higher for b in lower) / (len(higher) * len(lower))


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _ours(source: str, nodes: int, gold_pairs: int | None) -> dict[str, Any]:
    model = LocalModel(source)
    model.warm(silent)
    asker, prompts, written, edge_times = Asker(model), prompt_set("small"), [], []
    record = asker.journal.record

    def keep(exchanges: Sequence[tuple[str, Prompt, Reply]]) -> None:
        written.extend(prompt for _, prompt, _ in exchanges if not prompt.yes_or_no)
        record(exchanges)

    def note_edges(graph: CausalGraph) -> None:
        if graph.expansion_edges:
            edge_times.append(time.perf_counter())

    asker.journal.record = keep
    started = time.perf_counter()
    graph = probe_graph(asker, prompts, _CONCEPT, depth=1, fanout=3, on_change=note_edges)
    graph_done = time.perf_counter()
    probe_control(asker, prompts)
    control_done = time.perf_counter()
    scores = _scores(model, pairs := _pairs_of_nodes(nodes))
    refined = time.perf_counter()
    true, false = _gold("true")[:gold_pairs], _gold("false")[:gold_pairs]
    true_scores = _scores(model, true)
    return {
        "first_edge": edge_times[0] - started,
        "graph": graph_done - started,
        "control": control_done - graph_done,
        "written": written,
        "graph_questions": len(graph.answers),
        "rate": len(pairs) / (refined - control_done),
        "scores": scores,
        "auc": _auc(true_scores, _scores(model, false)),
        "auc_reversed": _auc(true_scores, _scores(model, [(effect, cause) for cause, effect in true])),
        "memory": _peak_gigabytes(),
    }


def _peer(source: str, nodes: int, written: Sequence[Prompt]) -> dict[str, Any]:
    from tests.support.plain_model import PlainModel

    model, pairs = PlainModel(installed_folder(source)), _pairs_of_nodes(nodes)
    step = len(pairs) // _PEER_QUESTIONS
    started = time.perf_counter()
    scores = {
        index: model.yes_probability(_edge_prompts([pairs[index]])[0])
        for index in range(0, step * _PEER_QUESTIONS, step)
    }
    scored = time.perf_counter()
    for prompt in written:
        model.write(prompt)
    return {
        "rate": len(scores) / (scored - started),
        "scores": scores,
        "writing": time.perf_counter() - scored,
        "memory": _peak_gigabytes(),
    }


def _apart(work: Callable[..., dict[str, Any]], *arguments: object) -> dict[str, Any]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def run(quick: bool) -> list[Row]:
    source, nodes = (_TINY, 6) if quick else (DEFAULT_MODEL.removeprefix("local:"), 30)
    with fresh_folders():
        ours = _apart(_ours, source, nodes, 5 if quick else None)
        peer = _apart(_peer, source, nodes, ours["written"])
    gap = max(abs(score - ours["scores"][index]) for index, score in peer["scores"].items())
    speedup = ours["rate"] / peer["rate"]
    peer_graph = peer["writing"] + ours["graph_questions"] / peer["rate"]
    return [
        Row(
            f"Local edge refinement, {nodes} nodes",
            f"{ours['rate']:.2f}/s, {speedup:.0f}×; scores within {gap:.0e} of the peer's",
            f"one float32 pass a question: {peer['rate']:.3f}/s (timed on {_PEER_QUESTIONS})",
            "15×",
            speedup >= 15,
        ),
        Row(
            "Edge answers on the gold causal pairs",
            f"AUC {ours['auc']:.3f}; {ours['auc_reversed']:.3f} against the true pairs reversed",
            "chance: 0.5",
            "0.93",
            ours["auc"] >= 0.93,
        ),
        Row(
            "Peak memory", f"{ours['memory']:.1f} GB", f"float32: {peer['memory']:.1f} GB", "5 GB", ours["memory"] <= 5
        ),
        Row(
            f"A quick graph on the loaded model ({ours['graph_questions']} edge questions)",
            f"first edge {ours['first_edge']:.0f} s, done in {ours['graph']:.0f} s, {peer_graph / ours['graph']:.1f}×; "
            f"the control set adds {ours['control']:.0f} s to a model's first graph",
            f"`generate` and one pass a question: {peer_graph:.0f} s (edge questions scaled from the rate above)",
            "5×",
            peer_graph / ours["graph"] >= 5,
        ),
    ]
