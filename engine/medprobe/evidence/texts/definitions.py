"""What the vocabularies' definitions say of a term. They are read where they lie."""

import re

from medprobe.claims import Term
from medprobe.evidence.texts.topics import Quote, page_quote, standing_alone
from medprobe.vocabulary.lookup import term_details

_PREDICATE = re.compile(r"(?:An?|Any|The|Used)\b")
# HPO's licence allows no altered copy, so its sentences stay out of anything that ships.
_BUNDLED = ("MONDO:", "CHEBI:", "GO:")


def defining_sentences(term: Term) -> list[Quote]:
    """The sentences that define a term, in each vocabulary that has it."""
    if term.id is None or term.match == "approximate" or (own := term_details(term.id)) is None:
        return []
    quotes = []
    for details in (own, *(term_details(same.id) for same in own.same_as)):
        if details and details.definition and details.definition_from is None:
            quotes += [
                page_quote(
                    text, f"{details.vocabulary} definition", details.url, bundled=details.id.startswith(_BUNDLED)
                )
                for text in standing_alone(_as_a_statement(details.definition, term.text), term.text)
            ]
    return quotes


def _as_a_statement(definition: str, name: str) -> str:
    """Most definitions open without a subject: "A disease that ..."."""
    if name.lower() in definition[: len(name) + 5].lower():
        return definition
    if _PREDICATE.match(definition):
        return f"[{name} is] {definition[0].lower()}{definition[1:]}"
    return f"[{name}:] {definition}"
