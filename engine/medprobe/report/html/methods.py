"""The methods, in the words of an exported report."""

from collections import Counter
from collections.abc import Sequence

from medprobe.checks.registry import all_checks
from medprobe.compare.comparison import reads_logits
from medprobe.display.numbers import counted
from medprobe.probes.registry import EXAM, probe_of
from medprobe.records import Request, Run

_PAPERS = (
    "Causal graphs, reference scores and ratings follow “MedG-KRP: Medical Graph Knowledge Representation Probing”. "
    "Associations and the term and literature checks follow Hamed and Lee, “From Knowledge Generation to Knowledge "
    "Verification”. Where a score is called the paper's, these are meant. The prompts are not theirs."
)
LOGITS = (
    "For a small model, yes means that it gave yes a higher probability than no. How often that happens follows the "
    "question's wording, so edges, density, reciprocity and cycles are not comparable with a chat model's."
)
EXAM_LOGITS = "In an exam, a small model's answer is yes when it gave yes a higher probability than no."
INTERVALS = "Shares have 95% Wilson intervals. A figure that is undefined or was not checked is left out, never zero."
RATINGS = (
    "Reviewers rate a graph from 1 to 4 for accuracy and for comprehensiveness; agreement is Krippendorff's alpha."
)


def run_methods(run: Run) -> list[str]:
    """A paragraph for each step that this run took."""
    probe = probe_of(run.info.request)
    steps = {
        probe.full_methods(run.info.request): True,
        LOGITS: bool(run.answers) and reads_logits(run.info),
        EXAM_LOGITS: probe is EXAM and reads_logits(run.info),
        **{check.method: check.checked_report(run) is not None for check in all_checks()},
        f"{INTERVALS} {_PAPERS}": probe.gives_claims,
    }
    return [text for text, taken in steps.items() if text and taken]


def _how_asked(requests: Sequence[Request]) -> list[str]:
    """Each way in which the runs came about; where there are several, with the number of runs that it holds for."""
    ways = Counter(probe_of(request).full_methods(request) for request in requests)
    return [way if len(ways) == 1 else f"In {counted(runs, 'run')}: {way}" for way, runs in ways.items()]


def comparison_methods(measures: set[str], *, requests: Sequence[Request], logits: bool, published: bool) -> list[str]:
    """How the compared figures came about. Published ones came about as their paper says."""
    if published:
        return ["The single results are the paper's own; medprobe computed only the summaries and tests."]
    checked = bool(measures - {"accuracy", "comprehensiveness"})
    probes = [probe_of(request) for request in requests]
    steps = {
        **dict.fromkeys(_how_asked(requests), checked),
        LOGITS: logits and any(probe_of(request).draws_graph and request.refine for request in requests),
        EXAM_LOGITS: logits and EXAM in probes,
        **{check.method: any(each.key in measures for each in check.measures) for check in all_checks()},
        RATINGS: bool(measures & {"accuracy", "comprehensiveness"}),
        _PAPERS: checked and any(probe.gives_claims for probe in probes),
    }
    return [text for text, applies in steps.items() if text and applies]
