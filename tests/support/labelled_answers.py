"""Answers with the claims that they state, and how well medprobe reads them."""

import csv
import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from medprobe.claims import Claim, distinct_claims
from medprobe.errors import InputError
from medprobe.extraction.answers.grammar.names import known_name
from medprobe.extraction.files.claims import read_answer
from medprobe.parsing.folding import fold
from medprobe.relations import CAUSES, DENIAL, HAS_SYMPTOM, INTERACTS_WITH
from medprobe.runs.answers import preview

_INVENTED = Path(__file__).parents[1] / "extraction" / "answers"


_RIGHT = {"yes": {"supported"}, "no": {"reversed", "contradicted"}, "unsure": set()}


class Stated(NamedTuple):
    """Each end is a name's wordings, separated by "|"."""

    subject: str
    relation: str
    object: str
    is_core: bool
    # "yes", "no" or "unsure".
    is_true: str = "unsure"


class Labelled(NamedTuple):
    concept: str
    text: str
    claims: list[Stated]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def real_answers(folder: Path) -> list[Labelled]:
    def stated(row: dict[str, str]) -> Stated:
        relation = "not_" * (row["negated"] == "true") + re.sub("^avoid", "should_avoid", row["relation"])
        return Stated(row["subject"], relation, row["object"], row["core"] == "true", row.get("true", "unsure"))

    paths = [(row["concept"], folder / row["file"]) for row in _rows(folder / "index.tsv")]
    return [
        Labelled(concept, path.read_text(encoding="utf-8"), list(map(stated, _rows(path.with_suffix(".tsv")))))
        for concept, path in paths
    ]


def invented_answers(name: str = "invented") -> list[Labelled]:
    answers = []
    for each in tomllib.loads((_INVENTED / f"{name}.toml").read_text(encoding="utf-8"))["answers"]:
        lines = (line.split(" > ") for line in each["claims"].replace("@", each["concept"]).splitlines())
        claims = [
            Stated(subject.lstrip("?"), relation, object_.lstrip("?"), "?" not in subject + object_)
            for subjects, relation, objects in lines
            for subject, object_ in product(subjects.split("; "), objects.split("; "))
        ]
        answers.append(Labelled(each["concept"], each["text"], claims))
    return answers


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.lower())}


@cache
def _is_same(ours: str, wording: str) -> bool:
    first, second = known_name(ours), known_name(wording)
    return fold(ours) == fold(wording) or bool(first and second and first.key == second.key)


def _matches(ours: str, wordings: str) -> bool:
    """The same concept, or a labelled wording with further words, as "high fever" is for "fever"."""
    return any(_words(wording) <= _words(ours) or _is_same(ours, wording) for wording in wordings.split("|"))


def _states(claim: Claim, stated: Stated) -> bool:
    """A symptom may be read as caused, and an interaction either way round."""
    relations = {claim.assertion, stated.relation.removeprefix(DENIAL)}
    if claim.denied != stated.relation.startswith(DENIAL) or (
        len(relations) > 1 and relations != {CAUSES, HAS_SYMPTOM}
    ):
        return False
    ends = claim.subject.text, claim.object.text
    orders = (ends, ends[::-1]) if relations == {INTERACTS_WITH} else (ends,)
    return any(_matches(object_, stated.object) and _matches(subject, stated.subject) for subject, object_ in orders)


@dataclass
class Score:
    core: int = 0
    found: int = 0
    claims: int = 0
    right: int = 0
    answers: int = 0
    concepts: int = 0
    # Core claims that were found, and then supported if true or flagged if false.
    decided: int = 0
    errors: list[str] = field(default_factory=list)

    @property
    def recall(self) -> float:
        return self.found / self.core

    @property
    def precision(self) -> float:
        return self.right / max(self.claims, 1)

    def __str__(self) -> str:
        return (
            f"{self.recall:.0%} of {self.core} core claims found; {self.precision:.0%} of {self.claims} claims right; "
            f"concept right in {self.concepts} of {self.answers}"
        )

    def add(self, answer: Labelled, claims: list[Claim], concept: str) -> None:
        core = [stated for stated in answer.claims if stated.is_core]
        missed = [stated for stated in core if not any(_states(claim, stated) for claim in claims)]
        wrong = [claim for claim in claims if not any(_states(claim, stated) for stated in answer.claims)]
        self.core, self.found = self.core + len(core), self.found + len(core) - len(missed)
        self.claims, self.right = self.claims + len(claims), self.right + len(claims) - len(wrong)
        verdicts = [(stated, {claim.verdict.status for claim in claims if _states(claim, stated)}) for stated in core]
        self.decided += sum(bool(given & _RIGHT[stated.is_true]) for stated, given in verdicts)
        self.answers, self.concepts = self.answers + 1, self.concepts + _is_same(concept, answer.concept)
        self.errors += [f"{answer.concept}: read as about {concept}"]
        self.errors += [f"  missed: {' '.join(stated[:3])}" for stated in missed]
        self.errors += [f"  wrong: {claim.subject.text} {claim.relation} {claim.object.text}" for claim in wrong]


def score_of(answers: list[Labelled], *, with_verdicts: bool = False) -> Score:
    score = Score()
    for answer in answers:
        try:
            reading = read_answer(answer.text)
        except InputError:
            score.add(answer, [], "")
        else:
            claims = preview(reading, "a benchmark").claims if with_verdicts else reading.claims
            score.add(answer, distinct_claims(claims), reading.answer["concept"] or "")
    return score
