"""DeBERTa-v3's forward pass for short texts.

transformers projects all 512 relative positions anew in every pass and scores every token against each, which for a
sentence costs as much as the rest. Here they are projected once, and only the distances that occur are scored.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

_LAYERS, _HEADS, _WIDTH = 12, 12, 768
# Up to the distance _NEAR, each relative position has a vector of its own.
_CENTRE, _NEAR = 256, 128
_ENTAILMENT = 0
_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"


class Deberta:
    """A classifier of premise and hypothesis. One thread at a time may use it."""

    MAX_TOKENS = _NEAR

    def __init__(self, folder: Path, dtype: torch.dtype) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        stored = load_file(folder / "model.safetensors")
        # Half of the weights, of which a sentence needs a few rows: they stay on disk until then.
        self._embeddings = stored.pop(_EMBEDDINGS)
        self._weights = {name.removeprefix("deberta."): value.to(dtype) for name, value in stored.items()}
        near = self._weights["encoder.rel_embeddings.weight"][_CENTRE - _NEAR : _CENTRE + _NEAR]
        near = self._norm(near, "encoder.LayerNorm")[None]
        self._positions = [
            [self._heads(near, layer, part)[0].mT for part in ("key", "query")] for layer in range(_LAYERS)
        ]

    def tokens(self, premise: str, hypothesis: str) -> list[int]:
        return list(self._tokenizer.encode(premise, hypothesis).ids)

    @torch.inference_mode()
    def entailment(self, rows: Sequence[list[int]]) -> list[float]:
        """The probability of entailment for each row of at most MAX_TOKENS tokens."""
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        like = self._positions[0][0]
        states = self._norm(self._embeddings[ids].to(like), "embeddings.LayerNorm")
        places = torch.arange(ids.shape[1])
        padding = torch.where(places < torch.tensor([[len(row)] for row in rows]), 0, -math.inf)[:, None, None].to(like)
        for layer in range(_LAYERS):
            name = f"encoder.layer.{layer}"
            attended = self._attend(states, padding, layer)
            if layer == _LAYERS - 1:
                # Only the first token is classified.
                states, attended = states[:, 0], attended[:, 0]
            states = self._added(states, attended, f"{name}.attention.output")
            states = self._added(
                states, functional.gelu(self._linear(states, f"{name}.intermediate.dense")), f"{name}.output"
            )
        logits = self._linear(functional.gelu(self._linear(states, "pooler.dense")), "classifier")
        return list(logits.float().softmax(-1)[:, _ENTAILMENT].tolist())

    def _attend(self, states: Tensor, padding: Tensor, layer: int) -> Tensor:
        query, key, value = (self._heads(states, layer, part) for part in ("query", "key", "value"))
        length = states.shape[1]
        position_keys, position_queries = (
            each[..., _NEAR - length : _NEAR + length] for each in self._positions[layer]
        )
        places = torch.arange(length)
        distance = (places[:, None] - places + length).expand(len(states), _HEADS, -1, -1)
        by_position = (query @ position_keys).gather(-1, distance) + (key @ position_queries).mT.gather(-2, distance)
        scale = 1 / math.sqrt(3 * _WIDTH / _HEADS)
        attended = functional.scaled_dot_product_attention(
            query, key, value, by_position * scale + padding, scale=scale
        )
        return attended.transpose(1, 2).flatten(2)

    def _heads(self, states: Tensor, layer: int, part: str) -> Tensor:
        projected = self._linear(states, f"encoder.layer.{layer}.attention.self.{part}_proj")
        return torch.unflatten(projected, -1, (_HEADS, -1)).transpose(1, 2)

    def _added(self, states: Tensor, change: Tensor, name: str) -> Tensor:
        return self._norm(states + self._linear(change, f"{name}.dense"), f"{name}.LayerNorm")

    def _linear(self, values: Tensor, name: str) -> Tensor:
        return functional.linear(values, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _norm(self, values: Tensor, name: str) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(values, (_WIDTH,), weight, bias, eps=1e-7)
