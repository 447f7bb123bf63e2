"""The two papers' printed figures, as comparisons of their own."""

import csv
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from medprobe.compare.comparison import rated_graphs
from medprobe.compare.records import (
    ASSOCIATION_RELATIONS,
    DATASET_LABELS,
    Comparison,
    Consistency,
    Observation,
)
from medprobe.compare.statistics import summarise
from medprobe.files.folders import DATA
from medprobe.measures import Figure, breakdown_key
from medprobe.reviews.file import read_ratings
from medprobe.stats.intervals import share

_FOLDER = DATA / "published"
_HAMED_MODEL = "gpt-4o"


def medg_comparison(measures: Collection[str] | None = None) -> Comparison:
    """MedG-KRP's 60 graphs: its reviewers' scores and its attributes per graph."""
    ratings = read_ratings(_FOLDER / "medg_ratings.csv")
    printed = {(row.pop("model"), row.pop("condition")): row for row in _rows("medg_graphs.csv")}
    observations = [
        replace(o, figures=o.figures | {key: Figure(float(cell)) for key, cell in printed[o.model, o.concept].items()})
        for o in sorted(rated_graphs(ratings), key=lambda observation: observation.model)
    ]
    comparison = summarise(observations, "graphs", "Published figures", measures)
    comparison.ratings = ratings
    comparison.credit = "MedG-KRP: Medical Graph Knowledge Representation Probing (anonymous), Tables 3-5 and 8-10"
    comparison.warnings = [
        "The paper's precision and recall cannot be recomputed from its own description, so do not set them beside "
        "medprobe's. PalmyraMed's mean recall rests on one graph, myocardial infarction."
    ]
    return comparison


def hamed_comparison(measures: Collection[str] | None = None) -> Comparison:
    """Hamed and Lee's three association datasets."""
    sizes = {row["association"]: int(row["pairs"]) for row in _rows("hamed_datasets.csv")}
    figures: dict[str, dict[str, Figure]] = defaultdict(dict)
    for row in _rows("hamed_terms.csv"):
        figures[row["association"]][breakdown_key("terms", row["kind"], row["rule"])] = _percent(row["percent"])
    for row in _rows("hamed_literature.csv"):
        own, place = figures[row["association"]], (row["relation"], row["period"])
        own[breakdown_key("coverage", *place)] = _percent(row["verified_percent"])
        if row["mean_count"]:
            own[breakdown_key("mentions", *place)] = Figure(float(row["mean_count"]))
    observations = []
    for association, size in sizes.items():
        label = DATASET_LABELS[ASSOCIATION_RELATIONS[association]]
        observations.append(Observation(_HAMED_MODEL, label, figures[association] | {"claims": Figure(size)}, label))
    comparison = summarise(observations, "datasets", "Published figures", measures)
    comparison.consistency = [
        Consistency(_HAMED_MODEL, row["relation"], row["writer"], share(int(row["count"]), sizes[row["association"]]))
        for row in _rows("hamed_simulated.csv")
    ]
    comparison.credit = "Hamed and Lee, From Knowledge Generation to Knowledge Verification, Tables 1-5"
    comparison.warnings = [
        "The paper gives no chance level, and no count of distinct claims for an interval. Its disease–gene and "
        "gene–process coverage repeat the same figures and look miscopied."
    ]
    return comparison


def _percent(cell: str) -> Figure:
    return Figure(float(cell) / 100)


def _rows(name: str) -> list[dict[str, str]]:
    with (_FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
