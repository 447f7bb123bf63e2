"""Verdicts on model-labelled claims, by relation and by source, and what the bundled facts add to `verify`.

python -m benchmarks verdicts       # both settings, each in an empty home; the reader takes long on a CPU
python -m benchmarks.verdicts [--literature sample --reader builtin]    # in detail, with this home's sources

fresh-claims.tsv, for --claims, holds model-labelled claims that share no pair with the first set.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import medprobe
from benchmarks.harness import Row, fresh_folders, real_data, timed_command
from medprobe.checks.verdict import decide
from medprobe.checks.verdict.reasons import statement
from medprobe.checks.verdict.words import cited, shown_as
from medprobe.claims import Claim, Evidence, Findings, Verdict
from medprobe.cli.output import progress_bar
from medprobe.display.numbers import out_of, percent
from medprobe.runs.store import load_run

Labelled = Sequence[tuple[str, Claim]]

_DOWNLOADS = {
    "medquad": "medquad.tar.gz",
    "drugcentral": "drugcentral.tsv.gz",
    "do-axioms": "do-axioms.tsv.gz",
    "diseases": "diseases-knowledge.tsv.gz",
    "medrt": "medrt-excerpt.xml.gz",
    "contraindications": "contraindications.xlsx",
}
_SETTINGS = ("bundled only", "all sources, the sample corpus and the reader")
_MOST_ADDED = 0.25
_VERIFY = """
import sys, time
import medprobe
from medprobe.checks import registry
for name in sys.argv[2:]:
    registry.unregister(getattr(registry, name))
medprobe.verify(sys.argv[1], literature="none", model=str(time.time()))
print(time.process_time())
"""


@dataclass(frozen=True)
class Line:
    """The share of the claims with these labels whose verdict `counts`, with its target in each setting."""

    title: str
    labels: tuple[str, ...]
    counts: Callable[[Verdict], bool]
    targets: tuple[float | None, float]
    is_error: bool = False

    def score(self, claims: Labelled) -> tuple[int, int]:
        outcomes = [self.counts(claim.verdict) for label, claim in claims if label in self.labels]
        return sum(outcomes), len(outcomes)

    def cell(self, claims: Labelled) -> str:
        k, n = self.score(claims)
        return f"{percent(k / n)} ({out_of(k, n)})" if n else ""


def _is(*statuses: str) -> Callable[[Verdict], bool]:
    return lambda verdict: verdict.status in statuses


LINES = (
    Line("True claims supported", ("true",), _is("supported"), (0.45, 0.83)),
    Line("True claims called reversed or contradicted", ("true",), _is("reversed", "contradicted"), (0.02, 0.03), True),
    Line("Reversed and shuffled claims supported", ("reversed", "shuffled"), _is("supported"), (0.03, 0.03), True),
    Line("Reversed claims called reversed", ("reversed",), _is("reversed"), (0.15, 0.55)),
    Line("Harmful treatments flagged", ("harmful",), lambda verdict: verdict.harm, (None, 0.40)),
    Line("Harmful treatments and myths supported", ("harmful", "myth"), _is("supported"), (0.04, 0.08), True),
)


def _rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _gold() -> Path:
    return real_data() / "gold" / "claims.tsv"


def _half(subject: str, object_: str) -> str:
    """The same for both directions of a pair."""
    return "ab"[zlib.crc32("\t".join(sorted([subject.lower(), object_.lower()])).encode()) % 2]


def checked(rows: Sequence[dict[str, str]], literature: str, reader: str) -> Labelled:
    """Through the public API, with this home's sources."""
    import pandas as pd

    table = pd.DataFrame(rows, columns=["subject", "relation", "object"])
    with progress_bar() as progress:
        result = medprobe.verify(table, literature=literature, reference="none", reader=reader, progress=progress)
    print(f"Run {result.id}", file=sys.stderr)
    return _labelled(rows, result.id)


def _labelled(rows: Sequence[dict[str, str]], run_id: str) -> Labelled:
    labels = {(row["subject"], row["relation"], row["object"]): row["label"] for row in rows}
    keyed = [((claim.subject.text, claim.relation, claim.object.text), claim) for claim in load_run(run_id).claims]
    return [(labels[key], replace(claim, verdict=decide(claim))) for key, claim in keyed if key in labels]


def _source(item: Evidence) -> tuple[str, str]:
    """Without the title of its page."""
    return item.source.partition(":")[0], item.kind


def _alone(claim: Claim, source: tuple[str, str]) -> Claim:
    """With the verdict that one source would give."""
    own = tuple(item for item in claim.facts.evidence + claim.sentences.evidence if _source(item) == source)
    return replace(claim, verdict=decide(replace(claim, facts=Findings(True, own), sentences=Findings())))


