"""Counting on live PubMed with few requests. Whatever goes wrong leaves a claim unchecked, never at zero."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from medprobe.claims import LiteratureResult
from medprobe.literature.mentions import Wording
from medprobe.literature.periods import FIRST_YEAR, LAST_YEAR, Period
from medprobe.literature.pubmed.client import PubMed
from medprobe.literature.pubmed.http import PubMedError, PubMedUnavailableError, QueryRefusedError
from medprobe.literature.pubmed.query import Group, group_of, kept_apart, narrowed, query_of, repaired, years
from medprobe.literature.pubmed.replies import Search
from medprobe.literature.strength import status_of
from medprobe.progress import Progress

PMIDS_ASKED = 5

_FAILURES_IN_A_ROW = 3
_REPAIRS = 4
_NESTED = "One term lies within the other, and PubMed cannot tell their mentions apart; a local corpus can."


class NoCountError(PubMedError):
    """PubMed works, but would not run this query as it was written."""


def exact(found: Search) -> Search:
    if found.altered:
        raise NoCountError("PubMed changed the query, so its count was not used.")
    return found


def _caveat(wordings: Sequence[Wording]) -> str | None:
    if any(form.cased and tuple(map(str.lower, form.words)) == w.own for w in wordings for form in w.forms):
        return "PubMed ignores letter case, so an abbreviation also matches the word that is spelled like it."
    if any(sign in wording.own for wording in wordings for sign in "+-"):
        return "PubMed ignores plus and minus signs, so the count covers both."
    return None


class LiveCounts:
    is_slow = True

    def __init__(self, periods: Sequence[Period], progress: Progress, api_key: str | None) -> None:
        self.size: int | None = None
        self._periods = periods
        self._pubmed = PubMed(progress, api_key)
        self._terms: dict[Group, tuple[Group, int] | str] = {}
        self._days: set[str] = set()
        self._failures = 0
        self._halted: str | None = None
        # Why a count is missing, where asking again could give it.
        self.shortfall: str | None = None

    def _search(self, query: str, pmids: int = 0) -> Search:
        """After PubMed has proved unavailable, only replies from the cache are used."""
        if self._halted:
            if (found := self._pubmed.remembered(query, pmids)) is None:
                raise PubMedUnavailableError(self._halted)
        else:
            try:
                found = self._pubmed.search(query, pmids)
            except PubMedUnavailableError as error:
                self._halted = self.shortfall = str(error)
                raise
            except PubMedError as error:
                self._failures += 1
                if self._failures == _FAILURES_IN_A_ROW:
                    self._halted = f"{str(error).rstrip('.')}, time after time; try again later."
                if self._halted or not isinstance(error, QueryRefusedError):
                    self.shortfall = str(error)
                raise
            self._failures = 0
        self._days.add(found.asked_on)
        return found

    def _settled(self, groups: Sequence[Group], pmids: int = 0) -> tuple[Sequence[Group], Search]:
        """Ask, and ask again in the form that PubMed accepts for phrases that it does not know."""
        for _ in range(_REPAIRS):
            found = self._search(query_of(groups), pmids)
            mended = [repaired(group, found.rejected) for group in groups]
            if mended == list(groups):
                break
            if not all(mended):
                raise NoCountError("PubMed does not know or ignores one of the terms, so it gave no count.")
            groups = mended
        return groups, exact(found)

    def _term(self, group: Group) -> tuple[Group, int]:
        if group not in self._terms:
            try:
                [accepted], found = self._settled([group])
                self._terms[group] = accepted, found.count
            except NoCountError as error:
                self._terms[group] = str(error)
        if isinstance(known := self._terms[group], str):
            raise NoCountError(known)
        return known

    def _size_of(self, period: Period) -> int:
        return exact(self._search(query_of([], years(*period)))).count

    def _by_period(self, result: LiteratureResult) -> LiteratureResult:
        """A paper can count in two periods, online and in print, so no period follows from the others."""
        periods: dict[str, int | None] = dict.fromkeys(result.periods)
        pmids = {}
        note = result.note
        for period in self._periods:
            try:
                found = exact(self._search(narrowed(str(result.query), years(*period)), PMIDS_ASKED))
            except PubMedError as error:
                note = f"Not every period could be counted. {error}"
                continue
            periods[period.label] = found.count
            if found.pmids:
                pmids[period.label] = found.pmids[:PMIDS_ASKED]
        return replace(result, periods=periods, pmids=pmids, note=note)

    def _count(self, subject: Wording, object_: Wording) -> LiteratureResult:
        zeros: dict[str, int | None] = {period.label: 0 for period in self._periods}
        ones, others = group_of(subject), group_of(object_)
        if not ones or not others:
            raise NoCountError("One of the terms has no wording that PubMed can be asked for.")
        if kept_apart(ones, others) is None:
            raise NoCountError(_NESTED)
        (ones, first), (others, second) = self._term(ones), self._term(others)
        if (groups := kept_apart(ones, others)) is None:
            raise NoCountError(_NESTED)
        result = LiteratureResult("too_rare", 0, 0.0, zeros, subject_count=first, object_count=second)
        if not first or not second:
            return replace(result, query=query_of(groups), asked_on=max(self._days))
        # One order for both directions of an edge, so that the second costs no request.
        accepted, found = self._settled(sorted(groups))
        self.size = self.size or self._size_of(Period(FIRST_YEAR, LAST_YEAR))
        if self.size < max(first, second, 1):
            raise NoCountError("PubMed's counts contradict each other, so they were not used.")
        result = replace(
            result,
            status=status_of(found.count, first, second, self.size),
            count=found.count,
            expected=first * second / self.size,
            query=query_of(accepted),
            asked_on=found.asked_on,
            note=_caveat([subject, object_]),
        )
        return self._by_period(result) if found.count else result

    def count(self, subject: Wording, object_: Wording, *, brief: bool = False) -> LiteratureResult:
        try:
            return self._count(subject, object_)
        except PubMedError as error:
            return LiteratureResult(periods={period.label: None for period in self._periods}, note=str(error))

    def period_records(self) -> dict[str, int | None]:
        sizes: dict[str, int | None] = {period.label: None for period in self._periods}
        for period in self._periods if self.size else ():
            with suppress(PubMedError):
                sizes[period.label] = self._size_of(period)
        return sizes

    def version(self) -> str:
        """The days on which PubMed gave the replies used; empty when it gave none."""
        days = dict.fromkeys([min(self._days), max(self._days)] if self._days else [])
        return f"PubMed, asked {' to '.join(days)}" if days else ""

    def warnings(self, results: Sequence[LiteratureResult]) -> list[str]:
        unchecked = sum(result.count is None for result in results)
        partly = sum(result.count is not None and None in result.periods.values() for result in results)
        among, sentences = f"of {len(results):,} claims", [self._halted] if self._halted else []
        if unchecked:
            sentences.append(
                f"Not checked: {unchecked:,} {among}."
                if self._halted
                else f"PubMed gave no usable count for {unchecked:,} {among}; each says why."
            )
        if partly:
            sentences.append(f"A period's count is missing for {partly:,} {among}, so that period has no figure.")
        if self._halted:
            sentences.append("Check the run again later.")
        return [" ".join(sentences)] if sentences else []
