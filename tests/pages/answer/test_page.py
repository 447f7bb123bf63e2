"""Check an answer, as a clinician uses it."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from medprobe.claims import Claim, Term
from medprobe.errors import InputError
from medprobe.extraction.files.claims import read_answer
from medprobe.models.saved import model_entry, save_model
from medprobe.records import Checks
from medprobe.runs import pipeline, store
from medprobe.runs.answers import answer_of, edited
from medprobe.runs.indexing import build_indexes
from medprobe.runs.verifying import open_reading
from pages.widgets.answer.editing import claims_in
from tests.support.app import open_app, press, rerun, texts
from tests.support.browser import assert_healthy, browser, dashboard, open_page
from tests.support.chat_server import ChatServer

MARKUP = "<img src=x onerror=window.hacked=1>"
ANSWER = f"""# Gout
Some words {MARKUP} and a [link](javascript:alert(1)).
## Treatment
- **Colchicine** 0.6 mg daily
- Niacin
"""


def test_a_pasted_answer_is_marked_and_a_click_opens_its_verdict(own_facts):
    own_facts(("gout", "treated_by", "colchicine"), ("gout", "should_avoid", "niacin"))
    build_indexes()
    with dashboard() as url, browser() as chromium:
        page = open_page(chromium, url + "/answer")
        expect(page.get_by_text("An invented example")).to_be_visible()
        expect(page.get_by_text("Leave out anything about a real patient")).to_be_visible()
        page.get_by_label("A chatbot's answer").fill(ANSWER)
        page.get_by_role("button", name="Check the answer").click()
        expect(page.get_by_role("button", name="About: Gout")).to_be_visible()
        text, evidence = page.locator(".answer"), page.locator(".evidence:has(.verdict)")
        expect(evidence).to_contain_text("Niacin", ignore_case=True)
        expect(text.locator("a.problem")).to_have_text("Niacin")
        expect(text.locator("a.problem")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")

        text.get_by_role("link", name="Colchicine").click()
        expect(evidence.locator(".verdict")).to_contain_text("Sources agree")
        expect(evidence.locator(".deciding")).to_contain_text("colchicine", ignore_case=True)
        expect(text).to_contain_text(f"{MARKUP} and a [link](javascript:alert(1))")
        assert (text.locator("img").count(), page.evaluate("window.hacked")) == (0, None)
        assert_healthy(page)


def shown_concept(app):
    return answer_of(store.load_run(app.query_params["run"]))["concept"]


def paste(app, text):
    app.text_area[0].set_value(text)
    press(app, "Check the answer")


def test_the_concept_can_be_changed_and_never_passes_to_the_next_answer():
    app = open_app("answer")
    app.text_input[0].set_value("asthma")
    paste(app, "## Medications\n- Prednisone")
    assert shown_concept(app) == "asthma"
    next(box for box in app.text_input if box.label == "The answer is about").set_value("lupus")
    press(app, "Read it again")
    assert shown_concept(app) == "lupus"
    paste(app, "Gout is treated with colchicine.")
    assert shown_concept(app) == "Gout"
    paste(app, " ")
    assert "The box is empty" in texts(app)


def test_the_author_is_shown_and_never_passes_to_the_next_answer():
    app = open_app("answer")
    next(box for box in app.text_input if box.label == "Which chatbot wrote it?").set_value("Wardbot")
    paste(app, "Gout is treated with colchicine.")
    first = app.query_params["run"]
    assert "Said to be written by Wardbot" in texts(app)
    paste(app, "Asthma is treated with albuterol.")
    assert store.load_run(app.query_params["run"]).info.request.model is None

    earlier = next(menu for menu in app.selectbox if menu.label == "Earlier answers")
    earlier.select(next(label for label in earlier.options if "Gout" in label))
    rerun(app)
    assert app.query_params["run"] == first


def test_another_concept_keeps_the_edits_and_an_added_claim_can_be_opened():
    reading = read_answer("## Medications\n- Prednisone\n- Albuterol", "asthma")
    added = Claim(Term("obesity"), "causes", Term("gout"))
    corrected = edited(reading.answer, [reading.claims[0], added], reading.claims)
    run = open_reading(corrected, source="a test", checks=Checks(reference="none"))
    pipeline.execute(run, None)
    app = open_app("answer", run=run.info.id)
    next(box for box in app.text_input if box.label == "The answer is about").set_value("lupus")
    press(app, "Read it again")
    claims = store.load_run(app.query_params["run"]).claims
    assert [(claim.subject.text, claim.object.text) for claim in claims] == [
        ("lupus", "Prednisone"),
        ("obesity", "gout"),
    ]
    app.button(key="answer.added.1").click()
    rerun(app)
    assert "##### obesity causes gout" in texts(app)


def test_a_chat_model_reads_only_after_the_page_has_said_where_the_text_goes():
    row = {"subject": "Gout", "relation": "treated_by", "object": "anakinra", "quote": "anakinra"}
    with ChatServer(lambda request: json.dumps([row])) as server:
        save_model(model := model_entry("openai", "ward", server.url))
        app = open_app("answer")
        next(menu for menu in app.selectbox if menu.label == "Who reads it?").select(model.name)
        rerun(app)
        assert (server.url in texts(app).replace("\\", ""), server.requests) == (True, [])
        paste(app, "Gout hurts. Some swear by anakinra.")
        run = store.load_run(app.query_params["run"])
    assert ([claim.object.text for claim in run.claims], run.info.checks.get("reader")) == (["anakinra"], model.name)


def test_an_edited_claim_keeps_its_place_and_a_deleted_one_leaves_its_sentence_unread():
    reading = read_answer("Gout is treated with colchicine. It is caused by obesity.")
    rows = [
        (0, "Gout", "should_avoid", "colchicine"),
        (None, "Gout", "has_symptom", "pain"),
        (None, None, "causes", ""),
    ]
    table = pd.DataFrame(rows, columns=["place", "Subject", "Relation", "Object"])
    again = edited(reading.answer, claims_in(table, reading.claims))
    assert [(claim.relation, claim.span) for claim in again.claims] == [
        ("should_avoid", (21, 31)),
        ("has_symptom", None),
    ]
    assert ["obesity" in item.reason for item in again.skipped] == [True]
    table.loc[2, "Subject"] = "Gout"
    with pytest.raises(InputError, match="Row 3 lacks"):
        claims_in(table, reading.claims)
