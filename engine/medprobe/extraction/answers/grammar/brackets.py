"""What the brackets after a name hold: another wording of it, its examples, or a remark."""

from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.rows import Row
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.vocabulary.concepts import current

_ONLY_NAMES = (Tag.NAME, Tag.NOUN, Tag.COMMA, Tag.AND, Tag.EXAMPLE, Tag.ALIAS, Tag.PREPOSITION, Tag.PERSON)


def add_brackets(piece: Piece, aside: list[Piece]) -> None:
    row = Row(aside)
    end = next((place for place, each in enumerate(aside) if each.tag not in _ONLY_NAMES), len(aside))
    start = row.past(0, Tag.ALIAS)
    is_plain = end == len(aside) or row.tag(end) == Tag.IF or (row.tag(end - 1) == Tag.COMMA and end > 3)
    places = row.listed(start, end, lambda name: name.is_sure) if is_plain else []
    inner = [name for place in places if row.tag(place) == Tag.NAME for name in aside[place].names]
    if not inner or any(each.tag in (Tag.NOUN, Tag.PREPOSITION) for each in aside):
        piece.remarks.append(aside)
    own, sure = piece.name if piece.tag == Tag.NAME else None, [name for name in inner if name.is_sure]
    piece.bracketed += sure
    are_examples = row.tag(0) == Tag.EXAMPLE
    if own is None or own.standing == "generic":
        piece.examples += inner
    elif len(inner) == 1 and sure and not are_examples and _is_plainer(sure[0], own):
        piece.name, piece.is_glossed = sure[0], not own.is_sure
        piece.aliases.append((own, sure[0]))
    else:
        for name in sure:
            if name.key == own.key or (len(inner) == 1 and not are_examples and not _is_example(name, own)):
                piece.aliases.append((name, own))
            elif (
                are_examples
                or not own.is_sure
                or _is_example(name, own)
                or (own.is_treatment and name.is_drug and (own.is_drug or own.text.isupper()))
            ):
                piece.examples.append(name)


def _is_plainer(inner: Name, outer: Name) -> bool:
    """ "Ventolin (albuterol)" and "weak bones (osteopenia)" go by the name in brackets."""
    is_brand = inner.key == outer.key and outer.text[0].isupper() and inner.text.islower() and inner.is_drug
    return is_brand or (not outer.is_sure and inner.standing == "known" and not inner.text.isupper())


def _is_example(name: Name, of: Name) -> bool:
    if of.is_treatment:
        return name.is_treatment and of.text.endswith(("s", "y")) and not name.text.removesuffix("s").isupper()
    if of.is_condition and name.is_condition and of.text.endswith("s") and not name.text.removesuffix("s").isupper():
        return not of.text.endswith(("is", "ss", "us")) or _is_kind(name, of)
    return not of.is_condition or _is_kind(name, of)


def _is_kind(name: Name, of: Name) -> bool:
    if of.concept and name.concept and of.standing == "known":
        return of.concept in current().ancestors(name.concept)
    return name.is_condition and of.standing == "coined"
