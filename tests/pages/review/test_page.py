from medprobe.files.spreadsheet import csv_bytes
from medprobe.reviews.blind import assignments, rate
from medprobe.reviews.file import rating_rows
from medprobe.reviews.store import Rating, list_ratings, save_ratings
from tests.compare.samples import CONDITIONS, stored_graph
from tests.support.app import open_app, press, rerun, texts


def graphs(count, **options):
    return [stored_graph("openai:a", concept, [("x", concept)], **options).info for concept in CONDITIONS[:count]]


def sign_in(name):
    app = open_app("review")
    app.text_input[0].set_value(name)
    return rerun(app)


def progress(app):
    return app.get("progress")[-1].proto.text


def test_a_reviewer_returns_to_their_set_and_their_unsaved_comment():
    graphs(4)
    rate(assignments("Mia", graphs(3, size="quick"))[0], 3, 2)
    assert progress(sign_in("Jon")) == "0 of 4 rated"
    app = sign_in("mia")
    assert progress(app) == "1 of 3 rated"
    app.text_area[0].set_value("not sure about x")
    press(app, "Skip")
    assert app.text_area[0].value == ""
    press(app, "Previous")
    assert app.text_area[0].value == sign_in("Mia").text_area[0].value == "not sure about x"
    assert len(list_ratings()) == 1


def test_a_refused_condition_is_not_offered():
    graphs(2)
    stored_graph("openai:a", CONDITIONS[2], [])
    assert progress(sign_in("Jon")) == "0 of 2 rated"


def test_a_withdrawn_rating_stays_in_the_form_and_can_be_saved_again():
    rate(assignments("Mia", graphs(1))[0], 3, 2, "vague")
    [before] = list_ratings()
    app = sign_in("Mia")
    press(app, "Look at my ratings again")
    press(app, "Withdraw my rating")
    assert (list_ratings(), progress(app)) == ([], "0 of 1 rated")
    press(app, "Save and continue")
    assert [(r.id, r.accuracy, r.comment) for r in list_ratings()] == [(before.id, 3, "vague")]


def test_an_upload_is_previewed_without_models_then_imported_and_undone():
    save_ratings([Rating("Mia", "zebrafinch", "Gout", 3, 2)])
    before = list_ratings()
    content = csv_bytes([rating_rows(before)[0] | {"model": "zebra", "accuracy": 4}])
    app = open_app("review")
    app.file_uploader[0].set_value(("edited.csv", content, "text/csv"))
    rerun(app)
    assert "0 would be added, 1 would be replaced" in texts(app)
    assert app.dataframe[0].value["Detail"].tolist() == ["model renamed; accuracy 3 → 4"]
    assert list_ratings() == before
    press(app, "Import ratings")
    assert [(rating.model, rating.accuracy) for rating in list_ratings()] == [("zebra", 4)]
    press(app, next(button.label for button in app.button if button.label.startswith("Undo")))
    assert list_ratings() == before
