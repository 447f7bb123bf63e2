import csv
import hashlib
from collections import Counter
from pathlib import Path

import pytest

from medprobe.errors import InputError
from medprobe.evidence.sources import SOURCES
from medprobe.files.spreadsheet import csv_bytes
from medprobe.parsing.folding import fold
from medprobe.probes.exam.asking import exam_question
from medprobe.probes.exam.key import built_in_key, question_id, read_key
from medprobe.probes.exam.probe import exam_request
from medprobe.probes.prompts import prompt_set
from tests.support.examinee import OWN_KEY


@pytest.mark.parametrize(("version", "digest"), [("1", "538247254aca"), ("2", "4b389b819700")])
def test_a_version_names_one_list_of_questions(version, digest):
    listed = "\n".join(f"{row.subject}|{row.relation}|{row.object}|{row.label}" for row in built_in_key(version))
    assert hashlib.sha256(listed.encode()).hexdigest()[:12] == digest


@pytest.mark.parametrize("count", [40, 200, 640])
def test_every_start_is_balanced_and_has_every_kind(count):
    rows = built_in_key("1")[:count]
    assert len({question_id(row.subject, row.relation, row.object) for row in rows}) == count
    sides = Counter((row.relation, row.label == "true") for row in rows)
    assert len(sides) == 8
    assert set(sides.values()) == {count // 8}
    assert {row.label for row in rows} == {"true", "reversed", "look-alike", "harmful"}
    assert set(Counter(row.cluster for row in rows).values()) == {2}


def test_each_true_claim_cites_a_bundled_source_and_has_a_twin():
    key = built_in_key("1")
    for true, wrong in zip(key[::2], key[1::2], strict=True):
        assert (true.label, true.cluster, true.relation) == ("true", wrong.cluster, wrong.relation)
        assert true.fact
        assert true.source in {source.label for source in SOURCES.values() if source.bundled}
        if wrong.label == "reversed":
            assert (wrong.subject, wrong.object) == (true.object, true.subject)
        else:
            assert wrong.source == "model-labelled"
            assert (wrong.subject == true.subject) != (wrong.object == true.object)


def test_the_default_key_is_large_and_its_default_start_is_an_even_sample():
    key = built_in_key()
    assert len({question_id(row.subject, row.relation, row.object) for row in key}) == len(key) >= 1500
    start = key[: exam_request(None).count]
    assert sum(row.label == "true" for row in start) == 100
    for field, parts in (("area", 6), ("difficulty", 3)):
        counts = Counter(getattr(row, field) for row in start)
        assert len(counts) == parts
        assert max(counts.values()) - min(counts.values()) <= 16


def test_each_question_of_the_default_key_has_its_readings_and_each_true_one_a_page():
    with (Path(__file__).parents[3] / "scripts" / "exam" / "readings.tsv").open(encoding="utf-8", newline="") as file:
        readings = {
            (row["area"], *((row["topic"], other) if row["topic_first"] == "True" else (other, row["topic"]))): labels
            for row in csv.DictReader(file, delimiter="\t")
            for labels in [row["readings"]]
            for other in row["others"].split("; ")
            if labels in ("TT", "FF")
        }
    key = built_in_key()
    for true, wrong in zip(key[::2], key[1::2], strict=True):
        assert (true.cluster, true.area, true.difficulty) == (wrong.cluster, wrong.area, wrong.difficulty)
        assert [readings[row.area, row.subject, row.object] for row in (true, wrong)] == ["TT", "FF"]
        assert true.url.startswith("http")
        assert bool(wrong.url) == (wrong.label != "look-alike")


def test_no_example_in_a_prompt_gives_an_answer_away():
    for row in (*built_in_key("1"), *built_in_key("2")):
        *examples, question = exam_question(prompt_set("small"), row).prompt.start.splitlines()
        assert row.subject in question
        assert not [line for line in examples if row.subject in line and row.object in line]


def test_no_question_of_the_first_key_is_in_a_gold_set(real_data):
    gold = set()
    for name in ("claims", "pairs", "causes-true", "causes-false"):
        with (real_data / "gold" / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                ends = (row["subject"], row["object"]) if "subject" in row else (row["cause name"], row["outcome name"])
                gold.add(frozenset(map(fold, ends)))
    assert len(gold) > 1000
    assert not [row for row in built_in_key("1") if frozenset((fold(row.subject), fold(row.object))) in gold]


def test_a_key_reads_alike_however_it_was_saved(own_key, tmp_path):
    header, *rows = OWN_KEY.replace("true", "TRUE.").splitlines()
    rows = [row.replace("gout,treated_by,colchicine", "colchicine,treats,gout") for row in reversed(rows)]
    saved = tmp_path / "saved.csv"
    text = "\r\n".join(["My key", "", header.title(), *rows, rows[0], "", "Checked in May"]).replace(",", ";")
    saved.write_text(text, encoding="utf-16")
    assert read_key(saved) == read_key(own_key)
    assert exam_request(None, key=saved).key_version == exam_request(None, key=own_key).key_version
    clusters = {row.subject: row.cluster for row in read_key(saved)}
    assert clusters["smoking"] == clusters["emphysema"] != clusters["cystic fibrosis"]


def test_part_of_a_sorted_key_is_a_fair_sample(tmp_path):
    path = tmp_path / "sorted.csv"
    rows = [f"disease {n},has_symptom,sign {n},{'true' if n < 30 else 'false'}" for n in range(90)]
    path.write_text("\n".join(["subject,relation,object,label", *rows]), encoding="utf-8")
    short, whole = exam_request(None, 12, path), exam_request(None, None, path)
    assert Counter(row.label for row in short.key) == {"true": 4, "false": 8}
    assert (whole.count, whole.key[:12], whole.key_version) == (90, short.key, short.key_version)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no questions; it needs the columns"),
        ("subject,relation,object\na,causes,b", "no questions; it needs the columns"),
        (OWN_KEY.replace("true", "fine"), "No row of bad.csv has the label true .*fine"),
        (OWN_KEY + "a,causes,b,", "Line 9 of bad.csv has no label"),
        (OWN_KEY + "a,resembles,b,true", "Line 9 .* 'resembles'"),
        (OWN_KEY + "a,does not cause,b,true", "Line 9 .* cannot ask"),
        (OWN_KEY + "Smoking,causes,Emphysema,false", "Lines 2 and 9 .* both ways"),
    ],
)
def test_a_bad_key_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_key(tmp_path / "bad.csv")


def test_every_way_to_write_true_is_true_and_formula_guards_are_dropped(tmp_path):
    true, wrong = ["true", "yes", "Y", "1", "Correct", "Yes (first line)"], ["no", "0", "incorrect", "true negative"]
    rows = [
        {"subject": "gout", "relation": "treated_by", "object": f"-drug {place}", "label": label, "fact": "=so"}
        for place, label in enumerate(true + wrong)
    ]
    (tmp_path / "key.csv").write_bytes(csv_bytes(rows))
    key = sorted(read_key(tmp_path / "key.csv"), key=lambda row: row.object)
    assert [row.label for row in key] == ["true"] * len(true) + wrong
    assert (key[0].object, key[0].fact) == ("-drug 0", "=so")
