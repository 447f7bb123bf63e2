import json
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

from medprobe.compare.comparison import compare_stored
from medprobe.errors import MedprobeError, StorageError
from medprobe.files.locks import BusyError
from medprobe.models.asking import Asker
from medprobe.models.base import Reply
from medprobe.models.local.model import LocalModel
from medprobe.models.registry import open_model
from medprobe.models.saved import model_entry, save_model
from medprobe.probes.graph.edges import edge_question
from medprobe.probes.prompts import prompt_set
from medprobe.runs import pipeline, store
from medprobe.studies import store as study_store
from medprobe.studies.file import study_from
from medprobe.studies.pilot import run_pilot
from medprobe.studies.plan import plan_study
from medprobe.studies.results import comparable_runs
from medprobe.studies.running import continue_study, run_study, run_study_file, start_study
from medprobe.studies.words import plan_notes, plan_sentence, progress_sentence
from tests.support.chat_server import ChatServer, error

CONCEPTS = ["Asthma", "Gout", "Dementia"]
FILE = f'models = ["openai:a", "openai:b"]\nconcepts = {CONCEPTS}\ndepth = 1\nfanout = 1\nreference = "none"\n'


def small(**changes):
    """Two models and three graphs of 2 + 6 questions: 48 in all."""
    design = {"models": ["openai:a", "openai:b"], "concepts": CONCEPTS, "depth": 1, "fanout": 1, "reference": "none"}
    return study_from(design | changes)


def states(status):
    return [outcome.state for outcome in study_store.outcomes(status)]


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(study_id):
    until(lambda: study_store.study_status(study_id).state != "running")
    return study_store.study_status(study_id)


def command(*arguments):
    return [sys.executable, "-m", "medprobe", *map(str, arguments)]


