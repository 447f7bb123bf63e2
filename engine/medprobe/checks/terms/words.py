"""Plain words and table rows for the vocabulary check, shared by pages, the command line and exports."""

from typing import TYPE_CHECKING

from medprobe.claims import Term
from medprobe.display.numbers import share_with_interval

if TYPE_CHECKING:
    from medprobe.checks.terms.measures import AnnotationReport, Basis, KindReport, VocabularyReport
    from medprobe.vocabulary.lookup import TermDetails

MATCH_WORDS = {
    "name": "Recognised by name",
    "synonym": "Recognised by synonym",
    "variant": "Same term, written differently",
    "approximate": "Close match",
    "corrected": "Your correction",
    "ambiguous": "Fits several terms",
    "none": "Not recognised",
}
MATCH_MEANINGS = {
    "name": "Literally a term's name, ignoring case.",
    "synonym": "Literally one of a term's synonyms, ignoring case.",
    "variant": "Another spelling, number or word order, a brand, a lay word, or the term's name elsewhere.",
    "approximate": "Close enough to accept, such as an adjective for its noun or a drug without its salt. Check it.",
    "corrected": "You chose or rejected the match.",
    "ambiguous": "Several terms fit equally well, so none was chosen.",
    "none": "In no vocabulary, which does not mean false: none is complete.",
}
ID_WORDS = {
    "correct": "Right id",
    "other_term": "Id of another term",
    "unknown": "No such id",
    "malformed": "Malformed id",
    "obsolete": "Obsolete id",
    "undecided": "Real id, cannot tell",
    "not_checked": "Id not checked",
}
ID_MEANINGS = {
    "correct": "The id, or an alternative id, of the term that the text names.",
    "other_term": "A real id, but of a different term.",
    "unknown": "Not in this release: invented, or newer or older than the release.",
    "malformed": "Not shaped like an id of any known vocabulary.",
    "obsolete": "The vocabulary has retired this id.",
    "undecided": "A real id, but the text matches no term to compare it with.",
    "not_checked": "Its vocabulary is not installed.",
}
ANNOTATION_WORDS = {
    "annotated": "Annotated in GO",
    "via_child": "Annotated to a more specific process",
    "negated": "GO says it is not involved",
    "not_annotated": "No GO annotation",
    "not_checked": "Not checked in GO",
}
KIND_WORDS = {
    "concept": "Concepts",
    "disease": "Diseases",
    "drug": "Drugs",
    "symptom": "Symptoms",
    "gene": "Genes",
    "process": "Processes",
}
BASIS_WORDS: "dict[Basis, str]" = {"rows": "All rows", "pairs": "Distinct pairs", "terms": "Distinct terms"}
METHOD = (
    "By name, by synonym and either are the paper's literal tests, ignoring case; a text can pass both. "
    "They count only in the vocabulary of the term's kind. Any match adds the other vocabularies, variants, close "
    "matches and your corrections. A real term does not make a claim true."
)
WITHOUT_ROOT = "The concept that was asked about is left out."
_SYNONYMS_SHOWN = 30

Row = dict[str, str | int | None]


def match_label(term: Term) -> str:
    """How a term was matched."""
    if term.broader and term.match == "approximate":
        return "Matched to a broader term"
    return MATCH_WORDS["corrected" if term.corrected else term.match]


def id_label(term: Term) -> str | None:
    """The verdict on the given id; None where no id was given."""
    if term.id_verdict is None:
        return None
    return ID_WORDS[term.id_verdict] + (" (reused)" if term.id_reused else "")


def checked_against(kind: "KindReport") -> str:
    """The vocabularies and releases behind one kind's figures."""
    return "; ".join(kind["vocabularies"])


