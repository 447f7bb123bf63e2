"""Checking claims against a corpus, importing an NLM file, and a corpus as large as the paper's largest."""

import csv
import gzip
import json
import os
import random
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, clock_and_cpu, fresh_folders, load, real_data, timed_command
from medprobe.checks.comention.run import check_literature
from medprobe.checks.terms.run import check_terms
from medprobe.claims import Claim, Term
from medprobe.literature.corpus.catalogue import add_files
from medprobe.literature.corpus.downloads import fetch_starter_files
from medprobe.progress import silent
from medprobe.vocabulary.lookup import is_ambiguous_abbreviation, name_finder, prepare

_PERIODS = ((2009, 2014), (2015, 2019), (2020, 2024))
_PEER = """
import sys, time, pubmed_parser
started, on_processor = time.perf_counter(), time.process_time()
sum(1 for _ in pubmed_parser.parse_medline_xml(sys.argv[1]))
print(time.perf_counter() - started, time.process_time() - on_processor)
"""

Records = list[dict[str, Any]]


def _sample(size: int | None) -> Records:
    with gzip.open(real_data() / "pubmed" / "sample-2009-2024.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in islice(file, size)]


def _claims(count: int) -> list[Claim]:
    with gzip.open(real_data() / "graphs" / "curated-relations.tsv.gz", "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    drugs = {(row["object"], "treated_by", row["subject"]) for row in rows if row["relation"] == "treats"}
    symptoms = {(row["subject"], "has_symptom", row["object"]) for row in rows if row["relation"] == "has symptom"}
    chosen = random.Random(0).sample(sorted(drugs | symptoms), count)
    return [Claim(Term(subject), relation, Term(object_)) for subject, relation, object_ in chosen]


def _write_copies(records: Records, count: int, path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, record in enumerate(islice(cycle(records), count), 1):
            file.write(json.dumps({**record, "pmid": str(number)}) + "\n")
    return path


def _scan_seconds(records: Records, claims: list[Claim]) -> float:
    """The paper's method for one pair: look for both strings in every abstract of each period."""
    periods = [
        [f"{record['title']} {record['abstract']}".lower() for record in records if first <= record["year"] <= last]
        for first, last in _PERIODS
    ]
    started = time.process_time()
    for claim in claims:
        one, other = claim.subject.text.lower(), claim.object.text.lower()
        for texts in periods:
            sum(1 for text in texts if one in text and other in text)
    return (time.process_time() - started) / len(claims)


def _write_claims(claims: list[Claim], path: Path) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [(claim.subject.text, claim.relation, claim.object.text) for claim in claims]
        csv.writer(file).writerows([("subject", "relation", "object"), *rows])
    return path


def _checking(folder: Path, records: Records, claims: list[Claim]) -> list[Row]:
    add_files("sample", [_write_copies(records, len(records), folder / "sample.jsonl")])
    prepare()
    # The built-in reference is indexed once, by the first command that uses it.
    timed_command("verify", _write_claims(claims[:1], folder / "one.csv"))
    scan = _scan_seconds(records, claims[:100]) * len(claims)
    grounded, _ = check_terms(claims)
    names = name_finder()
    started = time.process_time()
    for claim in grounded:
        names(claim.subject), names(claim.object)
    synonyms = time.process_time() - started
    check_literature(grounded, "sample", names=names, ambiguous=is_ambiguous_abbreviation, baseline=False)
    ours = time.process_time() - started
    file = _write_claims(claims, folder / "claims.csv")
    _, whole = clock_and_cpu("verify", file, "--literature", "sample", "--no-baseline", "--json")
    _, shuffled = clock_and_cpu("verify", file, "--literature", "sample", "--json")
    peer = f"the paper's scan: {scan / len(claims) * 1000:.0f} ms a pair, {scan:.0f} CPU s in all (from 100 pairs)"
    return [
        Row(
            f"Literature check, {len(claims):,} claims × 3 periods, {len(records):,} records, synonyms on, no shuffles",
            f"{ours:.2f} CPU s, {scan / ours:.0f}×; of that {synonyms:.2f} s to look up synonyms",
            peer,
            "160× the scan",
            scan / ours >= 160,
        ),
        Row(
            "The whole `medprobe verify` on those claims",
            f"{whole:.1f} CPU s, {scan / whole:.0f}×; with 20 shuffles {shuffled:.1f} s",
            peer,
            "25× the scan",
            scan / whole >= 25,
        ),
    ]


def _peer_seconds(folder: Path, file: Path) -> list[float]:
    """pubmed-parser installs a top-level `tests` package, so it gets a folder and a process of its own."""
    install = ["install", "--quiet", "--no-deps", "--target", str(folder), "pubmed-parser==0.5.1", "unidecode", "six"]
    if subprocess.run([sys.executable, "-m", "pip", *install], capture_output=True, check=False).returncode:
        return []
    return list(map(float, subprocess.check_output([sys.executable, "-c", _PEER, str(file)], cwd=folder).split()))


def _importing(folder: Path, quick: bool) -> Row:
    excerpt = real_data() / "pubmed" / "exports" / "update-excerpt.xml.gz"
    file = excerpt if quick else fetch_starter_files(folder / "nlm", silent)[1]
    started, before, on_thread = time.perf_counter(), sum(os.times()[:4]), time.thread_time()
    read = add_files("update", [file]).files[0].read
    ours, in_all = time.perf_counter() - started, sum(os.times()[:4]) - before
    cpu = f"{in_all:.1f} CPU s, {time.thread_time() - on_thread:.1f} of them on the main thread"
    work = f"Importing an NLM update file of {read:,} articles, index included"
    if not (seconds := _peer_seconds(folder / "peer", file)):
        return Row(work, f"{ours:.1f} s", "not measured: pip could not install pubmed-parser", "1.5× the peer", None)
    peer, peer_cpu = seconds
    theirs = f"pubmed_parser, parsing only: {peer:.1f} s; {peer_cpu:.1f} CPU s; {load()}"
    return Row(work, f"{ours:.1f} s, {peer / ours:.1f}×; {cpu}", theirs, "1.5× the peer", peer >= 1.5 * ours)


def _scaling(folder: Path, records: Records, claims: list[Claim], small: int) -> Row:
    file = _write_claims(claims, folder / "claims.csv")
    totals, peaks, words = [], [], []
    for count in (small, 10 * small):
        copies = _write_copies(records, count, folder / "copies.jsonl")
        adding, adding_peak = timed_command("corpus", "add", f"copies-{count}", copies)
        copies.unlink()
        checking, checking_peak = timed_command(
            "verify", file, "--literature", f"copies-{count}", "--no-baseline", "--json"
        )
        totals.append(adding + checking)
        peaks.append(max(adding_peak, checking_peak))
        words.append(f"import {adding:.0f} s, verify {checking:.1f} s, peak {peaks[-1]:.2f} GB")
    return Row(
        f"A corpus of {10 * small:,} records (copies of the sample), and {len(claims):,} claims against it",
        f"{words[1]}; {totals[1] / totals[0]:.1f}× the time",
        f"itself at {small:,}: {words[0]}",
        "at most 10× the time; under 1.5 GB",
        totals[1] <= 10 * totals[0] and peaks[1] < 1.5,
    )


def run(quick: bool) -> list[Row]:
    records, claims = _sample(1_000 if quick else None), _claims(200 if quick else 5_000)
    with fresh_folders() as folder:
        return [
            *_checking(folder, records, claims),
            _importing(folder, quick),
            _scaling(folder, records, claims, 200 if quick else 65_000),
        ]
