import csv
import io
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from medprobe.errors import InputError, StorageError
from medprobe.files.spreadsheet import csv_bytes, xlsx_bytes
from medprobe.reviews.blind import MASK, assignments, blind_graph, next_unrated, rate
from medprobe.reviews.file import rating_rows, read_ratings
from medprobe.reviews.importing import import_ratings
from medprobe.reviews.store import Rating, list_ratings, save_ratings
from medprobe.reviews.summary import summarise_ratings
from tests.compare.samples import CONDITIONS, stored_graph

HEADER = "condition,model,reviewer,accuracy,comprehensiveness\n"
WRITER = """
import itertools, sys
from medprobe.reviews.store import Rating, save_ratings
for i in itertools.count():
    save_ratings([Rating(sys.argv[1], model, f"condition {i}", 3, 2) for model in ("a", "b")])
    print(i, flush=True)
"""


@pytest.fixture
def file(tmp_path):
    def write(content, name="ratings.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_a_later_rating_replaces_the_earlier_whatever_the_spelling():
    save_ratings(
        [Rating("Reviewer A", "m", "Type 2 diabetes", 2, 2), Rating("Reviewer B", "m", "Type 2 diabetes", 4, 4)]
    )
    save_ratings([Rating(" reviewer  a", "M", "type-2 Diabetes", 3.5, 2)])
    assert [rating.accuracy for rating in list_ratings()] == [3.5, 4]
    assert len(list_ratings("REVIEWER A")) == 1


def test_a_name_is_one_reviewer_however_its_accents_are_stored(file):
    save_ratings([Rating("Zo\u00eb", "m", "M\u00e9ni\u00e8re", 2, 2)])
    assert import_ratings(file(HEADER + "Me\u0301nie\u0300re,m,Zoe\u0308,２．０,2\n")).counts["unchanged"] == 1


def test_one_bad_rating_saves_none():
    with pytest.raises(InputError, match="accuracy is 5"):
        save_ratings([Rating("x", "m", "Gout", 2, 2), Rating("x", "m", "Asthma", 5, 2)])
    assert list_ratings() == []


def test_no_ratings_give_undefined_figures():
    summary = summarise_ratings([])
    assert (summary["models"], summary["alpha"]) == ({}, {"accuracy": None, "comprehensiveness": None})


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_export_and_import_lose_nothing_and_formulas_stay_text(file, kind):
    comment = '=HYPERLINK("x"), said "no";\nsecond line é'
    save_ratings([Rating("=1+1", "@m", "HER2+", 3.5, None, "0123e45678", comment, (("-a, b", 'c "d"'),))])
    rows = rating_rows(list_ratings())
    content = csv_bytes(rows) if kind == "csv" else xlsx_bytes({"Ratings": rows})
    assert read_ratings(file(content, f"out.{kind}")) == list_ratings()
    assert import_ratings(file(content, f"out.{kind}")).counts["unchanged"] == 1
    cells = [cell for row in csv.reader(io.StringIO(csv_bytes(rows).decode("utf-8-sig"))) for cell in row]
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_a_file_as_a_european_spreadsheet_saves_it(file):
    text = (
        "Our ratings;;;;\r\n\r\nRater;LLM;Disease;Accuracy (1-4);Comp.\r\n"
        "1,0;m;Ménière;3,5;2E+00\r\n2;m;Ménière;;\r\n2;m;Gout;4/4;n/a\r\nTotal;;;7,5;2\r\n"
    )
    result = import_ratings(file(text.encode("cp1252")))
    assert [replace(rating, saved="") for rating in list_ratings()] == [
        Rating("1", "m", "Ménière", 3.5, 2),
        Rating("2", "m", "Gout", 4, None),
    ]
    assert [row.line for row in result.skipped] == [5, 7]


KEYS = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(5)) + "\n"


@pytest.mark.parametrize(
    "header",
    [
        HEADER + "Which condition?,Which model?,Who are you?,How accurate?,How complete?\n" + KEYS,
        HEADER + "Condition shown,Model shown,Your name,Correctness of arrows,Coverage\n" + KEYS,
        "Q1,Q2,Q3,Q4,Q5\n" + HEADER + KEYS,
        HEADER + "Open-Ended Response,Response,Open-Ended Response,Response,Response\n",
    ],
)
def test_a_survey_tools_header_rows_and_labelled_scores(file, header):
    scores = ["3 - Mostly accurate,4 = Completely", "Inaccurate,Not at all", "Completely accurate (4),2: fair"]
    rows = "".join(f"c{place},m,x,{cells}\n" for place, cells in enumerate(scores))
    assert [(r.accuracy, r.comprehensiveness) for r in read_ratings(file(header + rows))] == [(3, 4), (2, 1), (4, 2)]


def test_every_sheet_is_read_or_listed(file):
    def rows(reviewer):
        return [{"condition": "Gout", "model": "m", "reviewer": reviewer, "accuracy": 3, "comprehensiveness": 2}]

    result = import_ratings(file(xlsx_bytes({"A": rows("x"), "Notes": [{"a": 1, "b": 2}], "B": rows("y")}), "r.xlsx"))
    assert [rating.reviewer for rating in list_ratings()] == ["x", "y"]
    assert ["“Notes”" in row.reason for row in result.skipped] == [True]


