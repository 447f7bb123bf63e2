"""A loaded local model: reading yes against no, and writing text, for many prompts at once."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoTokenizer, DynamicCache

from medprobe.errors import ModelError
from medprobe.models.base import Message, Prompt
from medprobe.models.local.arithmetic import best_device
from medprobe.models.local.tree import Tokens, Tree, shared_length, trunk_length
from medprobe.models.local.weights import Precision, load_weights

# Keys and values kept for earlier prompts. With the default model's weights this stays under 5 GB.
_REMEMBERED_BYTES = 280_000_000
_READ_AT_ONCE = 256

Layers = list[tuple[torch.Tensor, torch.Tensor]]
Tick = Callable[[], None]


class Network:
    """Not thread-safe: `LocalModel` takes turns."""

    def __init__(self, folder: Path) -> None:
        self.device = best_device()
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not self.tokenizer.chat_template:
            raise ModelError("This model has no chat template; choose an instruction-tuned (chat) model.")
        self._precision = Precision()
        self.model = load_weights(folder, self.device, self._precision)
        config = self.model.config.get_text_config()
        self.context_size: int = getattr(config, "max_position_embeddings", 2048)
        # Sliding windows and recurrent layers ignore a tree's mask, so such models take one prompt at a time.
        self.shares_prefixes = not getattr(config, "sliding_window", None) and all(
            kind == "full_attention" for kind in getattr(config, "layer_types", None) or ()
        )
        ends = self.model.generation_config.eos_token_id
        self._end_tokens = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._yes, self._no = self._first_tokens("yes"), self._first_tokens("no")
        self._remembered: list[tuple[Tokens, Layers]] = []
        self._render = lru_cache(maxsize=8)(self._render_messages)

    def _first_tokens(self, word: str) -> list[int]:
        spellings = (space + form for space in ("", " ") for form in (word, word.title()))
        firsts = {self.tokenizer.encode(text, add_special_tokens=False)[0] for text in spellings}
        return sorted(token for token in firsts if self.tokenizer.decode([token]).strip())

    def _render_messages(self, messages: tuple[Message, ...]) -> str:
        turns = [{"role": message.role, "content": message.content} for message in messages]
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        try:
            return str(self.tokenizer.apply_chat_template(turns, **options))
        except TemplateError:
            if messages[0].role != "system":
                raise
            # Some templates refuse a system turn.
            merged = Message("user", f"{messages[0].content}\n\n{messages[1].content}")
            return self._render_messages((merged, *messages[2:]))

    def encode(self, prompts: Sequence[Prompt]) -> list[list[int]]:
        """The tokens of each prompt, up to where the model takes over."""
        texts = [self._render(prompt.messages) + prompt.start for prompt in prompts]
        return list(self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])

    def forget(self) -> None:
        """Drop the remembered prefixes."""
        self._remembered.clear()

    @torch.inference_mode()
    def yes_probabilities(self, sequences: Sequence[Tokens], tick: Tick) -> list[float]:
        """P(yes) / (P(yes) + P(no)) for the token after each sequence."""
        _, _, logits = self._read(sequences, tick)
        odds = logits[:, self._yes].logsumexp(1) - logits[:, self._no].logsumexp(1)
        return list(odds.sigmoid().tolist())

    @torch.inference_mode()
    def write(
        self, sequences: Sequence[Tokens], prompts: Sequence[Prompt], seeds: Sequence[int], tick: Tick
    ) -> list[tuple[str, int, bool]]:
        """Continue each sequence; gives its text, its number of tokens, and whether it ended by itself."""
        reading, leaves, logits = self._read(sequences, tick)
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        written: list[list[int]] = [[] for _ in sequences]
        results: dict[int, tuple[str, int, bool]] = {}
        active = list(range(len(sequences)))
        self._precision.exact = False
        try:
            while True:
                for index, scores in zip(active, logits.cpu(), strict=True):
                    token = _sample(scores, prompts[index].temperature, generators[index])
                    written[index].append(token)
                    if ending := self._ending(written[index], prompts[index]):
                        results[index] = ending
                    else:
                        leaves[index] = reading.tree.append(leaves[index], token)
                active = [index for index in active if index not in results]
                if not active:
                    return [results[index] for index in range(len(sequences))]
                tick()
                logits = reading.advance([leaves[index] for index in active])
        finally:
            self._precision.exact = True

    def _ending(self, tokens: list[int], prompt: Prompt) -> tuple[str, int, bool] | None:
        text = self.tokenizer.decode(tokens, skip_special_tokens=True)
        stops = [text.index(stop) + len(stop) for stop in prompt.stop if stop in text]
        if stops or tokens[-1] in self._end_tokens:
            return text[: min(stops, default=None)], len(tokens), True
        return (text, len(tokens), False) if len(tokens) >= prompt.max_tokens else None

    def _read(self, sequences: Sequence[Tokens], tick: Tick) -> tuple["_Reading", list[int], torch.Tensor]:
        """Run the sequences through the model, starting from the longest prefix that it has seen before."""
        if not self.shares_prefixes:
            reading = _Reading(self, None, 0)
        else:
            common = sequences[0][: trunk_length(sequences)]
            known, layers = self._recall(common)
            # A long prompt is read in parts, which bounds memory and lets the user stop it.
            while len(common) - known > _READ_AT_ONCE:
                part = _Reading(self, layers, known)
                part.advance([part.tree.add(common[known : known + _READ_AT_ONCE])])
                known += _READ_AT_ONCE
                layers = part.layers(known)
                tick()
            reading = _Reading(self, layers, known)
        leaves = [reading.tree.add(sequence[reading.trunk :]) for sequence in sequences]
        logits = reading.advance(leaves)
        if self.shares_prefixes:
            # The first sequence lies unbroken at the start of the tree.
            self._remember(sequences[0], reading.layers(len(sequences[0])))
        return reading, leaves, logits

    def _recall(self, tokens: Tokens) -> tuple[int, Layers | None]:
        if not self._remembered:
            return 0, None
        seen, layers = max(self._remembered, key=lambda entry: shared_length(entry[0], tokens))
        known = shared_length(seen, tokens)
        return known, [(keys[:, :, :known], values[:, :, :known]) for keys, values in layers] if known else None

    def _remember(self, tokens: Tokens, layers: Layers) -> None:
        # An entry that mostly repeats the new one has been superseded by it.
        kept = [entry for entry in self._remembered if 2 * shared_length(entry[0], tokens) < len(entry[0])]
        bytes_per_token = sum(keys.nbytes + values.nbytes for keys, values in layers) // len(tokens)
        while kept and (len(tokens) + sum(len(seen) for seen, _ in kept)) * bytes_per_token > _REMEMBERED_BYTES:
            del kept[0]
        self._remembered = kept
        kept.append((tokens, [(keys.clone(), values.clone()) for keys, values in layers]))


class _Reading:
    """A tree of tokens on top of a trunk that was read before; each token attends to its own ancestors only."""

    def __init__(self, network: Network, layers: Layers | None, trunk: int) -> None:
        self.tree = Tree()
        self.trunk = trunk
        self._network = network
        self._cache: Any = DynamicCache(layers) if network.shares_prefixes else None
        self._visible: dict[int, torch.Tensor] = {}
        self._read = 0

    def advance(self, wanted: list[int]) -> torch.Tensor:
        """Read the tree's new nodes and give the next-token logits of the `wanted` ones."""
        network, first = self._network, self._read
        self._read = len(self.tree.tokens)
        places = torch.tensor([self.tree.depths[first:]], device=network.device) + self.trunk
        output = network.model(
            input_ids=torch.tensor([self.tree.tokens[first:]], device=network.device),
            position_ids=places,
            attention_mask=self._mask(first).to(network.device) if network.shares_prefixes else None,
            cache=self._cache,
            use_cache=True,
            logits_to_keep=torch.tensor(wanted, device=network.device) - first,
        )
        self._cache = output.cache
        logits: torch.Tensor = output.logits[0]
        return logits

    def layers(self, length: int) -> Layers:
        """The keys and values of the first `length` positions."""
        return [(layer.keys[:, :, :length], layer.values[:, :, :length]) for layer in self._cache.layers]

    def _mask(self, first: int) -> torch.Tensor:
        mask = torch.zeros(self._read - first, self.trunk + self._read, dtype=torch.bool)
        mask[:, : self.trunk] = True
        earlier, self._visible = self._visible, {}
        for node, row in enumerate(mask, first):
            if (parent := self.tree.parents[node]) >= 0:
                above = self._visible[parent] if parent >= first else earlier[parent]
                row[: len(above)] = above
            row[self.trunk + node] = True
            self._visible[node] = row
        return mask[None, None]


def _sample(logits: torch.Tensor, temperature: float, generator: torch.Generator) -> int:
    if temperature <= 0:
        return int(logits.argmax())
    return int(torch.multinomial((logits / temperature).softmax(0), 1, generator=generator))
