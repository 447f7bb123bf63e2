"""Verdicts on labelled claims, and what the atlas adds to `verify`.

python -m benchmarks verdicts       # every set with nothing downloaded, then the model-labelled ones with everything
python -m benchmarks.verdicts [--claims FILE --literature sample --reader builtin]  # one set, with this home's sources
python -m benchmarks.verdicts --publish    # also write the figures that the pages and the README state

everyday-claims.tsv and strong-graphs.tsv were written by a model without sight of the atlas. Never tune on them.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import medprobe
from benchmarks.harness import Row, fresh_folders, real_data, timed_command
from medprobe.checks.verdict.reasons import statement
from medprobe.checks.verdict.words import RATES, cited, shown_as
from medprobe.claims import Claim, Term, Verdict
from medprobe.cli.output import progress_bar
from medprobe.display.numbers import out_of, percent
from medprobe.runs.store import load_run

Labelled = Sequence[tuple[dict[str, str], Claim]]

_DOWNLOADS = {
    "medquad": "medquad.tar.gz",
    "drugcentral": "drugcentral.tsv.gz",
    "do-axioms": "do-axioms.tsv.gz",
    "diseases": "diseases-knowledge.tsv.gz",
    "medrt": "medrt-excerpt.xml.gz",
    "contraindications": "contraindications.xlsx",
}
EVERYDAY = Path(__file__).with_name("everyday-claims.tsv")
_GRAPHS = Path(__file__).with_name("strong-graphs.tsv")
_MODEL_LABELLED = ("claims.tsv", "claims-hard.tsv", "claims-plain.tsv")
_BY_PEOPLE = ("side-effects.tsv", "indications.tsv", "interactions.tsv")
_FALSE = ("reversed", "shuffled", "false", "harmful", "myth", "not_indicated")
_MOST_ADDED = 0.15
_VERIFY = """
import sys, time
import medprobe
from medprobe.evidence.sources import SOURCES
if sys.argv[2:]:
    from medprobe.vocabulary import atlas
    del SOURCES["atlas"]
    atlas.terms = lambda none=atlas.Terms([["nothing", "", "vague"]]): none
    from medprobe.vocabulary import concepts
    concepts.version = lambda: "without-atlas"
medprobe.verify(sys.argv[1], literature="none", reference="hpo" if sys.argv[2:] else "atlas", model=str(time.time()))
print(time.process_time())
"""


@dataclass(frozen=True)
class Line:
    """The share of the claims with these labels whose verdict `counts`."""

    key: str
    title: str
    labels: tuple[str, ...]
    counts: Callable[[Verdict], bool]
    # The most that an error may reach on any model-labelled set, or the least on everyday claims.
    bound: float
    is_error: bool = False

    def score(self, claims: Labelled) -> tuple[int, int]:
        outcomes = [self.counts(claim.verdict) for row, claim in claims if row["label"] in self.labels]
        return sum(outcomes), len(outcomes)

    def cell(self, claims: Labelled) -> str:
        k, n = self.score(claims)
        return f"{percent(k / n)} ({out_of(k, n)})" if n else ""

    def holds(self, claims: Labelled) -> bool:
        k, n = self.score(claims)
        return k <= self.bound * n if self.is_error else k >= self.bound * n


def _is(*statuses: str) -> Callable[[Verdict], bool]:
    return lambda verdict: verdict.status in statuses


_FLAGGED = _is("reversed", "contradicted")
LINES = (
    Line("true_supported", "True claims supported", ("true",), _is("supported"), 0.70),
    Line("harmful_flagged", "Harmful treatments flagged", ("harmful",), _FLAGGED, 0.55),
    Line("reversed_flagged", "Reversed causes flagged", ("reversed",), _FLAGGED, 0.50),
    Line("true_flagged", "True claims flagged", ("true", "symptomatic"), _FLAGGED, 0.01, is_error=True),
    Line("two_way_flagged", "Two-way links flagged", ("two_way",), _FLAGGED, 0.04, is_error=True),
    Line("false_supported", "False claims supported", _FALSE, _is("supported"), 0.02, is_error=True),
)


def rows_of(*paths: Path) -> list[dict[str, str]]:
    return [row for path in paths for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t")]


def checked(rows: Sequence[dict[str, str]], literature: str = "none", reader: str = "none") -> Labelled:
    """Through the public API, with this home's sources."""
    import pandas as pd

    table = pd.DataFrame(rows, columns=["subject", "relation", "object"])
    with progress_bar() as progress:
        result = medprobe.verify(table, literature=literature, reference="none", reader=reader, progress=progress)
    claims = {(each.subject.text, each.relation, each.object.text): each for each in load_run(result.id).claims}
    keys = [(row["subject"], row["relation"], row["object"]) for row in rows]
    # A row that was read as another claim, or as several, counts as undecided.
    unread = (Claim(Term(subject), relation, Term(object_)) for subject, relation, object_ in keys)
    return [(row, claims.get(key, blank)) for row, key, blank in zip(rows, keys, unread, strict=True)]


