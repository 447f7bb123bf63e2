"""The figures of one run: those that stand above it, and those that comparisons read."""

from typing import Any

from medprobe.checks.registry import all_checks
from medprobe.claims import CAUSES, distinct_claims
from medprobe.measures import Figure, Figures, Measure, count_figure, outcome_figure, value_figure
from medprobe.parsing.folding import fold
from medprobe.probes.registry import all_probes, probe_of
from medprobe.records import Run, RunInfo
from medprobe.stats.graphs import graph_attributes

_OF_ANY_RUN = (
    Measure(
        "contradictions",
        "Self-contradictions",
        "Edges that the model listed, then denied when asked about them.",
        "lower",
        follows_yes_rate=True,
        won_by_yes=True,
    ),
    Measure("unanswered", "Unanswered questions", "Questions that got no readable reply.", "lower", won_by_yes=True),
    Measure("duplicates", "Repeated claims", "Rows that repeat an earlier claim.", "lower"),
    Measure("density", "Density", "Edges as a share of all ordered pairs of concepts.", None, follows_yes_rate=True),
    Measure("reciprocity", "Reciprocity", "Edges whose reverse is also an edge.", None, follows_yes_rate=True),
    Measure("cycles", "Cycles", "Loops that visit no concept twice.", None, "count", follows_yes_rate=True),
    Measure("nodes", "Concepts", "Nodes in the graph.", None, "count"),
    Measure("edges", "Edges", "Causal links in the graph.", None, "count", follows_yes_rate=True),
    Measure("claims", "Claims", "Rows in the dataset, repeats included.", None, "count"),
)


def all_measures() -> dict[str, Measure]:
    """By key: those of the probes, of the checks, then those that any run has."""
    of_probes = (measure for probe in all_probes() for measure in probe.measures)
    of_checks = (measure for check in all_checks() for measure in check.measures)
    return {measure.key: measure for measure in (*of_probes, *of_checks, *_OF_ANY_RUN)}


def _attributes(run: Run) -> dict[str, Any]:
    """Over distinct names and pairs."""
    edges = [(subject, object_) for subject, _, object_ in (claim.key for claim in run.claims)]
    return dict(graph_attributes([fold(node.term.text) for node in run.nodes], edges))


def summarise(run: Run) -> dict[str, Any]:
    """The `summary` of the command line's JSON."""
    probe = probe_of(run.info.request)
    summary = _attributes(run) | {
        "unanswered": probe.questions(run).unanswered,
        "contradictions": sum(claim.answer == "no" for claim in run.claims) if run.answers else None,
    }
    for check in all_checks():
        summary |= check.summary(check.report_of(run))
    return summary | dict(probe.summary(run))


def _shape(run: Run) -> Figures:
    figures: dict[str, Figure | None] = {}
    if not probe_of(run.info.request).draws_graph:
        rows = len(run.claims)
        figures = {"claims": Figure(rows), "duplicates": count_figure(rows - len(distinct_claims(run.claims)), rows)}
        if not run.claims or any(claim.relation != CAUSES for claim in run.claims):
            return figures
    attributes = run.info.summary if "cycles" in run.info.summary else _attributes(run)
    figures |= {key: value_figure(attributes[key]) for key in ("nodes", "edges", "density", "reciprocity")}
    return figures | {"cycles": Figure(attributes["cycles"], at_least=attributes["cycles_capped"])}


def figures_of(run: Run) -> dict[str, Figure]:
    """By measure or breakdown. A figure that is undefined or was not checked is absent, never zero."""
    probe = probe_of(run.info.request)
    if not probe.gives_claims:
        return {key: figure for key, figure in probe.figures(run).items() if figure}
    questions = probe.questions(run)
    asked = [claim.answer for claim in run.claims if claim.origin == "expansion" and claim.answer in ("yes", "no")]
    figures = {
        **probe.figures(run),
        **_shape(run),
        "contradictions": outcome_figure(answer == "no" for answer in asked),
        "unanswered": count_figure(questions.unanswered, questions.asked),
    }
    for check in all_checks():
        if (report := check.checked_report(run)) is not None:
            figures |= check.figures(run, report)
    return {key: figure for key, figure in figures.items() if figure}


def measure(run: Run) -> dict[str, Any]:
    """What is stored beside a run's name, so that runs are compared without loading their claims."""
    if not (figures := figures_of(run)):
        return {}
    probe = probe_of(run.info.request)
    setup = dict(probe.setup(run.info.request))
    digests = {probe.kind: probe.digest(run)} if probe.digest else {}
    for check in all_checks():
        if (report := check.checked_report(run)) is not None:
            setup |= check.setup(run, report)
            digests |= {check.name: check.digest(run, report)} if check.digest else {}
    return {
        "figures": {
            key: {name: value for name, value in figure._asdict().items() if value is not None and value is not False}
            for key, figure in figures.items()
        },
        "relation": run.claims[0].relation if run.claims else None,
        # A dataset of genes holds their processes too, and is still of one kind.
        **({"mixed": True} if len({claim.assertion for claim in run.claims} - {"involved_in"}) > 1 else {}),
        "setup": setup,
        **digests,
    }


def stored_figures(info: RunInfo) -> dict[str, Figure]:
    """`figures_of` the run when its checks last ended."""
    return {key: Figure(**figure) for key, figure in info.metrics.get("figures", {}).items()}


def stored_setup(info: RunInfo) -> dict[str, str]:
    """The sources and settings of the checks, by the names in their `settings`."""
    return dict(info.metrics.get("setup", {}))
