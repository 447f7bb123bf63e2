"""How long the command takes to answer --help, and to give a first verdict."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import Row, clock_and_cpu, fresh_folders, load

_HEAVY = {"torch", "transformers", "streamlit", "openai", "numpy", "pandas", "scipy", "sklearn", "plotly", "networkx"}
_HELP = ["-m", "medprobe", "--help"]
_ANSWER = Path(__file__).parents[1] / "pages" / "widgets" / "answer" / "example.md"


def _median_seconds(arguments: list[str], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _first_verdict(repeats: int) -> Row:
    times = []
    for _ in range(repeats):
        with fresh_folders() as folder:
            cold = clock_and_cpu("verify", _ANSWER, "--json")
            shutil.rmtree(folder / "home")
            times.append((*cold, *clock_and_cpu("verify", _ANSWER, "--json")))
    first, first_cpu, warm, warm_cpu = map(min, zip(*times, strict=True))
    return Row(
        f"First `verify` of an answer from an empty cache, best of {repeats}",
        f"{first:.1f} s, {first / warm:.1f}×; {first_cpu:.1f} CPU s",
        f"a warm one: {warm:.1f} s; {warm_cpu:.1f} CPU s; {load()}",
        "3×",
        first <= 3 * warm,
    )


def run(quick: bool) -> list[Row]:
    traced = subprocess.run([sys.executable, "-X", "importtime", *_HELP], check=True, capture_output=True, text=True)
    heavy = sorted(_HEAVY & {line.rpartition("|")[2].strip() for line in traced.stderr.splitlines()})
    repeats = 3 if quick else 11
    ours, bare = _median_seconds(_HELP, repeats), _median_seconds(["-c", "pass"], repeats)
    return [
        Row(
            f"`medprobe --help`, median of {repeats}",
            f"{ours:.2f} s; heavy imports: {', '.join(heavy) or 'none'}",
            f"Python doing nothing: {bare:.2f} s",
            "no heavy import; under 0.5 s",
            ours < 0.5 and not heavy,
        ),
        _first_verdict(1 if quick else 3),
    ]