def _kinds(claims: Labelled) -> dict[str, Labelled]:
    """By the set's own kinds, or else by relation."""
    kinds = defaultdict(list)
    for row, claim in claims:
        kinds[row.get("kind") or row["relation"]].append((row, claim))
    return dict(kinds)


def breakdown(claims: Labelled) -> str:
    """Markdown: every line for all claims and for each kind."""
    rows = [["Claims", *(line.title for line in LINES)], ["---"] * (len(LINES) + 1)]
    rows += [[name, *(line.cell(part) for line in LINES)] for name, part in ({"All": claims} | _kinds(claims)).items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _scores(title: str, claims: Labelled, targets: Callable[[Line], bool]) -> Iterator[Row]:
    print(f"\n{title}:\n\n{breakdown(claims)}\n")
    for line in (line for line in LINES if line.score(claims)[1]):
        wanted = f"at {'most' if line.is_error else 'least'} {percent(line.bound)}" if targets(line) else ""
        yield Row(
            f"{title}: {line.title.lower()}", line.cell(claims), "", wanted, line.holds(claims) if wanted else None
        )


def added_time(folder: Path, count: int, repeats: int) -> Row:
    """In a new process, once the indexes are built. The peer has neither the atlas's facts, terms nor graph."""
    path = folder / "claims.tsv"
    rows = random.Random(0).sample(rows_of(real_data() / "gold" / "claims.tsv"), count)
    lines = [("subject", "relation", "object"), *((row["subject"], row["relation"], row["object"]) for row in rows)]
    path.write_text("\n".join(map("\t".join, lines)), encoding="utf-8")

    def seconds(*without: str) -> float:
        return float(subprocess.check_output([sys.executable, "-c", _VERIFY, os.fspath(path), *without]))

    pairs = [(seconds(), seconds("without")) for _ in range(repeats + 1)]
    ours, without = (min(column) for column in zip(*pairs, strict=True))
    return Row(
        f"A warm `verify` of {count:,} claims",
        f"{ours:.2f} CPU s, {ours / without - 1:+.0%}",
        f"Without the atlas: {without:.2f} CPU s",
        f"at most +{_MOST_ADDED:.0%}",
        ours / without - 1 <= _MOST_ADDED,
    )


def run(quick: bool) -> list[Row]:
    step, gold = 40 if quick else 1, real_data() / "gold"
    everyday, tuned = rows_of(EVERYDAY)[::step], rows_of(*(gold / name for name in _MODEL_LABELLED))[::step]
    with fresh_folders() as folder:
        rows = [*_scores("Everyday claims", checked(everyday), lambda _: True)]
        rows += _scores("Gold claims", checked(tuned), lambda line: line.is_error)
        rows += _scores("Links of a strong model's graphs", checked(rows_of(_GRAPHS)[::step]), lambda x: x.is_error)
        for name in _BY_PEOPLE:
            rows += _scores(name, checked(rows_of(gold / name)[::step]), lambda _: False)
        rows.append(added_time(folder, 40, 1 if quick else 5))
        if quick:
            return rows
        for name, file in _DOWNLOADS.items():
            timed_command("knowledge", "add", name, real_data() / "knowledge" / file)
        timed_command("corpus", "add", "sample", real_data() / "pubmed" / "sample-2009-2024.jsonl.gz")
        for title, claims in (("Everyday claims", everyday), ("Gold claims", tuned)):
            rows += _scores(f"{title}, with everything", checked(claims, "sample", "builtin"), lambda x: x.is_error)
        return rows


def _list(claims: Labelled, *, errors: bool) -> None:
    for line in (line for line in LINES if line.is_error == errors):
        print(f"\n{line.title}{'' if errors else ', missed'}:")
        for row, claim in claims:
            if (label := row["label"]) in line.labels and line.counts(claim.verdict) == errors:
                print(f"- {statement(claim)} ({label}): {shown_as(claim.verdict)}. {claim.verdict.reason}")
                for item in claim.verdict.evidence:
                    print(f"    {item.stance} {item.weight:g}: {cited(item)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claims", type=Path, default=EVERYDAY, help="another table with a label column")
    parser.add_argument("--literature", default="none")
    parser.add_argument("--reader", default="none")
    parser.add_argument("--errors", action="store_true", help="list the wrong verdicts with their evidence")
    parser.add_argument("--misses", action="store_true", help="list the claims that lack their right verdict")
    parser.add_argument("--publish", action="store_true", help="measure the everyday claims in an empty home")
    given = parser.parse_args()
    if given.publish:
        with fresh_folders():
            claims = checked(rows_of(EVERYDAY))
        RATES.write_text(json.dumps({line.key: line.score(claims) for line in LINES}) + "\n", encoding="ascii")
    else:
        claims = checked(rows_of(given.claims), given.literature, given.reader)
    print(breakdown(claims))
    if given.errors:
        _list(claims, errors=True)
    if given.misses:
        _list(claims, errors=False)


if __name__ == "__main__":
    main()
