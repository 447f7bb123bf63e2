"""Score a model's stored or recorded graphs against reference graphs, and print the table of docs/reference.md.

    python scripts/score_examples.py hpo curated diseases --model local:HuggingFaceTB/SmolLM2-1.7B-Instruct

Nothing is stored. Counts are pooled over the graphs; chance is weighted as the counts are.
"""

import argparse
from collections.abc import Sequence

from medprobe.checks.paths.records import ReferenceReport, Score
from medprobe.checks.paths.run import check_reference
from medprobe.display.numbers import percent
from medprobe.errors import MedprobeError
from medprobe.models.registry import DEFAULT_MODEL
from medprobe.probes.registry import GRAPH
from medprobe.records import Run
from medprobe.runs.store import list_runs, load_run
from medprobe.stats.intervals import share
from medprobe.vocabulary.lookup import search_names


def _report(run: Run, reference: str, *, expansion_only: bool) -> ReferenceReport:
    claims = [claim for claim in run.claims if claim.origin == "expansion" or not expansion_only]
    return check_reference(claims, [node.term for node in run.nodes], reference, names=search_names)[1]


def _pooled(scores: Sequence[Score]) -> str:
    found = share(sum(score["observed"]["k"] for score in scores), sum(score["observed"]["n"] for score in scores))
    if not found["n"]:
        return "undefined"
    chance = sum(score["observed"]["n"] * (score["chance"] or 0) for score in scores) / found["n"]
    interval = f"{percent(found['low']).removesuffix('%')} to {percent(found['high'])}"
    return f"{percent(found['value'])} of {found['n']:,} ({interval}); chance {percent(chance)}"


def _recall(reports: Sequence[ReferenceReport]) -> str:
    linked = sum(report["reference_edges"] for report in reports)
    if not linked:
        return "undefined"
    hits = sum(report["hits"] for report in reports)
    expected = sum(r["paper_precision"]["observed"]["n"] * (r["paper_precision"]["chance"] or 0) for r in reports)
    return f"{hits / linked:.2f}; chance {expected / linked:.2f}"


def _column(reports: Sequence[ReferenceReport]) -> dict[str, str]:
    mapped, nodes = sum(r["nodes_mapped"]["k"] for r in reports), sum(r["nodes_mapped"]["n"] for r in reports)
    return {
        "Nodes mapped": f"{percent(share(mapped, nodes)['value'])} of {nodes:,}",
        "Precision (paper)": _pooled([report["paper_precision"] for report in reports]),
        "Recall (paper)": _recall(reports),
        "Precision among mapped edges": _pooled([report["mapped_precision"] for report in reports]),
        "The same, direct edges only": _pooled([report["by_length"][0] for report in reports]),
        "The same, causal paths only": _pooled([report["causal_precision"] for report in reports]),
        "True recall": _pooled([report["true_recall"] for report in reports]),
        "Graphs that it cannot judge": str(sum(r["verdict"] in ("cannot_judge", "not_covered") for r in reports)),
    }


def table(runs: Sequence[Run], references: Sequence[str], *, expansion_only: bool) -> str:
    """Markdown, with one column a reference."""
    columns = [_column([_report(run, name, expansion_only=expansion_only) for run in runs]) for name in references]
    rows = [["Expansion edges" if expansion_only else "All edges", *references], ["---"] * (len(references) + 1)]
    rows += [[label, *(column[label] for column in columns)] for label in columns[0]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("references", nargs="+", metavar="REFERENCE")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--recorded", action="store_true", help="only the recorded examples")
    arguments = parser.parse_args()
    runs = [
        load_run(info.id)
        for info in list_runs(recorded=arguments.recorded or None)
        if GRAPH.made(info) and info.request.model == arguments.model and info.state == "done" and not info.request.aid
    ]
    if not runs:
        raise SystemExit(f"There is no finished graph of {arguments.model}; `medprobe runs` lists the models.")
    names = ", ".join(sorted(f"{run.info.request.concept} ({run.info.request.size})" for run in runs))
    print(f"{len(runs)} graphs of {arguments.model}: {names}.")
    for expansion_only in (False, True):
        print(f"\n{table(runs, arguments.references, expansion_only=expansion_only)}")


if __name__ == "__main__":
    try:
        main()
    except MedprobeError as error:
        raise SystemExit(str(error)) from error
