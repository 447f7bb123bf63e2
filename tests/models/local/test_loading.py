"""Checkpoints as people really have them, in miniature with random weights."""

import json

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from medprobe.errors import ModelUnavailableError
from medprobe.models.base import Message
from medprobe.models.local import files, network
from medprobe.models.local.model import LocalModel
from medprobe.models.local.template import render
from medprobe.progress import silent
from tests.models.local.test_model import NAMES, TINY, ask, edge_prompts
from tests.support.plain_model import PlainModel

SIZES = {
    "vocab_size": 49152,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "initializer_range": 0.3,
}
QUESTION = (Message("system", "Be brief."), Message("user", "Is water wet?"))


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(files.installed_folder(TINY) or files.fetch(TINY, silent))


@pytest.fixture
def checkpoint(tokenizer, tmp_path, monkeypatch):
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", "float32")
    monkeypatch.setattr(network.AutoTokenizer, "from_pretrained", lambda *_, **__: tokenizer)  # saves a second each

    def save(kind="llama", max_shard_size="1GB", **options):
        torch.manual_seed(0)
        model = transformers.AutoModelForCausalLM.from_config(
            transformers.AutoConfig.for_model(kind, **SIZES | options)
        )
        model.to(torch.bfloat16).save_pretrained(tmp_path / kind, max_shard_size=max_shard_size)
        return tmp_path / kind

    return save


def mark_quantised(folder, method):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"quantization_config": {"quant_method": method}}))


def refusal(folder):
    with pytest.raises(ModelUnavailableError) as raised:
        LocalModel(str(folder)).warm(silent)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("mistral", {"sliding_window": 8}),
        ("gemma2", {"head_dim": 16, "sliding_window": 8}),
        ("gpt_oss", {"head_dim": 16, "sliding_window": 8, "num_local_experts": 4, "num_experts_per_tok": 2}),
        ("llama4_text", {"head_dim": 16, "intermediate_size_mlp": 64, "num_local_experts": 2}),
    ],
)
def test_other_architectures_score_as_plain_transformers_does(checkpoint, kind, options):
    folder, prompts = checkpoint(kind, **options), edge_prompts(NAMES[:2])
    plain = PlainModel(folder)
    replies = ask(LocalModel(str(folder)), prompts)
    assert [r.probability for r in replies] == pytest.approx([plain.yes_probability(p) for p in prompts], abs=1e-3)
    assert all("less than a tenth of its probability" in reply.warning for reply in replies)


def test_gpt_oss_loads_from_the_four_bits_in_which_it_is_published(checkpoint):
    folder = checkpoint("gpt_oss", head_dim=16, num_local_experts=4, num_experts_per_tok=2)
    weights = {name: each.clone() for name, each in load_file(folder / "model.safetensors").items()}
    for name in [name for name in weights if name.endswith(("gate_up_proj", "down_proj"))]:
        experts, inputs, outputs = weights.pop(name).shape
        weights[f"{name}_blocks"] = torch.randint(256, (experts, outputs, inputs // 32, 16), dtype=torch.uint8)
        weights[f"{name}_scales"] = torch.full((experts, outputs, inputs // 32), 123, dtype=torch.uint8)
    save_file(weights, folder / "packed")
    (folder / "packed").replace(folder / "model.safetensors")
    mark_quantised(folder, "mxfp4")
    first, second = ask(LocalModel(str(folder)), edge_prompts(NAMES[:2]))
    assert 0 < first.probability != second.probability < 1


def test_missing_weights_are_not_filled_at_random(checkpoint):
    folder = checkpoint()
    weights = load_file(folder / "model.safetensors")
    save_file({name: each.clone() for name, each in weights.items() if ".1.mlp" not in name}, folder / "less")
    (folder / "less").replace(folder / "model.safetensors")
    assert "missing or of the wrong size (3, such as model.layers.1.mlp" in refusal(folder)


def test_a_truncated_or_absent_shard_is_named(checkpoint):
    folder = checkpoint(max_shard_size="2MB")
    shard = max(folder.glob("model-*"))
    shard.write_bytes(shard.read_bytes()[:-100])
    assert f"damaged or incomplete file ({shard})" in refusal(folder)
    shard.unlink()
    assert str(shard) in refusal(folder)


def test_a_quantised_checkpoint_is_called_that(checkpoint):
    mark_quantised(folder := checkpoint(), "awq")
    assert "is quantised" in refusal(folder)


def test_a_model_that_fails_on_one_token_is_refused_at_loading(checkpoint):
    folder = checkpoint("jamba", num_experts=2, attn_layer_period=2, attn_layer_offset=1, use_mamba_kernels=False)
    assert "built in a way (jamba) that medprobe cannot run by itself" in refusal(folder)


def test_a_full_gpu_is_called_that(checkpoint, monkeypatch):
    def fail(*_, **__):
        raise torch.OutOfMemoryError

    folder = checkpoint()
    monkeypatch.setattr(transformers.LlamaForCausalLM, "forward", fail)
    assert "GPU's free memory" in refusal(folder)


def test_memory_counts_experts_twice_and_a_second_copy_of_the_weights_not_at_all(tmp_path):
    weights = {"mlp.experts.0.weight": torch.zeros(10, 10), "norm.weight": torch.zeros(7)}
    for name in ("model-1.safetensors", "consolidated.safetensors"):
        save_file(weights, tmp_path / name)
    index = {"weight_map": dict.fromkeys(weights, "model-1.safetensors")}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    assert files.loaded_bytes(tmp_path) == 100 * 4 + 7 * 2


def test_int8_halves_the_memory_only_of_weights_published_in_bfloat16(tmp_path):
    save_file({"a": torch.zeros(100).bfloat16(), "b": torch.zeros(7).half()}, tmp_path / "model.safetensors")
    assert files.loaded_bytes(tmp_path, in_int8=True) == 100 + 7 * 2


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ strftime_now('%d %b %Y') }}", "01 Jan 2026"),
        ('{% if strftime_now is defined %}{{ strftime_now("%Y-%m-%d") }}{% endif %}', "2026-01-01"),
        ("{{ messages[1].content }}<think>\n\n", "Is water wet?<think>\n\n</think>\n\n"),
        ("<thought>\n\n", "<thought>\n\n</thought>\n\n"),
        ("<|start|>assistant", "<|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_a_template_gets_a_fixed_date_and_ends_where_the_answer_begins(tokenizer, monkeypatch, template, expected):
    monkeypatch.setattr(tokenizer, "chat_template", template)
    assert render(tokenizer, QUESTION) == expected
