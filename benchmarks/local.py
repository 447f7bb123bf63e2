"""The local back end in int8 beside the other arithmetics and plain transformers, in CPU seconds on one thread.

Each side has a process of its own, for its memory. The sides take turns in short steps, so that a busy machine slows
both alike. bfloat16 is timed only where it is native.
"""

import csv
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import permutations
from multiprocessing import get_context
from typing import Any

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.models.asking import Asker
from medprobe.models.base import Prompt, Reply
from medprobe.models.local.arithmetic import Arithmetic, float_arithmetic
from medprobe.models.local.files import installed_folder
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import BEST_MODEL, DEFAULT_MODEL
from medprobe.probes.exam.asking import exam_question
from medprobe.probes.exam.key import built_in_key
from medprobe.probes.exam.probe import DEFAULT_QUESTIONS
from medprobe.probes.graph.edges import control_pairs, edge_question
from medprobe.probes.graph.run import probe_graph
from medprobe.probes.prompts import prompt_set
from medprobe.progress import silent

_TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
_CONCEPT = "Gout"
_AVX2_ALONE = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
# Edge questions are asked in this many turns. Plain transformers would need hours, and answers one question a turn.
_TURNS = 5

Pair = tuple[str, str]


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


def _set_environment(variables: Mapping[str, str]) -> None:
    os.environ.update(variables)


