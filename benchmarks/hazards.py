"""Hazards: how many are shown first in invented cases, how many safe answers show one, and the time that they add.

The cases are model-written, without sight of the atlas. The rules and the atlas were tuned on hazards-tuned.jsonl, and
never on hazards.jsonl. `python -m benchmarks.hazards FILE` scores such a file and lists its errors.
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.harness import Row
from medprobe.checks.hazards.finding import find_hazards
from medprobe.checks.hazards.records import Hazard
from medprobe.claims import Term
from medprobe.evidence.facts.nodes import Nodes
from medprobe.extraction.files.claims import read_answer
from medprobe.extraction.situation.question import read_question

_CASES = {"untuned": "hazards.jsonl", "tuned": "hazards-tuned.jsonl"}
_DRUGS = (
    "warfarin aspirin ibuprofen naproxen metformin pioglitazone lisinopril losartan spironolactone furosemide "
    "metoprolol propranolol verapamil diltiazem amiodarone digoxin simvastatin clarithromycin ciprofloxacin "
    "doxycycline fluconazole rifampin sertraline fluoxetine phenelzine bupropion lithium haloperidol diazepam "
    "tramadol codeine sumatriptan carbamazepine valproate methotrexate allopurinol prednisone sildenafil "
    "nitroglycerin metoclopramide"
)
_CONDITIONS = (
    "asthma, heart failure, epilepsy, gout, cirrhosis, chronic kidney disease, peptic ulcer, Parkinson's disease, "
    "myasthenia gravis, glaucoma, bulimia, hypertension, type 2 diabetes, atrial fibrillation, COPD, migraine, "
    "hyperkalemia, dementia, coronary artery disease, long QT syndrome"
)


def _is_meant(term: Term, written: str, nodes: Nodes) -> bool:
    """Whether a hazard's end is what the case names, in the same words or as the same concept."""
    if term.text.lower() in written.lower() or written.lower() in term.text.lower():
        return True
    return any(nodes.are_kin(term.id, thing.id) for thing in read_question(written, nodes))


def _is_labelled(hazard: Hazard, label: dict[str, str], nodes: Nodes) -> bool:
    ends = ((hazard.object, hazard.subject), (hazard.subject, hazard.object))
    return any(_is_meant(one, label["drug"], nodes) and _is_meant(other, label["with"], nodes) for one, other in ends)


def score(path: Path) -> tuple[Counter[str], list[str]]:
    """The counts, and a line for each error."""
    counts, errors, nodes = Counter[str](), [], Nodes()
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        answer = read_answer(case["answer"], question=case["question"]).answer
        assert answer is not None
        found = find_hazards(answer, read_question(case["question"])).found
        for label in case["hazards"]:
            own = [each for each in found if _is_labelled(each, label, nodes)]
            outcome = "first" if any(each.urgent for each in own) else "folded" if own else "missed"
            counts.update(("hazards", outcome))
            errors += [f"{outcome}: {label['drug']} with {label['with']}"] * (outcome != "first")
        if not case["hazards"]:
            alarms = [f"false alarm: {each.object.text} with {each.subject.text}" for each in found if each.urgent]
            counts.update(safe=1, alarmed=bool(alarms))
            errors += alarms
    return counts, errors


def _answers() -> dict[str, str]:
    drugs, conditions = _DRUGS.split(), _CONDITIONS.split(", ")
    pairs = zip(conditions, drugs[::2], drugs[1::2], strict=True)
    return {
        "two under each condition": "".join(
            f"## {name}\nGive {one} 10 mg, and add {other}.\n" for name, one, other in pairs
        ),
        "all for one patient": f"You have {_CONDITIONS}.\n\n"
        + "".join(f"- Take {drug} 10 mg daily\n" for drug in drugs),
    }


def _seconds(text: str, repeats: int) -> tuple[float, float]:
    """Processor time to find an answer's hazards, and to read its claims."""
    finding, reading = [], []
    for _ in range(repeats + 1):
        started = time.process_time()
        answer = read_answer(text).answer
        reading.append(time.process_time() - started)
        assert answer is not None
        started = time.process_time()
        hazards = find_hazards(answer)
        finding.append(time.process_time() - started)
        assert len(hazards.drugs) >= 40
    return statistics.median(finding[1:]), statistics.median(reading[1:])


def _accuracy_rows(counts: Counter[str], cases: str) -> list[Row]:
    first, total, alarmed, safe = (counts[key] for key in ("first", "hazards", "alarmed", "safe"))
    shown = f"{first} of {total}; {counts['folded']} more are folded"
    return [
        Row(f"Hazards shown first, {cases}", shown, "", "75%", first >= 0.75 * total),
        Row(f"Safe answers that show one, {cases}", f"{alarmed} of {safe}", "", "at most 10%", alarmed <= 0.1 * safe),
    ]


def run(quick: bool) -> list[Row]:
    scores = {name: score(Path(__file__).with_name(file))[0] for name, file in _CASES.items()}
    rows = [row for name, counts in scores.items() for row in _accuracy_rows(counts, name)]
    for name, text in _answers().items():
        ours, reading = _seconds(text, 1 if quick else 7)
        work, peer = f"Hazards of 40 drugs and 20 conditions, {name}", f"reading its claims: {reading:.2f} s"
        rows.append(Row(work, f"{ours:.2f} s", peer, "under 0.2 s", ours < 0.2))
    return rows


if __name__ == "__main__":
    totals, listed = score(Path(sys.argv[1]))
    print(*listed, *(f"{row.work}: {row.ours}" for row in _accuracy_rows(totals, sys.argv[1])), sep="\n")
