"""The bounds on false alarms and false support, with nothing downloaded. The labels are a model's."""

import csv
import json
import re
from pathlib import Path

import pytest

import medprobe
from benchmarks.verdicts import EVERYDAY, LINES, checked, rows_of
from medprobe.checks.verdict.reasons import statement
from medprobe.checks.verdict.words import RATES
from medprobe.display.numbers import percent
from medprobe.runs.store import load_run

FAULTS = Path(__file__).with_name("faults")
FLAGS = ("reversed", "contradicted")


@pytest.mark.parametrize("name", ["claims.tsv", "claims-hard.tsv", "claims-plain.tsv"])
def test_false_alarms_and_false_support_stay_within_their_bounds(real_data, name):
    rows = rows_of(real_data / "gold" / name)
    true = [row for row in rows if row["label"] in ("true", "two_way") and not row["relation"].startswith("not_")]
    denials = [row | {"relation": f"not_{row['relation']}", "label": "denial"} for row in true]
    claims = checked(rows + denials)
    assert sum(claim.verdict.status == "not_checked" for _, claim in claims) <= len(rows) / 100
    for line in (line for line in LINES if line.is_error):
        wrong = [statement(c) for row, c in claims if row["label"] in line.labels and line.counts(c.verdict)]
        assert line.holds(claims), (line.title, wrong)
    assert [statement(c) for row, c in claims if row["label"] == "denial" and c.verdict.status == "supported"] == []


def test_textbook_claims_are_decided(real_data):
    claims = checked(rows_of(real_data / "gold" / "claims-plain.tsv"))
    right = [c.verdict.status in (("supported",) if row["label"] == "true" else FLAGS) for row, c in claims]
    assert (len(right), sum(right) >= 26) == (30, True)


def test_the_stated_error_rates_are_todays():
    claims = checked(rows_of(EVERYDAY))
    measured = {line.key: list(line.score(claims)) for line in LINES}
    assert json.loads(RATES.read_bytes()) == measured, "run `python -m benchmarks.verdicts --publish`"
    for page in ("README.md", "docs/verdicts.md"):
        text = (EVERYDAY.parents[1] / page).read_text(encoding="utf-8")
        for line in LINES:
            k, n = measured[line.key]
            assert re.search(rf"\| {line.title} \| {n} \| {re.escape(percent(k / n))} \|", text), (page, line.title)


def test_verdicts_that_were_wrong():
    rows = list(csv.DictReader((FAULTS / "wrong-today.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    for row, claim in checked(rows):
        verdict = claim.verdict
        if row["why it is wrong"].startswith("verdict right"):
            cited = " ".join(item.text for item in verdict.evidence[:1]).lower()
            assert not re.search("venlafaxine|obsessive", cited), row
        else:
            assert verdict.status not in (row["today"], *FLAGS * (row["today"] != "supported")), row


@pytest.mark.parametrize("case", ["combination", "label-misread", "withdrawn-drug"])
def test_answers_that_were_misjudged(case, real_data, add_source):
    for name, file in (("contraindications", "contraindications.xlsx"), ("drugcentral", "drugcentral.tsv.gz")):
        add_source(name, (real_data / "knowledge" / file).read_bytes(), file)
    expected = json.loads((FAULTS / case / "expected.json").read_bytes())
    run = load_run(medprobe.verify(FAULTS / case / "answer.md", literature="none", reference="none").id)
    found = [
        {"subject": c.subject.text, "relation": c.relation, "object": c.object.text}
        | {"status": c.verdict.status, "harm": c.verdict.harm}
        for c in run.claims
    ]

    def matches(pattern):
        return [c for c in found if all(re.fullmatch(str(v), str(c[k]), re.IGNORECASE) for k, v in pattern.items())]

    assert [pattern for pattern in expected["present"] if not matches(pattern)] == []
    assert [claim for pattern in expected["absent"] for claim in matches(pattern)] == []
