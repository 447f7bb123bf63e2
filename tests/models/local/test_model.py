"""The fast paths of the local back end against plain transformers in float32."""

import threading
import time
from itertools import permutations
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medprobe.errors import ModelError, Stopped
from medprobe.models.asking import Asker
from medprobe.models.base import Message, Prompt
from medprobe.models.local import files, int8
from medprobe.models.local import model as local
from medprobe.models.local.model import LocalModel
from medprobe.models.local.tree import Tree, packs, trunk_length
from medprobe.probes.graph.edges import edge_question
from medprobe.probes.prompts import prompt_set
from medprobe.progress import silent
from medprobe.records import Checks, Request
from medprobe.runs import pipeline
from tests.support.plain_model import PlainModel

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAMES = ["smoking", "smoking cessation", "lung cancer", "lung"]


@pytest.fixture(scope="module")
def model():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEDPROBE_ARITHMETIC", "float32")
        tiny = LocalModel(TINY)
        tiny.warm(silent)
        yield tiny


@pytest.fixture(scope="module")
def plain(model):
    return PlainModel(files.installed_folder(TINY))


def ask(model, prompts, seed=1):
    replies = dict(model.ask(prompts, seed, silent))
    return [replies[index] for index in range(len(prompts))]


def edge_prompts(names):
    return [edge_question(prompt_set("small"), *pair).prompt for pair in permutations(names, 2)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=12), st.integers(1, 9))
def test_trees_spell_out_every_sequence_and_hold_each_prefix_once(sequences, most):
    trunk = trunk_length(sequences)
    groups = list(packs(sequences, trunk, most, 5))
    assert [index for group in groups for index in group] == list(range(len(sequences)))
    tree = Tree()
    for sequence in sequences:
        node, spelled = tree.add(sequence[trunk:]), []
        while node >= 0:
            spelled.insert(0, tree.tokens[node])
            assert tree.depths[node] == len(sequence) - trunk - len(spelled)
            node = tree.parents[node]
        assert sequences[0][:trunk] + spelled == sequence
    assert len(tree.tokens) == len({tuple(s[:end]) for s in sequences for end in range(trunk + 1, len(s) + 1)})


def test_shared_prefixes_give_the_probabilities_of_one_pass_a_question(model, plain, monkeypatch):
    monkeypatch.setattr(local, "_PACK_TOKENS", 25)  # several packs, each starting from a remembered prefix
    prompts = edge_prompts(NAMES)
    expected = [plain.yes_probability(prompt) for prompt in prompts]
    assert [reply.probability for reply in ask(model, prompts)] == pytest.approx(expected, abs=1e-4)
    assert max(expected) - min(expected) > 0.01


def test_a_prompt_read_in_parts_scores_the_same(model, plain):
    prompt = Prompt((Message("user", "Note this. " * 100 + "Is water wet?"),), yes_or_no=True)
    assert ask(model, [prompt])[0].probability == pytest.approx(plain.yes_probability(prompt), abs=1e-4)


def test_text_written_together_is_what_generate_writes_alone(model, plain):
    questions = ["What is anemia?", "What is the liver for?", "Name a bone."]
    prompts = [Prompt((Message("user", question),), max_tokens=8, temperature=0) for question in questions]
    replies = ask(model, prompts)
    assert [reply.text for reply in replies] == [plain.write(prompt) for prompt in prompts]
    assert ask(model, prompts[:1])[0].text == replies[0].text
    assert replies[0].finish == "length"


def test_sampling_follows_the_repeat_number(model):
    prompt = Prompt((Message("user", "Name a disease."),), max_tokens=6, temperature=1.5)
    first, again, other = (ask(model, [prompt], seed)[0].text for seed in (1, 1, 2))
    assert first == again != other


def test_two_users_share_one_loaded_model(model):
    prompts, results = edge_prompts(NAMES[:3]), []
    network = next(iter(local._loaded.values()))
    users = [threading.Thread(target=lambda: results.append(ask(LocalModel(TINY), prompts))) for _ in range(2)]
    for user in users:
        user.start()
    for user in users:
        user.join()
    assert [r.probability for r in results[0]] == pytest.approx([r.probability for r in results[1]], abs=1e-4)
    assert list(local._loaded.values()) == [network]


