"""A finished result is never lost: not to a left-out option, an outage, a kill, another job or a failed retry."""

import json
import signal
import subprocess
import sys
import threading
import time

import pytest
from typer.testing import CliRunner

import medprobe
from medprobe.cli.app import build_app
from medprobe.errors import InputError, ModelError
from medprobe.literature.corpus.catalogue import delete_corpus
from medprobe.literature.pubmed import http, pace
from medprobe.models.registry import open_model
from medprobe.records import Checks, Request
from medprobe.report.exports.formats import import_file
from medprobe.runs import jobs, pipeline, store
from medprobe.runs.encoding import to_plain
from medprobe.studies.file import study_from
from medprobe.studies.running import run_study
from medprobe.studies.store import outcomes
from tests.support.chat_server import ChatServer, error
from tests.support.exported_runs import ask, install_sources, reply
from tests.support.pubmed_server import Fault, Paper, pubmed_server
from tests.support.scripted_world import COMMAND, MODEL, question_of

CLAIMS = "cause,effect\nsmoking,asthma\nasthma,wheezing\n"
CORPUS_COUNTS, PUBMED_COUNTS = [3, 1], [1, 2]
PAPERS = [
    Paper(1, 2016, "Smoking and asthma"),
    Paper(2, 2016, "Asthma with wheezing"),
    Paper(3, 2021, "Wheezing, asthma"),
]
ASTHMA = Request("graph", MODEL, "Asthma", 1, 3)


