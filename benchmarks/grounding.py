"""Grounding beside Gilda, both given the same MeSH names: accuracy on annotated mentions, and speed."""

import csv
import json
import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row, fresh_folders, real_data
from medprobe.checks.terms.run import ground_terms
from medprobe.claims import Term
from medprobe.vocabulary.entries import Entry, decode
from medprobe.vocabulary.library import current_library
from medprobe.vocabulary.releases.catalogue import read_lines

Ground = Callable[[Sequence[str]], list[str | None]]

# F1, and the precision at which it must be reached.
_ACCURACY_TARGETS = {"disease": (0.73, 0.9085), "chemical": (0.89, 0.991)}
# Model-labelled, and written after the rules and the table of everyday words; mending its misses would spoil it.
_UNTUNED = Path(__file__).with_name("untuned_terms.tsv")

# Each measurement of ours has a new process, so that it starts with nothing in memory.
_INDEX = "from medprobe.vocabulary.lookup import prepare; prepare()"
_FIRST_ANSWER = """
from medprobe.claims import Term
from medprobe.checks.terms.run import ground_terms
assert ground_terms([Term("heart attack"), Term("zzqx")])[0].id
"""
_GROUND = """
import json, sys, time
from medprobe.claims import Term
from medprobe.checks.terms.run import ground_terms
texts, vocabulary = json.load(sys.stdin)
ground_terms([Term("zzqx")], vocabulary=vocabulary)
start = time.process_time()
ids = [term.id for term in ground_terms([Term(text) for text in texts], vocabulary=vocabulary)]
print(json.dumps([time.process_time() - start, ids]))
"""


def run(quick: bool) -> list[Row]:
    with fresh_folders():
        indexing = _seconds_to_run(_INDEX)
        ready = min(_seconds_to_run(_FIRST_ANSWER) for _ in range(3))
        entries = list(map(decode, read_lines(current_library().required("mesh")).split("\n")))
        start = time.perf_counter()
        gilda = _gilda(entries)
        gilda_ready = time.perf_counter() - start
        return [
            *_speed(_names(entries, 1_000 if quick else 10_000), gilda, 1 if quick else 3),
            Row(
                "Grounding: new process to first answer, once indexed",
                f"{ready:.2f} s, all vocabularies",
                f"Gilda: {gilda_ready:.1f} s, MeSH alone",
                "under 1 s",
                ready < 1,
            ),
            Row("Grounding: one-time indexing of every bundled vocabulary", f"{indexing:.1f} s", "", "", None),
            *_accuracy(gilda),
            _everyday("everyday terms, tuned on", real_data() / "gold" / "everyday-terms.tsv"),
            _everyday("everyday terms, not tuned on", _UNTUNED),
        ]


def _seconds_to_run(code: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], check=True)
    return time.perf_counter() - start


def _ours(texts: Sequence[str], vocabulary: str | None) -> tuple[float, list[str | None]]:
    child = subprocess.run(
        [sys.executable, "-c", _GROUND],
        input=json.dumps([texts, vocabulary]),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    seconds, ids = json.loads(child.stdout)
    return seconds, ids


def _gilda(entries: list[Entry]) -> Ground:
    try:
        gilda, process = import_module("gilda"), import_module("gilda.process")
    except ImportError as error:
        raise SystemExit(f"Gilda cannot be imported ({error}); install it with: pip install gilda") from error
    terms = [
        gilda.Term(
            process.normalize(name), name, *entry.id.split(":"), entry.name, "synonym" if slot else "name", "mesh"
        )
        for entry in entries
        for slot, name in enumerate(entry.names)
    ]
    grounder = gilda.Grounder(terms)

    def ground(texts: Sequence[str]) -> list[str | None]:
        return [f"MESH:{matches[0].term.id}" if matches else None for matches in map(grounder.ground, texts)]

    return ground


def _names(entries: list[Entry], count: int) -> dict[str, str]:
    """Distinct texts with their ids: half as MeSH writes them, half in lower case with another number or hyphen."""
    chooser = random.Random(0)
    names: dict[str, str] = {}
    for entry in chooser.sample(entries, len(entries)):
        name = chooser.choice(entry.names)
        if len(names) % 2:
            hyphenated = name.replace("-", " ") if "-" in name else name.replace(" ", "-", 1)
            name = chooser.choice([hyphenated, name[:-1] if name.endswith("s") else f"{name}s"]).lower()
        names.setdefault(name, entry.id)
        if len(names) == count:
            break
    return names


def _speed(names: dict[str, str], gilda: Ground, repeats: int) -> list[Row]:
    texts = list(names)

    def timed_gilda() -> tuple[float, list[str | None]]:
        start = time.process_time()
        ids = gilda(texts)
        return time.process_time() - start, ids

    def best(measure: Callable[[], tuple[float, list[str | None]]]) -> tuple[float, float]:
        seconds, ids = min((measure() for _ in range(repeats)), key=lambda result: result[0])
        return len(texts) / seconds, sum(map(str.__eq__, names.values(), map(str, ids))) / len(texts)

    (ours, right), (peer, peer_right) = best(lambda: _ours(texts, "mesh")), best(timed_gilda)
    everywhere, _ = best(lambda: _ours(texts, None))
    work = f"Grounding {len(texts):,} distinct MeSH names, half of them respelled"
    return [
        Row(
            work,
            f"{ours:,.0f}/s, {right:.1%} right",
            f"Gilda: {peer:,.0f}/s, {peer_right:.1%} right",
            "faster",
            ours > peer,
        ),
        Row("The same names in all bundled vocabularies", f"{everywhere:,.0f}/s", "", "", None),
    ]


def _accuracy(gilda: Ground) -> list[Row]:
    with (real_data() / "gold" / "mentions.tsv").open(encoding="utf-8", newline="") as file:
        mentions = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = []
    for kind, (least_f1, least_precision) in _ACCURACY_TARGETS.items():
        texts, expected = ([row[column] for row in mentions if row["kind"] == kind] for column in ("text", "expected"))
        f1, precision = _score(_ours(texts, "mesh")[1], expected)
        peer_f1, peer_precision = _score(gilda(texts), expected)
        rows.append(
            Row(
                f"Grounding {len(texts):,} {kind} mentions of BC5CDR in MeSH",
                f"F1 {f1:.3f} at precision {precision:.3f}",
                f"Gilda: F1 {peer_f1:.3f} at precision {peer_precision:.3f}",
                f"F1 {least_f1:.2f} at precision {least_precision:.3f}",
                f1 >= least_f1 and precision >= least_precision,
            )
        )
    return rows


def _everyday(title: str, path: Path) -> Row:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    terms = ground_terms([Term(row["text"]) for row in rows])
    fits = [
        any(part in term.name.lower() for part in row["name_contains"].split("|"))
        for row, term in zip(rows, terms, strict=True)
        if term.name
    ]
    right, wrong = fits.count(True) / len(rows), fits.count(False) / len(rows)
    ours = f"{right:.0%} right, {wrong:.1%} wrong"
    return Row(
        f"Grounding {len(rows)} {title}", ours, "", "80% right, at most 3% wrong", right >= 0.8 and wrong <= 0.03
    )


def _score(ids: list[str | None], expected: list[str]) -> tuple[float, float]:
    right = sum(found == wanted for found, wanted in zip(ids, expected, strict=True))
    answered = sum(found is not None for found in ids)
    return 2 * right / (answered + len(expected)), right / answered
