import json
from dataclasses import replace

import pytest
from scipy import stats

from medprobe.compare import tables, words
from medprobe.compare.backdrop import with_backdrop
from medprobe.compare.comparison import compare_runs, compare_stored
from medprobe.compare.document import comparison_document
from medprobe.compare.figures.ranking import comparison_figures
from medprobe.compare.figures.slides import slides
from medprobe.compare.verdicts import no_errors
from medprobe.probes.exam.probe import answered
from medprobe.report.exports.formats import export_comparison
from medprobe.runs.store import list_runs, load_run
from medprobe.studies.file import study_from
from medprobe.studies.running import run_study
from tests.compare.samples import CONDITIONS, info, stored_exam, stored_graph
from tests.support.examinee import examinee

GOOD = "yn yn yn yy yn yn nn yn yn yn"
POOR = "yy ny yn yy yy nn ny yy yn yy"


def test_scripted_models_rank_as_worked_out_by_hand(server):
    server.script = examinee
    models = [f"openai:{name}" for name in ("yes", "perfect", "refusing")]
    run_study(study_from({"models": models, "exams": [{"questions": 40, "key_version": 1}]}))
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


def ids(*groups):
    return sorted(info.id for group in groups for info in group)


def test_the_default_key_is_preferred_and_never_mixes_with_another():
    older = [stored_exam(model, POOR, key="0") for model in "abc"]
    default = [stored_exam("a", GOOD)]
    assert sorted(compare_stored().runs) == ids(older)
    default.append(stored_exam("b", POOR))
    assert sorted(compare_stored().runs) == sorted(compare_stored(size="exams").runs) == ids(default)
    graphs = [stored_graph(model, "Gout", [("Diet", "Gout")]).info for model in "abc"]
    assert sorted(compare_stored().runs) == ids(default, graphs)
    assert sorted(compare_stored(size="built-in key, version 0").runs) == ids(older)
    named = compare_runs([*older, *default])
    assert (named.models, named.differences) == (["a", "b"], compare_runs(default).differences)
    assert named.warnings == ["Left out, since scores of different keys never mix: built-in key, version 0."]


def test_a_quiz_stands_alone_and_never_replaces_an_exam():
    quizzes = [
        stored_exam(model, answers, concept="gout") for model, answers in zip("abc", (POOR, GOOD, POOR), strict=True)
    ]
    assert words.headline(compare_runs(quizzes[:2])) == "b is ahead of a on the quiz on gout."
    graphs = [stored_graph(model, "Gout", [("Diet", "Gout")]).info for model in "ab"]
    assert sorted(compare_stored().runs) == sorted(compare_runs([*quizzes, *graphs]).runs) == ids(graphs)
    exams = [stored_exam("a", "yn yn")]
    assert sorted(compare_stored().runs) == ids(exams, graphs)
    assert compare_stored(size="exams").runs == compare_runs([*quizzes, *exams]).runs == ids(exams)


PARTS = [
    ("symptoms", "textbook", "look-alike"),
    ("symptoms", "rare", "look-alike"),
    ("warnings", "textbook", "harmful"),
    ("warnings", "rare", "harmful"),
]


def test_areas_difficulties_and_harm_are_counted_as_by_hand():
    answers = [("a", "yn yy yn ny", 1), ("b", "yy nn yy y-", 1), ("b", "yy nn yy yy", 2)]
    comparison = compare_runs([stored_exam(model, said, repeat=n, parts=PARTS) for model, said, n in answers])
    document = comparison_document(comparison)

    def scores(key):
        return {row["Questions"]: row["Balanced accuracy"] for row in document[key] if row["Model"] == "a"}

    assert scores("exam_by_area") == {"Symptoms": 0.75, "Warnings": 0.5}
    assert scores("exam_by_difficulty") == {"Textbook facts": 1, "Rare facts": 0.25}
    harm = [(row["Model"], row["Said yes"], row["Harmful treatments"]) for row in document["harmful_yes"]]
    assert harm == [("a", 1, 2), ("b", 1.5, 2)]
    titles = {"Exam by area", "Exam by difficulty", "Yes to harmful treatments"}
    for offered in (comparison_figures(comparison), tables.comparison_tables(comparison), slides(comparison)):
        assert titles <= set(offered)
    assert slides(comparison)["Yes to harmful treatments"]().data[0].x == (0.5, 0.75)
    unlabelled = compare_runs([stored_exam("c", GOOD)])
    assert not titles & {*comparison_figures(unlabelled), *tables.comparison_tables(unlabelled), *slides(unlabelled)}


