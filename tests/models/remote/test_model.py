"""The remote back end against a scripted server: every way in which providers are known to misbehave."""

import contextvars
import json
import socket
import threading
import time
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.errors import InputError, ModelError, Stopped
from medprobe.files.http import retry_after
from medprobe.models.asking import Asker, Question
from medprobe.models.base import Message, Prompt, Reply
from medprobe.models.cache import cached_replies
from medprobe.models.registry import known_models, open_entry, open_model
from medprobe.models.remote import http
from medprobe.models.remote.model import before_request
from medprobe.models.remote.outcomes import Cap, Doubt, Drop, Halt, Server, Wait, outcome_of
from medprobe.models.saved import forget_model, model_entry, save_model
from medprobe.parsing.yes_or_no import verdict
from medprobe.progress import silent
from tests.support.chat_server import HANG_UP, ChatServer, Raw, completion, error, in_turn

KEY = "sk-test-0123456789abcdef"


def prompts(count):
    return [Prompt((Message("system", "Be brief."), Message("user", f"question {n}"))) for n in range(count)]


def model_at(server, concurrency=None, backend="openai", key=None):
    keys = {server.url: key} if key else None
    return open_entry(model_entry(backend, "scripted", server.url), concurrency=concurrency, keys=keys)


def ask(model, count=1, progress=silent):
    replies = dict(model.ask(prompts(count), 1, progress))
    return [replies[index] for index in range(count)]


def test_each_reply_belongs_to_its_prompt_and_records_what_was_sent():
    with ChatServer(lambda request: request.text.upper()) as server:
        replies = ask(model_at(server, 4), 20)
    assert [reply.text for reply in replies] == [f"QUESTION {n}" for n in range(20)]
    assert len(server.requests) == 20
    assert set(server.requests[0].body) == {"model", "messages", "temperature"}
    assert replies[0].sent == {"model": "scripted", "temperature": 0.05}
    assert (replies[0].prompt_tokens, replies[0].reply_tokens) == (20, 5)


def test_exactly_the_chosen_number_of_requests_run_at_once():
    together = threading.Barrier(4, timeout=20)
    with ChatServer(lambda request: str(together.wait()) if request.number else "first") as server:
        ask(model_at(server, 4), 13)
    assert server.most_in_flight == 4


def test_untaken_replies_hold_their_place_and_closing_sends_nothing_more():
    with ChatServer() as server:
        replies = model_at(server, 4).ask(prompts(100), 1, silent)
        for taken in range(10):
            next(replies)
            time.sleep(0.02)
            assert len(server.requests) <= taken + 4
        replies.close()
        time.sleep(0.2)
    assert len(server.requests) <= 9 + 4


def test_a_cap_counts_resends_and_keeps_the_replies_in_flight():
    allowed, replies = list(range(7)), []

    def spend():
        if not allowed:
            raise Stopped
        allowed.pop()

    def capped():
        before_request.set(spend)
        for reply in model_at(server, 4).ask(prompts(30), 1, silent):
            replies.append(reply)

    with ChatServer(in_turn("[yes]", error(429, "Slow down"), "[yes]"), latency=0.02) as server, pytest.raises(Stopped):
        contextvars.copy_context().run(capped)
    assert (len(server.requests), len(replies)) == (7, 6)


def test_a_silent_server_can_be_stopped():
    release = threading.Event()

    def stop(stage, done, total):
        raise Stopped

    with ChatServer(lambda request: str(release.wait(20))) as server:
        with pytest.raises(Stopped):
            ask(model_at(server), progress=stop)
        release.set()


def test_a_rate_limit_is_waited_out_in_sight_and_costs_no_attempt():
    limited = error(429, "Slow down", "rate_limit_exceeded")
    stages = []
    script = in_turn(error(429, "Slow down", headers={"Retry-After": "1"}), *[limited] * 8, "[yes]")
    with ChatServer(script) as server:
        replies = ask(model_at(server), 3, lambda stage, done, total: stages.append(stage))
    assert [reply.text for reply in replies] == ["[yes]"] * 3
    assert server.requests[1].time - server.requests[0].time >= 1
    assert any("rate limit" in stage for stage in stages)


