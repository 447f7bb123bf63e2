"""A loaded local model: reading yes against no, and writing text, for many prompts at once."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, DynamicCache, DynamicLayer

from medprobe.models.base import Message, Prompt
from medprobe.models.local.arithmetic import Arithmetic, best_device
from medprobe.models.local.converted import ConvertedWeights
from medprobe.models.local.files import UnusableError
from medprobe.models.local.prefixes import Layers, Prefixes
from medprobe.models.local.template import render
from medprobe.models.local.tree import Tokens, Tree, shared_length, trunk_length
from medprobe.models.local.weights import Precision, convert_to_int8, load_weights
from medprobe.progress import Progress

_READ_AT_ONCE = 256
_SHORTEST_STORED_OPENING = 64
# What follows a name in a reply that opens with a bracket.
_BETWEEN_NAMES = "] ["

Tick = Callable[[], None]


class Network:
    """Not thread-safe: `LocalModel` takes turns."""

    def __init__(self, folder: Path, arithmetic: Arithmetic, identity: str, progress: Progress) -> None:
        self.device = "cpu" if arithmetic == "int8" else best_device()
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not self.tokenizer.chat_template:
            raise UnusableError("has no chat template; choose an instruction-tuned (chat) model")
        self._render = lru_cache(maxsize=8)(partial(render, self.tokenizer))
        self._precision = Precision(arithmetic)
        self.model = load_weights(folder, self.device, self._precision)
        if arithmetic == "int8":
            convert_to_int8(self.model, self._precision, ConvertedWeights(identity), progress)
        self.context_size: int = getattr(self.model.config.get_text_config(), "max_position_embeddings", 2048)
        ends = self.model.generation_config.eos_token_id
        self._end_tokens = {self.tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._yes, self._no = self._first_tokens("yes"), self._first_tokens("no")
        self.model.get_output_embeddings().exact_outputs = self._yes + self._no
        self._prefixes = Prefixes(identity, self.device)
        self.shares_prefixes = False
        self._try_one_token()

    @torch.inference_mode()
    def _try_one_token(self) -> None:
        """Finds out now, not within a run, whether the model works here and whether it can read a tree."""
        reading, config = _Reading(self, None, 0), self.model.config.get_text_config()
        token = self.encode([Prompt((Message("system", "a"), Message("user", "b")))])[0][-1]
        self._precision.writing = True
        try:
            logits = reading.advance([reading.tree.append(-1, token)])
        except torch.OutOfMemoryError:
            raise
        except Exception as error:
            raise UnusableError(
                f"is built in a way ({config.model_type}) that medprobe cannot run by itself; serve it with vLLM, "
                "Ollama or llama.cpp"
            ) from error
        self._precision.writing = False
        if logits.isnan().any():
            raise UnusableError("has weights that are not numbers; fetch it again, or choose another model")
        # Sliding windows, recurrent layers and positions that are not taken from `position_ids` ignore a tree's shape.
        self.shares_prefixes = (
            type(reading.cache) is DynamicCache
            and all(type(layer) is DynamicLayer for layer in reading.cache.layers)
            and "position_ids" in inspect.signature(self.model.forward).parameters
            and not any(getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size", "alibi"))
        )

    def _first_tokens(self, word: str) -> list[int]:
        spellings = (space + form for space in ("", " ") for form in (word, word.title()))
        firsts = {self.tokenizer.encode(text, add_special_tokens=False)[0] for text in spellings}
        return sorted(token for token in firsts if self.tokenizer.decode([token]).strip())

    def encode(self, prompts: Sequence[Prompt]) -> list[list[int]]:
        """The tokens of each prompt, up to where the model takes over."""
        texts = [self._render(prompt.messages) + prompt.start for prompt in prompts]
        return list(self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])

    @torch.inference_mode()
    def read_opening(self, prompt: Prompt, tick: Tick) -> None:
        """Have at hand what comes before the question itself: the instructions and the examples."""
        examples, line_break, _ = prompt.start.rpartition("\n")
        if line_break:
            bare = replace(prompt, start=examples + line_break)
        else:
            bare = replace(prompt, messages=(*prompt.messages[:-1], Message("user", "")))
        tokens, bare_tokens = self.encode([prompt, bare])
        opening = tokens[: shared_length(tokens, bare_tokens)]
        worth_it = self.shares_prefixes and len(opening) >= _SHORTEST_STORED_OPENING
        if worth_it and self._prefixes.recall(opening)[0] < len(opening) and not self._prefixes.restore(opening):
            self._read([opening], tick)
            self._prefixes.store(opening)

    @torch.inference_mode()
    def yes_probabilities(self, sequences: Sequence[Tokens], tick: Tick) -> list[tuple[float, float]]:
        """For the token after each sequence: P(yes) / (P(yes) + P(no)), and P(yes) + P(no)."""
        _, _, logits = self._read(sequences, tick)
        yes, no = logits[:, self._yes].logsumexp(1), logits[:, self._no].logsumexp(1)
        together = (yes.logaddexp(no) - logits.logsumexp(1)).exp()
        return list(zip((yes - no).sigmoid().tolist(), together.tolist(), strict=True))

    @torch.inference_mode()
    def write(
        self, sequences: Sequence[Tokens], prompts: Sequence[Prompt], seeds: Sequence[int], tick: Tick
    ) -> list[tuple[str, int, bool]]:
        """Continue each sequence; gives its text, its number of tokens, and whether it ended by itself."""
        reading, leaves, logits = self._read(sequences, tick)
        scores = dict(zip(leaves, logits.cpu(), strict=True))
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        written: list[list[int]] = [[] for _ in sequences]
        results: dict[int, tuple[str, int, bool]] = {}
        active, guess = list(range(len(sequences))), self._guess(prompts)
        guessed: dict[tuple[int, int], int] = {}
        self._precision.writing = True
        try:
            while True:
                for index in active:
                    while leaves[index] in scores and index not in results:
                        token = _sample(scores[leaves[index]], prompts[index].temperature, generators[index])
                        written[index].append(token)
                        if ending := self._ending(written[index], prompts[index]):
                            results[index] = ending
                        else:
                            step = leaves[index], token
                            leaves[index] = guessed[step] if step in guessed else reading.tree.append(*step)
                active = [index for index in active if index not in results]
                if not active:
                    return [results[index] for index in range(len(sequences))]
                tick()
                wanted, guessed = [leaves[index] for index in active], {}
                for token in guess:
                    guessed[wanted[-1], token] = node = reading.tree.append(wanted[-1], token)
                    wanted.append(node)
                scores = dict(zip(wanted, reading.advance(wanted).cpu(), strict=True))
        finally:
            self._precision.writing = False

    def _guess(self, prompts: Sequence[Prompt]) -> Tokens:
        """Tokens that are read ahead at each step, in case the model writes them next. It never changes the text.

        In int8 and in native bfloat16 a step takes as long as fetching the weights, for one token or for a few.
        """
        lists_names = len(prompts) == 1 and prompts[0].start == "["
        if lists_names and self.shares_prefixes and self._precision.arithmetic != "float32":
            return list(self.tokenizer.encode(_BETWEEN_NAMES, add_special_tokens=False))
        return ()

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
            known, layers = self._prefixes.recall(common)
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
            self._prefixes.remember(sequences[0], reading.layers(len(sequences[0])))
        return reading, leaves, logits


class _Reading:
    """A tree of tokens on top of a trunk that was read before; each token attends to its own ancestors only."""

    def __init__(self, network: Network, layers: Layers | None, trunk: int) -> None:
        self.tree = Tree()
        self.trunk = trunk
        self._network = network
        self.cache: Any = DynamicCache(layers) if network.shares_prefixes else None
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
            cache=self.cache,
            use_cache=True,
            logits_to_keep=torch.tensor(wanted, device=network.device) - first,
        )
        self.cache = output.cache
        logits: torch.Tensor = output.logits[0]
        return logits

    def layers(self, length: int) -> Layers:
        """The keys and values of the first `length` positions."""
        return [(layer.keys[:, :, :length], layer.values[:, :, :length]) for layer in self.cache.layers]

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
        # As numbers to add, which every kind of attention takes.
        return torch.where(mask, 0.0, torch.finfo(torch.float32).min)[None, None]


def _sample(logits: torch.Tensor, temperature: float, generator: torch.Generator) -> int:
    if temperature <= 0:
        return int(logits.argmax())
    return int(torch.multinomial((logits / temperature).softmax(0), 1, generator=generator))
