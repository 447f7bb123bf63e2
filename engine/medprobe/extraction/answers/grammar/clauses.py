"""A sentence's clauses and verbs: where each verb's subject and object stand, and what a negation reaches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from medprobe.extraction.answers.grammar.rows import JOINTS, THINGS, Row
from medprobe.extraction.answers.grammar.tokens import Piece
from medprobe.extraction.answers.grammar.words import Tag
from medprobe.parsing.cues import Meaning

_HEADS = (Tag.VERB, Tag.ACT, Tag.INCLUDE, Tag.HAVE)
_VERBS = (*_HEADS, Tag.BE, Tag.MODAL)
_NOT_FINITE = re.compile(
    r"\S{2,}(?:ing|(?<!e)ed|ive|ful|ble|ial|ary|ical|ic|ent|ant|ory|ion|ance)\b(?<!prevent)(?<!present)(?<!receive)"
    r"(?<!bring)(?<!warrant)(?<!represent)|(?:given|taken|driven|seen|known|due|as|at|a|the|with|more|most|(?:un)?safe"
    r"|prone|related|concern|relief|because|common|(?:\w+ )?risks?)\b"
)
_SUBORDINATING = ("although", "though", "while", "because", "since", "whereas", "as")


class Role(Enum):
    MAIN = auto()
    # After "which", "that" or "who".
    RELATIVE = auto()
    # "Causing", "used" or "due to", with no "is" before it.
    PARTICIPLE = auto()
    # After a preposition: "to treat", "by lowering".
    PURPOSE = auto()


@dataclass(slots=True, eq=False)
class Clause:
    """Places are those of the row's pieces. What stands between `start` and `subject` opens it, as "in adults" does."""

    start: int
    end: int
    subject: range = range(0)
    is_supposed: bool = False
    main: "Verb | None" = None
    verbs: list["Verb"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Verb:
    """A verb at `place`, whose auxiliaries begin at `start`. "Is", "include" and a colon are verbs too."""

    start: int
    place: int
    role: Role
    clause: Clause
    negation: Piece | None = None
    # The verb whose subject it shares, as in "treats pain and lowers fever".
    leader: "Verb | None" = None
    objects: range = range(0)


class Parse:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.row = Row(pieces)
        self.clauses: list[Clause] = []
        self.verbs: list[Verb] = []
        # Where each "if ..." stands, from the word after the "if".
        self.suppositions: list[range] = []
        # The pieces of one unit share their negations. A unit also takes those of its parent, up to a place.
        self._units = [0] * len(pieces)
        self._parents: dict[int, tuple[int, int]] = {}
        self._unit_count = 0
        self._qualifiers = [place for place, piece in enumerate(pieces) if piece.tag == Tag.QUALIFIER]
        self._read(0, len(pieces), is_supposed=False)
        self.clauses.sort(key=lambda clause: (clause.is_supposed, clause.start))
        self.verbs.sort(key=lambda verb: verb.place)
        for clause in self.clauses:
            self._close(clause)

    def clause_at(self, place: int) -> Clause:
        return next((each for each in reversed(self.clauses) if each.start <= place < each.end), self.clauses[0])

    def verb_before(self, place: int) -> Verb | None:
        """The nearest one in its clause."""
        return next((each for each in reversed(self.clause_at(place).verbs) if each.place < place), None)

    def qualifiers(self, place: int) -> list[Piece]:
        """The negations, warnings and hedges that bear on a piece."""
        return [self.row.pieces[at] for at in self._qualifiers if self._reaches(at, place)]

    def _reaches(self, at: int, place: int) -> bool:
        piece = self.row.pieces[at]
        if piece.found and piece.found.cue.direction == ("backward" if place >= at else "forward"):
            return False
        if piece.cue_name == "absence" and any(map(self._is_last_item, range(at, place))):
            return False
        unit, limit = self._units[place], len(self.row)
        while unit != self._units[at] and unit in self._parents:
            unit, limit = self._parents[unit]
        return piece.doubts_all or (unit == self._units[at] and at < limit)

    def _is_last_item(self, place: int) -> bool:
        return self.row.tag(place) == Tag.COMMA and self.row.word(place + 1) == "and"

    def _new_unit(self, start: int, end: int, parent: tuple[int, int] | None = None) -> None:
        self._unit_count += 1
        self._units[start:end] = [self._unit_count] * (end - start)
        if parent:
            self._parents[self._unit_count] = (self._units[parent[0]], parent[1])

    def _begin(self, before: Clause, start: int, *, is_reported: bool = False) -> Clause:
        """A denial reaches into what is reported, as in "it is not shown that ..."."""
        clause = Clause(start, before.end, is_supposed=before.is_supposed)
        before.end = start
        self.clauses.append(clause)
        self._new_unit(start, clause.end, (start - 1, start) if is_reported and start else None)
        for each in self.suppositions:
            if start <= each.start <= clause.end and not clause.is_supposed:
                self._new_unit(each.start, each.stop)
        return clause

    def _read(self, start: int, end: int, *, is_supposed: bool) -> None:
        row, clause, place = self.row, Clause(start, end, is_supposed=is_supposed), start
        self.clauses.append(clause)
        while place < end:
            tag, following = row.tag(place), place + 1
            if tag == Tag.IF and not is_supposed:
                stop = next((each for each in range(following, end) if row.tag(each) in (Tag.TURN, Tag.COLON)), end)
                following = row.end_of_opening(following, stop)
                self.suppositions.append(range(place + 1, following))
                self._new_unit(place + 1, following)
                self._read(place + 1, following, is_supposed=True)
            elif tag == Tag.TURN or (tag == Tag.COLON and self._has_clause(following, end)):
                clause = self._begin(clause, following)
            elif tag == Tag.RELATIVE and row.tag(following) in THINGS and self._has_clause(following, end):
                clause = self._begin(clause, following, is_reported=row.word(place) == "that")
            elif tag == Tag.COLON and not clause.main:
                self._add(Verb(place, place, Role.MAIN, clause))
            elif tag in _VERBS or (tag == Tag.QUALIFIER and row.word(place).endswith(("n't", "cannot"))):
                head = self._head(place)
                clause, following = self._on_verb(clause, self._start(place, clause), head), head + 1
            place = following

    def _has_clause(self, start: int, end: int) -> bool:
        """Whether a verb that needs a subject comes before any "which" or "but"."""
        for place in range(start, end):
            if self.row.tag(place) in (Tag.RELATIVE, Tag.TURN, Tag.IF, Tag.COLON):
                return False
            if self.row.tag(place) in _VERBS and self._is_finite(place, place) and self.row.word(place - 1) != "to":
                return True
        return False

    def _start(self, place: int, clause: Clause) -> int:
        return max(self.row.back(place, Tag.QUALIFIER), clause.start)

    def _head(self, place: int) -> int:
        """The last word of "may not be used" or "can help to ease"."""
        row = self.row
        while True:
            helps = row.word(place) in ("help", "helps", "helping")
            following = row.past(place + 1, Tag.QUALIFIER) + (helps and row.word(place + 1) in ("to", "in"))
            is_auxiliary = row.tag(place) in (Tag.MODAL, Tag.BE, Tag.HAVE, Tag.QUALIFIER)
            if not (is_auxiliary or helps) or row.tag(following) not in (_VERBS if is_auxiliary else _HEADS):
                return place
            place = following

    def _is_finite(self, start: int, head: int) -> bool:
        first = self.row.past(start, Tag.QUALIFIER) if start < head else head
        if self.row.tag(min(first, head)) in (Tag.MODAL, Tag.BE, Tag.HAVE, Tag.QUALIFIER):
            return self.row.word(first) != "being"
        return not _NOT_FINITE.match(self.row.word(first)) or self.row.word(start).endswith(("n't", "cannot"))

    def _on_verb(self, clause: Clause, start: int, head: int) -> Clause:
        row, before = self.row, self.row.tag(start - 1) if start > clause.start else None
        is_finite = self._is_finite(start, head)
        negations = (row.pieces[each] for each in range(start, row.past(head + 1, Tag.QUALIFIER)))
        verb = Verb(start, head, Role.MAIN, clause)
        verb.negation = next((each for each in negations if each.means == Meaning.NEGATION), None)
        is_purpose = row.word(start - 1) in ("to", "in order to") or (not is_finite and row.word(head).endswith("ing"))
        if before == Tag.RELATIVE:
            verb.role = Role.RELATIVE
            self._new_unit(start, clause.end, None if row.tag(start - 2) == Tag.COMMA else (start - 1, start))
        elif before == Tag.PREPOSITION and is_purpose and row.tag(head) != Tag.INCLUDE:
            verb.role = Role.PURPOSE
        elif before in JOINTS and (leader := self._leader(verb, is_finite=is_finite)):
            verb.role, verb.leader = leader.role, leader.leader or leader
            if is_finite and (start < head or row.word(head).endswith("s")):
                self._new_unit(start, clause.end, (verb.leader.start, verb.leader.start))
        elif not is_finite and (before or row.word(head).endswith("ing") or self._has_clause(head + 1, clause.end)):
            verb.role = Role.PARTICIPLE
        elif before not in THINGS and (waiting := self._waiting(clause)):
            verb.clause = self._begin(clause, start) if start > clause.start else clause
            verb.clause.subject = self._subject_in(waiting, waiting.end)
        elif clause.main:
            verb.clause = self._split(clause, start)
        elif any(each.role == Role.RELATIVE for each in clause.verbs):
            self._new_unit(start, clause.end, (clause.start, clause.verbs[0].start))
        self._add(verb)
        return verb.clause

    def _add(self, verb: Verb) -> None:
        clause = verb.clause
        if verb.role == Role.MAIN and not clause.main:
            clause.main, clause.subject = verb, clause.subject or self._subject_in(clause, verb.start)
        clause.verbs.append(verb)
        self.verbs.append(verb)

    def _waiting(self, clause: Clause) -> Clause | None:
        """An earlier subject that still lacks its verb, as in "gout, though rare, causes pain"."""
        earlier = (each for each in reversed(self.clauses) if each.is_supposed == clause.is_supposed)
        return next(
            (
                each
                for each in earlier
                if each.end <= clause.start
                and self.row.tag(each.start) in THINGS
                and (not each.main or self.row.tag(each.main.place) == Tag.COLON)
                and self.row.word(clause.start - 1) != ";"
            ),
            None,
        )

    def _leader(self, verb: Verb, *, is_finite: bool) -> Verb | None:
        row, clause = self.row, verb.clause
        is_and, word = row.tag(verb.start - 1) == Tag.AND, row.word(verb.place).split()[0]
        if not is_finite:
            ending = "ing" if word.endswith("ing") else "ed"
            alike = [each for each in clause.verbs if row.word(each.place).split()[0].endswith(ending)]
            is_predicate = ending == "ed" and clause.main and row.tag(clause.main.start) in (Tag.BE, Tag.MODAL)
            return (alike[-1] if alike else clause.main if is_predicate else None) if is_and else None
        if not clause.main and not is_and and not (clause.verbs and clause.verbs[-1].role == Role.PURPOSE):
            return None
        roles = {Role.MAIN, Role.RELATIVE, Role.PURPOSE}
        if verb.start < verb.place or word.endswith("s") or row.tag(verb.place) == Tag.BE:
            is_closed = clause.main and Tag.COMMA in (row.tag(verb.start - 1), row.tag(verb.start - 2))
            roles = {Role.MAIN} if is_closed else {Role.MAIN, Role.RELATIVE}
        return next((each for each in reversed(clause.verbs) if each.role in roles), None)

    def _subject_in(self, clause: Clause, end: int) -> range:
        row, start = self.row, clause.start
        start = row.past(start, *JOINTS)
        end = max(row.back(end, Tag.COMMA, Tag.TURN, Tag.RELATIVE, Tag.COLON), start)
        is_opened = (
            row.tag(start) not in (*THINGS, Tag.QUALIFIER, Tag.EXAMPLE)
            or row.word(start) == "like"
            or (row.word(start - 1) in _SUBORDINATING and not any(name.is_sure for name in row.pieces[start].names))
        )
        while start < end and is_opened and (comma := row.end_of_opening(start, end)) < end:
            start = comma + 1
            is_opened = row.tag(start) in (Tag.PREPOSITION, Tag.IF)
        is_only_opening = start < end and row.tag(start) in (Tag.PREPOSITION, Tag.IF) and row.tag(end) == Tag.COMMA
        return range(end if is_only_opening else start, end)

    def _split(self, clause: Clause, verb: int) -> Clause:
        """A second verb has come, so its subject began somewhere after the first."""
        row, first = self.row, clause.verbs[-1].place + 1
        if clause.verbs[-1].role != Role.MAIN and not any(row.tag(each) in JOINTS for each in range(first, verb)):
            first = next(each for each in reversed(clause.verbs) if each.role == Role.MAIN).place + 1
        supposed = {place for each in self.suppositions for place in each if not clause.is_supposed}
        joints = [each for each in range(first, verb - 1) if row.tag(each) in JOINTS and each not in supposed]
        pairs = [each for each in joints if (row.tag(each - 1), row.tag(each)) == (Tag.COMMA, Tag.AND)]
        examples = [each for each in range(pairs[0], verb) if row.tag(each) == Tag.EXAMPLE] if pairs else []
        commas = [each for each in joints if row.tag(each) == Tag.COMMA]
        run = row.back(verb, *THINGS, Tag.AND)
        if row.word(run - 1) in ("as", "after", "before") and run > first:
            start = run
        elif row.word(clause.start - 1) in _SUBORDINATING and (comma := row.end_of_opening(first, verb)) < verb - 1:
            start = comma + 1
        elif pairs:
            start = [each for each in pairs if not examples or each < examples[0]][-1] + 1
        elif row.tag(verb - 1) in (Tag.PERSON, Tag.PRONOUN):
            start = verb - 1
        else:
            start = (commas or joints or [max(row.back(verb, *THINGS), first) - 1])[-1] + 1
        moved = [each for each in clause.verbs if each.start >= start]
        new = self._begin(clause, start, is_reported=row.tag(start - 1) not in (*JOINTS, Tag.PREPOSITION))
        clause.verbs, new.verbs = clause.verbs[: len(clause.verbs) - len(moved)], moved
        for each in moved:
            each.clause = new
        return new

    def _close(self, clause: Clause) -> None:
        """A verb's object runs to the next verb of its rank. "Prevents and treats gout" shares one."""
        if not clause.main:
            clause.subject = self._subject_in(clause, clause.end) if clause.start < clause.end else range(0)
        later: list[Verb] = []
        for verb in reversed(clause.verbs):
            ends = (
                each.start
                for each in later
                if each.role == Role.MAIN or (each.leader and each.leader is (verb.leader or verb))
            )
            verb.objects = range(verb.place + 1, next(ends, clause.end))
            if later and later[0].leader and [self.row.tag(each) for each in verb.objects] == [Tag.AND]:
                verb.objects = later[0].objects
            later.insert(0, verb)