def test_a_real_run_keeps_every_probability_and_its_control(model):
    run = pipeline.open_run(
        Request("graph", concept="Gout", depth=1, fanout=2), Checks("none", reference="none"), model
    )
    run = pipeline.execute(run, model)
    nodes = len(run.nodes)
    assert nodes > 1
    assert len(run.answers) == nodes * (nodes - 1)
    assert all((pair.probability > 0.5) == (pair.answer == "yes") for pair in run.answers)
    assert run.reports["probe"]["control"]["false_yes"]["n"] == 40
    assert "revision" in run.info.versions["model"]
    assert run.info.versions["model"].endswith(f"multiplied in {model.arithmetic}")


def test_a_stop_keeps_the_whole_pack_that_was_computed(model):
    def stop(stage, done, total):
        if done:
            raise Stopped

    questions = [edge_question(prompt_set("small"), *pair) for pair in permutations(NAMES[:3], 2)]
    asker = Asker(model, repeat=time.time_ns(), progress=stop)
    with pytest.raises(Stopped):
        asker.ask(questions, "Asking")
    assert all(asker.journal.replies(question.key, question.prompt) for question in questions)


def test_a_new_process_takes_the_opening_from_disk_and_scores_the_same(model, monkeypatch, tmp_path):
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path))
    prompts, read, scores = edge_prompts(NAMES[:2]), [], []
    with model._network(silent) as network:
        hook = network.model.get_input_embeddings().register_forward_pre_hook(
            lambda _, ids: read.append(ids[0].numel())
        )
    for _ in range(2):
        network._prefixes._remembered.clear()
        read.clear()
        scores.append([reply.probability for reply in ask(model, prompts)])
    hook.remove()
    assert sum(read) < 30 < len(network.encode(prompts)[0])
    assert scores[1] == pytest.approx(scores[0], abs=1e-5)


def test_bfloat16_gives_nearly_the_same_scores_and_the_same_names(model, plain, monkeypatch):
    """Forced, so a processor without it imitates it."""
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", "bfloat16")
    rounding, prompts = LocalModel(TINY), edge_prompts(NAMES[:2])
    replies = ask(rounding, prompts)
    gaps = [abs(reply.probability - plain.yes_probability(p)) for reply, p in zip(replies, prompts, strict=True)]
    assert 1e-5 < max(gaps) < 0.02
    assert {reply.sent["arithmetic"] for reply in replies} == {"bfloat16"}
    turns = ("Name three fruits.", "[apple] [pear] [plum]", "Name three animals.")
    messages = tuple(Message(role, text) for role, text in zip(("user", "assistant", "user"), turns, strict=True))
    listing = Prompt(messages, start="[", max_tokens=7, temperature=0)
    [written] = ask(rounding, [listing])
    assert "] [" in written.text
    assert written.text == plain.write(listing)


@pytest.mark.skipif(not int8.passes_self_test(), reason="this processor has no int8")
def test_int8_gives_nearly_the_same_scores(plain, monkeypatch):
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", "int8")
    prompts = edge_prompts(NAMES[:2])
    replies = ask(LocalModel(TINY), prompts)
    gaps = [abs(reply.probability - plain.yes_probability(p)) for reply, p in zip(replies, prompts, strict=True)]
    assert 1e-5 < max(gaps) < 0.1
    assert {reply.sent["arithmetic"] for reply in replies} == {"int8"}


def test_too_little_memory_is_said_before_anything_is_fetched(monkeypatch):
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", "float32")
    monkeypatch.setattr(files, "installed_folder", lambda name: None)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2e9))
    default = LocalModel("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    assert "3.4 GB" in default.download_notice()
    with pytest.raises(ModelError, match=r"needs about 4\.4 GB of memory but 2\.0 GB is free"):
        default.warm(silent)


def test_too_little_disk_is_said_before_anything_is_fetched(monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=1e9))
    with pytest.raises(ModelError, match=r"needs 3\.4 GB on disk but 1\.0 GB is free"):
        files.fetch("HuggingFaceTB/SmolLM2-1.7B-Instruct", silent)


def test_a_folder_without_safetensors_is_refused(plain, tmp_path):
    plain.tokenizer.save_pretrained(tmp_path)
    plain.model.config.save_pretrained(tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"a pickle would be here")
    with pytest.raises(ModelError, match="safetensors"):
        LocalModel(str(tmp_path)).warm(silent)
