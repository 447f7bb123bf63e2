"""A sentence as a row of pieces: its tokens, with each run of words made into a name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from medprobe.extraction.answers.grammar import words
from medprobe.extraction.answers.grammar.brackets import add_brackets
from medprobe.extraction.answers.grammar.names import Name, Word, known_name, name_of
from medprobe.extraction.answers.grammar.rows import JOINTS, Row
from medprobe.extraction.answers.grammar.tokens import STANDING_ALONE, Piece, tokens_of
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.extraction.answers.preparing.excerpts import LONGEST_SENTENCE, Excerpt
from medprobe.extraction.answers.record import Span
from medprobe.parsing.abbreviations import abbreviates, is_abbreviation
from medprobe.parsing.cues import Meaning

# A name runs on past brackets before these words, as in "serotonin (5-HT3) receptor antagonists".
_RUNS_ON = re.compile(r"(?i)[^()]*\) (?:(?P<gene>gene)|receptor|inhibitor|block|a\w+ists?|vaccin|symptom|treat|therap)")
_NO_COMMA_AFTER = (Tag.COMMA, Tag.AND, Tag.MODAL, Tag.BE, Tag.TURN)
_DEEPEST_BRACKETS = 2
_ADJECTIVE = re.compile(r"(?i)\S+(?:al|ic|ive|ous|ary|ory|ar|ed|ent|ant)")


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
            tokens, terms = tokens_of(sentence.text[:LONGEST_SENTENCE])
            for term in terms:
                if (name := term.name) and (name.is_condition or name.is_drug or "gene" in name.kinds):
                    self.terms[sentence[term.start : term.end].span] = name
            is_endless = len(sentence.text) > LONGEST_SENTENCE
            self._known[sentence.span] = [] if is_endless else self._joined(iter(tokens), sentence)
        return self._known[sentence.span]

    def _joined(self, tokens: Iterator[Piece], sentence: Excerpt, depth: int = 0) -> list[Piece]:
        """Adverbs and doses are dropped, and what stands in brackets goes with the piece before it."""
        pieces: list[Piece] = []
        run: list[Piece] = []
        determiner = ""

        def end_run() -> None:
            nonlocal determiner
            if run:
                pieces.append(self._named(run, determiner, sentence))
            elif determiner.startswith(STANDING_ALONE):
                place = pieces[-1].end if pieces else 0
                tag = Tag.PERSON if determiner == "some" else Tag.PRONOUN
                pieces.append(Piece(tag, place, place, determiner.split()[0]))
            run.clear()
            determiner = ""

        for token in tokens:
            is_neutral = all(words.NEUTRAL.fullmatch(each.text) for each in run)
            if token.tag == Tag.BRACKET and token.text in ")]" and depth:
                break
            if token.tag == Tag.BRACKET and token.text in "([" and depth < _DEEPEST_BRACKETS:
                aside, after = (
                    self._joined(tokens, sentence, depth + 1),
                    run and _RUNS_ON.match(sentence.text, token.end),
                )
                if not after:
                    end_run()
                    self._set_aside(pieces, aside)
                elif after["gene"] and len(aside) == 1:
                    run[:] = [replace(aside[0], tag=Tag.WORD)]
            elif token.tag in (Tag.WORD, Tag.NOUN):
                run.append(token)
            elif token.tag in (Tag.ADVERB, Tag.DOSE, Tag.BRACKET, Tag.DETERMINER):
                if token.tag == Tag.DETERMINER and is_neutral:
                    run.clear()  # "Adding a statin"
                if run and (token.tag != Tag.ADVERB or (run[-1].name and not is_neutral)):
                    end_run()
                determiner = token.text.lower() if token.tag == Tag.DETERMINER else determiner
            elif token.tag == Tag.PERSON and not any(
                each.name or "pregnan" in each.text.lower() or each.found for each in run
            ):
                run.clear()  # "Many young" adds nothing to "people".
                determiner = ""
                pieces.append(token)
            elif not (
                token.tag in JOINTS
                and run
                and is_neutral
                and not (pieces and pieces[-1].tag == Tag.BE and run[-1].text.endswith("ed"))
            ):
                end_run()
                if token.tag != Tag.COMMA or (pieces and pieces[-1].tag not in _NO_COMMA_AFTER):
                    pieces.append(token)
        end_run()
        return _with_shared_heads(self._with_aliases(_with_long_names(pieces, sentence)))

    def _set_aside(self, pieces: list[Piece], aside: list[Piece]) -> None:
        if not pieces:
            pieces += aside
            return
        piece, short = pieces[-1], aside[0].text if len(aside) == 1 and aside[0].tag == Tag.NAME else ""
        if piece.name and piece.tag == Tag.NAME and is_abbreviation(short) and abbreviates(short, piece.text):
            if not piece.name.is_sure and aside[0].name and aside[0].name.is_sure:
                piece.name = replace(aside[0].name, text=piece.name.text, span=piece.name.span)
            self._defined.setdefault(short, piece.name)
        add_brackets(piece, aside)

    def _with_aliases(self, pieces: list[Piece]) -> list[Piece]:
        """ "Gout, also known as podagra" is read like "gout (podagra)"."""
        kept: list[Piece] = []
        for piece in pieces:
            if piece.tag != Tag.NAME or len(kept) < 2 or kept[-1].tag != Tag.ALIAS:
                kept.append(piece)
                continue
            del kept[-2 if kept[-2].tag == Tag.COMMA and len(kept) > 2 else -1 :]
            host = kept[-1]
            if host.tag == Tag.NAME and host.name and host.name.is_sure and not host.text.endswith("condition"):
                self._set_aside(kept, [piece])
            else:
                kept[-1:] = [replace(piece, determiner=host.determiner)] if host.tag == Tag.NAME else [host, piece]
        return kept

    def _named(self, run: list[Piece], determiner: str, sentence: Excerpt) -> Piece:
        """ "Asthma symptoms" is a noun with its owner, and "insulin therapy" a name."""
        start, last = run[0].start, run[-1]
        whole = Piece(Tag.NAME, start, last.end, sentence.text[start : last.end], determiner=determiner)
        if last.tag == Tag.NOUN:
            # "Opioid pain medications" are for pain.
            is_class = len(run) > 2 and run[-3].name is not None and run[-3].name.is_drug
            owner = self._name(run[-2:-1] if is_class else run[:-1], sentence) if run[:-1] else None
            if owner and last.means == Meaning.COMPLICATION and owner.is_mere_symptom:
                return replace(whole, name=owner)
            is_form = last.means in (Meaning.TREATMENT, Meaning.DRUG) and words.FORMS.fullmatch(last.text)
            if not (
                is_form and owner and (owner.is_treatment or (last.text == "therapy" and owner.standing == "phrase"))
            ):
                return replace(whole, tag=Tag.NOUN, found=last.found, name=owner if owner and owner.is_sure else None)
        ranks = [each for each in run if each.means == Meaning.TREATMENT and re.search("line|choice", each.text)]
        if ranks and last.text.endswith("s") and last.name and last.name.is_drug:
            return replace(whole, tag=Tag.NOUN, found=ranks[0].found)
        if determiner in ("the", "this", "these", "your", "both") and words.THE_CONDITION.fullmatch(whole.text):
            return replace(whole, tag=Tag.PRONOUN)
        return replace(whole, name=self._name(run, sentence))

    def _name(self, run: Sequence[Piece], sentence: Excerpt) -> Name:
        known = [Word(each.start, each.end, each.text, self._defined.get(each.text) or each.name) for each in run]
        name, (start, end) = name_of(known, sentence.text)
        return replace(name, span=sentence[start:end].span)


def _with_long_names(pieces: list[Piece], sentence: Excerpt) -> list[Piece]:
    """Joins "loss of balance" and "changes in vision", and drops the first half of "a course of steroids"."""
    joined: list[Piece] = []
    for piece in pieces:
        joined.append(piece)
        if len(joined) < 3 or piece.tag not in (Tag.NAME, Tag.NOUN) or joined[-3].tag != Tag.NAME:
            continue
        first, word = joined[-3], joined[-2].text.lower()
        if first.name and _is_carrier(first.name, word, piece.name):
            joined[-3:] = [replace(piece, determiner=first.determiner)]
        elif first.name and piece.name and piece.tag == Tag.NAME:
            name = _long_name(first.name, word, piece.name, sentence.text[first.start : piece.end])
            joined[-3:] = [_renamed(first, piece, name)] if name else joined[-3:]
    return joined


def _renamed(first: Piece, last: Piece, name: Name) -> Piece:
    if last.is_glossed:
        return replace(last, start=first.start, determiner=first.determiner)
    return replace(last, start=first.start, text=name.text, name=name, determiner=first.determiner)


def _with_shared_heads(pieces: list[Piece]) -> list[Piece]:
    """The first name of "sinus and lung infections" is "sinus infections"."""
    row = Row(pieces)
    for place in reversed(range(len(pieces))):
        name, at = row.name(place), row.past(place + 1, *JOINTS)
        following = row.name(at) if at > place + 1 else None
        if not name or not following or name.is_sure or " " in name.text or not following.is_sure:
            continue
        if name.text.isupper() and "gene" in following.kinds:
            pieces[place].name = replace(name, kinds=frozenset(("gene",)), standing="coined")
        elif " " in following.text and not pieces[at].determiner:
            text = f"{name.text} {following.text.partition(' ')[2]}"
            is_part = ("anatomy" in name.kinds and following.text.count(" ") == 1 and not name.text.endswith("s")) or (
                _ADJECTIVE.fullmatch(name.text) and _ADJECTIVE.match(following.text)
            )
            shared = known_name(text) or (Name(text, following.kinds, "coined") if is_part else None)
            pieces[place].name = replace(shared, span=name.span) if shared else name
    return pieces


def _is_carrier(first: Name, word: str, second: Name | None) -> bool:
    if word == "in":
        return second is not None and "gene" in second.kinds and not first.is_sure
    is_joined = word == "of" or re.search(r"(?i)exposure to|infections? with", f"{first.text} {word}")
    # "Missed doses of insulin" are no insulin.
    return bool(is_joined and words.CARRIERS.fullmatch(first.text)) and not re.match(r"(?i)miss|skip|omit", first.text)


def _long_name(first: Name, word: str, second: Name, written: str) -> Name | None:
    if word not in ("of", "in", "to", "with") or (word == "in" and second.is_condition):
        return None
    text = written[max(written.find(first.text), 0) :]
    span = (first.span[0], second.span[1]) if first.span and second.span else None
    is_finding = words.CONDITION_HEAD.fullmatch(first.text) or words.DEGREE.fullmatch(first.text.partition(" ")[0])
    if first.is_sure:
        # The place of a symptom is part of its name.
        is_place = (second.kinds == {"anatomy"} and word != "with") or (word == "of" and is_finding)
        return replace(first, text=text, span=span, standing="coined") if first.is_condition and is_place else None
    if is_finding and second.is_condition and not words.DEGREE.fullmatch(first.text):
        return None
    if is_finding:
        return replace(known_name(text) or Name(text, frozenset(("symptom",)), "coined"), span=span)
    # "The strain of hypertension" is about hypertension, and "the absorption of iron" is not about iron.
    is_open = (second.is_condition or second.is_drug or "organism" in second.kinds) and not words.OPAQUE.search(
        first.text
    )
    return Name(text, standing=first.standing, span=span) if word == "of" and not is_open else None
