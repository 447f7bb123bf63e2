"""A sentence as a row of pieces: names, cues and the words of grammar."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from medprobe.extraction.answers.grammar import words
from medprobe.extraction.answers.grammar.names import Name, Word, is_generic, known_name, name_of, term_name
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.preparing.excerpts import LONGEST_SENTENCE, Excerpt
from medprobe.extraction.answers.record import Span
from medprobe.parsing.abbreviations import abbreviates, is_abbreviation
from medprobe.parsing.cues import QUALIFIERS, Found, Meaning, find_cues
from medprobe.vocabulary.finding import find_terms

_CONTRACTION = re.compile(r"(?i)\b(?:it|there|here|that|they|you|what|i|we)(?P<verb>'s|'re|'ve|'m)\b")
_ABOUT_GENES = re.compile(r"(?i)\b(?:genes?|genetics?|mutat\w+|variants?|alleles?|polymorphisms?)\b")
# States are named apart, and "pain management" is a noun with its owner.
_NO_TERM = re.compile(
    r"(?i)pregnancy|breast-?feeding|.* (?:management|medicine|relief)|\w+(?:al|ive|ic|ory) symptoms|pain medications?"
)
_WITHIN_NAME = re.compile(
    r"(?i)[^()]*\) (?:(?P<gene>gene)|receptor|inhibitor|block|a\w+ists?|vaccin|symptom|treatment|therap)"
)
_DOSE_OF = re.compile(rf"{words.DOSE.pattern}(?: of\b)?")
_BEFORE_A_VERB = (Tag.MODAL, Tag.RELATIVE, Tag.PRONOUN, Tag.PERSON)
_NOT_BEFORE_A_NOUN = ("the", "a", "an", "your", "their", "its")


@dataclass(slots=True)
class Piece:
    """`start` and `end` are places in the sentence."""

    tag: Tag
    start: int
    end: int
    text: str
    found: Found | None = None
    # Of a noun such as "asthma symptoms", what it belongs to.
    name: Name | None = None
    # What stood in brackets after it.
    aside: list["Piece"] = field(default_factory=list)
    # The word before a name: "a", "the", "these".
    determiner: str = ""

    @property
    def means(self) -> Meaning | None:
        return self.found.cue.means if self.found else None


def _tag_of(found: Found) -> Tag:
    if found.cue.means in QUALIFIERS:
        return Tag.QUALIFIER
    special = {Meaning.TURN: Tag.TURN, Meaning.PSEUDO: Tag.ADVERB, Meaning.CONTRAST: Tag.PREPOSITION}
    return special.get(found.cue.means, Tag.NOUN if found.cue.scope == "list" else Tag.VERB)


class Splitter:
    """Splits the sentences of one text, in order, and learns the abbreviations that it defines."""

    def __init__(self) -> None:
        self._defined: dict[str, Name] = {}
        self._known: dict[Span, list[Piece]] = {}
        # Each condition, drug and gene that was met, by its place in the text.
        self.terms: dict[Span, Name] = {}

    def pieces(self, sentence: Excerpt) -> list[Piece]:
        if not sentence:
            return []
        if sentence.span not in self._known:
            is_endless = len(sentence.text) > LONGEST_SENTENCE
            tokens = self._tokens(sentence[:LONGEST_SENTENCE])
            self._known[sentence.span] = [] if is_endless else self._joined(iter(_with_verbs(tokens)), sentence)
        return self._known[sentence.span]

    def _tokens(self, sentence: Excerpt) -> list[Piece]:
        text = sentence.text
        terms = [replace(each, aside=[]) for each in _terms(text)]
        self.terms |= {
            sentence[each.start : each.end].span: each.name for each in terms if each.name and _is_medical(each.name)
        }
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
            tag = Tag.WORD if found[0] in ("AS", "ALL", "IF", "OR", "WHO") else Tag[found.lastgroup or "WORD"]
            tokens.append(Piece(tag, *found.span(), found[0]))
        return sorted(tokens, key=lambda token: token.start)

    def _joined(self, tokens: Iterator[Piece], sentence: Excerpt, depth: int = 0) -> list[Piece]:
        """Runs of words become names, and what stands in brackets goes with the piece before it."""
        pieces: list[Piece] = []
        run: list[Piece] = []
        determiner = ""

        def end_run() -> None:
            nonlocal determiner
            if run:
                pieces.extend(self._named(run, determiner, sentence))
            elif determiner.startswith(("this", "these", "both", "some", "all", "each")):
                place = pieces[-1].end if pieces else 0
                pieces.append(Piece(Tag.PRONOUN, place, place, determiner.split()[0]))
            run.clear()
            determiner = ""

        for token in tokens:
            if token.tag == Tag.BRACKET and token.text in ")]" and depth:
                break
            if token.tag == Tag.BRACKET and token.text in "([" and depth < 2:
                aside = self._joined(tokens, sentence, depth + 1)
                after = _WITHIN_NAME.match(sentence.text, token.end) if run else None
                if after and after["gene"] and len(aside) == 1:
                    run[:] = [replace(aside[0], tag=Tag.WORD)]
                elif not after:
                    end_run()
                    if pieces:
                        self._set_aside(pieces[-1], aside)
                    else:
                        pieces += aside
            elif token.tag in (Tag.WORD, Tag.NOUN):
                run.append(token)
            elif token.tag == Tag.DETERMINER:
                if run:
                    end_run()
                determiner = token.text.lower()
            elif token.tag in (Tag.COMMA, Tag.AND) and run and all(words.NEUTRAL.fullmatch(each.text) for each in run):
                continue
            elif token.tag not in (Tag.ADVERB, Tag.DOSE, Tag.BRACKET):
                end_run()
                if not (
                    token.tag == Tag.COMMA
                    and (not pieces or pieces[-1].tag in (Tag.COMMA, Tag.AND, Tag.MODAL, Tag.BE, Tag.TURN))
                ):
                    pieces.append(token)
            elif (token.tag != Tag.ADVERB and run) or (
                run and run[-1].name and not all(words.NEUTRAL.fullmatch(each.text) for each in run)
            ):
                end_run()
        end_run()
        return _with_long_names(pieces, sentence)

    def _set_aside(self, piece: Piece, aside: list[Piece]) -> None:
        short = aside[0].text if len(aside) == 1 and aside[0].tag == Tag.NAME else ""
        if piece.name and piece.tag == Tag.NAME and is_abbreviation(short) and abbreviates(short, piece.text):
            if not piece.name.is_sure and aside[0].name and aside[0].name.is_sure:
                piece.name = replace(aside[0].name, text=piece.name.text, span=piece.name.span)
            self._defined.setdefault(short, piece.name)
        piece.aside += aside

    def _named(self, run: list[Piece], determiner: str, sentence: Excerpt) -> Iterator[Piece]:
        whole = Piece(
            Tag.NAME, run[0].start, run[-1].end, sentence.text[run[0].start : run[-1].end], determiner=determiner
        )
        last = run[-1]
        if last.tag == Tag.NOUN:
            owner = self._name(run[:-1], sentence) if run[:-1] else None
            is_form = last.means in (Meaning.TREATMENT, Meaning.DRUG) and words.FORMS.fullmatch(last.text)
            if owner and owner.standing == "coined" and len(run) > 2 and run[-3].name and run[-3].name.is_drug:
                owner = None
            if last.means == Meaning.COMPLICATION and owner and owner.is_mere_symptom:
                run = run[:-1]
            elif not (
                is_form and owner and (owner.is_treatment or (last.text == "therapy" and owner.standing == "phrase"))
            ):
                # "Treatment failure" and "drug allergies" are names, but "preventive medications" is one cue.
                yield replace(whole, tag=Tag.NOUN, found=last.found, name=owner if owner and owner.is_sure else None)
                return
        rank = next(
            (each for each in run if each.means == Meaning.TREATMENT and re.search("line|choice", each.text)), None
        )
        if rank and last.text.endswith("s") and last.name and last.name.is_drug:
            yield replace(whole, tag=Tag.NOUN, found=rank.found)
        elif determiner in ("the", "this", "these", "your") and words.THE_CONDITION.fullmatch(whole.text):
            yield replace(whole, tag=Tag.PRONOUN)
        else:
            yield replace(whole, name=self._name(run, sentence))

    def _name(self, run: Sequence[Piece], sentence: Excerpt) -> Name:
        known = [Word(each.start, each.end, each.text, self._defined.get(each.text) or each.name) for each in run]
        name, (start, end) = name_of(known, sentence.text)
        return replace(name, span=sentence[start:end].span)


def _is_medical(name: Name) -> bool:
    return name.is_condition or name.is_drug or "gene" in name.kinds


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
        if _NO_TERM.fullmatch(each.text):
            yield from (
                replace(owner, start=owner.start + start, end=owner.end + start)
                for owner in _terms(each.text.rpartition(" ")[0])
            )
        elif kinds and is_whole and not is_generic(each.text):
            yield Piece(Tag.WORD, start, end, each.text, name=term_name(each.text, kinds, each.concept))


def _with_verbs(tokens: list[Piece]) -> list[Piece]:
    """Tells verbs from the words of names, by their neighbours."""
    plain = [token for token in tokens if token.tag != Tag.ADVERB and token.means != Meaning.NEGATION]
    edge = Piece(Tag.COLON, 0, 0, "")
    for before, token, after in zip([edge, *plain], plain, [*plain[1:], edge], strict=False):
        word = token.text.lower()
        is_described = before.tag == Tag.DETERMINER and before.text.lower() not in (
            "this",
            "these",
            "both",
            "some",
            "all",
        )
        is_described |= before.tag == Tag.WORD and bool(words.NEUTRAL.fullmatch(before.text))
        if token.tag == Tag.VERB and " " not in word:
            is_last = after.tag in (Tag.COLON, Tag.COMMA, Tag.MODAL, Tag.BE, Tag.INCLUDE) or after.text == "of"
            is_noun = (
                word in ("use", "control", "cure", "need", "start")
                and before.tag not in (*_BEFORE_A_VERB, Tag.PREPOSITION)
                and (is_last or (before.tag == Tag.WORD and word == "use"))
            )
            is_adjective = (
                after.tag in (Tag.WORD, Tag.NOUN)
                and token.means == Meaning.OFFER
                and token.found is not None
                and token.found.cue.direction == "backward"
                and not word.startswith("help")
            )
            if (is_adjective and before.tag not in (Tag.BE, Tag.WORD)) or (is_adjective and is_described):
                token.tag = Tag.ADVERB
            elif is_noun or (is_described and not word.endswith("ed")):
                token.tag, token.found = Tag.WORD, None
        elif token.tag == Tag.WORD and " " not in word and not is_described and _is_verb(before, token, after):
            token.tag = Tag.ACT
    return tokens


def _is_verb(before: Piece, token: Piece, after: Piece) -> bool:
    word = token.text.lower()
    if before.tag == Tag.MODAL:
        return True
    if token.name or words.NEUTRAL.fullmatch(word):
        return False
    if after.text.lower() in _NOT_BEFORE_A_NOUN or (before.tag == Tag.PRONOUN and word.endswith("s")):
        return True
    if (
        word.endswith("ing")
        and before.text.lower() in ("in", "by", "for", "at", "before", "after")
        and after.tag == Tag.WORD
    ):
        return True
    if word.endswith("ing") and before.name and before.name.is_sure and not words.CONDITION_HEAD.fullmatch(word):
        return before.name.is_condition or after.tag == Tag.WORD
    if word.endswith("ed") and after.tag != Tag.WORD and after.tag != Tag.NOUN:
        return before.tag == Tag.BE or before.name is not None or after.tag in (Tag.PREPOSITION, Tag.RELATIVE)
    if word.endswith("s") and before.name and before.name.is_disease and not before.start and after.tag != Tag.WORD:
        return not any(
            each.fullmatch(word) for each in (words.FORMS, words.CONDITION_HEAD, words.GENERIC)
        ) and after.tag not in (Tag.BE, Tag.MODAL)
    is_listed = bool(words.ACT.fullmatch(word)) or word == "varies"
    is_last = (
        after.tag in (Tag.COMMA, Tag.COLON, Tag.MODAL, Tag.BE, Tag.AND, Tag.EXAMPLE, Tag.BRACKET) or after.text == "of"
    )
    if word in (
        "damage",
        "changes",
        "change",
        "increase",
        "decrease",
        "support",
        "lower",
        "attack",
        "attacks",
        "block",
    ):
        return before.tag in _BEFORE_A_VERB or (before.text == "to" and after.tag == Tag.WORD)
    return is_listed and (before.tag in _BEFORE_A_VERB or not is_last)


def _with_long_names(pieces: list[Piece], sentence: Excerpt) -> list[Piece]:
    """Joins "loss of balance" and "changes in vision", and drops the first half of "a course of steroids"."""
    joined: list[Piece] = []
    for piece in pieces:
        first, word = (joined[-2], joined[-1].text.lower()) if len(joined) > 1 else (piece, "")
        if (
            not first.name
            or first.tag != Tag.NAME
            or piece.tag not in (Tag.NAME, Tag.NOUN)
            or word not in ("of", "in", "to", "with")
        ):
            joined.append(piece)
        elif piece.name and "gene" in piece.name.kinds and word == "in" and not first.name.is_sure:
            joined[-2:] = [piece]
        elif words.CARRIERS.fullmatch(first.name.text) and (
            word == "of" or re.search(r"(?i)exposure to|infections? with", f"{first.name.text} {word}")
        ):
            joined[-2:] = [replace(piece, determiner=first.determiner)]
        elif (
            piece.name
            and piece.tag == Tag.NAME
            and not (piece.name.is_condition and word == "in")
            and (name := _long_name(first.name, word, piece.name, sentence.text[first.start : piece.end]))
        ):
            joined[-2:] = [replace(first, end=piece.end, text=name.text, name=name, aside=piece.aside)]
        else:
            joined.append(piece)
    return joined


def _long_name(first: Name, word: str, second: Name, written: str) -> Name | None:
    text = written[written.find(first.text) :] if first.text in written else written
    span = (first.span[0], second.span[1]) if first.span and second.span else None
    is_finding = (
        words.CONDITION_HEAD.fullmatch(first.text)
        or words.DEGREE.match(first.text)
        or first.text.lower().endswith("elevation")
    )
    if first.is_sure:
        # The place of a symptom is part of its name.
        is_place = (
            first.is_condition and (second.kinds == {"anatomy"} or (word == "of" and is_finding)) and word != "with"
        )
        return replace(first, text=text, span=span, standing="coined") if is_place else None
    if is_finding:
        return replace(known_name(text) or Name(text, frozenset(("symptom",)), "coined"), span=span)
    return (
        Name(text, standing="generic" if first.standing == "generic" else "phrase", span=span) if word == "of" else None
    )
