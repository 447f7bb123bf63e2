"""What two models, apart from each other, said of each proposed claim."""

import csv
from collections import defaultdict
from functools import cache
from pathlib import Path

from medprobe.probes.exam.key import TRUE
from scripts.exam.facts import Slot

_READINGS = Path(__file__).with_name("readings.tsv")


@cache
def readings() -> dict[tuple[Slot, str], tuple[str, str]]:
    """By claim, the kind that it was proposed as, and its two labels."""
    with _READINGS.open(encoding="utf-8", newline="") as file:
        return {
            (Slot(row["topic"], row["area"], row["topic_first"] == "True"), other): (row["kind"], row["readings"])
            for row in csv.DictReader(file, delimiter="\t")
            for other in row["others"].split("; ")
        }


def agreed() -> dict[Slot, dict[str, list[str]]]:
    """By kind, the other ends on which both readers gave the expected label."""
    found: dict[Slot, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (slot, other), (kind, labels) in readings().items():
        if labels == ("TT" if kind == TRUE else "FF"):
            found[slot][kind].append(other)
    return found