def _with_seconds(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


class _Side:
    """A process that keeps its model between steps."""

    def __init__(self, pool: ProcessPoolExecutor) -> None:
        self._pool = pool
        self.seconds: dict[str, float] = {}

    def do(self, step: str, work: Callable[..., Any], *arguments: object) -> Any:
        result, seconds = self._pool.submit(_with_seconds, work, *arguments).result()
        self.seconds[step] = self.seconds.get(step, 0) + seconds
        return result


@contextmanager
def _side(chosen: Arithmetic | None, *, avx2: bool = False) -> Iterator[_Side]:
    # A child's peak memory starts from its parent's, so torch is kept out of this process.
    variables = {"MEDPROBE_ARITHMETIC": chosen or "", "OMP_NUM_THREADS": "1", **(_AVX2_ALONE if avx2 else {})}
    with ProcessPoolExecutor(1, get_context("spawn"), _set_environment, (variables,)) as pool:
        yield _Side(pool)


def _load(source: str, prompts: Sequence[Prompt] = ()) -> None:
    LocalModel(source).warm(silent, prompts)


def _graph(source: str) -> tuple[set[str], int]:
    """The names in a quick graph, and the number of its edge questions."""
    graph = probe_graph(Asker(LocalModel(source)), prompt_set("small"), _CONCEPT, depth=1, fanout=3)
    return {name.casefold() for name in graph.nodes}, len(graph.answers)


def _exam(source: str, count: int, relation: str) -> list[bool]:
    """Whether the model says yes to each of the exam's questions on one relation."""
    questions = [
        exam_question(prompt_set("small"), row) for row in built_in_key("1")[:count] if row.relation == relation
    ]
    answers = Asker(LocalModel(source)).ask(questions, "")
    return [answer is not None and answer[0] == "yes" for answer in answers.values()]


def _work_rows(source: str, other: Arithmetic, count: int) -> list[Row]:
    avx2, goal = (True, 3) if other == "float32" else (False, 2)
    with fresh_folders():
        with _side("int8", avx2=avx2) as first:
            first.do("load", _load, source)
        with _side("int8", avx2=avx2) as ours, _side(other, avx2=avx2) as peer:
            for side in (ours, peer):
                side.do("load", _load, source)
            (names, pairs), (peer_names, peer_pairs) = (side.do("graph", _graph, source) for side in (ours, peer))
            same = 0
            for relation in dict.fromkeys(row.relation for row in built_in_key("1")[:count]):
                answers = (side.do("exam", _exam, source, count, relation) for side in (ours, peer))
                same += sum(one == another for one, another in zip(*answers, strict=True))
            memory, peer_memory = (side.do("", _peak_gigabytes) for side in (ours, peer))
    speedups = {step: peer.seconds[step] / ours.seconds[step] for step in ("graph", "exam")}

    def row(work: str, step: str, note: str, peer_note: str = "", *, right: bool = True) -> Row:
        return Row(
            f"SmolLM3-3B's {work}{', AVX2 alone' if avx2 else ''}",
            f"{ours.seconds[step]:.0f} s, {speedups[step]:.1f}×; {note}",
            f"{other}: {peer.seconds[step]:.0f} s{peer_note}",
            f"{goal}×, with 98% of answers the same",
            speedups[step] >= goal and right,
        )

    shared = f"{pairs} pairs; {len(names & peer_names)} of {len(names)} names the same"
    loading = f"{ours.seconds['load']:.0f} s; the first time, with the conversion, {first.seconds['load']:.0f} s"
    return [
        row("quick graph", "graph", shared, f"; {peer_pairs} pairs"),
        row("exam", "exam", f"{same} of {count} answers the same", right=same >= 0.98 * count),
        Row("Loading it, imports included", loading, f"{other}: {peer.seconds['load']:.0f} s", "", None),
        Row(
            "Its peak memory, converted", f"{memory:.1f} GB", f"{other}: {peer_memory:.1f} GB", "4.2 GB", memory <= 4.2
        ),
    ]


def _scores_of(source: str, pairs: Sequence[Pair]) -> list[float]:
    return _scores(LocalModel(source), pairs)


@cache
def _plain_model(source: str) -> Any:
    from tests.support.plain_model import PlainModel

    return PlainModel(installed_folder(source))


def _plain_score(source: str, pair: Pair) -> float:
    return float(_plain_model(source).yes_probability(_edge_prompts([pair])[0]))


def _edge_row(source: str, questions: int, gold_pairs: int) -> Row:
    pairs, size, gap = _graph_pairs(questions), -(-questions // _TURNS), 0.0
    turns = [pairs[first : first + size] for first in range(0, questions, size)]
    with fresh_folders(), _side("int8") as ours:
        ours.do("load", _load, source, _edge_prompts(pairs[:1]))
        with _side(None) as peer:
            peer.do("load", _plain_score, source, pairs[-1])
            for turn in turns:
                score = ours.do("edges", _scores_of, source, turn)[0]
                gap = max(gap, abs(score - peer.do("edges", _plain_score, source, turn[0])))
        true = _gold("true")[:gold_pairs]
        sets = true, _gold("false")[:gold_pairs], [pair[::-1] for pair in true]
        true_scores, *others = (ours.do("gold", _scores_of, source, each) for each in sets)
    rate, peer_rate = questions / ours.seconds["edges"], len(turns) / peer.seconds["edges"]
    false, reversed_ = (_auc(true_scores, scores) for scores in others)
    return Row(
        "SmolLM2-1.7B's edge questions",
        f"{rate:.1f}/s, {rate / peer_rate:.0f}×; {len(turns)} scores within {gap:.3f}; AUC {false:.3f} against false "
        f"pairs and {reversed_:.3f} against reversed ones",
        f"one float32 pass a question: {peer_rate:.3f}/s",
        "150×",
        rate / peer_rate >= 150,
    )


def run(quick: bool) -> list[Row]:
    best, default = (_TINY if quick else name.removeprefix("local:") for name in (BEST_MODEL, DEFAULT_MODEL))
    count = 8 if quick else DEFAULT_QUESTIONS
    with _side(None) as side:
        has_bfloat16 = side.do("", float_arithmetic, "cpu") == "bfloat16"
    untimed = Row("SmolLM3-3B against bfloat16", "not timed: this machine has no bfloat16", "", "2×", None)
    return [
        *(_work_rows(best, "bfloat16", count) if has_bfloat16 else [untimed]),
        *_work_rows(best, "float32", count),
        _edge_row(default, *((12, 3) if quick else (290, 50))),
    ]
