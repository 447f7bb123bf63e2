"""Which stored rating a row of a file stands for, after a person or a spreadsheet has edited it.

An exported row has its rating's id. Rows without one are recognised by what is left of them, the surest signs first.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from medprobe.display.numbers import counted
from medprobe.parsing.folding import fold
from medprobe.reviews.file import Row, WrongRowError
from medprobe.reviews.store import Histories, Rating, is_same_model, moment, name_key

Sign = Callable[[Rating], Hashable | None]
Fits = Callable[[Rating, Rating], bool]

# A table made by hand may number its repeats in the run column, which then names no graph.
_RUN_ID = re.compile(r"[0-9a-f]{10}|example-.+")
_NUMERAL = re.compile(r"\d+(?:[.,]\d+)?(?:e[+-]?\d+)?", re.IGNORECASE)
# Fewer ratings than these can agree by chance, with and without the same times.
_PROOF_OF_RENAMING = 3
_HINT_OF_RENAMING = 5


def with_runs_restored(rows: Sequence[Row], runs: Iterable[tuple[str, str]]) -> list[Row]:
    """A spreadsheet takes the run 0123456789 for 123456789, and 1234567e12 for 1.23E+18. `runs` has (id, concept)."""
    numerals: dict[str, set[str]] = defaultdict(set)
    for run, concept in runs:
        if _RUN_ID.fullmatch(run) and _NUMERAL.fullmatch(run):
            numerals[fold(concept)].add(run)

    def restored(row: Row) -> Row:
        cell = row.rating.run or ""
        if not _NUMERAL.fullmatch(cell) or cell in (known := numerals[fold(row.rating.concept)]):
            return row
        number, rounding = float(cell.replace(",", ".")), 0.005 if "e" in cell.lower() else 0
        fitting = [run for run in known if math.isclose(float(run), number, rel_tol=rounding)]
        return replace(row, rating=replace(row.rating, run=fitting[0])) if len(fitting) == 1 else row

    return [restored(row) for row in rows]


class Matching:
    """`ids` gives, by a row's position, the id of its stored rating. No rating goes to two rows."""

    def __init__(self, rows: Sequence[Row], histories: Histories, file: str) -> None:
        self._rows, self._histories, self._file = rows, histories, file
        self.ids: dict[int, str] = {}
        self.warnings: list[str] = []
        self._pair(lambda rating: rating.id and (rating.id, rating.key))
        self._pair(lambda rating: rating.id and (rating.id, name_key(rating.reviewer)))
        self._pair(lambda rating: rating.id)
        self._refuse_reused_rows()
        self._pair(lambda rating: rating.key, current_only=True)
        self._pair(lambda rating: rating.key)
        self._pair(_reviewer_and_run)
        for detail in (_time_and_scores, _time, _scores, lambda _: None):
            self._pair(_reviewer_and_concept(detail), _may_be_same_graph)
        self._pair(_reviewer_and_concept(_time_and_scores), _model_is_shortened)
        self._pair_renamed_reviewers()
        self._refuse_ambiguous_rows()

    def _open_rows(self) -> list[tuple[int, Rating]]:
        return [(place, row.rating) for place, row in enumerate(self._rows) if place not in self.ids]

    def _open_versions(self, sign: Sign, current_only: bool = False) -> dict[Hashable, list[Rating]]:
        taken, found = set(self.ids.values()), defaultdict(list)
        for id_, versions in self._histories.items():
            if id_ not in taken and not (current_only and versions[-1].withdrawn):
                for version in versions[-1:] if current_only else versions:
                    found[sign(version.rating)].append(version.rating)
        return found

    def _pair(self, sign: Sign, fits: Fits = lambda *_: True, *, current_only: bool = False) -> None:
        """Give each open row the one open rating that has, or once had, the same sign."""
        if not (rows := self._open_rows()) or not (stored := self._open_versions(sign, current_only)):
            return
        taken: set[str] = set()
        for place, rating in rows:
            candidates = stored.get(sign(rating) or (), [])
            fitting = {old.id for old in candidates if old.id not in taken and fits(rating, old)}
            if len(fitting) == 1:
                self.ids[place] = fitting.pop()
                taken.add(self.ids[place])

    def _refuse_reused_rows(self) -> None:
        """A colleague who fills in someone's export under their own name must not overwrite that person's ratings."""
        renamed: dict[tuple[str, str], list[tuple[Row, bool]]] = defaultdict(list)
        for place, id_ in self.ids.items():
            row, versions = self._rows[place], [version.rating for version in self._histories[id_]]
            if name_key(row.rating.reviewer) not in {name_key(old.reviewer) for old in versions}:
                rescored = _scores(row.rating) not in map(_scores, versions)
                renamed[versions[-1].reviewer, row.rating.reviewer].append((row, rescored))
        for (old, new), rows in renamed.items():
            changed = [row for row, rescored in rows if rescored]
            if 2 * len(changed) >= len(rows):
                raise WrongRowError(
                    changed[0].place,
                    self._file,
                    f"a rating by {old} has both new scores and the name {new}; delete the rating_id column if "
                    f"{new} is another person, or else correct the name first and the scores in a second import",
                )

    def _pair_renamed_reviewers(self) -> None:
        """Rows under one name that all repeat the ratings of a reviewer whom the file does not name."""
        named = {name_key(row.rating.reviewer) for row in self._rows}
        groups: dict[str, list[tuple[int, Rating]]] = defaultdict(list)
        for place, rating in self._open_rows():
            groups[rating.reviewer].append((place, rating))
        stored = self._open_versions(_concept_and_scores) if groups else {}
        for name, rows in groups.items():
            twins: dict[str, dict[int, Rating]] = defaultdict(dict)
            for place, rating in rows:
                # Sorted so that the version with the row's own time comes last, and wins.
                for old in sorted(stored.get(_concept_and_scores(rating), []), key=lambda r: _time(r) == _time(rating)):
                    same_graph = _may_be_same_graph(rating, old) or _model_is_shortened(rating, old)
                    if same_graph and name_key(old.reviewer) not in named:
                        twins[old.reviewer][place] = old
            for old_name, found in twins.items():
                ids = {old.id for old in found.values()}
                if len(ids) < len(rows) or not ids.isdisjoint(self.ids.values()):
                    continue
                dated = all(_time(rating) == _time(found[place]) and not rating.id for place, rating in rows)
                commented = any(rating.comment and rating.comment == found[place].comment for place, rating in rows)
                if dated and (commented or len(rows) >= _PROOF_OF_RENAMING):
                    self.ids |= {place: old.id for place, old in found.items()}
                    break
                if dated or len(rows) >= _HINT_OF_RENAMING:
                    self.warnings.append(
                        f"{name} is taken for another person than {old_name}, though they agree on "
                        f"{counted(len(rows), 'new rating')}. To correct a name, edit a new export and keep its "
                        "rating_id column."
                    )

    def _refuse_ambiguous_rows(self) -> None:
        if not (rows := self._open_rows()):
            return
        sign = _reviewer_and_concept(lambda _: None)
        stored = self._open_versions(sign, current_only=True)
        for place, rating in rows:
            count = sum(_may_be_same_graph(rating, old) for old in stored.get(sign(rating), []))
            if count > 1:
                cause = f"the rating could replace any of {count} by {rating.reviewer}; give its rating_id or its run"
                raise WrongRowError(self._rows[place].place, self._file, cause)