def command(*arguments):
    result = CliRunner().invoke(build_app(), [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def counts(run):
    claims = run["claims"] if isinstance(run, dict) else to_plain(run.claims)
    return [claim["literature"]["count"] for claim in claims]


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(run_id):
    until(lambda: store.activity(run_id).info.state != "running")
    return store.load_run(run_id)


@pytest.fixture(autouse=True)
def sources(home, tmp_path):
    install_sources(tmp_path)


@pytest.fixture
def claims_file(tmp_path):
    (path := tmp_path / "claims.csv").write_text(CLAIMS)
    return path


@pytest.fixture
def whole(claims_file):
    """A finished run that was checked against the local corpus."""
    run = store.load_run(command("verify", claims_file, "--literature", "invented", "--reference", "invented")["run"])
    assert counts(run) == CORPUS_COUNTS
    return run


@pytest.fixture
def pubmed(monkeypatch):
    monkeypatch.setattr(pace, "_REST_SECONDS", 0.0)
    monkeypatch.setattr(http, "RETRY_SECONDS", 0.0)
    with pubmed_server(PAPERS, monkeypatch) as server:
        yield server


@pytest.fixture
def chat(monkeypatch):
    with ChatServer(reply) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def test_options_left_out_of_a_repeated_command_stay(whole, claims_file):
    first = command("verify", claims_file, "--periods", "2015-2022", "--literal")
    again = command("verify", claims_file)
    assert (again["run"], again["checks"], again["claims"]) == (whole.info.id, first["checks"], first["claims"])
    assert (counts(again), again["checks"]["reference"], again["checks"]["literal"]) == (
        CORPUS_COUNTS,
        "invented",
        True,
    )
    assert command("verify", claims_file, "--synonyms")["checks"] == again["checks"] | {"literal": False}


def test_options_left_out_of_a_stored_request_stay_on_the_pages_and_in_the_api(chat):
    first = ask("graph", concept="Asthma", depth=1, fanout=3)
    drawn_again = ended(jobs.start_run(ASTHMA, Checks()))
    assert (drawn_again.info.checks, drawn_again.claims) == (first.info.checks, first.claims)
    called_again = medprobe.probe_graph("Asthma", model=MODEL, size="quick")
    assert store.load_run(called_again.id).claims == first.claims
    assert 3 in counts(first)
    assert len(store.finished_checks(first.info.id)) == 1


def test_a_stored_request_still_opens_after_its_corpus_was_removed(whole, claims_file):
    delete_corpus("invented")
    again = command("verify", claims_file)
    assert counts(again) == CORPUS_COUNTS
    assert "could not be checked again" in again["warnings"][-1]
    with pytest.raises(InputError, match="invented"):
        pipeline.recheck(whole.info.id, {})
    assert store.load_run(whole.info.id) == whole


def test_earlier_checks_stay_reachable_with_their_options_and_versions(whole, pubmed, tmp_path, monkeypatch):
    run_id = whole.info.id
    assert counts(command("check", run_id, "--literature", "pubmed")) == PUBMED_COUNTS
    first, second = command("runs", "checks", run_id)["checks"]
    assert [(each["check"], each["shown"], each["checks"]["literature"]) for each in (first, second)] == [
        (1, False, "invented"),
        (2, True, "pubmed"),
    ]
    assert (first["versions"], second["versions"]["literature"][:6]) == (whole.info.versions, "PubMed")
    assert counts(command("runs", "show", run_id, "--check", 1)) == CORPUS_COUNTS
    assert list(medprobe.load_run(run_id, check=1).claims["literature_count"]) == CORPUS_COUNTS
    command("export", run_id, "--check", 1, "--output", tmp_path / "first.json")
    assert counts(json.loads((tmp_path / "first.json").read_bytes())) == CORPUS_COUNTS
    with pytest.raises(InputError, match="no check 3"):
        store.load_run(run_id, 3)

    command("export", run_id, "--format", "bundle", "--output", tmp_path / "run.medprobe")
    assert not import_file(tmp_path / "run.medprobe").is_new
    monkeypatch.setenv("MEDPROBE_HOME", str(tmp_path / "elsewhere"))
    import_file(tmp_path / "run.medprobe")
    assert (store.load_run(run_id, 1), counts(store.load_run(run_id))) == (whole, PUBMED_COUNTS)
    store.delete_run(run_id)
    import_file(tmp_path / "run.medprobe")
    assert len(store.finished_checks(run_id)) == 2


@pytest.mark.parametrize("failing", ["", "2015:2019"], ids=["every request", "one period"])
def test_an_outage_of_pubmed_leaves_the_result_on_show(whole, pubmed, failing):
    run_id = whole.info.id
    pubmed.fault_for = lambda asked: Fault(503) if failing in asked["term"] else None
    assert "keeps its earlier result" in command("check", run_id, "--literature", "pubmed")["warnings"][-1]
    assert store.load_run(run_id) == whole
    assert [info.state for info in store.list_runs(recorded=False)] == ["done"]
    unfinished = command("runs", "checks", run_id)["unfinished"]
    assert (unfinished["state"], "503" in unfinished["message"]) == ("failed", True)

    pubmed.fault_for = lambda _: None
    assert counts(command("runs", "continue", run_id)) == counts(store.load_run(run_id)) == PUBMED_COUNTS
    assert (store.load_run(run_id, 1), store.load_draft(run_id)) == (whole, None)


def test_a_query_that_pubmed_will_never_take_does_not_hold_back_the_rest(whole, pubmed):
    pubmed.fault_for = lambda asked: Fault(414) if "wheezing" in asked["term"].lower() else None
    command("check", whole.info.id, "--literature", "pubmed")
    assert counts(store.load_run(whole.info.id)) == [1, None]


def test_a_failed_check_does_not_change_the_options_to_repeat(whole, pubmed):
    pubmed.fault_for = lambda _: Fault(503)
    command("check", whole.info.id, "--literature", "pubmed")
    pubmed.received.clear()
    assert counts(command("check", whole.info.id)) == CORPUS_COUNTS
    assert (pubmed.received, store.load_draft(whole.info.id)) == ([], None)


@pytest.fixture
def second_claim_waits(pubmed):
    """PubMed answers about the first claim, and about the second only once this event is set."""
    release = threading.Event()

    def hold_back(asked):
        if "wheezing" in asked["term"].lower():
            release.wait(120)

    pubmed.fault_for = hold_back
    yield release
    release.set()


def first_claim_arrived(run_id):
    return (draft := store.load_draft(run_id)) and counts(draft) == [PUBMED_COUNTS[0], None]


def test_a_running_check_shows_claim_by_claim_beside_the_whole_one_and_can_be_stopped(whole, second_claim_waits):
    run_id = jobs.start_check(whole.info.id, {"literature": "pubmed"})
    until(lambda: first_claim_arrived(run_id))
    activity = store.activity(run_id)
    assert (activity.info.state, activity.draft.state, activity.draft.checks.literature) == (
        "running",
        "running",
        "pubmed",
    )
    assert store.load_run(run_id) == whole
    jobs.stop_run(run_id)
    assert ended(run_id) == whole
    assert store.activity(run_id).draft.state == "stopped"
    store.discard_draft(run_id)
    assert (store.activity(run_id).draft, store.load_run(run_id)) == (None, whole)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("how", "state"), [("kill", "interrupted"), ("ctrl+c", "stopped"), ("runs stop", "stopped")])
def test_a_check_that_is_ended_in_another_process_loses_nothing_and_continues(whole, second_claim_waits, how, state):
    run_id = whole.info.id
    # Python ignores Ctrl+C if the process that started it did.
    with subprocess.Popen(
        [*COMMAND, "check", run_id, "--literature", "pubmed"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        until(lambda: first_claim_arrived(run_id))
        assert command("runs", "show", run_id)["state"] == "running"
        if how == "runs stop":
            CliRunner().invoke(build_app(), ["runs", "stop", run_id])
        else:
            process.send_signal(signal.SIGKILL if how == "kill" else signal.SIGINT)
    assert (store.load_run(run_id), store.activity(run_id).info) == (whole, whole.info)
    assert store.activity(run_id).draft.state == store.load_draft(run_id).info.state == state
    second_claim_waits.set()
    assert counts(ended(jobs.continue_run(run_id))) == PUBMED_COUNTS


def test_a_check_that_was_opened_while_the_graph_grew_checks_the_finished_graph(chat):
    release = threading.Event()
    chat.script = lambda request: (question_of(request)[0] != "edge" or release.wait(120)) and reply(request)
    run_id = jobs.start_run(ASTHMA, {"literature": "invented", "reference": "none"})
    until(lambda: store.load_run(run_id).claims)
    opened = pipeline.open_for_check(run_id, {"reference": "invented"})
    release.set()
    grown = ended(run_id)
    assert len(opened.claims) < len(grown.claims)
    # A change that another job made meanwhile stays too.
    pipeline.recheck(run_id, {"periods": "2015-2022"})

    pipeline.execute(opened, None)
    checked = store.load_run(run_id)
    assert (checked.info.state, checked.answers, counts(checked)) == ("done", grown.answers, counts(grown))
    assert checked.info.checks == Checks("invented", "2015-2022", reference="invented", others={"reader": None})


def test_a_failed_retry_leaves_the_run_finished_and_can_be_continued(chat):
    question = ("edge", "Wheezing", "Smoking")
    chat.script = lambda request: "Hard to say." if question_of(request) == question else reply(request)
    run_id = ask("graph", concept="Asthma", depth=1, fanout=3).info.id
    finished = store.load_run(run_id)
    assert finished.info.summary["unanswered"] == 1

    chat.script = lambda _: error(401, "Wrong key")
    with pytest.raises(ModelError):
        command("graph", "Asthma", "--size", "quick", "--model", MODEL, "--retry-unanswered")
    assert (store.load_run(run_id), store.activity(run_id).info.state) == (finished, "done")

    chat.script = reply
    assert command("runs", "continue", run_id)["summary"]["unanswered"] == 0
    assert store.load_run(run_id, 1) == finished


def test_a_study_does_not_take_an_earlier_result_for_its_own(chat, pubmed):
    model = open_model(MODEL)
    request = Request("graph", MODEL, "Asthma", 1, 3, refine=False)
    earlier = pipeline.execute(pipeline.open_run(request, {"literature": "invented", "literal": True}, model), model)
    design = {"models": [MODEL], "concepts": ["Asthma"], "size": "quick", "refine": False, "literature": "pubmed"}
    pubmed.fault_for = lambda _: Fault(503)
    status = run_study(study_from(design))
    assert (status.state, [(o.run_id, o.state) for o in outcomes(status)]) == ("failed", [(earlier.info.id, "failed")])
    assert store.load_run(earlier.info.id).claims == earlier.claims

    pubmed.fault_for = lambda _: None
    assert run_study(study_from(design)).state == "done"
    assert store.load_run(earlier.info.id).info.checks == status.study.items[0].checks
