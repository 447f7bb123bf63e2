"""How long the command takes to answer --help."""

import statistics
import subprocess
import sys
import time

from benchmarks.harness import Row

_HEAVY = {"torch", "transformers", "streamlit", "openai", "numpy", "pandas", "scipy", "sklearn", "plotly", "networkx"}
_HELP = ["-m", "medprobe", "--help"]


def _median_seconds(arguments: list[str], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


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
        )
    ]
