import medprobe
from medprobe.runs import store
from tests.support.app import open_app, press, texts


def test_an_exam_is_taken_and_shown(exam_server):
    app = open_app("exam", {"exam.model.chosen": "openai:yes"})
    app.number_input[0].set_value(40)
    press(app, "Take the exam")
    shown = texts(app)
    assert "scored 50% on 40 questions" in shown
    assert "which a coin could also do" in shown
    assert shown.count("**It said yes.**") == 3


def test_refusals_are_stated_and_can_be_asked_again(exam_server):
    app = open_app("exam", run=medprobe.probe_exam(8, model="openai:refusing").id)
    assert "8 questions got a refusal or no readable answer" in texts(app)
    exam_server.script = lambda request: "[yes]"
    press(app, "Ask the unanswered questions again")
    assert "scored 50% on 8 questions" in texts(app)


def test_explore_sets_a_quiz_on_the_concept_in_view(exam_server):
    app = open_app("explore", {"explore.model.chosen": "openai:yes"}, map="gout")
    press(app, "Quiz the model")
    (info,) = store.list_runs(recorded=False)
    shown = texts(open_app("exam", run=info.id))
    assert "Quiz on gout" in shown
    assert (shown.count("It said yes: right."), shown.count("It said yes: wrong.")) == (10, 10)
