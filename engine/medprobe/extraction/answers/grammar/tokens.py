"""The words, terms and cues of a sentence, each with its tag."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from medprobe.extraction.answers.grammar import words
from medprobe.extraction.answers.grammar.names import Name, is_generic, term_name
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.parsing.cues import QUALIFIERS, Found, Meaning, find_cues
from medprobe.vocabulary.finding import find_terms

_CONTRACTION = re.compile(r"(?i)\b(?:it|there|here|that|they|you|what|i|we)(?P<verb>'s|'re|'ve|'m)\b")
_ABOUT_GENES = re.compile(r"(?i)\b(?:genes?|genetics?|mutat\w+|variants?|alleles?|polymorphisms?)\b")
_DOSE_OF = re.compile(rf"{words.DOSE.pattern}(?: of\b)?")
_ABBREVIATIONS = ("AS", "ALL", "IF", "OR", "WHO")
_BEFORE_A_VERB = (Tag.MODAL, Tag.RELATIVE, Tag.PRONOUN, Tag.PERSON)
_AFTER_A_NOUN = (Tag.COMMA, Tag.COLON, Tag.MODAL, Tag.BE, Tag.INCLUDE)
_ARTICLES = ("the", "a", "an", "your", "their", "its")
# Determiners that can also stand alone, as pronouns.
STANDING_ALONE = ("this", "these", "both", "some", "all", "each")
_OFTEN_A_NOUN = re.compile(r"damage|changes?|increase|decrease|support|lower|attacks?|block")


@dataclass(slots=True, eq=False)
class Piece:
    """`start` and `end` are places in the sentence."""

    tag: Tag
    start: int
    end: int
    text: str
    found: Found | None = None
    # Of a noun such as "asthma symptoms", what it belongs to.
    name: Name | None = None
    # What stood in brackets after it: further names, other wordings with the name that each means, and whole remarks.
    examples: list[Name] = field(default_factory=list)
    bracketed: list[Name] = field(default_factory=list)
    aliases: list[tuple[Name, Name]] = field(default_factory=list)
    remarks: list[list["Piece"]] = field(default_factory=list)
    # Whether its name is the term in those brackets, as in "fingers that turn white (Raynaud's phenomenon)".
    is_glossed: bool = False
    # The word before a name: "a", "the", "these".
    determiner: str = ""

    @property
    def names(self) -> list[Name]:
        return [self.name, *self.examples] if self.name else self.examples

    @property
    def means(self) -> Meaning | None:
        return self.found.cue.means if self.found else None

    @property
    def cue_name(self) -> str:
        return self.found.cue.name if self.found else ""

    @property
    def doubts_all(self) -> bool:
        """Whether it is a hedge such as "myth", under which no part of the sentence is stated."""
        return self.found is not None and self.found.cue.scope == "sentence"

    @property
    def is_indefinite(self) -> bool:
        return self.determiner in ("a", "an")

    @property
    def is_passive(self) -> bool:
        """Whether it is a cue such as "used" or "contraindicated", which speaks of its subject alone."""
        return self.found is not None and (self.found.cue.scope, self.found.cue.direction) == ("clause", "backward")


def _tag_of(found: Found) -> Tag:
    if found.cue.means in QUALIFIERS:
        return Tag.QUALIFIER
    special = {Meaning.TURN: Tag.TURN, Meaning.PSEUDO: Tag.ADVERB, Meaning.CONTRAST: Tag.PREPOSITION}
    return special.get(found.cue.means, Tag.NOUN if found.cue.scope == "list" else Tag.VERB)


def tokens_of(text: str) -> tuple[list[Piece], list[Piece]]:
    """Every token in order, and the terms, some of which a cue or a dose may have swallowed."""
    terms = list(_terms(text))
    cues = find_cues(text, [(each.start, each.end) for each in terms])
    tokens, taken = [], bytearray(len(text))
    for token in (
        *(Piece(Tag.DOSE, *found.span(), found[0]) for found in _DOSE_OF.finditer(text)),
        *(Piece(_tag_of(each), each.start, each.end, text[each.start : each.end], each) for each in cues),
        *terms,
        *(Piece(Tag.BE, *found.span("verb"), "is") for found in _CONTRACTION.finditer(text)),
    ):
        if not any(taken[token.start : token.end]):
            taken[token.start : token.end] = b"\1" * (token.end - token.start)
            tokens.append(token)
    rest = "".join("\0" if is_taken else letter for letter, is_taken in zip(text, taken, strict=True))
    for found in words.TOKEN.finditer(rest):
        tag = Tag.WORD if found[0] in _ABBREVIATIONS else Tag[found.lastgroup or "WORD"]
        tokens.append(Piece(tag, *found.span(), found[0]))
    tokens.sort(key=lambda token: token.start)
    _mark_verbs(tokens)
    return tokens, terms


def _terms(text: str) -> Iterator[Piece]:
    """The terms that are whole words. Letters are a gene only where the sentence speaks of genes."""
    found = find_terms(text)
    for each, following in zip(found, [*found[1:], None], strict=False):
        start, end, kinds = each.start, each.end, frozenset[str](each.kinds)
        if following and text[end : following.start] == "-" and "drug" in kinds & following.kinds:
            name = Name(text[start : following.end], kinds, "coined")
            yield Piece(Tag.WORD, start, following.end, name.text, name=name)
        end += len(suffix[0]) if (suffix := re.match(r"-based|-containing|'s?(?!\w)", text[end:])) else 0
        if "gene" in kinds and not (_ABOUT_GENES.search(text) or each.text[-1].isdigit()):
            kinds -= {"gene"}
        is_whole = not re.match(r"\w-", text[max(0, start - 2) : start]) and not re.match(r"-\w", text[end : end + 2])
        if words.NO_TERM.fullmatch(each.text):
            cue = re.search(r"(?i)risk factors?|\S+$", each.text)
            within = f"{each.text[: cue.start()]:{cue.end()}}{each.text[cue.end() :]}" if cue else ""
            yield from (replace(owner, start=owner.start + start, end=owner.end + start) for owner in _terms(within))
        elif kinds and is_whole and not is_generic(each.text):
            yield Piece(Tag.WORD, start, end, each.text, name=term_name(each.text, kinds, each.concept))


def _mark_verbs(tokens: list[Piece]) -> None:
    """Tells verbs from the words of names, by their neighbours."""
    plain = [token for token in tokens if token.tag != Tag.ADVERB and token.means != Meaning.NEGATION]
    edge = Piece(Tag.COLON, 0, 0, "")
    for before, token, after in zip([edge, *plain], plain, [*plain[1:], edge], strict=False):
        is_article = before.tag == Tag.DETERMINER and not before.text.lower().startswith(STANDING_ALONE)
        is_described = is_article or (before.tag == Tag.WORD and bool(words.NEUTRAL.fullmatch(before.text)))
        if " " in token.text:
            continue
        if token.tag == Tag.WORD and not is_described and _is_verb(before, token, after):
            token.tag = Tag.ACT
        elif (
            token.tag == Tag.VERB
            and _is_adjective(token, after)
            and (is_described or before.tag not in (Tag.BE, Tag.WORD))
        ):
            token.tag = Tag.ADVERB
        elif token.tag == Tag.VERB and (
            _is_noun(before, token, after) or (is_described and not token.text.endswith("ed"))
        ):
            token.tag, token.found = Tag.WORD, None


def _is_adjective(cue: Piece, after: Piece) -> bool:
    """As in "recommended dose"."""
    return (
        after.tag in (Tag.WORD, Tag.NOUN)
        and cue.means == Meaning.OFFER
        and cue.is_passive
        and "help" not in cue.text.lower()
    )


def _is_noun(before: Piece, cue: Piece, after: Piece) -> bool:
    """As in "alcohol use" and "control of"."""
    word = cue.text.lower()
    if word in ("increase", "decrease", "increases", "decreases", "lower", "reverse"):
        is_verb = before.tag in (*_BEFORE_A_VERB, Tag.VERB) or before.text == "to" or after.text.lower() in _ARTICLES
        is_joined = before.tag in (Tag.AND, Tag.COMMA) and word != "lower"
        return after.text in ("in", "of") or not (is_verb or is_joined or word.endswith("s"))
    if word not in ("use", "control", "cure", "need", "start") or before.tag in (*_BEFORE_A_VERB, Tag.PREPOSITION):
        return False
    return after.tag in _AFTER_A_NOUN or after.text == "of" or (before.tag == Tag.WORD and word == "use")


def _is_verb(before: Piece, token: Piece, after: Piece) -> bool:
    word, term = token.text.lower(), before.name
    if before.tag == Tag.MODAL:
        return True
    if token.name or words.NEUTRAL.fullmatch(word):
        return False
    if after.text.lower() in _ARTICLES or (before.tag == Tag.PRONOUN and word.endswith("s")):
        return True
    if word.endswith("ing") and term and not words.CONDITION_HEAD.fullmatch(word):
        return term.is_condition or after.tag == Tag.WORD
    if word.endswith("ing"):
        return before.text.lower() in ("in", "by", "for", "at", "before", "after") and after.tag == Tag.WORD
    if word.endswith("ed") and term and term.is_drug and after.name and after.name.is_condition:
        return True
    if word.endswith("ed") and after.tag not in (Tag.WORD, Tag.NOUN):
        return before.tag == Tag.BE or term is not None or after.tag in (Tag.PREPOSITION, Tag.RELATIVE)
    # "Gout hurts", but "asthma attacks".
    if word.endswith("s") and term and term.is_disease and not before.start and after.tag != Tag.WORD:
        is_noun = any(each.fullmatch(word) for each in (words.FORMS, words.CONDITION_HEAD, words.GENERIC))
        return not is_noun and after.tag not in (Tag.BE, Tag.MODAL)
    if _OFTEN_A_NOUN.fullmatch(word):
        return before.tag in _BEFORE_A_VERB or (before.text == "to" and after.tag == Tag.WORD)
    is_last = after.tag in (*_AFTER_A_NOUN, Tag.AND, Tag.EXAMPLE, Tag.BRACKET) or after.text == "of"
    return bool(words.ACT.fullmatch(word)) and (before.tag in _BEFORE_A_VERB or not is_last)
