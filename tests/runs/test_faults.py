"""Runs cost money: what was answered survives kills, full disks and other writers."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from medprobe.errors import StorageError
from medprobe.models.registry import open_model
from medprobe.records import Checks, Request
from medprobe.runs import jobs, pipeline, store
from tests.support.chat_server import ChatServer, error
from tests.support.scripted_world import COMMAND, MODEL, UNCHECKED, ever_new, medprobe, question_of, says_yes, script

MEDIUM = ["--size", "medium", "--model", MODEL, *UNCHECKED]
MEDIUM_QUESTIONS = 10 + 21 * 20
NO_CHECKS = Checks("none", reference="none")
KILLS = 8


def wait_until_ended(run_id):
    deadline = time.monotonic() + 300
    while (info := store.activity(run_id).info).state == "running" and time.monotonic() < deadline:
        time.sleep(0.05)
    return info


def assert_whole(run, root, nodes):
    assert (run.info.state, len(run.nodes), len(run.answers)) == ("done", nodes, nodes * (nodes - 1))
    assert all(node.term.text.startswith(root) for node in run.nodes)
    assert all((pair.answer == "yes") == says_yes(pair.cause, pair.effect) for pair in run.answers)


def test_a_killed_run_continues_and_asks_again_only_what_was_in_flight(shared_cache):
    concurrency, answer = 4, script(ever_new)
    kill_at, reached = [0], threading.Event()

    def reply(request):
        if request.number >= kill_at[0]:
            reached.set()
        return answer(request)

    with ChatServer(reply, latency=0.01) as server:
        command = ["graph", "gout", *MEDIUM, "--concurrency", str(concurrency)]
        for step in [1, 4, *random.Random(0).choices(range(5, 40), k=KILLS - 2)]:
            kill_at[0] = len(server.requests) + step
            reached.clear()
            process = subprocess.Popen([*COMMAND, *command], env=os.environ | server.env, stdout=subprocess.DEVNULL)
            assert reached.wait(120)
            process.kill()
            process.wait()
            [info] = store.list_runs(recorded=False)
            assert store.load_run(info.id).info.state == info.state == "interrupted"
            for path in shared_cache.glob("replies-*"):
                path.unlink()
        assert medprobe(*command, env=server.env)[0] == 0
    assert_whole(store.load_run(info.id), "gout", 21)
    assert len({question_of(request) for request in server.requests}) == MEDIUM_QUESTIONS
    assert len(server.requests) <= MEDIUM_QUESTIONS + KILLS * concurrency


def test_a_job_can_be_stopped_and_continued_without_asking_anything_twice(monkeypatch):
    with ChatServer(script(ever_new), latency=0.05) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        request = Request("graph", MODEL, "gout", 2, 2)
        run_id = jobs.start_run(request, NO_CHECKS)
        assert jobs.start_run(request, NO_CHECKS) == run_id
        jobs.stop_run(run_id)
        assert wait_until_ended(run_id).state == "stopped"
        answered = {exchange.key for exchange in store.exchanges(run_id)}
        assert len(answered) < MEDIUM_QUESTIONS
        server.latency = 0
        wait_until_ended(jobs.continue_run(run_id))
    assert_whole(store.load_run(run_id), "gout", 21)
    asked = Counter("\t".join(question_of(request)) for request in server.requests)
    assert all(asked[key] == 1 for key in answered)


def test_an_empty_account_fails_the_run_resumably():
    answer, funded = script(ever_new), []

    def reply(request):
        return answer(request) if funded or request.number < 20 else error(429, "No credit", "insufficient_quota")

    with ChatServer(reply) as server:
        command = ["graph", "gout", "--size", "quick", "--model", MODEL, *UNCHECKED, "--concurrency", "1"]
        assert (medprobe(*command, env=server.env)[0], len(server.requests)) == (1, 21)
        [info] = store.list_runs(recorded=False)
        assert (info.state, len(store.load_run(info.id).answers)) == ("failed", 18)
        funded.append(True)
        assert medprobe("runs", "continue", info.id, env=server.env)[0] == 0
    assert len(server.requests) == 44 + 1
    assert_whole(store.load_run(info.id), "gout", 7)


def test_two_commands_and_ten_jobs_write_at_once(monkeypatch):
    with ChatServer(script(ever_new), latency=0.02) as server, ThreadPoolExecutor() as pool:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        commands = {root: pool.submit(medprobe, "graph", root, *MEDIUM) for root in ("gout", "acne")}
        while not server.requests and not any(command.done() for command in commands.values()):
            time.sleep(0.02)
        started = {f"job {n}": jobs.start_run(Request("graph", MODEL, f"job {n}", 1, 3), NO_CHECKS) for n in range(10)}
        for root, run_id in started.items():
            wait_until_ended(run_id)
            assert_whole(store.load_run(run_id), root, 7)
        for root, command in commands.items():
            assert_whole(store.load_run(command.result()[1]["run"]), root, 21)
    assert len(server.requests) == 2 * MEDIUM_QUESTIONS + 10 * 44


def test_deleting_the_cache_loses_no_run(tmp_path, shared_cache, monkeypatch):
    with ChatServer(script(ever_new)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        model = open_model(MODEL)
        run = pipeline.execute(pipeline.open_run(Request("graph", MODEL, "gout", 1, 3), NO_CHECKS, model), model)
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "emptied"))
    assert store.load_run(run.info.id).claims == run.claims
    assert len(store.exchanges(run.info.id)) == 44


def test_a_store_from_a_newer_version_is_refused_untouched(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "runs.sqlite")) as connection:
        connection.executescript("CREATE TABLE future (x); PRAGMA user_version = 99")
    before = (home / "runs.sqlite").read_bytes()
    status, document, _ = medprobe("runs")
    assert (status, "newer medprobe" in document["error"]) == (1, True)
    assert (home / "runs.sqlite").read_bytes() == before


def test_a_damaged_store_is_named_and_left_alone(home):
    home.mkdir()
    (home / "runs.sqlite").write_bytes(b"not a database " * 100)
    with pytest.raises(StorageError, match=r"runs\.sqlite is damaged"):
        store.list_runs()
    assert (home / "runs.sqlite").read_bytes() == b"not a database " * 100


def test_a_home_that_cannot_be_written_gives_a_clear_error(tmp_path):
    # Permissions do not bind an administrator, but nobody can make a folder inside a file.
    (tmp_path / "file").touch()
    with ChatServer() as server:
        blocked = server.env | {"MEDPROBE_HOME": str(tmp_path / "file" / "home")}
        status, document, _ = medprobe("graph", "gout", *MEDIUM, env=blocked)
    assert (status, server.requests) == (1, [])
    assert "MEDPROBE_HOME" in document["error"]


@pytest.mark.skipif(not shutil.which("prlimit") or sys.platform != "linux", reason="needs Linux's file size limit")
def test_a_full_disk_stops_the_run_clearly_and_it_continues_once_there_is_room(tmp_path):
    with ChatServer(script(ever_new)) as server:
        command = ["graph", "gout", *MEDIUM]
        limited = subprocess.run(
            ["prlimit", "--fsize=400000", *COMMAND, *command],
            env=os.environ | server.env | {"MEDPROBE_CACHE": str(tmp_path / "cache")},
            capture_output=True,
            encoding="utf-8",
        )
        assert (limited.returncode, "Traceback" in limited.stderr) == (1, False)
        assert "disk space" in limited.stderr
        [info] = store.list_runs(recorded=False)
        assert 0 < (kept := len(store.exchanges(info.id))) < MEDIUM_QUESTIONS
        before = len(server.requests)
        medprobe(*command, env=server.env)
    assert len(server.requests) - before == MEDIUM_QUESTIONS - kept
    assert_whole(store.load_run(info.id), "gout", 21)
