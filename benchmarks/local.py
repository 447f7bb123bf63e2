"""The local back end beside plain transformers in float32, in CPU seconds.

Each side runs in a process of its own, for its memory. bfloat16 is timed only where it is native.
"""

import csv
import os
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
from medprobe.models.local.arithmetic import Arithmetic, arithmetic
from medprobe.models.local.files import installed_folder
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import BEST_MODEL, DEFAULT_MODEL
from medprobe.probes.graph.edges import control_pairs, edge_question
from medprobe.probes.graph.run import CausalGraph, probe_graph
from medprobe.probes.prompts import prompt_set
from medprobe.progress import silent

_TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
_CONCEPT = "Gout"
# The peer needs hours for everything, so it is timed on this many edge questions.
_PEER_QUESTIONS = 4
_NOT_NATIVE = "not timed: this machine has no bfloat16"

Pair = tuple[str, str]
Figures = dict[str, Any]


def _edge_prompts(pairs: Sequence[Pair]) -> list[Prompt]:
    return [edge_question(prompt_set("small"), *pair).prompt for pair in pairs]


def _scores(model: LocalModel, pairs: Sequence[Pair]) -> list[float]:
    replies: dict[int, Reply] = dict(model.ask(_edge_prompts(pairs), 1, silent))
    return [replies[index].probability or 0.0 for index in range(len(pairs))]


def _graph_pairs(count: int) -> list[Pair]:
    """The first questions of a graph of 30 nodes."""
    names = list(dict.fromkeys(name for pair in control_pairs() for name in pair))
    return list(permutations(names[:30], 2))[:count]


def _gold(name: str) -> list[Pair]:
    with (real_data() / "gold" / f"causes-{name}.tsv").open(encoding="utf-8", newline="") as file:
        return [(row["cause name"], row["outcome name"]) for row in csv.DictReader(file, delimiter="\t")]


def _auc(higher: Sequence[float], lower: Sequence[float]) -> float:
    return sum((a > b) + (a == b) / 2 for a in higher for b in lower) / (len(higher) * len(lower))


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _open(source: str, chosen: Arithmetic) -> LocalModel:
    os.environ["MEDPROBE_ARITHMETIC"] = chosen
    return LocalModel(source)


def _edges(source: str, chosen: Arithmetic, questions: int, gold_pairs: int) -> Figures:
    model, pairs = _open(source, chosen), _graph_pairs(questions)
    model.warm(silent, _edge_prompts(pairs[:1]))
    started = time.process_time()
    scores = _scores(model, pairs)
    rate = len(pairs) / (time.process_time() - started)
    true, false = _gold("true")[:gold_pairs], _gold("false")[:gold_pairs]
    true_scores = _scores(model, true)
    aucs = [_auc(true_scores, _scores(model, others)) for others in (false, [pair[::-1] for pair in true])]
    return {"rate": rate, "scores": scores, "aucs": aucs}


def _plain_edges(source: str, questions: int) -> Figures:
    from tests.support.plain_model import PlainModel

    model, prompts = PlainModel(installed_folder(source)), _edge_prompts(_graph_pairs(questions))
    started = time.process_time()
    scores = {n: model.yes_probability(prompts[n]) for n in range(0, questions, -(-questions // _PEER_QUESTIONS))}
    return {"rate": len(scores) / (time.process_time() - started), "scores": scores}


def _first_graph(source: str, chosen: Arithmetic) -> Figures:
    """From the start of the process, with nothing cached. The control set follows, and is not waited for."""
    edge_times = []

    def note_edges(graph: CausalGraph) -> None:
        if graph.expansion_edges:
            edge_times.append(time.process_time())

    asker = Asker(_open(source, chosen))
    graph = probe_graph(asker, prompt_set("small"), _CONCEPT, depth=1, fanout=3, on_change=note_edges)
    done = time.process_time()
    return {"first": edge_times[0], "done": done, "pairs": len(graph.answers), "memory": _peak_gigabytes()}


def _apart(work: Callable[..., Figures], *arguments: object) -> Figures:
    with fresh_folders(), ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _edge_rows(source: str, paths: Sequence[Arithmetic], questions: int, gold_pairs: int) -> list[Row]:
    peer = _apart(_plain_edges, source, questions)
    found = {path: _apart(_edges, source, path, questions, gold_pairs) for path in paths}
    beside, target = f"one float32 pass a question: {peer['rate']:.3f}/s", "150×, AUCs within 0.005"
    rows = []
    for path, ours in found.items():
        gap = max(abs(score - ours["scores"][index]) for index, score in peer["scores"].items())
        speedup, (auc, auc_reversed) = ours["rate"] / peer["rate"], ours["aucs"]
        drift = max(abs(one - other) for one, other in zip(ours["aucs"], found["float32"]["aucs"], strict=True))
        rows.append(
            Row(
                f"Edge questions in {path}",
                f"{ours['rate']:.2f}/s, {speedup:.0f}×; scores within {gap:.0e}; AUC {auc:.3f} against false pairs "
                f"and {auc_reversed:.3f} against reversed ones",
                beside,
                target if path == "bfloat16" else "",
                speedup >= 150 and drift <= 0.005 if path == "bfloat16" else None,
            )
        )
    return rows if "bfloat16" in paths else [*rows, Row("Edge questions in bfloat16", _NOT_NATIVE, "", target, None)]


def _graph_rows(best: str, default: str, paths: Sequence[Arithmetic]) -> list[Row]:
    def told(graph: Figures) -> str:
        return f"first edge {graph['first']:.0f} s, {graph['pairs']} pairs done in {graph['done']:.0f} s"

    peer = _apart(_first_graph, default, "float32")
    found = {path: _apart(_first_graph, best, path) for path in paths}
    work, target, rows = "A first quick graph on SmolLM3-3B in {}, loading included", "1.5× as fast", []
    for path, ours in found.items():
        speedup = min(peer[moment] / ours[moment] for moment in ("first", "done"))
        rows.append(
            Row(
                work.format(path),
                f"{told(ours)}; {speedup:.2f}× as fast",
                f"the 1.7B in float32: {told(peer)}",
                target if path == "bfloat16" else "",
                speedup >= 1.5 if path == "bfloat16" else None,
            )
        )
    if "bfloat16" not in paths:
        rows.append(Row(work.format("bfloat16"), _NOT_NATIVE, "", target, None))
    memory = max(ours["memory"] for ours in found.values())
    beside = f"the 1.7B: {peer['memory']:.1f} GB"
    return [*rows, Row("SmolLM3-3B's peak memory", f"{memory:.1f} GB", beside, "7 GB", memory <= 7)]


def run(quick: bool) -> list[Row]:
    best, default = (_TINY if quick else name.removeprefix("local:") for name in (BEST_MODEL, DEFAULT_MODEL))
    # A child's peak memory starts from its parent's, so torch is kept out of this process.
    native = _apart(_native)["arithmetic"]
    paths: list[Arithmetic] = ["float32", "bfloat16"] if native == "bfloat16" else ["float32"]
    return [*_edge_rows(default, paths, *((12, 3) if quick else (290, 50))), *_graph_rows(best, default, paths)]


def _native() -> Figures:
    return {"arithmetic": arithmetic()}