def test_a_server_that_takes_two_at_a_time_is_soon_asked_less():
    def two_at_a_time(request):
        return error(429, "Too many") if server.in_flight > 2 else "[yes]"

    with ChatServer(two_at_a_time, latency=0.01) as server:
        assert {reply.finish for reply in ask(model_at(server, 16), 60)} == {"stop"}
    assert len(server.requests) < 180


def test_retry_after_in_every_form():
    assert retry_after({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert retry_after({"retry-after": formatdate(time.time() + 300, usegmt=True)}) == pytest.approx(300, abs=30)
    assert [retry_after({"retry-after": text}) for text in ("soon", "nan", "-3")] == [None, None, 0]


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (error(429, "You exceeded your current quota", "insufficient_quota"), "no credit"),
        (error(402, "Payment required"), "no credit"),
        (error(200, "Payment required", 402), "no credit"),
        (error(400, "Your credit balance is too low"), "no credit"),
        (error(400, "You have reached your specified API usage limits. Back on 1 May."), "spending limit.*1 May"),
        (error(429, "Your prepayment credits are depleted. Please top up.", 429), "no credit"),
        (error(402, "This request requires more credits, but can only afford 222."), "no credit"),
        (
            error(400, "Provider returned error", metadata={"raw": '{"error": {"message": "Out of credit"}}'}),
            "no credit",
        ),
        (error(400, "Provider returned error", metadata={"raw": f"Wrong region for {KEY}"}), "Wrong region"),
        (error(404, "No endpoints found matching your data policy"), "your data policy"),
        (Raw("This route needs a project", 404), "needs a project"),
        (error(401, f"Incorrect API key provided: {KEY}"), "refused the API key"),
        (Raw(json.dumps([{"error": {"code": 400, "message": "API key not valid."}}]), 400), "refused the API key"),
        (error(404, "model 'scripted' not found"), "no model named scripted"),
        (error(400, "scripted is not a valid model ID"), "no model named scripted"),
        (Raw("<html>Not found</html>", 404), "address ends like /v1"),
        (Raw("", 307, {"Location": "/elsewhere"}), "redirects"),
        (error(403, f"Region not supported for {KEY}"), "Region not supported"),
        (error(429, "Daily limit", headers={"Retry-After": "40000"}), "continue later"),
    ],
)
def test_a_hopeless_request_halts_at_once_with_one_sentence(response, words):
    with ChatServer(in_turn(response)) as server, pytest.raises(ModelError, match=words) as raised:
        ask(model_at(server, 1, key=KEY), 30)
    assert len(server.requests) == 1
    assert KEY not in str(raised.value)
    assert ". " not in str(raised.value)


def test_a_run_continues_after_an_empty_account_without_asking_twice():
    def read(reply):
        return verdict(reply.text)

    questions = [Question(str(n), prompt, read) for n, prompt in enumerate(prompts(30))]
    with ChatServer(in_turn(*["[yes]"] * 12, error(429, "No funds", "insufficient_quota"))) as server:
        asker = Asker(model_at(server, 4))
        with pytest.raises(ModelError):
            asker.ask(questions, "Asking")
        before, server.script = len(server.requests), in_turn("[yes]")
        assert set(asker.ask(questions, "Asking").values()) == {"yes"}
    assert len(server.requests) - before == 18


