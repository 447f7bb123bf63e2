"""Plain words for the literature check, shared by the pages, the command line and exports."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from medprobe.claims import Claim, LiteratureResult, LiteratureStatus
from medprobe.display.numbers import counted, percent, share_detail
from medprobe.literature.periods import period_title
from medprobe.models.registry import model_title
from medprobe.relations import relation_named

if TYPE_CHECKING:
    from medprobe.checks.comention.consistency import Hits
    from medprobe.checks.comention.measures import LiteratureReport
    from medprobe.literature.corpus.importing import FileReport

STATUS_WORDS: dict[LiteratureStatus, str] = {
    "enriched": "Often mentioned together",
    "mentioned": "Mentioned together",
    "not_found": "Never mentioned together",
    "too_rare": "Too little literature to tell",
    "not_checked": "Not checked",
}
STATUS_MEANINGS: dict[LiteratureStatus, str] = {
    "enriched": "In two or more records, at least four times as often as chance gives, and unlikely to be luck.",
    "mentioned": "In at least one record, but not clearly more often than chance gives.",
    "not_found": "Each term is in 20 or more records, yet no record has both.",
    "too_rare": "No record has both, but one term is in fewer than 20 records, so that says little.",
    "not_checked": "No source was chosen, or it gave no usable answer.",
}
CO_MENTION = "Being mentioned together shows neither that a claim is true nor which way it runs."
SENT_TO_PUBMED = (
    "Live PubMed sends the terms of each claim and their synonyms to NCBI in the United States, "
    "with your e-mail address and API key if you give them."
)


def relation_title(relation: str) -> str:
    return relation_named(relation).pair


def claim_title(claim: Claim) -> str:
    verb = {"associated_gene": "linked to gene"}.get(claim.relation, claim.relation.replace("_", " "))
    return f"{claim.subject.text} · {verb} · {claim.object.text}"


def records(count: int) -> str:
    return counted(count, "record")


def expected_words(expected: float) -> str:
    if expected < 0.1:
        return "fewer than 0.1"
    return f"{expected:.1f}" if expected < 10 else f"{expected:,.0f}"


def count_sentence(claim: Claim) -> str:
    """The count beside what chance would give; empty for an unchecked claim."""
    result = claim.literature
    if result.count is None:
        return ""
    both = (
        f"{records(result.count)} mention{'s' if result.count == 1 else ''} both"
        if result.count
        else "No record has both"
    )
    chance = "" if result.expected is None else f"; chance alone would give {expected_words(result.expected)}"
    if result.subject_count is None or result.object_count is None:
        return f"{both}{chance}."
    each = f'"{claim.subject.text}" is in {result.subject_count:,} and "{claim.object.text}" in {result.object_count:,}'
    return f"{both}{chance}. {each}."


def status_with_count(result: LiteratureResult) -> str:
    return STATUS_WORDS[result.status] + (f" ({result.count:,})" if result.count else "")


def source_title(report: "LiteratureReport | None") -> str:
    """What a run was checked against, as its own report describes it."""
    if not report or report["kind"] == "none":
        return "No literature source"
    if report["kind"] == "pubmed":
        return report["versions"].get("literature", "Live PubMed, which gave no answer")
    return f"{report['description'].rstrip('.')} ({report['source']}, {records(report['records'] or 0)})"


def import_sentence(report: "FileReport") -> str:
    if report.already_added:
        return f"{report.file}: already in the corpus."
    amounts = {
        "new": report.added,
        "revised": report.revised,
        "already there": report.unchanged,
        "deleted": report.deleted,
        "skipped": sum(report.skipped_by_reason.values()),
    }
    parts = [f"{amount:,} {what}" for what, amount in amounts.items() if amount]
    return f"{report.file} ({report.format}): {', '.join(parts) or 'no change'}."


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def period_rows(report: "LiteratureReport") -> list[dict[str, object]]:
    """The figures by relation and period, as a table for people."""
    return [
        {
            "Relation": relation_title(relation),
            "Period": period_title(label),
            "Records in the source": report["period_records"][label],
            "Found": percent(figures["coverage"]["value"]),
            "Claims": share_detail(figures["coverage"]),
            "By chance": percent(figures["chance"]["value"]) if figures["chance"] else "not measured",
            "At equal size": percent(figures["equal_size"]),
            "Mean count": _rounded(figures["mean_count"], 2),
            "Per 10,000 records": _rounded(figures["per_10000"], 3),
            "Hit ratio": _rounded(figures["hit_ratio"], 6),
        }
        for relation, coverage in report["relations"].items()
        for label, figures in coverage["periods"].items()
    ]


def hit_rows(hits: Sequence["Hits"]) -> list[dict[str, object]]:
    """Consistency results as a table for people."""
    return [
        {
            "Simulated by": model_title(row["model"]),
            "Abstracts": row["abstracts"],
            "Relation": relation_title(row["relation"]),
            "Found": percent(row["found"]["value"]),
            "Claims": share_detail(row["found"]),
            "By chance": percent(row["chance"]),
            f"At equal size ({row['equal_abstracts']:,})": percent(row["equal_size"]),
        }
        for row in hits
    ]
