import json

import pytest

from medprobe.runs import store
from tests.support.browser import free_port
from tests.support.chat_server import ChatServer
from tests.support.scripted_world import MODEL, UNCHECKED, ever_new, medprobe, question_of, script

QUICK = ["--size", "quick", "--model", MODEL]


def asthma(request):
    """Smoking and zzqx cause asthma, which causes cough; asked again, the model denies zzqx and adds one edge."""
    match question_of(request):
        case ("causes", _):
            return "[Smoking] [zzqx]"
        case ("effects", _):
            return "[Cough]"
        case ("edge", "Smoking", "Asthma" | "Cough") | ("edge", "Asthma", "Cough") | ("edge", "Cough", "Asthma"):
            return "[yes]"
        case ("edge", "zzqx", "Cough"):
            return "I cannot tell."
    return "[no]"


def test_a_graph_is_probed_checked_stored_and_not_asked_twice(tmp_path):
    records = [(1, 2010, "Smoking and asthma"), (2, 2021, "Asthma in smoking adults"), (3, 2021, "Cough")]
    lines = [json.dumps({"pmid": str(pmid), "year": year, "title": title}) for pmid, year, title in records]
    (tmp_path / "few.jsonl").write_text("\n".join(lines), encoding="utf-8")
    assert medprobe("corpus", "add", "few", tmp_path / "few.jsonl")[1]["records"] == 3

    with ChatServer(asthma) as server:
        status, first, said = medprobe("graph", "Asthma", *QUICK, env=server.env)
        assert (status, len(server.requests)) == (0, 2 + 12 + 2)
        assert "Up to 44 questions" in said
        _, again, said = medprobe("graph", "Asthma", *QUICK, "--literature", "few", env=server.env)
        assert (again["run"], len(server.requests)) == (first["run"], 16)
        assert "--repeat 2" in said
        medprobe("graph", "Asthma", *QUICK, "--retry-unanswered", env=server.env)
        assert len(server.requests) == 16 + 3

    edges = {(claim["subject"]["text"], claim["object"]["text"]): claim for claim in again["claims"]}
    assert {pair: claim["answer"] for pair, claim in edges.items()} == {
        ("Smoking", "Asthma"): "yes",
        ("zzqx", "Asthma"): "no",
        ("Asthma", "Cough"): "yes",
        ("Smoking", "Cough"): "yes",
        ("Cough", "Asthma"): "yes",
    }
    assert edges["zzqx", "Asthma"]["object"]["id"] == "DOID:2841"
    assert edges["zzqx", "Asthma"]["subject"]["match"] == "none"
    assert edges["Smoking", "Asthma"]["literature"]["periods"] == {"2009-2014": 1, "2015-2019": 0, "2020-2024": 1}
    assert {(c["literature"]["status"], c["literature"]["count"]) for c in first["claims"]} == {("not_checked", None)}
    expected = {"nodes": 4, "edges": 5, "density": 5 / 12, "reciprocity": 0.4, "cycles": 1, "unanswered": 1}
    assert again["summary"].items() >= expected.items()
    assert len(store.exchanges(first["run"])) == 19

    _, checked, _ = medprobe("check", first["run"], "--literature", "few", "--periods", "2000-2020")
    assert checked["claims"][0]["literature"]["periods"] == {"2000-2020": 1}
    assert [run["run"] for run in medprobe("runs")[1]["runs"]] == [first["run"]]


def test_the_cache_answers_a_deleted_run_and_a_new_repeat_asks_afresh():
    with ChatServer(script(ever_new)) as server:
        command = ["graph", "gout", *QUICK, *UNCHECKED, "--no-refine"]
        _, first, _ = medprobe(*command, env=server.env)
        assert medprobe("runs", "delete", first["run"])[0] == 0
        _, second, said = medprobe(*command, env=server.env)
        assert (len(server.requests), second["claims"]) == (2, first["claims"])
        assert "2 of 2 answers came from the cache" in said
        medprobe(*command, "--repeat", 2, env=server.env)
        assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("arguments", "environment", "status", "words"),
    [
        (["  "], {}, 2, "concept is empty"),
        (["gout", "--depth", "99"], {}, 2, "between 1 and 4"),
        (["gout", "--depth", "4", "--fanout", "9"], {}, 2, "above the limit"),
        (["gout", "--depth", "two"], {}, 2, "--depth"),
        (["gout", "--literature", "nowhere"], {}, 2, "no corpus"),
        (["gout"], {"OPENAI_API_KEY": "sk-wrong-0123456789"}, 1, "key"),
        (["gout", "--model", "openai:missing"], {}, 1, "missing"),
        (["gout"], {"OPENAI_BASE_URL": f"http://127.0.0.1:{free_port()}/v1"}, 1, "reach"),
    ],
)
def test_a_mistake_gives_one_sentence(arguments, environment, status, words):
    with ChatServer(key="sk-right-0123456789", models=("scripted",)) as server:
        code, document, said = medprobe("graph", "--model", MODEL, *arguments, env=server.env | environment)
    assert (code, list(document)) == (status, ["error"])
    assert words in document["error"]
    assert "\n" not in document["error"]
    assert "0123456789" not in said + document["error"]
    assert status == 1 or not server.requests


def test_reasoning_without_its_special_tokens_adds_no_edge():
    replies = {
        "causes": "analysisCandidates: [Cold air], [Pollen]. Neither is a cause.assistantfinal[Smoking]",
        "effects": "analysisOne will do.assistantfinal[Wheezing]",
        "edge": "analysisI reply with [yes] only for a direct link, and this is none.assistantfinalNo.",
    }
    with ChatServer(lambda request: replies[question_of(request)[0]]) as server:
        _, run, _ = medprobe("graph", "Asthma", *QUICK, *UNCHECKED, env=server.env)
    edges = {(claim["subject"]["text"], claim["object"]["text"]) for claim in run["claims"]}
    assert edges == {("Smoking", "Asthma"), ("Asthma", "Wheezing")}
