"""The literature check: how often papers mention both terms of each claim, and how often they would by chance."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, Protocol, TypedDict

from medprobe.claims import Claim, Kind, LiteratureResult, Term
from medprobe.literature.coverage import Coverage, shuffled_pairs, summarise
from medprobe.literature.mentions import Ambiguous, Names, Wording, wording_of
from medprobe.literature.periods import parse_periods
from medprobe.literature.sources import PUBMED, PUBMED_DESCRIPTION, describe
from medprobe.progress import Progress, silent
from medprobe.text.folding import fold

SHUFFLES = 20
LIVE_SHUFFLES = 1

Pair = tuple[int, int]
OnResult = Callable[[int, Claim], None]


class LiteratureReport(TypedDict):
    source: str | None
    kind: Literal["none", "corpus", "pubmed", "simulated"]
    description: str
    # Tells whether an installed corpus of this name is the one that was used.
    fingerprint: str | None
    # Not counting retracted records. For live PubMed, None when it did not say.
    records: int | None
    period_records: dict[str, int | None]
    outside_records: dict[str, int]
    literal: bool
    shuffles: int
    overall: Coverage
    relations: dict[str, Coverage]
    versions: dict[str, str]
    warnings: list[str]


class _Counts(Protocol):
    def count(self, subject: Wording, object_: Wording, *, brief: bool = False) -> LiteratureResult: ...


class _Work:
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

    def count(self, counts: _Counts, first: str | None, progress: Progress, on_result: OnResult | None) -> None:
        root = fold(first) if first else None
        rows = sorted(range(len(self.claims)), key=lambda row: all(self._folded[n] != root for n in self._pairs[row]))
        for done, row in enumerate(rows):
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

    def shuffle(self, counts: _Counts, times: int, progress: Progress) -> None:
        for relation, distinct in self._distinct.items():
            number_of = {self._folded[number]: number for row in distinct.values() for number in self._pairs[row]}
            drawn = shuffled_pairs(sorted(distinct), set(distinct), times)
            results = self._shuffled[relation] = []
            for done, ((a, b), repeats) in enumerate(drawn.items()):
                if times == LIVE_SHUFFLES or done % 200 == 0:
                    progress("Counting shuffled pairs for the chance level", done, len(drawn))
                results += [counts.count(self._words(number_of[a]), self._words(number_of[b]), brief=True)] * repeats

    def set_all(self, result: Callable[[LiteratureResult], LiteratureResult]) -> None:
        self.claims = [replace(claim, literature=result(claim.literature)) for claim in self.claims]

    def coverage(self, relations: Sequence[str], period_records: dict[str, int | None]) -> Coverage:
        return summarise(
            [self.claims[row].literature for name in relations for row in self._distinct[name].values()],
            [claim.literature for claim in self.claims if claim.relation in relations],
            [result for name in relations for result in self._shuffled.get(name, ())],
            period_records,
        )


def _simulated(result: LiteratureResult) -> LiteratureResult:
    return LiteratureResult(simulated=result.count, note="Counted in simulated abstracts, which are not evidence.")


def check_literature(
    claims: Sequence[Claim],
    source: str | None,
    *,
    names: Names,
    ambiguous: Ambiguous,
    periods: str | None = None,
    literal: bool = False,
    baseline: bool | None = None,
    first: str | None = None,
    progress: Progress = silent,
    on_result: OnResult | None = None,
    api_key: str | None = None,
) -> tuple[list[Claim], LiteratureReport]:
    """The claims with their literature results, in the same order, and the report.

    `source` is a name from `resolve_source`. Claims about the term `first` are checked first, and `on_result`
    hears of each as it is done. `api_key` is one session's NCBI key; without it the environment's is used.
    """
    spans = parse_periods(periods)
    work = _Work(claims, lambda term, kind: wording_of(term, kind, names, ambiguous, literal=literal))
    report = LiteratureReport(
        source=source,
        kind="none",
        description="No literature source was chosen",
        fingerprint=None,
        records=None,
        period_records={period.label: None for period in spans},
        outside_records={},
        literal=literal,
        shuffles=0,
        overall=summarise([], [], [], {}),
        relations={},
        versions={},
        warnings=[],
    )
    if source is None:
        work.set_all(lambda _: LiteratureResult())
    elif source == PUBMED:
        from medprobe.literature.live import LiveCounts

        live = LiveCounts(spans, progress, api_key)
        work.count(live, first, progress, on_result)
        if baseline:
            work.shuffle(live, LIVE_SHUFFLES, progress)
            report["shuffles"] = LIVE_SHUFFLES
        report["kind"], report["description"] = "pubmed", PUBMED_DESCRIPTION
        report["records"], report["period_records"] = live.size, live.period_records()
        report["versions"] = {"literature": live.version()} if live.version() else {}
        report["warnings"] = live.warnings([claim.literature for claim in work.claims])
    else:
        from medprobe.literature.local import open_corpus

        with open_corpus(source, spans, progress) as corpus:
            info, sizes = corpus.info, corpus.records_by_label()
            work.count(corpus, first, progress, None if info.simulated_by else on_result)
            if baseline is not False and not info.simulated_by:
                work.shuffle(corpus, SHUFFLES, progress)
                report["shuffles"] = SHUFFLES
        report["kind"], report["description"] = "simulated" if info.simulated_by else "corpus", describe(info)
        report["fingerprint"], report["records"] = info.fingerprint, corpus.size
        report["period_records"] = {period.label: sizes.pop(period.label) for period in spans}
        report["outside_records"] = {label: size for label, size in sizes.items() if size}
        report["versions"] = {
            "literature": f"{info.name}: {describe(info)} ({info.records:,} records, {info.fingerprint})"
        }
        if info.simulated_by:
            work.set_all(_simulated)
        report["warnings"] = _corpus_warnings(report, work.claims, info.without_abstract == info.records)
    relations = list(dict.fromkeys(claim.relation for claim in claims))
    report["relations"] = {name: work.coverage([name], report["period_records"]) for name in relations}
    only = report["relations"][relations[0]] if len(relations) == 1 else None
    report["overall"] = only or work.coverage(relations, report["period_records"])
    return work.claims, report


def _corpus_warnings(report: LiteratureReport, claims: Sequence[Claim], titles_only: bool) -> list[str]:
    name = report["source"]
    if report["kind"] == "simulated":
        hits = sum(bool(claim.literature.simulated) for claim in claims)
        return [
            f"The corpus {name} holds simulated abstracts, which are never evidence, so the claims stay unchecked. "
            f"{hits:,} of {len(claims):,} appear in them, which shows only that the models are consistent."
        ]
    if not report["records"]:
        return [f"The corpus {name} is empty; add records with `medprobe corpus add`."]
    warnings = [f"The corpus {name} has no abstracts, so only titles were searched."] if titles_only else []
    if not any(report["period_records"].values()):
        warnings.append(f"No record of the corpus {name} lies in the chosen periods; choose others to see a trend.")
    return warnings
