"""The names by which a label is looked for, and those by which it may speak of another term."""

import re
from typing import NamedTuple

from medprobe.claims import MAX_TERM_LENGTH
from medprobe.errors import InputError
from medprobe.parsing.folding import tidy
from medprobe.vocabulary import atlas, concepts
from medprobe.vocabulary.finding import find_terms

_MOST_NAMES = 40
# Labels seldom call a state by its name.
_IN_LABELS = {
    "pregnancy": ("pregnant", "fetal", "fetus"),
    "breastfeeding": ("breast-feeding", "breastfed", "breastfeed", "lactation", "nursing", "human milk"),
    "childhood": ("pediatric", "child", "children", "adolescent", "infant", "neonate"),
    "old age": ("geriatric", "elderly", "older patient", "older adult"),
    "renal impairment": ("renal function", "renal failure", "renal insufficiency", "kidney disease", "eGFR"),
    "hepatic impairment": ("hepatic function", "hepatic failure", "hepatic insufficiency", "liver disease"),
    "epilepsy": ("seizure",),
}


class Drug(NamedTuple):
    """`name` is the generic one where it is known, and `ingredients` has it unless it is a combination's."""

    name: str
    ingredients: tuple[str, ...]


def _concept_of(text: str) -> tuple[atlas.AtlasTerm | None, str | None]:
    if term := atlas.terms().named(text):
        return term, term.id
    concept = next((each.concept for each in find_terms(text) if each.text == text), None)
    return atlas.terms().get(concept), concept


def drug_named(text: str) -> Drug:
    """A name that no vocabulary has is looked up as it is written, since the drug may be new."""
    text = tidy(text)
    if not re.search("[A-Za-z]{2}", text) or len(text) > MAX_TERM_LENGTH:
        raise InputError("That is no drug's name; give one in Latin letters, such as metformin or Glucophage.")
    term, concept = _concept_of(text)
    if term and term.kind in ("class", "group"):
        raise InputError(f"“{text}” is a class of drugs, which has no label; name one of its drugs.")
    if term and term.kind == "combination":
        parts = (each.term.name for each in atlas.terms().ancestors(term) if each.term.kind == "drug")
        return Drug(term.name, tuple(parts) or _parts(term.name))
    members = concepts.current().members(concept) if concept else ()
    name = term.name if term else members[0].name.lower().removesuffix(" drug combination") if members else text
    return Drug(name, _parts(name))


def _parts(name: str) -> tuple[str, ...]:
    return tuple(re.split(r"(?i)\s*(?:,? and |[,/+])\s*", name))


def holds_just(generic_name: str, drug: Drug) -> bool:
    """Whether a product has these ingredients and no other, in any salt or form: "METFORMIN HYDROCHLORIDE"."""
    parts = [f"{part} " for part in _parts(generic_name.lower().replace(" with ", " and "))]
    return len(parts) == len(drug.ingredients) and all(
        any(part.startswith(f"{ingredient.lower()} ") for part in parts) for ingredient in drug.ingredients
    )


def wordings_of(text: str) -> list[str]:
    """The term's own names, then those of its ingredients, classes and parents."""
    term, concept = _concept_of(tidy(text))
    names = [tidy(text), *_IN_LABELS.get(text, ())]
    if term:
        above = (each.term for each in atlas.terms().ancestors(term))
        for each in (term, *(each for each in above if each.kind not in ("vague", "category"))):
            names += [each.name, *each.synonyms, *_IN_LABELS.get(each.name, ())]
    if concept:
        known = concepts.current()
        names += known.everyday_names(concept)
        names += [name for member in known.members(concept) for name in member.names[:_MOST_NAMES] if len(name) > 4]
    return list(dict.fromkeys(filter(None, names)))
