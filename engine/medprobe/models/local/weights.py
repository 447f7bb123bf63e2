"""Weights held in bfloat16 with arithmetic in float32: half the memory, and the scores of a float32 model."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from transformers import AutoModelForCausalLM

# Converting the weights costs as much as multiplying by this many rows in bfloat16.
_FEW_ROWS = 2
# Elements converted at a time: few enough to be multiplied while still in the processor's cache.
_BLOCK = 1 << 19


class Precision:
    """Shared by a model's layers. Writing text may round its inputs; reading probabilities may not."""

    exact = True


class UpcastLinear(nn.Module):
    """A linear layer that converts its weights to float32 block by block, as they are needed."""

    def __init__(self, layer: nn.Linear, precision: Precision) -> None:
        super().__init__()
        self.weight = layer.weight
        self.bias = layer.bias
        self._precision = precision

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        rows = values.reshape(-1, values.shape[-1])
        if not self._precision.exact and len(rows) <= _FEW_ROWS:
            result = nn.functional.linear(rows.to(self.weight.dtype), self.weight).float()
        else:
            result = self._exact_product(rows)
        if self.bias is not None:
            result += self.bias
        return result.reshape(*values.shape[:-1], -1)

    def _exact_product(self, rows: torch.Tensor) -> torch.Tensor:
        outputs, inputs = self.weight.shape
        step = min(outputs, max(1, _BLOCK // inputs)) if rows.is_cpu else outputs
        block = rows.new_empty(step, inputs)
        result = rows.new_empty(outputs, len(rows))
        for first in range(0, outputs, step):
            weights = self.weight[first : first + step]
            torch.mm(block[: len(weights)].copy_(weights), rows.T, out=result[first : first + step])
        return result.T.contiguous()


def load_weights(folder: Path, device: str, precision: Precision) -> Any:
    """Load a causal language model from safetensors files, running none of its publisher's code."""
    model: Any = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.bfloat16, use_safetensors=True, trust_remote_code=False, attn_implementation="sdpa"
    )
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, UpcastLinear(child, precision))
        if isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda _module, _tokens, vectors: vectors.float())
        elif not isinstance(module, nn.Linear):
            for parameter in module.parameters(recurse=False):
                parameter.data = parameter.data.float()
    return model.to(device).eval().requires_grad_(False)
