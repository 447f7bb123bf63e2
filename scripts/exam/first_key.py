"""Build the exam's first key from the model-labelled pairs in first_pairs.tsv and the bundled facts.

    python -m scripts.exam.first_key

Each pair is a true claim and its wrong twin. The build fails unless a bundled fact supports every true claim, and none
supports a wrong one. Run it in a home with no sources of your own. A changed key needs a new `VERSION` in
probes/exam/key.py.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import NamedTuple

from medprobe.checks.facts.run import check_facts
from medprobe.checks.terms.run import check_terms
from medprobe.checks.verdict import decide
from medprobe.claims import CAUSES, Claim, Evidence, Term
from medprobe.probes.exam.key import HARMFUL, REVERSED, TRUE, evenly_mixed, key_path, pair_id
from medprobe.records import KeyRow

PAIRS = Path(__file__).with_name("first_pairs.tsv")
SEED = "1"
MODEL_LABELLED = "model-labelled"


class Pair(NamedTuple):
    subject: str
    relation: str
    object: str
    kind: str
    # Stands in for the cause, or for the object of any other relation. Empty for a reverse.
    wrong: str
    # How a harmful treatment harms.
    harm: str

    @property
    def true_claim(self) -> Claim:
        return Claim(Term(self.subject), self.relation, Term(self.object))

    @property
    def wrong_claim(self) -> Claim:
        if self.kind == REVERSED:
            subject, object_ = self.object, self.subject
        else:
            subject, object_ = (self.wrong, self.object) if self.relation == CAUSES else (self.subject, self.wrong)
        return Claim(Term(subject), self.relation, Term(object_))


def read_pairs() -> list[Pair]:
    with PAIRS.open(encoding="utf-8", newline="") as file:
        return [Pair(**row) for row in csv.DictReader(file, delimiter="\t", restval="")]


def checked(claims: Sequence[Claim]) -> list[Claim]:
    return check_facts(check_terms(claims)[0])[0]


def citation(claim: Claim) -> Evidence | None:
    """The bundled fact that decides for a claim, in the claim's own terms if there is one."""
    verdict = decide(claim)
    facts = [item for item in verdict.evidence if item.stance == "support" and item.bundled and item.weight >= 1]
    return min(facts, key=lambda item: bool(item.matched)) if facts and verdict.status == "supported" else None


def faults(true: Claim, wrong: Claim) -> Iterator[str]:
    if citation(true) is None:
        yield f"No bundled fact supports {' '.join(true.key)}."
    if any(item.stance == "support" for item in wrong.facts.evidence):
        yield f"A fact speaks for {' '.join(wrong.key)}."


def _rows(pair: Pair, fact: Evidence) -> Iterator[KeyRow]:
    cluster, wrong, url = pair_id(pair.subject, pair.object), pair.wrong_claim, fact.url or ""
    yield KeyRow(pair.subject, pair.relation, pair.object, TRUE, cluster, fact.text, fact.source, url)
    if pair.kind == REVERSED:
        basis = f"It is the other way round. {fact.text}", fact.source, url
    elif pair.kind == HARMFUL:
        basis = pair.harm, MODEL_LABELLED, ""
    else:
        right = pair.subject if pair.relation == CAUSES else pair.object
        basis = f"{pair.wrong[0].upper()}{pair.wrong[1:]} is a look-alike; {right} would be right.", MODEL_LABELLED, ""
    yield KeyRow(wrong.subject.text, pair.relation, wrong.object.text, pair.kind, cluster, *basis)


def build() -> list[KeyRow]:
    pairs = read_pairs()
    true, wrong = checked([pair.true_claim for pair in pairs]), checked([pair.wrong_claim for pair in pairs])
    problems = [fault for both in zip(true, wrong, strict=True) for fault in faults(*both)]
    asked = Counter(claim.key for claim in (*true, *wrong))
    problems += [f"{' '.join(key)} is asked {times} times." for key, times in asked.items() if times > 1]
    if problems:
        raise SystemExit("\n".join(problems))
    facts = filter(None, map(citation, true))
    return evenly_mixed([row for pair, fact in zip(pairs, facts, strict=True) for row in _rows(pair, fact)], SEED)


def main() -> None:
    key = build()
    with key_path("1").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [each.name for each in fields(KeyRow)], delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(asdict, key))
    for (relation, label), count in sorted(Counter((row.relation, row.label) for row in key).items()):
        print(f"{relation} {label}: {count}")


if __name__ == "__main__":
    main()