def test_a_condition_that_starts_like_a_total_is_kept(file):
    [rating] = read_ratings(file(HEADER + "Total anomalous pulmonary venous return,m,x,3,3\n"))
    assert rating.concept.startswith("Total anomalous")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Gout,m,x,5,3", "line 3 .* accuracy is 5"),
        ("Gout,m,x,3.3,3", "half points"),
        ("Gout,m,x,3,good", 'comprehensiveness is "good"'),
        ("Gout,m,x,1 - Completely accurate,3", "is 4 here"),
        ("Gout,m,x,3 or 4,3", "accuracy is"),
        ("Gout,m,x,3?,4?", "accuracy is"),
        ("Gout,m,,3,3", "reviewer is missing"),
        ("Gout,m,x,3,5,3", "more cells than headings"),
        ("asthma,m,X,1,1", "as in line 2"),
    ],
)
def test_a_wrong_row_refuses_the_whole_file(file, rows, message):
    with pytest.raises(InputError, match=message):
        import_ratings(file(f"{HEADER}Asthma,m,x,3,3\n{rows}\n"))
    assert list_ratings() == []


def test_a_missing_column_is_named(file):
    with pytest.raises(InputError, match="no column for reviewer;"):
        import_ratings(file("condition,model,accuracy,comprehensiveness\nGout,m,3,3\n"))


def test_scores_alone_keep_earlier_comments_and_flags(file):
    save_ratings([Rating("x", "m", "Gout", 2, 2, None, "too vague", (("a", "b"),))])
    assert import_ratings(file(HEADER + "Gout,m,x,3,3\n")).counts["replaced"] == 1
    [rating] = list_ratings()
    assert (rating.accuracy, rating.comment, rating.flagged) == (3, "too vague", (("a", "b"),))


CELLS = st.sampled_from(
    ["3", "2,5", "", '"', "m", "1e999", "٣", '[["a", "\\ud800"]]', "[" * 5000, "0001-01-01", "\x00"]
)


@settings(
    derandomize=True, deadline=None, max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(st.lists(CELLS | st.text(max_size=5), max_size=7).map(";".join), max_size=3), st.binary(max_size=4))
def test_any_file_gives_valid_ratings_or_one_clear_error(file, rows, tail):
    header = "condition;model;reviewer;accuracy;comprehensiveness;flagged_edges;saved;run;comment\n"
    content = (header + "\n".join(f"c{i};m;x;{row}" for i, row in enumerate(rows))).encode() + tail
    with suppress(InputError):
        import_ratings(file(content))
    scores = {score for rating in list_ratings() for score in (rating.accuracy, rating.comprehensiveness)}
    assert scores <= {None, 1, 1.5, 2, 2.5, 3, 3.5, 4}


def test_killed_writers_and_ten_reviewers_at_once_lose_nothing():
    writers = {
        name: subprocess.Popen([sys.executable, "-c", WRITER, name], stdout=subprocess.PIPE, text=True)
        for name in ("p", "q", "r")
    }
    confirmed = {}
    try:
        with ThreadPoolExecutor(10) as pool:
            list(pool.map(lambda i: save_ratings([Rating(f"t{i % 10}", "a", f"c{i}", 1 + i % 4, 2)]), range(50)))
        for turn, (name, writer) in enumerate(writers.items()):
            lines = [writer.stdout.readline() for _ in range(1 + 3 * turn)]
            writer.kill()
            confirmed[name] = len(lines + writer.stdout.readlines())
            assert all(lines)
    finally:
        for writer in writers.values():
            writer.kill()
            writer.wait()
            writer.stdout.close()
    for name, batches in confirmed.items():
        # The batch in flight is there whole or not at all.
        assert len(list_ratings(name)) in (2 * batches, 2 * batches + 2)
    threads = {(r.reviewer, r.concept, r.accuracy) for r in list_ratings() if r.reviewer.startswith("t")}
    assert threads == {(f"t{i % 10}", f"c{i}", 1 + i % 4) for i in range(50)}


def test_a_newer_store_is_refused_untouched(home):
    save_ratings([Rating("x", "m", "Gout", 2, 2)])
    with closing(sqlite3.connect(home / "reviews.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = (home / "reviews.sqlite").read_bytes()
    with pytest.raises(StorageError, match="newer medprobe"):
        save_ratings([Rating("y", "m", "Gout", 2, 2)])
    assert (home / "reviews.sqlite").read_bytes() == before


def test_each_reviewer_has_a_lasting_order_of_their_own_and_continues():
    infos = [stored_graph(model, concept, [("x", concept)]).info for model in "abc" for concept in CONDITIONS]

    def order(reviewer, given=infos):
        return [item.info.id for item in assignments(reviewer, given)]

    assert order("Reviewer A") == order("reviewer a", infos[::-1])
    assert len({tuple(order("Reviewer A")), tuple(order("Reviewer B")), tuple(info.id for info in infos)}) == 3
    rate(assignments("Reviewer A", infos)[0], 3, 2)
    assert next_unrated(assignments("Reviewer A", infos)).info.id == order("Reviewer A")[1]
    assert next_unrated(assignments("Reviewer B", infos)).info.id == order("Reviewer B")[0]


def test_a_model_that_names_itself_is_masked_and_medical_words_are_not():
    names = ["PalmyraMed", "palmyramed-70b therapy", "ChatGPT advice", "Small cell carcinoma", "Local infection"]
    own = stored_graph("local:Writer/PalmyraMed-70b-small", "Gout", [(name, "Gout") for name in names])
    queue = assignments("x", [own.info, stored_graph("openai:gpt-4o", "Gout", []).info])
    blind = blind_graph(next(item for item in queue if item.info.id == own.info.id), queue)
    shown = [blind.shown.label(node) for node in blind.shown.names]
    assert shown == ["Gout", MASK, f"{MASK} therapy", f"{MASK} advice", "Small cell carcinoma", "Local infection"]
    assert ("PalmyraMed", "Gout") in blind.edges.values()
