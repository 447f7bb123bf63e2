"""What particular providers do otherwise, and replies that never end."""

import json
import threading
from dataclasses import replace

import pytest

from medprobe.errors import InputError, MedprobeError, Stopped
from medprobe.models.asking import Asker, Question
from medprobe.models.base import Message, Prompt
from medprobe.models.registry import open_model
from medprobe.models.remote import http
from medprobe.models.remote import model as remote
from medprobe.models.remote.presets import PRESETS
from medprobe.parsing.yes_or_no import verdict
from medprobe.probes.graph.run import probe_graph
from medprobe.probes.prompts import prompt_set
from medprobe.progress import silent
from tests.models.remote.test_model import KEY, ask, model_at, prompts
from tests.support.browser import free_port
from tests.support.chat_server import ChatServer, Raw, completion, error, in_turn


def questions(count):
    return [Question(str(n), prompt, lambda reply: verdict(reply.text)) for n, prompt in enumerate(prompts(count))]


def test_anthropic_lists_its_models_with_headers_of_its_own():
    with ChatServer() as server:
        for backend in ("anthropic", "openai"):
            assert model_at(server, backend=backend, key=KEY).offered_models() == ["scripted"]
    sent = [(headers.get("x-api-key"), headers.get("anthropic-version")) for headers in server.listings]
    assert sent == [(KEY, "2023-06-01"), (None, None)]


def test_azure_asks_for_the_deployment_instead_of_listing_models():
    with ChatServer() as server, pytest.raises(InputError, match="name of your deployment"):
        model_at(server, backend="azure", key=KEY).offered_models()


def test_credit_for_less_than_the_longest_reply_is_used_under_a_limit():
    def openrouter(request):
        wanted = request.body.get("max_tokens", 65_536)
        return "[yes]" if wanted <= 30_000 else error(402, f"You requested up to {wanted}, but can only afford 30000.")

    with ChatServer(openrouter) as server:
        model = model_at(server, 1, "openrouter", KEY)
        replies = ask(model, 3)
    assert [(reply.text, reply.sent["max_tokens"]) for reply in replies] == [("[yes]", 15_000)] * 3
    assert (len(server.requests), len(model.warnings)) == (4, 1)


def test_hidden_thought_that_only_the_total_counts_is_paid_for():
    document = json.loads(completion("[yes]").body)
    document["usage"]["total_tokens"] = 920
    with ChatServer(in_turn(Raw(json.dumps(document)))) as server:
        assert ask(model_at(server))[0].reply_tokens == 900


@pytest.mark.parametrize(
    "form", ["analysis{}assistantfinal{}", "<unused94>thought\n{}<unused95>{}", "<|channel>thought\n{}<channel|>{}"]
)
def test_reasoning_without_the_usual_tags_adds_no_edge(form):
    def script(request):
        if "directly cause" in request.text and "Which concepts" in request.text and "caused by" not in request.text:
            return form.format("Candidates: [Cold air], [Pollen]. Neither will do.", "[Smoking]")
        if "Which concepts" in request.text:
            return form.format("One will do.", "[Wheezing]")
        return form.format("I reply [yes] only for a direct link.", "No.")

    with ChatServer(script) as server:
        graph = probe_graph(Asker(model_at(server)), prompt_set("chat"), "Asthma", depth=1, fanout=3)
    assert graph.expansion_edges + graph.refinement_edges == [("Smoking", "Asthma"), ("Asthma", "Wheezing")]
    assert {answer for answer, _ in graph.answers.values()} == {"no"}


@pytest.mark.parametrize(
    "endless",
    [Raw(" ", endless=0.05), Raw(" " * 2**20, endless=0), Raw(" " * 2**20, 500, endless=0)],
)
def test_a_reply_without_end_is_read_once_and_leaves_that_question_unanswered(monkeypatch, endless):
    monkeypatch.setattr(http, "REPLY_SECONDS", 1.0 if endless.endless else 60)
    with ChatServer(lambda request: endless if request.text == "question 0" else "[yes]") as server:
        asker = Asker(model_at(server, 1))
        for _ in range(2):
            assert asker.ask(questions(3), "Asking") == {"0": None, "1": "yes", "2": "yes"}
    assert [request.text for request in server.requests].count("question 0") == 1


def test_the_only_open_question_may_defeat_a_gateway_without_halting_every_continuation():
    with ChatServer(lambda request: error(504, "Late") if request.text == "question 0" else "[yes]") as server:
        assert Asker(model_at(server, 1)).ask(questions(1), "Asking") == {"0": None}


@pytest.mark.parametrize("when", ["at a reply", "while waiting", "long before the replies"])
def test_stop_then_continue_pays_for_no_reply_twice(monkeypatch, when):
    stopped, continued, held = threading.Event(), threading.Event(), threading.Semaphore(0)
    late = when == "long before the replies"
    monkeypatch.setattr(remote, "_GRACE_SECONDS", 0.0 if late else 20.0)

    def script(request):
        if request.number >= 2:
            held.release()
            (continued if late else stopped).wait(20)
        return "[yes]"

    def stop(stage, done, total):
        if done == 2 and (when == "at a reply" or server.in_flight == 4):
            assert stopped.is_set() or held.acquire(timeout=20)
            stopped.set()
            raise Stopped

    with ChatServer(script) as server:
        asker = Asker(model_at(server, 4), progress=stop)
        with pytest.raises(Stopped):
            asker.ask(questions(12), "Asking")
        stored = sum(len(asker.journal.replies(each.key, each.prompt)) for each in questions(12))
        assert stored == (2 if late else len(server.requests)) < 12
        threading.Timer(0.2, continued.set).start()
        answers = Asker(model_at(server, 4), asker.journal, progress=silent).ask(questions(12), "Asking")
    assert (set(answers.values()), len(server.requests)) == ({"yes"}, 12)


def test_an_unreachable_llama_cpp_is_told_its_older_port(monkeypatch):
    closed = f"http://127.0.0.1:{free_port()}/v1"
    monkeypatch.setitem(PRESETS, "llamacpp", replace(PRESETS["llamacpp"], default_address=closed))
    with pytest.raises(MedprobeError, match=r"Cannot reach .* listen on port 8080"):
        list(open_model("llamacpp:any").ask([Prompt((Message("user", "Hello"),))], 1, silent))