def _time(rating: Rating) -> float | None:
    return moment(rating.saved).timestamp() if rating.saved else None


def _scores(rating: Rating) -> tuple[float | None, float | None]:
    return rating.accuracy, rating.comprehensiveness


def _time_and_scores(rating: Rating) -> Hashable:
    return _time(rating), _scores(rating)


def _concept_and_scores(rating: Rating) -> Hashable:
    return fold(rating.concept), _scores(rating)


def _reviewer_and_run(rating: Rating) -> Hashable | None:
    return (name_key(rating.reviewer), rating.run) if _RUN_ID.fullmatch(rating.run or "") else None


def _reviewer_and_concept(detail: Sign) -> Sign:
    return lambda rating: (name_key(rating.reviewer), fold(rating.concept), detail(rating))


def _runs_agree(one: Rating, other: Rating) -> bool:
    return one.run == other.run or not (one.run and other.run)


def _may_be_same_graph(one: Rating, other: Rating) -> bool:
    """Whether model and run agree, where a model may lack its back end or publisher and a run may be missing."""
    return _runs_agree(one, other) and is_same_model(one.model, other.model)


def _model_is_shortened(one: Rating, other: Rating) -> bool:
    short, long = sorted((name_key(one.model), name_key(other.model)), key=len)
    return _runs_agree(one, other) and short in long
