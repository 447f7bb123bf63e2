"""int8 arithmetic against float32, and its conversion in the cache."""

import pytest
import torch

from medprobe.errors import InputError, Stopped
from medprobe.models.local import arithmetic, converted, int8
from medprobe.models.local import model as local
from medprobe.models.local.model import LocalModel
from tests.models.local.test_loading import checkpoint, tokenizer  # noqa: F401
from tests.models.local.test_model import NAMES, ask, edge_prompts

pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 is for x86 processors")


def failing_self_test(monkeypatch):
    """A processor whose sums overflow."""
    monkeypatch.setattr(int8.Product, "__call__", lambda self, rows: torch.zeros(len(rows), 192))
    monkeypatch.setattr(int8, "passes_self_test", int8.passes_self_test.__wrapped__)
    monkeypatch.setattr(int8, "prefers_convolution", lambda: False)


@pytest.mark.parametrize("as_convolution", [False, True])
@pytest.mark.parametrize("width", [256, 576])
def test_a_product_is_near_the_exact_one_in_spite_of_a_huge_input(as_convolution, width):
    torch.manual_seed(0)
    weights, rows = torch.randn(160, width), torch.randn(9, width)
    rows[:, 5], rows[0] = 200, 0
    weights[:, 5] /= 200
    numbers, scales = int8.round_inputs(rows)
    found, exact = int8.Product(int8.round_weights(weights), as_convolution)(numbers) * scales, rows @ weights.T
    assert found[0].abs().max() < 1e-6
    step = 200 / 127
    plainly_rounded = (rows / step).round() * step @ weights.T
    assert (found - exact).norm() < (plainly_rounded - exact).norm() / 2


@pytest.mark.parametrize("as_convolution", [False, True])
def test_the_largest_weights_and_inputs_overflow_no_sum(as_convolution):
    # These turn into rows whose weights are all equal.
    weights = int8.round_weights(torch.eye(1, 128).repeat(128, 1))
    found = int8.Product(weights, as_convolution)(torch.full((5, 128), 255, dtype=torch.uint8))
    assert torch.allclose(found, 127 * weights.numbers.sum(1) * weights.scales)


def test_int8_is_the_default_only_where_the_self_test_passes(monkeypatch):
    monkeypatch.delenv("MEDPROBE_ARITHMETIC", raising=False)
    monkeypatch.setattr(arithmetic, "best_device", lambda: "cpu")
    assert arithmetic.arithmetic() == "int8"
    failing_self_test(monkeypatch)
    assert arithmetic.arithmetic() in ("bfloat16", "float32")
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", "int8")
    with pytest.raises(InputError, match="unset MEDPROBE_ARITHMETIC"):
        arithmetic.arithmetic()


def test_weights_are_converted_once_and_a_stop_or_damage_costs_only_its_layers(checkpoint, monkeypatch, tmp_path):  # noqa: F811
    folder, rounded = checkpoint(hidden_size=128, intermediate_size=128, num_hidden_layers=1), []
    monkeypatch.setenv("MEDPROBE_ARITHMETIC", "int8")
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(converted, "round_weights", lambda weight: rounded.append(1) or int8.round_weights(weight))

    def stop(stage, done, total):
        if stage.startswith("Converting") and done == 3:
            raise Stopped

    def newly_rounded_and_score():
        local._loaded.clear()
        rounded.clear()
        score = ask(LocalModel(str(folder)), edge_prompts(NAMES[:2])[:1])[0].probability
        return len(rounded), score

    with pytest.raises(Stopped):
        LocalModel(str(folder)).warm(stop)
    count, score = newly_rounded_and_score()
    assert count == 8 - 3
    assert newly_rounded_and_score() == (0, score)
    changed, cut, *_ = sorted((tmp_path / "cache" / "int8").glob("*/*.bin"))
    changed.write_bytes(changed.read_bytes()[::-1])
    cut.write_bytes(b"")
    assert newly_rounded_and_score() == (2, score)
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked" / "int8").touch()
    monkeypatch.setenv("MEDPROBE_CACHE", str(tmp_path / "blocked"))
    assert newly_rounded_and_score() == (8, score)
