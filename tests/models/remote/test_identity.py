"""One model's answers are never stored under another's name."""

import pytest

from medprobe.errors import ModelError
from medprobe.models.cache import cached_replies
from medprobe.models.registry import open_entry
from medprobe.models.remote.identity import same_model
from medprobe.models.saved import model_entry
from medprobe.records import Checks, Request
from medprobe.runs import pipeline, store
from tests.support.chat_server import ChatServer, completion, in_turn

SAME = """
gpt-4o gpt-4o-2024-08-06
gpt-4 gpt-4-0613
gpt-4.1-mini gpt-4.1-mini-2025-04-14
claude-3-5-sonnet-latest claude-3-5-sonnet-20241022
anthropic/claude-3.5-sonnet claude-3-5-sonnet
gemini-2.5-flash models/gemini-2.5-flash-preview-05-20
llama3.2 llama3.2:latest
meta-llama/llama-3.3-70b-instruct:free meta-llama/llama-3.3-70b-instruct
qwen3-8b /home/someone/models/Qwen3-8B-Q4_K_M.gguf
qwen3 C:\\models\\Qwen_Qwen3-30B-A3B-UD-IQ2_XXS-00001-of-00002.gguf
llama-3.1-8b Meta-Llama-3.1-8B-Instruct.Q8_0.gguf
google/gemma-3-4b gemma-3-4b-it-qat
small-1.5b@q4_k_m small-1.5b:2
"""
DIFFERENT = """
gpt-4o gpt-4o-mini-2024-07-18
gpt-4 gpt-4o
gpt-4o-2024-05-13 gpt-4o-2024-08-06
llama-3.1-8b Llama-3.1-70B-Instruct-Q4_K_M.gguf
llama-3.1-8b llama-3.2-8b
llama-8b DeepSeek-R1-Distill-Llama-8B.gguf
gemma-3-4b medgemma-4b-it
qwen2.5-7b qwen2.5-coder-7b
qwen3-4b@q8_0 qwen3-4b@q4_k_m
deepseek-v2 deepseek-v3
mistral-7b-instruct-v0.1 mistral-7b-instruct-v0.3
"""


@pytest.fixture(autouse=True)
def short_pauses_and_own_cache():
    """Whole runs use the shared cache, in which the vocabularies are indexed."""


def test_spellings_of_one_model_match_and_its_relatives_do_not():
    for table, expected in ((SAME, True), (DIFFERENT, False)):
        pairs = [line.split() for line in table.strip().splitlines()]
        assert [pair for pair in pairs if {same_model(*pair), same_model(*pair[::-1])} != {expected}] == []


def draw(server, backend, name):
    model = open_entry(model_entry(backend, name, server.url), keys={server.url: "none"})
    request = Request("graph", concept="Asthma", depth=1, refine=False)
    return model, pipeline.execute(pipeline.open_run(request, Checks("none", reference="none"), model), model)


@pytest.mark.parametrize("backend", ["lmstudio", "llamacpp"])
def test_a_server_with_another_model_loaded_halts_and_continues_with_the_right_one(backend):
    with ChatServer(in_turn(completion("[Wrong]", model="/home/someone/gemma-3-4b.gguf"))) as server:
        with pytest.raises(ModelError, match=r"answers with gemma-3-4b\.gguf, not qwen3-8b"):
            draw(server, backend, "qwen3-8b")
        server.script = in_turn(completion("[Smoking]", model="Qwen3-8B-Q4_K_M.gguf"))
        _, run = draw(server, backend, "qwen3-8b")
    assert ([node.term.text for node in run.nodes], run.info.warnings) == (["Asthma", "Smoking"], [])
    assert run.info.versions["model"].endswith("answered by Qwen3-8B-Q4_K_M.gguf")


@pytest.mark.parametrize(("backend", "warns"), [("openai", True), ("azure", False)])
def test_elsewhere_another_model_is_stored_with_a_warning_and_not_cached(backend, warns):
    with ChatServer(in_turn(completion("[Smoking]", model="gpt-4o-mini"))) as server:
        model, run = draw(server, backend, "gpt-4o")
    exchanges = store.exchanges(run.info.id)
    assert {exchange.reply.model for exchange in exchanges} == {"gpt-4o-mini"}
    assert ["gpt-4o-mini answered" in warning for warning in run.info.warnings] == [True] * warns
    assert any(cached_replies(model, [exchange.prompt for exchange in exchanges], 1)) != warns


def test_a_change_of_model_within_a_run_is_said():
    with ChatServer(in_turn(*(completion("[Smoking]", model=f"qwen3-{size}") for size in ("4b", "8b")))) as server:
        _, run = draw(server, "lmstudio", "qwen3")
    assert run.info.warnings == ["The server changed models within this run: qwen3-4b, qwen3-8b."]
