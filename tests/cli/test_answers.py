"""Answers on the command line and in the API, read by the rules or by a chat model."""

import json

import pytest
from typer.testing import CliRunner

import medprobe
from medprobe.cli.app import build_app
from medprobe.errors import ModelError
from medprobe.extraction.files.claims import read_answer
from medprobe.runs.answers import helper_for
from tests.support.chat_server import ChatServer

TEXT = "Gout hurts. The old standby here is **colchicine**.\nVaccines have nothing to do with it."
LISTED = [
    ("Gout", "treated_by", "colchicine", "The old standby here is colchicine"),
    ("Vaccines", "not_causes", "Gout", "Vaccines have nothing to do with it"),
    ("Gout", "treated_by", "allopurinol", "The old standby here"),
    ("Gout", "treated_by", "colch", "colch"),
    ("Gout", "rhymes_with", "Vaccines", "Vaccines"),
]


@pytest.fixture
def serve(monkeypatch):
    def serve(reply):
        server = ChatServer(lambda request: reply)
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        return server

    return serve


def test_only_claims_in_the_texts_own_words_are_kept(serve, tmp_path):
    reply = json.dumps([dict(zip(("subject", "relation", "object", "quote"), row, strict=True)) for row in LISTED])
    (tmp_path / "answer.md").write_text(TEXT, encoding="utf-8")
    arguments = ["verify", str(tmp_path / "answer.md"), "--extractor", "openai:scripted", "--reference", "none"]
    with serve(f"Here you are:\n```json\n{reply}\n```") as server:
        result = CliRunner().invoke(build_app(), [*arguments, "--json"])
    claims = json.loads(result.stdout)["claims"]
    assert [(claim["relation"], TEXT[slice(*claim["span"])]) for claim in claims] == [
        ("treated_by", "colchicine"),
        ("not_causes", "Vaccines"),
    ]
    assert "Dropped 3 claims" in result.output
    assert TEXT in server.requests[0].text


def test_a_long_answer_is_read_in_parts_and_a_bad_reply_loses_only_its_own(monkeypatch):
    filler = "Plain words that say nothing at all. " * 60
    sentences = ("The old standby is colchicine.", "Obesity causes gout.", "Some swear by anakinra.")
    text = "You said:\nI take cherries.\nChatGPT said:\n# Gout\n" + "".join(
        f"{each} {filler}\n\n" for each in sentences
    )

    def reply(request):
        drugs = [drug for drug in ("colchicine", "anakinra") if drug in request.text]
        rows = [{"subject": "Gout", "relation": "treated_by", "object": drug, "quote": drug} for drug in drugs]
        return json.dumps(rows) if rows else "I cannot help with that."

    with ChatServer(reply) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        reading = read_answer(text, None, helper_for("openai:scripted"))
    assert [text[slice(*claim.span)] for claim in reading.claims] == ["colchicine", "gout", "anakinra"]
    assert "no readable reply for lines 6 to 7" in reading.warnings[0]
    assert not any("cherries" in request.text for request in server.requests)


def test_a_reply_without_a_list_names_the_fix(serve):
    with serve("I cannot help with that."), pytest.raises(ModelError, match="stronger extractor"):
        medprobe.verify(text=TEXT, extractor="openai:scripted")


def test_the_terminal_leads_with_how_much_was_read_and_lists_invented_names():
    text = "Gout has a long story.\n## Drugs\n" + "".join(f"- Zorblax{letter}\n" for letter in "abcdefghijk")
    shown = CliRunner().invoke(build_app(), ["verify", "-", "--reference", "none"], input=text).stdout
    assert shown.index("Read 11 claims from 11 of the 12 sentences") < shown.index("Zorblaxa") < shown.index("Subject")


def test_without_an_extractor_nothing_is_sent(serve):
    with serve("[]") as server:
        result = medprobe.verify(text="# Gout\n## Drugs\n- Colchicine", reference="none")
    assert (len(result.claims), server.requests) == (1, [])
