"""The pieces of a sentence, and which of its names stand in a list rather than describe one of its items."""

import re
from collections.abc import Callable, Sequence

from medprobe.extraction.answers.grammar import words
from medprobe.extraction.answers.grammar.names import Name
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.parsing.cues import Meaning

Fits = Callable[[Name], bool]
THINGS = (Tag.NAME, Tag.NOUN, Tag.PERSON, Tag.PRONOUN)
JOINTS = (Tag.COMMA, Tag.AND)
IN_LIST = (Tag.NAME, Tag.NOUN, *JOINTS, Tag.EXAMPLE)
_OF_PERSON = re.compile(
    r"with|from|who|ha(?:s|ve)|is|are|diagnosed|living|suffering|suffer from|present(?:ing|s)? with"
)


class Row:
    """Safe to index past either end."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces

    def __len__(self) -> int:
        return len(self.pieces)

    def tag(self, place: int) -> Tag | None:
        return self.pieces[place].tag if 0 <= place < len(self.pieces) else None

    def word(self, place: int) -> str:
        return self.pieces[place].text.lower() if 0 <= place < len(self.pieces) else ""

    def means(self, place: int) -> Meaning | None:
        return self.pieces[place].means if 0 <= place < len(self.pieces) else None

    def name(self, place: int) -> Name | None:
        return self.pieces[place].name if self.tag(place) == Tag.NAME else None

    def past(self, place: int, *tags: Tag) -> int:
        while self.tag(place) in tags:
            place += 1
        return place

    def back(self, place: int, *tags: Tag) -> int:
        """Where the pieces of these tags that come before `place` begin."""
        while self.tag(place - 1) in tags:
            place -= 1
        return place

    def past_person(self, place: int) -> int:
        """Where gout stands in "people with gout" or "those who have gout"."""
        if self.tag(place) != Tag.PERSON:
            return place
        end = place + 1
        while _OF_PERSON.fullmatch(self.word(end)):
            end += 1
        is_described = self.word(place + 1) not in ("is", "are", "has", "have") and end > place + 1
        return end if is_described and self.tag(end) in (Tag.NAME, Tag.NOUN) else place

    def restates(self, place: int) -> bool:
        """Whether it only says what the name before it is, as in "gout, a painful arthritis, ..."."""
        piece, before = self.pieces[place], self.pieces[place - 2] if place > 1 else None
        if before is None or self.tag(place - 1) != Tag.COMMA or piece.determiner not in ("a", "an", "the"):
            return False
        if before.tag != Tag.NAME or not any(name.is_sure for name in before.names):
            return False
        ahead = range(place, self.past(place, Tag.NAME, Tag.COMMA) + 1)
        return piece.tag == Tag.NOUN or all(self.tag(each) != Tag.AND for each in ahead)

    def listed(self, start: int, end: int, fits: Fits, through: re.Pattern[str] | None = None) -> list[int]:
        """The places of a list's items, as of "pain" and "fever" in "pain at night, and fever".

        The words that describe an item end at the next comma or "and", unless they hold a name that `fits` the list:
        in "pain in gout and lupus" the list goes on within them. `through` are the words that start no description.
        """
        found: list[int] = []
        host: Piece | None = None
        is_aside = is_held = False
        place = start
        while place < end:
            piece = self.pieces[place]
            if piece.tag in THINGS and place > start and self.restates(place):
                place = next((each for each in range(place, end) if self.tag(each) == Tag.COMMA), end)
                continue
            if piece.tag in THINGS and is_aside:
                is_held |= _may_take_the_list(piece, fits)
                is_glossed = piece.bracketed and all(map(fits, piece.bracketed))
                found += [place] if is_glossed and (piece.is_glossed or not fits(piece.name or Name(""))) else []
            elif piece.tag in THINGS:
                found.append(place)
                host, place = piece, max(place, self.past_person(place) - 1)
            elif piece.tag in (*JOINTS, Tag.EXAMPLE, Tag.COLON) or (piece.tag == Tag.INCLUDE and not is_held):
                is_aside = is_aside and not self._resumes(place, found, host, is_held=is_held)
                is_held &= is_aside
            elif is_aside or not self._leads_on(place, start, through):
                # What follows "causing" is that verb's, unless it is a drug in a list of drugs.
                has_items = any(fits(name) for each in found for name in self.pieces[each].names)
                is_held |= not (through and through.fullmatch("by")) and (
                    piece.tag == Tag.VERB or (piece.tag == Tag.ACT and not has_items)
                )
                is_held |= place == start and self.tag(start - 1) == Tag.VERB
                is_aside = True
            place += 1
        return found

    def _resumes(self, place: int, found: Sequence[int], host: Piece | None, *, is_held: bool) -> bool:
        tag, following = self.tag(place), self.name(place + 1)
        if tag == Tag.AND:
            return not is_held and (following is None or following.is_sure)
        if not is_held:
            return True
        if tag == Tag.COMMA:
            between = [self.tag(each) for each in range(found[0], found[-1])] if found else []
            return Tag.COMMA in between and Tag.AND not in between and self.tag(place + 1) != Tag.EXAMPLE
        return host is not None and host.tag == Tag.NOUN

    def _leads_on(self, place: int, start: int, through: re.Pattern[str] | None) -> bool:
        word, before = self.word(place), self.name(place - 1)
        if self.means(place) == Meaning.CONTRAST:
            return False
        if word in ("who", "have") and any(self.tag(each) == Tag.PERSON for each in range(start, place)):
            return True
        if word == "of":
            is_owned = self.means(place - 1) in (Meaning.SYMPTOM, Meaning.SIDE_EFFECT)
            return is_owned or (not (before and before.is_sure) and self.tag(place - 1) != Tag.NOUN)
        # "By smoking or by asbestos", and "from colds to injuries".
        is_repeated = self.tag(place - 1) in JOINTS and self.word(start - 1).rpartition(" ")[2] == word
        is_range = word == "to" and any(self.word(each).endswith("from") for each in range(max(start - 1, 0), place))
        return is_repeated or is_range or bool(through and through.fullmatch(word))

    def following(self, place: int, fits: Fits) -> list[int]:
        """The places of the unbroken list that begins here. It ends before a name of another sort."""
        found: list[int] = []
        place = self.past_person(place)
        while self.tag(place) in (*IN_LIST, Tag.PRONOUN):
            piece = self.pieces[place]
            is_other = any(name.is_sure for name in piece.names) and not any(map(fits, piece.names))
            if is_other or (found and (self.restates(place) or piece.tag == Tag.PRONOUN)):
                break
            is_owned = piece.tag == Tag.NOUN and self.word(place + 1) in ("of", "for", "from", "against")
            if piece.tag == Tag.NOUN and (piece.means in (Meaning.CAUSE, Meaning.OTHER) or self._follows_comma(place)):
                break
            found += [place] if piece.tag in THINGS else []
            is_passed = is_owned or (self.word(place + 1) == "of" and self._leads_on(place + 1, place, None))
            place = self.past_person(place + 1 + is_passed)
        return found

    def _follows_comma(self, place: int) -> bool:
        return Tag.COMMA in map(self.tag, range(self.back(place, *JOINTS), place))

    def end_of_opening(self, start: int, end: int) -> int:
        """The comma after "in adults" or "if you have gout, asthma, or lupus", or else `end`."""
        commas = [each for each in range(start, end) if self.tag(each) == Tag.COMMA]
        while commas:
            comma = commas.pop(0)
            stop = min(self.past(comma, Tag.NAME, *JOINTS), end)
            joints = [each for each in range(comma, stop) if self.tag(each) == Tag.AND]
            is_list = (
                self.tag(comma - 1) == Tag.NAME and joints and (stop == end or any(each > joints[0] for each in commas))
            )
            if is_list and stop < end and not any(joints[0] < each < stop for each in commas):
                is_list = self.tag(stop) in (Tag.PREPOSITION, Tag.RELATIVE)
            if is_list:
                commas = [each for each in commas if each > joints[0]]
            elif self.tag(comma + 1) not in (Tag.EXAMPLE, Tag.RELATIVE, Tag.AND):
                return comma
        return end


def _may_take_the_list(piece: Piece, fits: Fits) -> bool:
    is_group = piece.tag == Tag.NAME and words.THE_CONDITION.search(piece.text) is not None
    return any(map(fits, piece.names)) or (is_group and fits(Name(piece.text, frozenset(("disease",)), "coined")))