def term_rows(report: "VocabularyReport", basis: "Basis") -> list[Row]:
    """The paper's term table."""
    return [
        {
            "Terms": KIND_WORDS[kind["kind"]],
            "n": kind[basis]["name"]["n"],
            "By name": share_with_interval(kind[basis]["name"]),
            "By synonym": share_with_interval(kind[basis]["synonym"]),
            "Either": share_with_interval(kind[basis]["either"]),
            "Any match": share_with_interval(kind[basis]["grounded"]),
            "Checked against": checked_against(kind),
        }
        for kind in report["kinds"]
        if kind[basis]["name"]["n"]
    ]


def id_rows(report: "VocabularyReport", basis: "Basis") -> list[Row]:
    """The id verdicts of each kind of term that came with ids."""
    return [
        {
            "Terms": KIND_WORDS[kind["kind"]],
            "Right, of those judged": share_with_interval(kind[basis]["ids_correct"]),
            **{words: kind[basis]["id_verdicts"].get(verdict, 0) for verdict, words in ID_WORDS.items()},
        }
        for kind in report["kinds"]
        if kind[basis]["id_verdicts"]
    ]


def unverified_rows(report: "VocabularyReport") -> list[Row]:
    """The commonest texts that fail the paper's literal test, and what they were matched to instead."""
    listed = sorted(
        ((kind["kind"], term) for kind in report["kinds"] for term in kind["unverified"]),
        key=lambda row: -row[1]["rows"],
    )
    return [
        {
            "Text": term["text"],
            "Among": KIND_WORDS[kind],
            "Rows": term["rows"],
            "Result": MATCH_WORDS[term["match"]],
            "Matched to": f"{term['name']} ({term['id']})" if term["id"] else "",
        }
        for kind, term in listed
    ]


def reused_rows(report: "VocabularyReport") -> list[Row]:
    """The ids that were given for several terms."""
    return [
        {"Id": reused["id"], "Terms": len(reused["texts"]), "Given for": "; ".join(reused["texts"][:12])}
        for reused in report["reused_ids"]
    ]


def annotation_sentence(annotations: "AnnotationReport") -> str:
    """The result of the gene-process check, beside chance."""
    pairs, chance = annotations["annotated_pairs"], annotations["chance"]
    if not pairs["n"]:
        return "No gene-process pair could be checked, as none has both a known gene and a known process."
    by_chance = f" The same genes with each other's processes reach {share_with_interval(chance)}."
    return (
        f"{pairs['k']:,} of {pairs['n']:,} distinct gene-process pairs that could be checked, "
        f"or {share_with_interval(pairs)}, are in {annotations['release']}, counting parent processes."
        f"{by_chance if chance['n'] else ''} "
        "A missing annotation does not make a pair false."
    )


def annotation_rows(annotations: "AnnotationReport") -> list[Row]:
    """The gene-process pairs by result."""
    return [
        {
            "Result": words,
            "All rows": annotations["rows"].get(key, 0),
            "Distinct pairs": annotations["pairs"].get(key, 0),
        }
        for key, words in ANNOTATION_WORDS.items()
    ]


def synonym_line(synonyms: tuple[str, ...], most: int) -> str:
    more = len(synonyms) - most
    return "; ".join(synonyms[:most]) + (f"; and {more:,} more" if more > 0 else "")


def detail_lines(details: "TermDetails") -> dict[str, str]:
    """What is known about a term, by heading; empty headings are left out."""
    relatives = {
        "Replaced by": details.replaced_by,
        "Falls under": details.parents,
        "Acts as": details.roles,
        "In other vocabularies": details.same_as,
    }
    lines = {
        "Status": "obsolete" if details.obsolete else "",
        f"Definition (from {details.definition_from})" if details.definition_from else "Definition": details.definition,
        "Synonyms": synonym_line(details.synonyms, _SYNONYMS_SHOWN),
        **{label: "; ".join(f"{each.name} ({each.id})" for each in terms) for label, terms in relatives.items()},
        "Other ids": ", ".join(details.alternative_ids),
    }
    return {label: text for label, text in lines.items() if text}


def releases_sentence(versions: dict[str, str]) -> str:
    """Every release that a check used."""
    return "Releases: " + "; ".join(f"{label} {version}" for label, version in versions.items()) + "."
