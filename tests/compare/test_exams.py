import json
from dataclasses import replace

import pytest
from scipy import stats

from medprobe.compare import tables, words
from medprobe.compare.comparison import compare_runs, compare_stored
from medprobe.compare.document import comparison_document
from medprobe.compare.figures.ranking import comparison_figures
from medprobe.report.exports.formats import export_comparison
from medprobe.studies.file import study_from
from medprobe.studies.running import run_study
from tests.compare.samples import CONDITIONS, info, stored_exam, stored_graph
from tests.support.examinee import examinee

GOOD = "yn yn yn yy yn yn nn yn yn yn"
POOR = "yy ny yn yy yy nn ny yy yn yy"


def test_scripted_models_rank_as_worked_out_by_hand(server):
    server.script = examinee
    models = [f"openai:{name}" for name in ("yes", "perfect", "refusing")]
    run_study(study_from({"models": models, "exams": [{"questions": 40}]}))
    document = comparison_document(compare_stored())
    assert (document["subject"], document["primary"]) == ("exams", "exam")
    assert [(row["Model"], row["Score"], row["n"], row["Ahead of"]) for row in document["ranking"]] == [
        ("perfect", 1, 40, "yes; refusing"),
        ("yes", 0.5, 40, "refusing"),
        ("refusing", 0, 40, ""),
    ]
    assert document["headline"] == "perfect is ahead of yes and refusing on the exam."
    assert document["warnings"] == [
        "refusing refused or gave no readable answer to 40 of its 40 exam questions, which count as not right."
    ]
    assert {row["Model"] for row in document["worst_errors"]} == {"yes"}
    assert document["worst_errors"][0]["Kind"] == "Exam: accepted a harmful treatment"
    kinds = {row["Questions"]: row["Balanced accuracy"] for row in document["exam"] if row["Model"] == "yes"}
    assert [kinds[kind] for kind in ("Reversed claims", "Look-alikes", "Harmful treatments")] == [0.5] * 3


def test_a_claim_and_its_twin_count_as_one():
    comparison = compare_runs([stored_exam("good", GOOD), stored_exam("poor", POOR)])
    expected = stats.ttest_rel([1, 1, 1, 0.5, 1, 1, 0.5, 1, 1, 1], [0.5, 0, 1, 0.5, 0.5, 0.5, 0, 0.5, 1, 0.5])
    [found] = comparison_document(comparison)["differences"]
    assert (found["n"], found["questions"], found["ahead"]) == (10, 20, "good")
    assert (found["value"], found["low"], found["high"], found["p_holm"]) == pytest.approx(
        (0.4, *expected.confidence_interval(), expected.pvalue)
    )
    assert "over 20 questions" in found["sentence"]


def test_always_yes_and_always_no_are_level():
    comparison = compare_runs([stored_exam("yes", "yy " * 50), stored_exam("no", "nn " * 50)])
    assert words.headline(comparison) == "The data do not decide between no and yes on the exam."
    assert [row["Rank"] for row in tables.ranking_rows(comparison)] == [1, 1]


def test_exams_of_two_lengths_meet_on_their_shared_questions_and_repeats_add_none():
    exams = [stored_exam("long", "yn yy yy ny ny ny"), stored_exam("long", "yn")]
    exams += [stored_exam("short", "yn yn yy"), stored_exam("short", "yn yy yy", repeat=2)]
    comparison = compare_runs(exams)
    assert [(s.mean, s.count) for s in comparison.summaries] == [(pytest.approx(1 / 3), 12), (pytest.approx(0.75), 6)]
    assert comparison.differences[0].gaps == pytest.approx((0, -0.25, 0))
    assert comparison.warnings == ["short was asked only 6 of the 12 exam questions."]


def test_exams_on_two_keys_are_not_pooled():
    first = [stored_exam("a", GOOD), stored_exam("b", POOR)]
    other = stored_exam("a", POOR, key="2")
    assert sorted(compare_stored().runs) == sorted(exam.id for exam in first)
    named = compare_runs([*first, other])
    assert named.models == ["a (built-in key, version 1)", "a (built-in key, version 2)", "b"]
    assert named.warnings[0].startswith("These runs differ in exam key")


def test_the_exam_is_primary_once_two_models_took_it():
    graphs = [info(model, concept, {"net_support": 0.1}) for model in "abc" for concept in CONDITIONS]
    one, two = stored_exam("a", GOOD), stored_exam("b", POOR)
    assert compare_runs([*graphs, one]).primary == "net_support"
    assert compare_runs([*graphs, one, replace(two, state="stopped")]).primary == "net_support"
    comparison = compare_runs([*graphs, one, two])
    assert (comparison.primary, comparison.measures) == ("exam", ["exam", "net_support"])
    assert words.caveats(comparison, "exam")[-1] == "The exam was not taken by c."
    assert (comparison.concepts, comparison.warnings) == (sorted(CONDITIONS), [])


def test_the_worst_errors_keep_a_place_for_the_models_own_claims():
    own = info("a", "Gout", {"net_support": -1})
    error = {"claim": "gout causes beer", "shown": "contradicted", "reason": "", "evidence": "Invented.", "url": None}
    own.metrics["verdict"] = {"counts": {"contradicted": 1}, "worst": [error]}
    rows = tables.error_rows(compare_runs([own, stored_exam("a", "nn yy yy yy")]))
    assert [row["Kind"] for row in rows] == [*["Exam: accepted a reversed claim"] * 2, "Sources disagree"]


@pytest.mark.parametrize("with_graphs", [False, True])
def test_exams_reach_every_export(with_graphs):
    for model, answers in (("good", GOOD), ("<b>poor", POOR)):
        stored_exam(model, answers)
    if with_graphs:
        stored_graph("good", "Gout", [("Diet", "Gout")])
    comparison = compare_stored()
    assert (len(comparison.runs), comparison.warnings) == (2 + with_graphs, [])
    assert json.loads(export_comparison(comparison, "json"))["primary"] == "exam"
    assert b"Does effect 0 cause cause 0? It said yes." in export_comparison(comparison, "csv", table="worst-errors")
    assert export_comparison(comparison, "xlsx")
    assert b"<b>poor" not in export_comparison(comparison, "html")
    assert ("Heat map" in comparison_figures(comparison)) == with_graphs
