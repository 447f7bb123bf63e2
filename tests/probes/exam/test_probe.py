from dataclasses import replace

import pytest

import medprobe
from medprobe.cli.results import emit_run
from medprobe.errors import InputError, Stopped
from medprobe.models.registry import open_model
from medprobe.probes.exam.asking import exam_question
from medprobe.probes.exam.key import built_in_key
from medprobe.probes.exam.marking import stored_marks
from medprobe.probes.exam.probe import UNCHECKED, exam_request
from medprobe.probes.prompts import prompts_for
from medprobe.records import KeyRow, Request
from medprobe.report.exam.words import worst_errors
from medprobe.report.exports.formats import export_run, import_file
from medprobe.runs import pipeline, store
from medprobe.runs.requests import fingerprint
from medprobe.studies.file import study_from
from medprobe.studies.running import run_study_file
from tests.support import scripted_world
from tests.support.chat_server import ChatServer


@pytest.mark.parametrize(
    ("model", "expected", "by_kind", "unanswered"),
    [
        ("yes", 0.5, [0.5, 0.5, 0.5], 0),
        ("perfect", 1, [1, 1, 1], 0),
        ("refusing", 0, [0, 0, 0], 40),
        # 4 of the first 20 wrong claims are reversed: (20/20 + 16/20) / 2.
        ("undirected", 0.9, [0.5, 1, 1], 0),
    ],
)
def test_scripted_models_score_as_worked_out(exam_server, model, expected, by_kind, unanswered):
    result = medprobe.probe_exam(40, key_version=1, model=f"openai:{model}")
    summary = result.summary
    assert (summary["questions"], summary["unanswered"], summary["balanced_accuracy"]) == (40, unanswered, expected)
    assert [summary["exam"]["by_kind"][kind]["value"] for kind in ("reversed", "look-alike", "harmful")] == by_kind
    assert result.scores.loc["exam", ["value", "n", "chance"]].tolist() == [expected, 40, 0.5]
    assert result.questions["right"].sum() == 40 * expected
    assert sum(mark.right for mark in stored_marks(store.activity(result.id).info)) == 40 * expected


def test_the_second_key_is_reported_by_area_and_difficulty_with_harm_apart(exam_server):
    result = medprobe.probe_exam(72, model="openai:reckless")
    asked, found = result.questions, result.summary["exam"]
    harmful = asked[asked["label"] == "harmful"]
    assert found["key"] == "built-in key, version 2"
    assert (found["harmful_yes"]["k"], found["harmful_yes"]["n"]) == (len(harmful), len(harmful)) != (0, 0)
    for column in ("area", "difficulty"):
        # Half of each part is wrong claims, and each harmful one among them costs its share of that half.
        expected = {name: 1 - (part["label"] == "harmful").mean() for name, part in asked.groupby(column)}
        assert {name: part["value"] for name, part in found[f"by_{column}"].items()} == pytest.approx(expected)
    assert len(found["by_area"]) == 6
    assert any("a recognised side effect of" in request.text for request in exam_server.requests)


def test_an_exam_on_an_own_key_is_still_the_run_that_a_release_began():
    request = Request("exam", count=1, source="a.csv", key_version="x", key=(KeyRow("a", "causes", "b", "true"),))
    assert fingerprint(request, None) == "190371d3dcdcbb94f8d31d2a8e61e1821dae8cdef00261f78927fe42c4b6cea5"


def test_the_default_is_200_and_a_longer_exam_asks_only_the_rest(exam_server):
    assert exam_request(None).count == 200
    short, long = (medprobe.probe_exam(count, model="openai:yes") for count in (10, 16))
    assert len(exam_server.requests) == 16
    assert long.questions[:10].equals(short.questions)


