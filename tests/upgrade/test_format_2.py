"""A home written at format version 2 opens whole. The archive is never rewritten."""

import zipfile
from pathlib import Path

import pytest

import medprobe
from medprobe.corrections import corrections_in, list_corrections, reference_scope
from medprobe.reviews.store import list_drafts, list_ratings, undo
from medprobe.runs import store
from medprobe.studies.store import list_studies


@pytest.fixture(autouse=True)
def old_home(home):
    with zipfile.ZipFile(Path(__file__).with_name("format-2.zip")) as archive:
        archive.extractall(home)


def stored_runs():
    """The exam, the answer, the table and the graph."""
    return [store.load_run(info.id) for info in store.list_runs(recorded=False)]


def test_runs_open_with_their_verdicts_answer_and_exam():
    exam, answer, _, graph = stored_runs()
    assert medprobe.load_run(exam.info.id).summary["balanced_accuracy"] == 0.5
    assert len(store.exchanges(graph.info.id)) == 2 + 6
    assert graph.claims[0].verdict.status == "supported"
    [claim] = answer.claims
    assert claim.verdict.status == "reversed"
    assert "obesity" in answer.reports["answer"]["text"][slice(*claim.span)]


def test_an_earlier_check_stays_reachable():
    table = stored_runs()[2].info.id
    assert [(check.info.checks.literature, check.shown) for check in store.finished_checks(table)] == [
        ("few", False),
        ("none", True),
    ]
    assert store.load_run(table, 1).claims[0].literature.periods["2015-2019"] == 0


def test_the_installed_facts_still_decide():
    [claim] = store.load_run(medprobe.verify(text="Smoking causes asthma.").id).claims
    assert "ours" in {item.source for item in claim.facts.evidence}


def test_ratings_keep_their_history():
    assert [rating.reviewer for rating in list_ratings()] == ["R1", "R2"]
    assert [draft.comment for draft in list_drafts("R4")] == ["Unsaved"]
    undo(1)
    assert [rating.reviewer for rating in list_ratings()] == ["R2"]


def test_studies_and_corrections_open():
    assert [status.state for status in list_studies()] == ["done"]
    assert [correction.term_id for correction in list_corrections()] == ["DOID:2841"]
    assert corrections_in(reference_scope("tiny"))["wheeze"].name == "cough"
