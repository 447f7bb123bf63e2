"""Is each term real, and is its id right?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from medprobe.checks.base import Check
from medprobe.checks.terms import figures, words
from medprobe.checks.terms.measures import Basis, VocabularyReport, counted_terms, recounted
from medprobe.claims import Claim, Term
from medprobe.display.sections import Block, Blocks, Table, chart
from medprobe.measures import Breakdown, Figure, Figures, Measure, breakdown_key, share_figure
from medprobe.records import Run

if TYPE_CHECKING:
    from medprobe.checks.context import Context

_SETTING = "Vocabularies"
BY_KIND = Breakdown(
    "terms",
    "Terms",
    "Terms found in a vocabulary",
    ("Term", "Matched by", "Accuracy", "Terms"),
    {"either": "name or synonym"},
    _SETTING,
)


def _run(claims: Sequence[Claim], context: "Context") -> tuple[list[Claim], VocabularyReport]:
    from medprobe.checks.terms.run import check_terms, ground_terms

    checked = check_terms(claims, context.progress, root=context.root)
    if nodes := context.nodes:
        terms = ground_terms([node.term for node in nodes], progress=context.progress)
        context.nodes = [replace(node, term=term) for node, term in zip(nodes, terms, strict=True)]
    return checked


def _upgrade(run: Run, report: VocabularyReport) -> VocabularyReport:
    return report if "recognised" in report else recounted(report, run.claims, run.info.request.concept)


def _figures(run: Run, report: VocabularyReport) -> Figures:
    found: dict[str, Figure | None] = {
        "term_accuracy": share_figure(report["verified"]),
        "terms_recognised": share_figure(report["recognised"]),
        "id_accuracy": share_figure(report["ids_correct"]),
    }
    for kind in report["kinds"]:
        for rule in ("name", "synonym", "either"):
            found[breakdown_key(BY_KIND.key, kind["kind"], rule)] = share_figure(kind["terms"][rule])
    return found


def _setup(run: Run, report: VocabularyReport) -> dict[str, str]:
    titles = dict.fromkeys(title for kind in report["kinds"] for title in kind["vocabularies"])
    return {_SETTING: ", ".join(titles)} if titles else {}


def _term_row(term: Term, claims: int) -> dict[str, object]:
    return {
        "Term": term.text,
        "Claims": claims,
        "Result": words.match_label(term),
        "Matched to": f"{term.name} ({term.id})" if term.id else "",
        "Given id": term.given_id or "",
        "Verdict on the id": ". ".join(filter(None, (words.id_label(term), term.id_note))),
    }


def _section(run: Run, report: VocabularyReport) -> Blocks:
    if not report["kinds"]:
        return []
    # A graph names a concept once for each of its edges, which says nothing about the name.
    basis: Basis = "terms" if run.nodes else "rows"
    root = f" {words.WITHOUT_ROOT}" if run.info.request.concept else ""
    counted = f"Counted over {words.BASIS_WORDS[basis].lower()}; 95% intervals are in brackets.{root}"
    blocks: list[Block | None] = [
        words.METHOD,
        Table("Terms found in a vocabulary", words.term_rows(report, basis), counted),
        chart("Terms", figures.term_accuracy(report, basis)),
        Table("Ids", words.id_rows(report, basis)),
        chart("Ids", figures.id_verdicts(report, basis)),
    ]
    if annotations := report["annotations"]:
        blocks.append(Table("Genes and processes", words.annotation_rows(annotations)))
        blocks.append(words.annotation_sentence(annotations))
    return [
        *blocks,
        Table("Commonest terms that fail the paper's literal test", words.unverified_rows(report), folded=True),
        Table("Ids given for several terms", words.reused_rows(report), folded=True),
        Table("Every term", [_term_row(term, n) for _, term, n in counted_terms(run)], folded=True),
    ]


TERMS = Check[VocabularyReport, None](
    name="vocabulary",
    title="Terms and ids",
    report_type=VocabularyReport,
    run=_run,
    upgrade=_upgrade,
    figures=_figures,
    setup=_setup,
    settings={_SETTING: "term accuracy depends on the vocabularies"},
    breakdowns=(BY_KIND,),
    measures=(
        Measure(
            "term_accuracy",
            "Term accuracy",
            "Distinct terms that are a name or synonym in a medical vocabulary, whether or not they fit the concept. "
            + words.WITHOUT_ROOT,
            depends_on=_SETTING,
        ),
        Measure(
            "terms_recognised",
            "Terms recognised",
            "Terms found in a vocabulary, variants and near matches included.",
            depends_on=_SETTING,
        ),
        Measure(
            "id_accuracy",
            "Id accuracy",
            "Ontology ids confirmed to belong to their term, among those that can be judged.",
            depends_on=_SETTING,
        ),
    ),
    cells=lambda claim: {"GO": words.ANNOTATION_WORDS[claim.annotation] if claim.annotation else None},
    section=_section,
    method=(
        "A term is recognised when it is matched to one term of a medical vocabulary; one that is not may still be "
        "real. Term accuracy is the paper's stricter rate: literally a name or synonym, ignoring case, in the "
        "vocabulary of its kind. An id is correct when it belongs to the term that it was given for."
    ),
)