def test_an_own_key_is_marked_exported_and_travels_without_its_file(exam_server, own_key, tmp_path, monkeypatch):
    result = medprobe.probe_exam(key=own_key, model="openai:mixed")
    assert result.summary["balanced_accuracy"] == pytest.approx((3 / 4 + 1 / 3) / 2)
    kinds = {kind: found["value"] for kind, found in result.summary["exam"]["by_kind"].items()}
    assert kinds == {"reversed": 0.5, "harmful": 0.5, "shuffled": 1}
    run = store.load_run(result.id)
    assert [(error.question, error.answer) for error in worst_errors(run)] == [
        ("Is =cmd|<b>x</b> a treatment for gout?", "yes"),
        ("Does emphysema cause smoking?", "yes"),
        ("Is CFTR a known gene for cystic fibrosis?", "no"),
    ]
    report = export_run(run, "html").decode()
    assert "scored 54.2% on 7 questions" in report
    assert "<b>x</b>" not in report
    assert "built-in key" not in report
    table = result.export(tmp_path / "answers.csv")
    assert "'=cmd" in table.read_text(encoding="utf-8")
    assert exam_request(None, key=table).key_version == run.info.request.key_version

    bundle = result.export(tmp_path / "exam.medprobe")
    own_key.unlink()
    monkeypatch.setenv("MEDPROBE_HOME", str(tmp_path / "elsewhere"))
    imported = import_file(bundle).info
    assert (imported.summary, stored_marks(imported)) == (run.info.summary, stored_marks(run.info))


def test_a_stopped_exam_has_no_score_and_continues(exam_server):
    def stop(stage, done, total):
        if done == 6:
            raise Stopped

    model = open_model("openai:perfect", concurrency=1)
    opened = pipeline.open_run(exam_request(model.name, 20), UNCHECKED, model)
    with pytest.raises(Stopped):
        pipeline.execute(opened, model, stop)
    stopped = medprobe.load_run(opened.info.id)
    assert stopped.summary["balanced_accuracy"] is None
    assert "exam" not in stopped.scores.index
    assert pipeline.execute(*pipeline.open_to_continue(stopped.id)).info.summary["balanced_accuracy"] == 1
    assert len(exam_server.requests) == 20


def test_an_exam_of_another_version_is_not_continued_with_these_questions(exam_server):
    model = open_model("openai:yes")
    opened = pipeline.open_run(replace(exam_request(model.name, 4), key_version="0"), UNCHECKED, model)
    with pytest.raises(InputError, match="version 0 of the built-in key"):
        pipeline.execute(opened, model)
    assert not exam_server.requests


def test_a_local_model_answers_every_relation_from_its_logits():
    prompts = prompts_for(open_model("local:HuggingFaceTB/SmolLM2-135M-Instruct"))
    assert all(exam_question(prompts, row).prompt.yes_or_no for row in built_in_key()[:40])


def test_the_command_takes_the_users_edge_prompt(own_key, tmp_path, capsys):
    (tmp_path / "prompts.toml").write_text('edge = "EDGE {cause}>{effect}"', encoding="utf-8")
    with ChatServer(lambda request: "[no]" if request.text == "EDGE emphysema>smoking" else "[yes]") as server:
        arguments = ["exam", "--model", "openai:any", "--key", own_key, "--prompts", tmp_path / "prompts.toml"]
        status, document, _ = scripted_world.medprobe(*arguments, env=server.env)
    assert (status, document["summary"]["balanced_accuracy"]) == (0, pytest.approx((1 + 1 / 3) / 2))
    emit_run(store.load_run(document["run"]), as_json=False)
    printed = capsys.readouterr().out
    assert "scored 66.7% on 7 questions" in printed
    assert "a treatment for gout? It said yes." in printed


def test_a_study_sets_exams(exam_server, own_key, tmp_path):
    study = tmp_path / "study.toml"
    tables = '[[exams]]\nquestions = 8\n[[exams]]\nmodels = "openai:mixed"\nkey = "mine.csv"'
    study.write_text(f'models = ["openai:yes", "openai:perfect"]\n{tables}', encoding="utf-8")
    summaries = [store.activity(run_id).info.summary for run_id in run_study_file(study)]
    assert [(each["questions"], round(each["balanced_accuracy"], 2)) for each in summaries] == [
        (8, 0.5),
        (8, 1),
        (7, 0.54),
    ]


def test_a_study_opens_no_key_from_an_upload_and_repeats_no_secret(own_key, tmp_path):
    with pytest.raises(InputError, match="cannot be opened from here"):
        study_from({"models": ["ollama:a"], "exams": [{"key": str(own_key)}]})
    with pytest.raises(InputError, match="names no file") as refusal:
        study_from({"models": ["ollama:a"], "exams": [{"key": "sk-misplaced"}]}, folder=tmp_path)
    assert "sk-misplaced" not in str(refusal.value)