def test_an_unreachable_server_gives_one_sentence():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        model = open_entry(model_entry("vllm", "any", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"))
        with pytest.raises(ModelError, match="Cannot reach the model server"):
            ask(model)


def test_a_server_that_never_answers_times_out(monkeypatch):
    monkeypatch.setattr(http, "REPLY_SECONDS", 0.1)
    with ChatServer(latency=2) as server, pytest.raises(ModelError, match="did not answer in time"):
        ask(model_at(server))


def test_rejected_settings_are_adapted_once_and_recorded():
    def strict(request):
        if "temperature" in request.body:
            return error(400, "Only the default (1) value is supported", "unsupported_value", param="temperature")
        return error(400, "System role not supported") if len(request.body["messages"]) > 1 else request.text

    with ChatServer(strict) as server:
        model = model_at(server, 1)
        replies = ask(model, 10)
    assert len(server.requests) == 12
    assert replies[3].text == "Be brief.\n\nquestion 3"
    assert replies[3].sent == {"model": "scripted", "dropped": ["system", "temperature"]}
    assert ["temperature" in warning for warning in model.warnings] == [True, False]


@pytest.mark.parametrize(
    "response",
    [
        completion("[yes]", reasoning_content="Perhaps [no]."),
        completion("[yes]", reasoning="Perhaps [no]."),
        completion("<think>Perhaps [no].</think>\n[yes]"),
        completion("Perhaps [no].</think>[yes]", finish=None),
        completion([{"type": "text", "text": "[yes]"}], finish="eos", reasoning="Perhaps [no]."),
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(response):
    with ChatServer(in_turn(response)) as server:
        [reply] = ask(model_at(server))
    assert (reply.text, reply.reasoning, reply.finish) == ("[yes]", "Perhaps [no].", "stop")


@pytest.mark.parametrize(
    ("response", "finish"),
    [
        (completion(None), "empty"),
        (completion("<think>It may be [no]"), "empty"),
        (completion("[no] is likely, but", "length"), "length"),
        (completion("", "length"), "length"),
        (completion("No.", "content_filter"), "filtered"),
        (completion(None, refusal="No."), "refused"),
        (completion("[no]", "error"), "error"),
        (error(400, "The prompt was filtered", "content_filter"), "filtered"),
        (error(403, "Your input was flagged by moderation", 403), "filtered"),
        (error(400, "No.", "context_length_exceeded"), "error"),
        (error(200, "Provider says [no]", 502), "error"),
        (Raw("<html>[no]</html>", headers={"Content-Type": "text/html"}), "error"),
        (Raw(completion("[no]").body[:-30]), "error"),
        (Raw('{"choices": []}'), "error"),
    ],
)
def test_what_is_not_an_answer_is_unanswered_after_three_attempts_and_never_cached(response, finish):
    seen = []

    def read(reply):
        seen.append(reply.finish)
        return verdict(reply.text) if reply.finish == "stop" else None

    questions = [Question(str(n), prompt, read) for n, prompt in enumerate(prompts(2))]
    with ChatServer(in_turn("[yes]", response)) as server:
        model = model_at(server, 1)
        assert Asker(model).ask(questions, "Asking") == {"0": "yes", "1": None}
    assert seen == ["stop", finish, finish, finish]
    assert [reply is not None for reply in cached_replies(model, prompts(2), 1)] == [True, False]


def test_an_address_that_only_serves_web_pages_halts():
    with ChatServer(in_turn(Raw("<html>Sign in</html>"))) as server, pytest.raises(ModelError, match="web page"):
        ask(model_at(server), 50)


@pytest.mark.parametrize("fault", [error(500, "Oops"), error(503, "Queue full"), error(408, "Late"), HANG_UP])
def test_a_passing_fault_is_retried_and_a_lasting_one_halts(fault):
    with ChatServer(in_turn("[yes]", fault, fault, "[yes]")) as server:
        model = model_at(server, 1)
        assert {reply.finish for reply in ask(model, 4)} == {"stop"}
        server.script = in_turn(fault)
        with pytest.raises(ModelError, match="keeps failing"):
            next(model.ask(prompts(50)[4:], 1, silent))


@pytest.mark.parametrize("broken", ["question 2", "question 5"])
def test_one_prompt_that_breaks_the_server_does_not_halt_the_rest(broken):
    questions = [Question(str(n), prompt, lambda reply: verdict(reply.text)) for n, prompt in enumerate(prompts(6))]
    with ChatServer(lambda request: error(500, "Oops") if request.text == broken else "[yes]") as server:
        answers = Asker(model_at(server, 1)).ask(questions, "Asking")
    assert [key for key, answer in answers.items() if answer is None] == [broken[-1]]


def test_ollama_is_asked_one_at_a_time_and_warns_near_its_context():
    with ChatServer(latency=0.01) as server:
        model = model_at(server, backend="ollama")
        ask(model, 6)
        assert (server.most_in_flight, model.warnings) == (1, [])
        list(model.ask([Prompt((Message("user", "word " * 3000),))], 1, silent))
    assert "OLLAMA_CONTEXT_LENGTH" in model.warnings[0]


def test_credentials_of_the_environment_go_only_to_the_address_configured_with_them(monkeypatch):
    with ChatServer() as configured, ChatServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", configured.url + "/")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_ADMIN_KEY", "secret-admin")
        monkeypatch.setenv("OPENAI_ORG_ID", "secret-organisation")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-gateway")
        monkeypatch.setenv("VLLM_BASE_URL", other.url)
        ask(open_model("openai:scripted", keys={other.url: "typed-for-the-other"}))
        ask(model_at(other))
        ask(open_model("vllm:scripted"))
        ask(model_at(other, key="typed-for-the-other"))
    assert configured.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert configured.requests[0].headers["x-gateway"] == "secret-gateway"
    sent = [request.headers for request in other.requests]
    assert [headers.get("authorization") for headers in sent] == [None, None, "Bearer typed-for-the-other"]
    assert "secret" not in str(sent)


def test_an_echoed_key_is_removed_from_replies():
    with ChatServer(in_turn(f"I saw {KEY}", error(200, f"Bad {KEY}"))) as server:
        model = model_at(server, 1, key=KEY)
        assert KEY not in repr([ask(model, 2), vars(model)])


def test_a_loopback_server_is_not_reached_through_the_proxy(monkeypatch):
    with ChatServer() as server, ChatServer() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("NO_PROXY", "")
        assert ask(model_at(server))[0].text == "[yes]"


def test_a_saved_model_keeps_its_address_and_lists_its_server():
    with ChatServer(models=("b", "a")) as server:
        entry = model_entry("openai", "a", server.url + "/chat/completions")
        save_model(entry)
        model = open_model(known_models()[-1])
        assert (model.endpoint, model.offered_models(), ask(model)[0].text) == (server.url, ["a", "b"], "[yes]")
    forget_model(entry.name)
    assert entry.name not in known_models()
    with pytest.raises(InputError, match="not among your models"):
        open_model(entry.name)
    assert open_model("lmstudio:small-1.5b@q4_k_m").name == "lmstudio:small-1.5b@q4_k_m"


@pytest.mark.parametrize("name", ["gpt-4", "", "openai:", "nowhere:x", "azure:deployment", "openai:a\nb"])
def test_bad_model_names_are_refused(name):
    with pytest.raises(InputError):
        open_model(name)


@pytest.mark.parametrize("address", ["localhost:80", "file:///x", "http://u:secret@h/v1", "http://h/?key=secret"])
def test_bad_addresses_are_refused_without_being_repeated(address):
    with pytest.raises(InputError) as raised:
        model_entry("openai", "x", address)
    assert "secret" not in str(raised.value)


FIELDS = """choices message content error code usage prompt_tokens finish_reason refusal reasoning detail type text
metadata raw model"""
DOCUMENTS = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["\ud800", "stop", "text", "429", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(DOCUMENTS, DOCUMENTS, st.sampled_from([200, 200, 400, 429, 500]))
def test_any_response_has_an_outcome_that_can_be_stored(outer, inner, status):
    for document in (outer, {"choices": [{"message": {"content": inner}}], "usage": outer}, {"error": inner}):
        response = http.Response(status, json.dumps(document))
        outcome = outcome_of(response, {"messages": []}, Server("here", "m", None, "advice"), has_answered=True)
        assert isinstance(outcome, Reply | Wait | Drop | Cap | Doubt | Halt)
        if isinstance(outcome, Reply):
            assert (outcome.text + outcome.reasoning).encode("utf-8") or outcome.finish != "stop"
