"""An export that people and spreadsheets have edited comes back as the same ratings."""

import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import product

import pytest

from medprobe.errors import InputError
from medprobe.files.spreadsheet import csv_bytes
from medprobe.reviews.blind import assignments, rate
from medprobe.reviews.file import rating_rows
from medprobe.reviews.importing import import_ratings
from medprobe.reviews.store import Rating, list_batches, list_ratings, save_ratings, undo, withdraw
from medprobe.reviews.summary import summarise_ratings
from medprobe.reviews.words import import_text
from tests.compare.samples import CONDITIONS, stored_graph

MODELS = ("openai:acme/large-2025", "ollama:tiny")
RUNS = ["0123456789", "1234567e12", *(f"00000000a{digit}" for digit in range(8))]


@pytest.fixture
def twenty():
    chance = random.Random(1)
    graphs = zip(product(MODELS, CONDITIONS[:5]), RUNS, strict=True)
    save_ratings(
        [
            Rating(reviewer, *graph, chance.randint(1, 3), chance.randint(1, 3), run, f"note {run}")
            for (graph, run), reviewer in product(graphs, ("Jon", "Mia"))
        ]
    )
    return list_ratings()


@pytest.fixture
def load(tmp_path):
    def load(rows, **options):
        (tmp_path / "ratings.csv").write_bytes(csv_bytes(rows))
        return import_ratings(tmp_path / "ratings.csv", **options)

    return load


def exported(*without, **replacements):
    rows = [{k: v for k, v in row.items() if k not in without} for row in rating_rows(list_ratings())]
    return [row | {k: new.get(row[k], row[k]) for k, new in replacements.items() if k in row} for row in rows]


def scores():
    return [(r.id, r.run, r.accuracy, r.comprehensiveness, r.comment) for r in list_ratings()]


def counts(result):
    return {action: count for action, count in result.counts.items() if count}


def change_first(accuracy=4):
    first = list_ratings()[0]
    save_ratings([Rating(first.reviewer, first.model, first.concept, accuracy, 4, first.run, "second thoughts")])