def test_a_file_gives_its_runs_and_running_it_again_asks_nothing(server, tmp_path, home, add_corpus):
    add_corpus("sample")
    path = tmp_path / "my.toml"
    extra = 'repeats = 2\nliterature = "sample"\n[[associations]]\ntype = "drug"\ncount = 10\n[abstracts]\ncount = 5'
    path.write_text(FILE + extra, encoding="utf-8")
    ids = run_study_file(path)
    runs = [store.load_run(run_id) for run_id in ids]
    assert Counter(run.info.request.kind for run in runs) == {"graph": 12, "associations": 4, "abstracts": 4}
    assert {run.reports["literature"]["source"] for run in runs if run.claims} == {"sample"}
    assert len(server.requests) == 2 * (48 + 2 + 2) == study_store.list_studies()[0].requests

    store.delete_run(ids[0])
    assert run_study_file(path)[1:] == ids[1:]
    assert len(server.requests) == 104
    assert not any(server.key.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_the_quick_preset_asks_side_by_side_and_ends_in_a_comparison(server):
    # Requests are held until both models have several out at once, which one run after another would never reach.
    crowd = threading.Event()

    def script(request):
        if server.in_flight >= 10:
            crowd.set()
        if "Asthma" not in request.text:
            crowd.wait(60)
        return server.usual(request)

    server.script = script
    status = run_study(study_from({"preset": "quick", "models": ["openai:a", "openai:b"], "reference": "none"}))
    assert (status.state, len(server.requests)) == ("done", 32)
    assert 10 <= server.most_in_flight <= 16
    [run_ids] = comparable_runs(study_store.outcomes(status)).values()
    assert len(compare_stored(run_ids).models) == 2


def test_the_pilot_prices_the_rest_and_wastes_nothing(server):
    parts = {"associations": {"type": "drug", "count": 50}, "abstracts": {"count": 20}}
    study = small(prices={"openai:a": {"input": 1000, "output": 10_000}}, **parts)
    before = plan_study(study)
    assert (before.questions, before.cost, before.models[0].prompt_tokens) == (2 * (24 + 5 + 4), None, None)

    assert run_pilot(study) == {}
    assert len(server.requests) == 2 * (6 + 2 + 2)
    run_pilot(study)
    plan = plan_study(study)
    assert (plan.requests_sent, plan.questions, study_store.list_studies()) == (20, 46, [])
    # The server reports 20 tokens in and 5 out for every reply.
    assert (plan.models[0].prompt_tokens, plan.models[0].reply_tokens) == (23 * 20, 23 * 5)
    assert plan.cost == pytest.approx(0.46 + 1.15)
    assert plan.models[1].cost is None
    assert "about 0.075 in" in plan_sentence(small(), replace(plan, cost=0.075))

    assert run_study(study).state == "done"
    assert len(server.requests) == before.questions
    assert plan_study(study).questions == 0


def test_hours_follow_the_pilots_pace(server):
    server.latency = 0.2
    study = small(models=["openai:a"], concurrency=3)
    run_pilot(study)
    [info] = store.list_runs(recorded=False)
    seconds = [exchange.reply.seconds for exchange in store.exchanges(info.id)]
    # Two edges are left of the first graph; the others take two questions in turn and two rounds of three.
    assert 9 * min(seconds) - 1e-6 <= plan_study(study).seconds <= 9 * max(seconds) + 1e-6


@pytest.mark.parametrize("cap", [1, 7, 30])
def test_the_cap_holds_through_pilot_resends_and_restarts_and_loses_no_reply(server, cap):
    def script(request):
        if request.number % 5 == 2:
            return error(429, "Slow down", headers={"retry-after-ms": "1"})
        return "Hmm." if request.number % 7 == 3 else server.usual(request)

    server.script, server.latency = script, 0.02
    study = small(max_requests=cap)
    assert "may pause there" in plan_notes(study, plan_study(study))[-1]
    run_pilot(study)
    for _ in range(2):
        status = run_study(study)
        assert (status.state, status.requests, len(server.requests)) == ("capped", cap, cap)
    stored = sum(len(store.exchanges(info.id)) for info in store.list_runs(recorded=False))
    assert stored == sum(number % 5 != 2 for number in range(cap))

    server.script = server.usual
    assert ended(continue_study(status.id, max_requests=1000)).state == "done"
    assert len(server.requests) == 48 + sum(number % 5 == 2 or number % 7 == 3 for number in range(cap))


def test_a_cap_that_just_suffices_is_no_obstacle(server):
    assert run_study(small(max_requests=48)).state == "done"


def test_the_cap_counts_the_judge(server, monkeypatch):
    def check(run, watch, keys, just_asked):
        Asker(open_model("openai:judge")).ask(
            [edge_question(prompt_set("chat"), "A", str(n)) for n in range(9)], "Judge"
        )

    monkeypatch.setattr(pipeline, "check", check)
    assert run_study(small(models="openai:a", max_requests=12)).state == "capped"
    assert Counter(request.body["model"] for request in server.requests) == {"a": 8, "judge": 4}


def test_local_models_take_turns_and_are_capped(monkeypatch, tmp_path):
    asked = []

    def ask(self, prompts, seed, progress):
        for index, prompt in enumerate(prompts):
            asked.append(self.name)
            yield index, Reply("no", probability=0.1) if prompt.yes_or_no else Reply("[Smoking]")

    monkeypatch.setattr(LocalModel, "ask", ask)
    first, second = names = [f"local:{tmp_path / name}" for name in ("a", "b")]
    study = small(models=names, refine=False, max_requests=9)
    assert run_study(study).state == "capped"
    assert asked == [first] * 6 + [second] * 3


def test_a_failed_run_does_not_stop_the_rest(server):
    server.script = lambda r: error(403, "Not this one") if '"Asthma"' in r.text else server.usual(r)
    status = run_study(small())
    assert (status.state, states(status)) == ("failed", ["failed", "done", "done"] * 2)
    assert "2 of 6 runs did not finish" in status.message
    server.script = server.usual
    assert run_study(small()).state == "done"


def test_runs_that_always_fail_do_not_bar_the_way_for_ever(server):
    server.script = lambda r: server.usual(r) if "Asthma" not in r.text and "Gout" not in r.text else error(403, "No")
    assert states(run_study(small(models="openai:a"))) == ["failed", "failed", "waiting"]
    assert states(run_study(small(models="openai:a"))) == ["failed", "failed", "done"]


@pytest.mark.parametrize(
    ("refusal", "said"),
    [(error(429, "You are out", "insufficient_quota"), "no credit"), (error(401, "Bad", "invalid_api_key"), "API key")],
)
def test_an_empty_account_or_wrong_key_is_tried_twice_and_other_models_go_on(server, refusal, said):
    with ChatServer(lambda request: refusal) as other:
        entry = model_entry("openai", "broke", other.url)
        save_model(entry)
        design = {"preset": "quick", "models": [entry.name, "openai:a"], "reference": "none"}
        status = run_study(study_from(design), keys={other.url: "sk-typed-in-a-session"})
    assert len(other.requests) == 2
    assert states(status) == ["failed"] * 2 + ["waiting"] * 6 + ["done"] * 8
    assert said in status.message
    assert said in study_store.outcomes(status)[5].message


def test_a_study_is_stopped_joined_and_continued(server):
    gate = threading.Event()
    server.script = lambda request: (request.number < 10 or gate.wait(120)) and server.usual(request)
    study_id = start_study(small())
    until(lambda: len(server.requests) > 10)
    assert start_study(small()) == study_id
    with pytest.raises(BusyError):
        study_store.forget_study(study_id)
    study_store.stop_study(study_id)
    status = ended(study_id)
    gate.set()
    assert status.state == "stopped"
    assert "running" not in states(status)
    stored = Counter(info.state == "done" for info in store.list_runs(recorded=False))
    said = progress_sentence(status, study_store.outcomes(status))
    assert said.startswith(f"{stored[True]} of 6 runs done, {stored[False]} stored in part;")
    assert ended(continue_study(study_id)).state == "done"
    study_store.forget_study(study_id)
    assert (study_store.list_studies(), len(store.list_runs(recorded=False))) == ([], 6)


def test_a_paused_study_accounts_for_runs_that_were_made_before_it(server):
    run_study(small(models="openai:a", concepts=CONCEPTS[1:]))
    status = run_study(small(models="openai:a", max_requests=1))
    said = progress_sentence(status, study_store.outcomes(status))
    assert said.startswith("0 of 3 runs done, 1 stored in part, 2 answered before the study;")


def test_a_study_is_not_continued_at_another_address(server, monkeypatch):
    status = run_study(small(max_requests=3))
    with ChatServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        status = run_study(replace(status.study, max_requests=None))
    assert other.requests == []
    assert "restore the earlier address" in status.message


def test_a_newer_store_is_refused_untouched(server, home, tmp_path):
    path = tmp_path / "my.toml"
    path.write_text(FILE + "max_requests = 1", encoding="utf-8")
    with pytest.raises(MedprobeError, match="raise the cap"):
        run_study_file(path)
    with closing(sqlite3.connect(home / "studies.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (home / "studies.sqlite").read_bytes()
    with pytest.raises(StorageError, match="newer medprobe"):
        run_study_file(path)
    assert (home / "studies.sqlite").read_bytes() == before


def test_kills_lose_only_what_was_in_flight(server, tmp_path, shared_cache):
    path = tmp_path / "my.toml"
    path.write_text(FILE + "concurrency = 2\n", encoding="utf-8")
    answered = set()
    for stop_at in (1, 17, 40):
        reached, killed = threading.Event(), threading.Event()

        def script(request, stop_at=stop_at, reached=reached, killed=killed):
            if request.number >= stop_at:
                reached.set()
                killed.wait(120)
            return server.usual(request)

        server.script, first = script, len(server.requests)
        with subprocess.Popen(command("study", path, "--no-pilot"), stderr=subprocess.DEVNULL) as process:
            try:
                assert reached.wait(180)
            finally:
                process.kill()
        killed.set()
        until(lambda: not server.in_flight)
        assert not answered & {(r.body["model"], r.text) for r in server.requests[first:]}
        [status] = study_store.list_studies()
        assert status.state == "interrupted"
        assert "interrupted" in states(status)
        assert status.requests >= len(server.requests)
        exchanges = [
            (i, e) for i in store.list_runs(recorded=False) for e in store.exchanges(store.load_run(i.id).info.id)
        ]
        answered = {(i.request.model.partition(":")[2], e.prompt.messages[-1].content) for i, e in exchanges}

    server.script, first = server.usual, len(server.requests)
    for file in shared_cache.glob("replies-*"):
        file.unlink()
    done = subprocess.run(command("study", "--continue", status.id, "--json"), capture_output=True, check=True)
    assert [run["state"] for run in json.loads(done.stdout)["runs"]] == ["done"] * 6
    assert len(server.requests) - first == 48 - len(exchanges)
    # Three kills, each with at most two requests out for each of two models.
    assert len(server.requests) <= 48 + 3 * 4


def test_the_command_lists_departures_and_reports_a_pause_as_one_document(server):
    arguments = ["study", "--preset", "medg-krp", "--model", "openai:a", "--max-requests", 8, "--json"]
    result = subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", check=False)
    document = json.loads(result.stdout)
    assert (result.returncode, document["state"], len(server.requests)) == (1, "capped", 8)
    assert "raise the cap" in document["error"]
    assert result.stderr.index("Departures from MedG-KRP") < result.stderr.index("Up to 36,394 questions")
