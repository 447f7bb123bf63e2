"""A model's linear layers in each arithmetic. Everything between the products is in float32.

In float32 the weights stay in bfloat16 and are converted as they are needed, which gives the scores of a float32
model in half its memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.utils.quantization_config import Mxfp4Config

from medprobe.models.local import int8
from medprobe.models.local.arithmetic import Arithmetic, has_onednn
from medprobe.models.local.converted import ConvertedWeights
from medprobe.models.local.files import UnusableError
from medprobe.progress import Progress

# Converting the weights costs as much as multiplying by this many rows in imitated bfloat16.
_FEW_ROWS = 2
# Elements converted at a time: few enough to be multiplied while still in the processor's cache.
_BLOCK = 1 << 19
# From this many rows on, oneDNN's product is a tenth to a fifth faster than torch's default on AMD processors.
_MANY_ROWS = 64
# A small layer of its own class, such as a router of experts, does more than multiply.
_PLAIN_FROM = 1 << 21


@dataclass
class Precision:
    """Shared by a model's layers. Writing text may round its inputs in either arithmetic."""

    arithmetic: Arithmetic
    writing: bool = False
    # The latest input with its rounding, since queries, keys and values are all made from the same one.
    latest: tuple[torch.Tensor, torch.Tensor, torch.Tensor] | None = None


class MixedLinear(nn.Module):
    """A linear layer with weights in bfloat16, and inputs and outputs in float32."""

    def __init__(self, layer: nn.Linear, precision: Precision) -> None:
        super().__init__()
        self.weight = layer.weight
        self.bias = layer.bias
        self._precision = precision
        # Outputs that are never rounded. bfloat16 has steps of 0.125 at a logit of 20, which would tie many scores.
        self.exact_outputs: Sequence[int] = ()

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        rows = values.reshape(-1, values.shape[-1]).float()
        if self._precision.arithmetic == "bfloat16" or (self._precision.writing and len(rows) <= _FEW_ROWS):
            result = nn.functional.linear(rows.to(self.weight.dtype), self.weight).float()
            if exact := list(self.exact_outputs):
                result[:, exact] = rows @ self.weight[exact].float().T
        else:
            result = self._exact_product(rows)
        if self.bias is not None:
            result += self.bias
        return result.reshape(*values.shape[:-1], -1)

    def _exact_product(self, rows: torch.Tensor) -> torch.Tensor:
        outputs, inputs = self.weight.shape
        step = min(outputs, max(1, _BLOCK // inputs)) if rows.is_cpu else outputs
        if len(rows) >= _MANY_ROWS and rows.is_cpu and has_onednn():
            packed, blocks = rows.to_mkldnn(), torch.split(self.weight, max(16, step // 16 * 16))
            block = rows.new_empty(blocks[0].shape)
            return torch.cat([nn.functional.linear(packed, block[: len(b)].copy_(b)).to_dense() for b in blocks], 1)
        block, result = rows.new_empty(step, inputs), rows.new_empty(outputs, len(rows))
        for first in range(0, outputs, step):
            weights = self.weight[first : first + step]
            torch.mm(block[: len(weights)].copy_(weights), rows.T, out=result[first : first + step])
        return result.T.contiguous()


class Int8Linear(nn.Module):
    """A linear layer with weights in int8, and inputs and outputs in float32."""

    def __init__(self, layer: MixedLinear, rounded: int8.Rounded, precision: Precision, is_head: bool) -> None:
        super().__init__()
        # The head keeps its weights for `exact_outputs`. Others keep an empty tensor, whose type some models ask for.
        self.weight = layer.weight if is_head else layer.weight.new_empty(0)
        self.bias = layer.bias
        self._precision = precision
        self._product = int8.Product(rounded, int8.prefers_convolution())
        self.exact_outputs: Sequence[int] = ()

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        rows, latest = values.reshape(-1, values.shape[-1]).float(), self._precision.latest
        if latest is None or latest[0] is not values:
            latest = self._precision.latest = values, *int8.round_inputs(rows)
        result = self._product(latest[1]).mul_(latest[2])
        if exact := list(self.exact_outputs):
            result[:, exact] = rows @ self.weight[exact].float().T
        if self.bias is not None:
            result += self.bias
        return result.reshape(*values.shape[:-1], -1)


def convert_to_int8(model: Any, precision: Precision, converted: ConvertedWeights, progress: Progress) -> None:
    """Replace the layers that can be rounded. Weights published in bfloat16 are mapped from their files, so they
    take no memory once their conversion is in the cache."""
    names = [n for n, layer in model.named_modules() if isinstance(layer, MixedLinear) and int8.can_round(layer.weight)]
    # A layer is briefly in memory twice, so the largest go first.
    names.sort(key=lambda name: -model.get_submodule(name).weight.numel())
    head = model.get_output_embeddings()
    stage = "Loading the weights" if converted.has(len(names) - 1) else "Converting the weights to int8 (once)"
    for number, name in enumerate(names):
        progress(stage, number, len(names))
        layer = model.get_submodule(name)
        model.set_submodule(name, Int8Linear(layer, converted.get(number, layer.weight), precision, layer is head))


def load_weights(folder: Path, device: str, precision: Precision) -> Any:
    """Load a causal language model from safetensors files, running none of its publisher's code."""
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    options: dict[str, Any] = {}
    if getattr(config, "quantization_config", None):  # gpt-oss; `files.check_format` refuses every other kind
        options["quantization_config"] = Mxfp4Config(dequantize=True)
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        folder,
        dtype=torch.bfloat16,
        use_safetensors=True,
        trust_remote_code=False,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
        **options,
    )
    model, found = loaded
    # transformers fills these at random.
    if absent := sorted({*found["missing_keys"], *(name for name, *_ in found["mismatched_keys"])}):
        raise UnusableError(
            f"has weights that are missing or of the wrong size ({len(absent):,}, such as {absent[0]}), so its "
            "answers would be random; fetch it again, or choose another model"
        )
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear or (isinstance(child, nn.Linear) and child.weight.numel() >= _PLAIN_FROM):
                setattr(module, name, MixedLinear(child, precision))
    for module in model.modules():
        if isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda _module, _tokens, vectors: vectors.float())
        elif not isinstance(module, MixedLinear):
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()
    return model.to(device).eval().requires_grad_(False)