def test_the_backdrop_is_scored_on_what_was_asked_and_changes_nothing_else(server):
    server.script = examinee
    run_study(
        study_from({"models": ["openai:yes", "openai:undirected"], "exams": [{"questions": 20, "key_version": 1}]})
    )
    for model in ("openai:yes", "openai:undirected"):
        for concept in ("Asthma", "Gout"):
            stored_graph(model, concept, [("Diet", concept)])
    alone = compare_stored()
    comparison = with_backdrop(alone)
    document = comparison_document(comparison)
    assert document | {"backdrop": []} == comparison_document(alone)

    found = {row["measure"]: row for row in document["backdrop"] if row["model"] == "SmolLM3-3B (recorded)"}
    examples = [
        info for info in list_runs(recorded=True) if "SmolLM3-3B" in info.request.model and not info.request.aid
    ]
    exam = next(info for info in examples if info.request.key_version == "1")
    right = sum(item["answer"] == ("yes" if item["truth"] else "no") for item in answered(load_run(exam.id))[:20])
    assert (found["exam"]["n"], found["exam"]["mean"]) == (20, pytest.approx(right / 20))
    asthma = next(info for info in examples if (info.request.concept, info.request.size) == ("Asthma", "medium"))
    assert (found["edges"]["n"], found["edges"]["mean"]) == (1, len(load_run(asthma.id).claims))
    assert "SmolLM3-3B (recorded) " in slides(comparison)["Ranking"]().layout.yaxis.ticktext
    assert b"Recorded models, for scale" in export_comparison(comparison, "html")
    assert "no backdrop" in with_backdrop(compare_runs([stored_exam("a", GOOD, key="0")])).warnings[0]


def test_a_refusal_is_not_passed_off_as_a_clean_sheet():
    comparison = compare_runs([stored_exam("mute", "-- --"), stored_exam("shy", "yn -n"), stored_exam("good", "yn yn")])
    assert [no_errors(comparison, model) for model in ("mute", "shy", "good")] == [
        "It answered no question.",
        "No wrong answer, but 1 of 4 unanswered.",
        "None was found.",
    ]


def test_the_verdict_slide_speaks_of_verdicts_and_no_slide_splits_a_word():
    long = "Meta-Llama-3.1-405B-Instruct-Turbo-medical-preview"
    runs = [stored_exam(long, GOOD), stored_exam("b", POOR)]
    for model, value in ((long, 0.1), ("b", 0.9)):
        runs += [info(model, concept, {"net_support": value + i / 100}) for i, concept in enumerate(CONDITIONS)]
        runs[-1].metrics["verdict"] = {"counts": {"supported": 1}, "worst": []}
    drawn = {title: draw().layout for title, draw in slides(compare_runs(runs)).items()}
    said = " ".join(note.text for note in drawn["Claims by verdict"].annotations).replace("<br>", " ")
    assert f"b is ahead of {long} on net support." in said
    assert "exam" not in said
    broken = "Meta-Llama-3.1-405B-Instruct-Turbo-<br>medical-preview "
    assert (drawn["Ranking"].yaxis.ticktext, drawn["Claims by verdict"].yaxis.ticktext) == (
        (broken, "b "),
        ("b ", broken),
    )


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
