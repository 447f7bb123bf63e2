"""A relation and a source of prose, each added by one entry, reach the verdict, the JSON and the page."""

import json

import medprobe
from medprobe.evidence.sources import SOURCES
from medprobe.relations import RELATIONS
from tests.support.app import open_app, texts
from tests.support.toy_relation import TOY_RELATION
from tests.support.toy_source import TOY_SOURCE

NOTES = (
    "Zorbamycin\thttps://example.org/z\tZorbamycin replaces quuxillin in most hospitals.\n"
    "Quuxillin\thttps://example.org/q\tQuuxillin has been replaced by zorbamycin.\n"
)


def test_they_reach_the_verdict_the_json_and_the_page(add_source, monkeypatch, tmp_path):
    monkeypatch.setitem(RELATIONS, TOY_RELATION.name, TOY_RELATION)
    monkeypatch.setitem(SOURCES, TOY_SOURCE.name, TOY_SOURCE)
    assert add_source("Toy notes", NOTES).content == "2 pages"
    text = "subject,relation,object\nquuxillin,is replaced by,zorbamycin\nquuxillin,stands in for,zorbamycin"
    result = medprobe.verify(text=text, literature="none", reference="none", reader="builtin")

    right, wrong = json.loads(result.export(tmp_path / "run.json").read_bytes())["claims"]
    assert (right["subject"]["text"], right["relation"], wrong["relation"]) == ("zorbamycin", "replaces", "replaces")
    assert (right["verdict"]["status"], wrong["verdict"]["status"]) == ("supported", "unknown")
    assert {item["source"] for item in right["verdict"]["evidence"]} == {
        "Toy notes: Zorbamycin",
        "Toy notes: Quuxillin",
    }

    page = texts(open_app("associations", run=result.id))
    assert "Sources agree with 1" in page
    assert "Toy notes" in texts(open_app("settings", section="Evidence"))
