"""`python -m benchmarks [AREA...]` prints the table, each row beside its peer from the same run."""

import argparse
import os
import platform
import sys
from contextlib import redirect_stdout
from importlib import import_module

_AREAS = [
    "local",
    "remote",
    "literature",
    "grounding",
    "reference",
    "mapping",
    "verdicts",
    "reader",
    "answers",
    "hazards",
    "dashboard",
    "compare",
    "startup",
]
_VERDICTS = {True: "yes", False: "**no**", None: ""}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of {', '.join(_AREAS)}; default: all")
    parser.add_argument("--quick", action="store_true", help="a small size that only shows that the benchmark runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(_AREAS):
        parser.error(f"there is no area {min(unknown)!r}")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | medprobe | Peer | Target | Met |\n|---|---|---|---|---|", flush=True)
    for area in arguments.areas or _AREAS:
        with redirect_stdout(sys.stderr):
            rows = import_module(f"benchmarks.{area}").run(arguments.quick)
        for row in rows:
            met = _VERDICTS[None if arguments.quick else row.met]
            print(f"| {row.work} | {row.ours} | {row.peer} | {row.target} | {met} |", flush=True)


if __name__ == "__main__":
    main()
