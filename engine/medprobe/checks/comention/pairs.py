"""Claims as pairs of terms to be counted, whatever does the counting."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from medprobe.checks.comention.measures import Coverage, shuffled_pairs, summarise
from medprobe.claims import Claim, Kind, LiteratureResult, Term
from medprobe.literature.mentions import Wording
from medprobe.parsing.folding import fold
from medprobe.progress import Progress

SHUFFLES = 20

Pair = tuple[int, int]
OnResult = Callable[[int, Claim], None]


class Counts(Protocol):
    # Whether one pair takes long enough to be worth reporting.
    is_slow: bool

    def count(self, subject: Wording, object_: Wording, *, brief: bool = False) -> LiteratureResult: ...


class ClaimPairs:
    """The claims as pairs of numbered terms, so that no term or pair is looked up twice."""

    def __init__(self, claims: Sequence[Claim], wording: Callable[[Term, Kind], Wording]) -> None:
        self.claims = list(claims)
        self._wording = wording
        self._terms: list[tuple[Term, Kind]] = []
        self._numbers: dict[tuple[str, str | None, Kind], int] = {}
        self._wordings: dict[int, Wording] = {}
        self._pairs = [(self._number(c.subject, c.kinds[0]), self._number(c.object, c.kinds[1])) for c in claims]
        self._folded = [fold(term.text) for term, _ in self._terms]
        self._results: dict[Pair, LiteratureResult] = {}
        self._shuffled: dict[str, list[LiteratureResult]] = {}
        # For each relation, the first row of each distinct claim.
        self._distinct: dict[str, dict[tuple[str, str], int]] = {}
        for row, (claim, (a, b)) in enumerate(zip(claims, self._pairs, strict=True)):
            self._distinct.setdefault(claim.relation, {}).setdefault((self._folded[a], self._folded[b]), row)

    def _number(self, term: Term, kind: Kind) -> int:
        number = self._numbers.setdefault((term.text, term.id, kind), len(self._terms))
        if number == len(self._terms):
            self._terms.append((term, kind))
        return number

    def _words(self, number: int) -> Wording:
        if number not in self._wordings:
            self._wordings[number] = self._wording(*self._terms[number])
        return self._wordings[number]

    def _note(self, pair: Pair) -> str | None:
        for number in pair:
            if not (wording := self._words(number)).forms:
                what = "can stand for several things; spell it out to search for it" if wording.weak else "has no words"
                return f'"{self._terms[number][0].text}" {what}.'
        same = self._words(pair[0]).own == self._words(pair[1]).own
        return "Both ends are the same term, and one mention cannot stand for both." if same else None

    def count(self, counts: Counts, first: str | None, progress: Progress, on_result: OnResult | None) -> None:
        root = fold(first) if first else None
        rows = sorted(range(len(self.claims)), key=lambda row: all(self._folded[n] != root for n in self._pairs[row]))
        for done, row in enumerate(rows):
            if counts.is_slow or done % 100 == 0:
                progress("Checking the literature", done, len(rows))
            a, b = pair = self._pairs[row]
            if (result := self._results.get(pair)) is None:
                result = counts.count(self._words(a), self._words(b))
                if note := self._note(pair):
                    result = replace(result, note=note)
                self._results[pair] = result
            self.claims[row] = replace(self.claims[row], literature=result)
            if on_result:
                on_result(row, self.claims[row])

    def shuffle(self, counts: Counts, times: int, progress: Progress) -> None:
        for relation, distinct in self._distinct.items():
            number_of = {self._folded[number]: number for row in distinct.values() for number in self._pairs[row]}
            drawn = shuffled_pairs(sorted(distinct), set(distinct), times)
            results = self._shuffled[relation] = []
            for done, ((a, b), repeats) in enumerate(drawn.items()):
                if counts.is_slow or done % 500 == 0:
                    progress("Counting shuffled pairs for the chance level", done, len(drawn))
                results += [counts.count(self._words(number_of[a]), self._words(number_of[b]), brief=True)] * repeats

    def set_all(self, result: Callable[[LiteratureResult], LiteratureResult]) -> None:
        self.claims = [replace(claim, literature=result(claim.literature)) for claim in self.claims]

    def distinct(self, relations: Sequence[str]) -> list[LiteratureResult]:
        return [self.claims[row].literature for name in relations for row in self._distinct[name].values()]

    def coverage(self, relations: Sequence[str], period_records: dict[str, int | None]) -> Coverage:
        return summarise(
            self.distinct(relations),
            [claim.literature for claim in self.claims if claim.relation in relations],
            [result for name in relations for result in self._shuffled.get(name, ())],
            period_records,
        )