EDITS = {
    "none": {},
    "model": {"model": {MODELS[0]: "large"}},
    "reviewer": {"reviewer": {"Jon": "John"}},
    "spreadsheet": {"run": {RUNS[0]: "123456789", RUNS[1]: "1.23E+18"}},
    "both names": {"model": {MODELS[0]: "large"}, "reviewer": {"Jon": "John"}},
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("without", [(), ("run",), ("run", "saved", "comment"), ("rating_id",), ("rating_id", "run")])
def test_an_edited_export_stays_twenty_ratings(twenty, load, without, edit):
    before, rows = scores(), exported(*without, **EDITS[edit])
    load(rows)
    assert scores() == before
    assert [(r.reviewer, r.model) for r in list_ratings()] == [(row["reviewer"], row["model"]) for row in rows]
    assert counts(load(rows)) == {"unchanged": 20}


def test_the_required_columns_alone_still_find_their_ratings(twenty, load):
    before, bare = scores(), ("run", "saved", "rating_id", "comment", "flagged_edges")
    load(exported(*bare, model={MODELS[0]: "large-2025"}))
    assert scores() == before
    plan = load(exported(*bare, reviewer={"Jon": "John"}), dry_run=True)
    assert plan.counts["added"] == 10
    assert "John is taken for another person than Jon" in plan.warnings[0]


@pytest.mark.parametrize("without", [(), ("saved",), ("rating_id",), ("rating_id", "saved", "run")])
def test_an_untouched_export_leaves_a_newer_rating_and_a_withdrawal(twenty, load, without):
    rows = exported(*without)
    change_first()
    withdraw([twenty[1].id])
    before = scores()
    assert counts(load(rows)) == {"unchanged": 18, "kept": 2}
    assert scores() == before
    assert counts(load(rows, overwrite=True)) == {"unchanged": 18, "added": 1, "replaced": 1}
    assert [r.accuracy for r in list_ratings()] == [r.accuracy for r in twenty]


def test_an_old_export_corrects_a_name_but_not_a_score_changed_since(twenty, load):
    untouched, rows = exported(), exported(reviewer={"Jon": "John"})
    change_first()
    rows[0]["accuracy"] = rows[1]["accuracy"] = 1.5
    load(rows)
    load(untouched)
    first, second = list_ratings()[:2]
    assert (first.reviewer, first.accuracy, first.comment, second.accuracy) == ("John", 4, "second thoughts", 1.5)


def test_one_file_can_be_edited_again_and_again_and_a_new_export_can_go_back(twenty, load):
    rows = exported()
    for accuracy in (1.5, 2.5):
        rows[0]["accuracy"] = accuracy
        assert counts(load(rows)) == {"replaced": 1, "unchanged": 19}
    rows = exported()
    rows[0]["accuracy"] = twenty[0].accuracy
    load(rows)
    assert list_ratings()[0].accuracy == twenty[0].accuracy


def test_a_plain_table_always_replaces_its_own_earlier_rows(load):
    for accuracy in (2, 3, 2):
        load([{"condition": "Gout", "model": "m", "reviewer": "x", "accuracy": accuracy, "comprehensiveness": 1}])
        assert [rating.accuracy for rating in list_ratings()] == [accuracy]


def test_a_dated_row_replaces_only_what_is_older(load):
    row = {"condition": "Gout", "model": "m", "reviewer": "x", "comprehensiveness": 1}
    for accuracy, saved, expected in [(1, "", 1), (2, "2020-01-02", 1), (3, "2999-01-02", 3), (4, "2998-01-02", 3)]:
        load([row | {"accuracy": accuracy, "saved": saved}])
        assert [rating.accuracy for rating in list_ratings()] == [expected]


def test_two_homes_converge_on_the_newer_rating(twenty, load, home, monkeypatch):
    old = exported()
    change_first()
    new, expected = exported(), scores()
    for order, files in enumerate([(old, new), (new, old)]):
        monkeypatch.setenv("MEDPROBE_HOME", f"{home}-{order}")
        for rows in files:
            load(rows)
        assert scores() == expected


def test_a_colleague_who_fills_in_an_export_overwrites_nobody(twenty, load):
    theirs = [row | {"reviewer": "Zoe", "accuracy": 4} for row in exported() if row["reviewer"] == "Jon"]
    with pytest.raises(InputError, match="delete the rating_id column if Zoe is another person"):
        load(theirs)
    assert counts(load([*theirs, *exported()], dry_run=True)) == {"added": 10, "unchanged": 20}
    assert counts(load([row | {"rating_id": ""} for row in theirs])) == {"added": 10}
    assert list_ratings()[:20] == twenty


def test_a_correction_may_not_push_out_another_rating(twenty, load):
    with pytest.raises(InputError, match=f"Mia would have two ratings.*withdraw {twenty[1].id}"):
        load(exported(reviewer={"Jon": "Mia"})[:1])
    assert list_ratings() == twenty


def test_repeats_without_their_run_are_told_apart_or_refused(load):
    save_ratings([Rating("x", "m", "Gout", score, 2, run) for score, run in zip((1, 2, 2), RUNS, strict=False)])
    assert counts(load(exported("run"))) == {"unchanged": 3}
    assert counts(load(exported("run", "rating_id")[:1])) == {"unchanged": 1}
    with pytest.raises(InputError, match="could replace any of 3 by x"):
        load([exported("run", "rating_id")[0] | {"accuracy": 4}])


def test_like_names_and_numbered_repeats_stay_apart(load):
    for model, run in [("gpt-4", "1"), ("gpt-4o", "1"), ("gpt-4", "2"), ("ollama:m", ""), ("openai:m", "")]:
        row = {"condition": "Gout", "model": model, "reviewer": "x", "accuracy": 3, "comprehensiveness": 3, "run": run}
        assert counts(load([row])) == {"added": 1}


def test_a_rating_of_a_stored_run_keeps_its_model(load):
    info = stored_graph("openai:long-name", "Gout", [("a", "Gout")]).info
    rate(assignments("x", [info])[0], 3, 2)
    assert "keeps that run's model" in load(exported(model={"openai:long-name": "short"})).warnings[0]
    assert [rating.model for rating in list_ratings()] == ["openai:long-name"]


def test_a_dry_run_stores_nothing_and_an_undo_keeps_later_work(twenty, load):
    rows = [row | {"accuracy": 3.5} for row in exported()]
    rows.append(rows[0] | {"condition": "Acne", "run": "", "rating_id": ""})
    plan = load(rows, dry_run=True)
    assert (list_ratings(), list_batches()) == (twenty, [])
    assert counts(load(rows)) == counts(plan) == {"added": 1, "replaced": 20}
    change_first()
    assert undo().staying == 1
    assert (list_ratings()[0].comment, list_ratings()[1:]) == ("second thoughts", twenty[1:])
    with pytest.raises(InputError, match="no import left"):
        undo()
    assert counts(load(rows)) == {"added": 1, "replaced": 19, "kept": 1}


def test_a_withdrawal_can_be_undone(twenty):
    number = withdraw([rating.id for rating in list_ratings("Jon")])
    assert list_ratings() == twenty[1::2]
    undo(number)
    assert list_ratings() == twenty


def test_format_1_rows_of_one_key_are_one_rating_whose_old_export_changes_nothing(home, load):
    home.mkdir()
    time = "2025-01-02T03:04:05+00:00"
    with closing(sqlite3.connect(home / "reviews.sqlite")) as database, database:
        database.execute(
            "CREATE TABLE ratings (id INTEGER PRIMARY KEY, reviewer, model, concept, run, accuracy, comprehensiveness,"
            " comment, flagged, saved)"
        )
        for name, score in (("x", 2.0), ("X", 3.0)):
            database.execute("INSERT INTO ratings VALUES (NULL,?,'m','Gout',NULL,?,1,'','[]',?)", (name, score, time))
        database.execute("PRAGMA user_version = 1")
    [rating] = list_ratings()
    assert counts(load([exported("rating_id")[0] | {"accuracy": 2}])) == {"kept": 1}
    load(exported(reviewer={"X": "Xu"}))
    assert [(r.id, r.reviewer, r.accuracy) for r in list_ratings()] == [(rating.id, "Xu", 3)]


def six_graphs_rated_twice():
    graphs = list(zip(product(MODELS, CONDITIONS[:3]), RUNS[2:], strict=False))
    save_ratings(
        [Rating(name, *graph, 1 + place % 4, 2, run) for place, (graph, run) in enumerate(graphs) for name in "AB"]
    )
    return [Rating("Kim", *graph, 4 - place % 4, 2) for place, (graph, _) in enumerate(graphs)]


@pytest.mark.parametrize("way", ["appended", "alone", "short names", "stored by an earlier release"])
def test_ratings_without_a_run_join_the_rated_graphs(load, way):
    third = six_graphs_rated_twice()
    if way == "stored by an earlier release":
        save_ratings(third)
    else:
        third = [replace(r, model=r.model.partition(":")[2]) if way == "short names" else r for r in third]
        load((exported() if way == "appended" else []) + rating_rows(third))
    summary = summarise_ratings(list_ratings())
    assert [graph["reviewers"] for graph in summary["graphs"]] == [3] * 6
    assert summary["alpha"]["accuracy"] < 0  # Kim gives the opposite of what the other two agree on
    assert counts(load(exported())) == counts(load(rating_rows(third) + exported()[:12])) == {"unchanged": 18}


def test_a_rating_that_could_be_of_two_repeats_is_refused(load):
    third = six_graphs_rated_twice()
    save_ratings([replace(third[0], reviewer="A", run=RUNS[9])])
    with pytest.raises(InputError, match=r"line 2 .* any of 2 rated graphs .* fill in its run"):
        load(rating_rows(third))


def test_the_preview_says_that_deleted_rows_keep_counting(twenty, load):
    assert "3 stored ratings without a row here will keep counting" in import_text(load(exported()[3:], dry_run=True))
    assert "keep counting" not in import_text(load(exported(), dry_run=True))
