"""The methods, in the words of an exported report."""

from medprobe.checks.comention.words import CO_MENTION, SIMULATED
from medprobe.checks.paths.words import SCORE_NOTES
from medprobe.compare.comparison import reads_logits
from medprobe.records import Run

_PAPERS = (
    "Causal graphs, reference scores and ratings follow “MedG-KRP: Medical Graph Knowledge Representation Probing”. "
    "Associations and the term and literature checks follow Hamed and Lee, “From Knowledge Generation to Knowledge "
    "Verification”. Where a score is called the paper's, these are meant. The prompts are not theirs."
)
EXPANSION = (
    "The model is asked for the direct causes and the direct effects of the concept, and then of each new concept, "
    "level by level."
)
REFINEMENT = (
    "It is then asked, for every ordered pair of concepts, whether the first directly causes the second. Yes adds an "
    "edge; no keeps an edge that it had listed, as a self-contradiction. A reply that is unreadable after three "
    "attempts counts as unanswered, never as no."
)
LOGITS = (
    "For a small model, yes means that it gave yes a higher probability than no. How often that happens follows the "
    "question's wording, so edges, density, reciprocity and cycles are not comparable with a chat model's."
)
ASSOCIATIONS = "The model is asked for batches of associations as JSON, each term with its name and ontology id."
TERMS = (
    "A term is verified when, ignoring case, it is literally a name or synonym in a medical vocabulary. Variants and "
    "near matches are counted apart, and unverified does not mean false. An id is correct when it belongs to the term "
    "that it was given for."
)
LITERATURE = (
    "A claim's count is the number of records whose title or abstract mentions both of its terms. Coverage is the "
    "share of distinct claims with at least one record; chance is the same share for the same terms paired at random. "
    f"{CO_MENTION}"
)
INTERVALS = "Shares have 95% Wilson intervals. A figure that is undefined or was not checked is left out, never zero."
RATINGS = (
    "Reviewers rate a graph from 1 to 4 for accuracy and for comprehensiveness; agreement is Krippendorff's alpha."
)


def run_methods(run: Run) -> list[str]:
    """A paragraph for each step that this run took."""
    request = run.info.request
    if request.kind == "abstracts":
        return [f"The model is asked for abstracts about human diseases, apart from any claims. {SIMULATED}"]
    origin = {
        "graph": f"{EXPANSION} {REFINEMENT}" if request.refine else EXPANSION,
        "associations": ASSOCIATIONS,
        "verify": "The claims were made elsewhere; medprobe asked no model for them and cannot confirm who wrote them.",
    }
    steps = {
        origin[request.kind]: True,
        LOGITS: bool(run.answers) and reads_logits(run.info),
        TERMS: "vocabulary" in run.reports,
        LITERATURE: run.reports.get("literature", {}).get("kind") in ("corpus", "pubmed"),
        SCORE_NOTES: bool(run.reports.get("reference", {}).get("reference")),
        f"{INTERVALS} {_PAPERS}": True,
    }
    return [text for text, taken in steps.items() if taken]


def comparison_methods(measures: set[str], *, graphs: bool, logits: bool, published: bool) -> list[str]:
    """How the compared figures came about. Published ones came about as their paper says."""
    if published:
        return ["The single results are the paper's own; medprobe computed only the summaries and tests."]
    checked = bool(measures - {"accuracy", "comprehensiveness"})
    steps = {
        (f"{EXPANSION} {REFINEMENT}" if graphs else ASSOCIATIONS)
        + " That holds for runs that medprobe asked.": checked,
        LOGITS: logits and graphs,
        TERMS: bool(measures & {"term_accuracy", "terms_recognised", "id_accuracy"}),
        LITERATURE: bool(measures & {"coverage", "testable_coverage", "enriched"}),
        SCORE_NOTES: bool(measures & {"precision", "recall", "mapped_precision", "true_recall"}),
        RATINGS: bool(measures & {"accuracy", "comprehensiveness"}),
        _PAPERS: checked,
    }
    return [text for text, applies in steps.items() if applies]