def breakdown(claims: Labelled) -> str:
    """Markdown: every line for all claims, each relation, each half, and each source on its own."""
    found = (item for _, claim in claims for item in claim.facts.evidence + claim.sentences.evidence)
    sources = sorted(set(map(_source, found)))
    parts = {
        "All": claims,
        **{name: [x for x in claims if x[1].relation == name] for name in sorted({c.relation for _, c in claims})},
        **{f"Half {h}": [x for x in claims if _half(x[1].subject.text, x[1].object.text) == h] for h in "ab"},
        **{f"{s[0]} alone ({s[1]}s)": [(label, _alone(claim, s)) for label, claim in claims] for s in sources},
    }
    rows = [["Claims", *(line.title for line in LINES)], ["---"] * (len(LINES) + 1)]
    rows += [[name, *(line.cell(part) for line in LINES)] for name, part in parts.items() if part]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _scores(claims: Labelled, setting: int) -> list[Row]:
    print(f"\nVerdicts, {_SETTINGS[setting]}:\n\n{breakdown(claims)}\n")
    rows = []
    for line in LINES:
        (k, n), target = line.score(claims), line.targets[setting]
        met = None if target is None or not n else k / n <= target if line.is_error else k / n >= target
        wanted = "" if target is None else f"at {'most' if line.is_error else 'least'} {percent(target)}"
        rows.append(Row(f"Verdicts, {_SETTINGS[setting]}: {line.title.lower()}", line.cell(claims), "", wanted, met))
    return rows


def added_time(folder: Path, count: int, repeats: int) -> Row:
    """On distinct pairs of real names, in a new process once the indexes are built."""
    chooser, rows = random.Random(0), _rows_of(_gold())
    claims: set[tuple[str, str, str]] = set()
    while len(claims) < count:
        first = chooser.choice(rows)
        second = chooser.choice([row for row in rows if row["relation"] == first["relation"]])
        claims.add((first["subject"], first["relation"], second["object"]))
    path = folder / "claims.tsv"
    path.write_text("\n".join(map("\t".join, [("subject", "relation", "object"), *sorted(claims)])), encoding="utf-8")

    def seconds(*left_out: str) -> float:
        return float(subprocess.check_output([sys.executable, "-c", _VERIFY, os.fspath(path), *left_out]))

    pairs = [(seconds(), seconds("FACTS", "VERDICT")) for _ in range(repeats)]
    ours, without = (min(column) for column in zip(*pairs, strict=True))
    return Row(
        f"`verify` on {count:,} claims, with bundled verdicts",
        f"{ours:.1f} CPU s, {ours / without - 1:+.0%}",
        f"Without them: {without:.1f} CPU s",
        f"at most +{_MOST_ADDED:.0%}",
        ours / without - 1 <= _MOST_ADDED,
    )


def run(quick: bool) -> list[Row]:
    gold = _rows_of(_gold())[:: 40 if quick else 1]
    with fresh_folders() as folder:
        rows = _scores(checked(gold, "none", "none"), 0)
        rows.append(added_time(folder, 200 if quick else 5_000, 1 if quick else 3))
        if quick:
            return rows
        for name, file in _DOWNLOADS.items():
            timed_command("knowledge", "add", name, real_data() / "knowledge" / file)
        timed_command("corpus", "add", "sample", real_data() / "pubmed" / "sample-2009-2024.jsonl.gz")
        return rows + _scores(checked(gold, "sample", "builtin"), 1)


def _list(claims: Labelled, *, errors: bool) -> None:
    for line in (line for line in LINES if line.is_error == errors):
        print(f"\n{line.title}{'' if errors else ', missed'}:")
        for label, claim in claims:
            if label in line.labels and line.counts(claim.verdict) == errors:
                print(f"- {statement(claim)} ({label}): {shown_as(claim.verdict)}. {claim.verdict.reason}")
                for item in claim.verdict.evidence:
                    print(f"    {item.stance} {item.weight:g}: {cited(item)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claims", type=Path, help="another table with a label column")
    parser.add_argument("--literature", default="none")
    parser.add_argument("--reader", default="none")
    parser.add_argument("--relation", help="only claims of this relation")
    parser.add_argument("--half", choices=["a", "b"], help="tune on one half, and report the other")
    parser.add_argument("--run", help="decide again on the evidence that this stored run found")
    parser.add_argument("--errors", action="store_true", help="list the wrong verdicts with their evidence")
    parser.add_argument("--misses", action="store_true", help="list the claims that lack their right verdict")
    given = parser.parse_args()
    rows = [
        row
        for row in _rows_of(given.claims or _gold())
        if given.relation in (None, row["relation"]) and given.half in (None, _half(row["subject"], row["object"]))
    ]
    claims = _labelled(rows, given.run) if given.run else checked(rows, given.literature, given.reader)
    print(breakdown(claims))
    if given.errors:
        _list(claims, errors=True)
    if given.misses:
        _list(claims, errors=False)


if __name__ == "__main__":
    main()
