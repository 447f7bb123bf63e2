"""The `local:` back end: a Hugging Face chat model in this process, shared by everyone who uses it."""

import gc
import threading
import time
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medprobe.errors import ModelError
from medprobe.models.base import Prompt, Reply
from medprobe.models.local import files
from medprobe.models.local.tree import Tokens, packs, trunk_length
from medprobe.progress import Progress

if TYPE_CHECKING:
    from medprobe.models.local.network import Network

WEIGHTS = "bfloat16"
# Enough tokens to repay converting the weights, and few enough for the progress bar to keep moving.
_PACK_TOKENS = 192
_WRITTEN_AT_ONCE = 8

_turn = threading.Lock()
# At most one entry, so that memory holds one model however many are compared.
_loaded: dict[str, "Network"] = {}


class LocalModel:
    """A Hugging Face name or a folder."""

    reads_logits = True
    concurrency = _WRITTEN_AT_ONCE
    warnings: Sequence[str] = ()

    def __init__(self, source: str) -> None:
        self._source = source
        self.name = f"local:{source}"
        self.endpoint = f"local/{WEIGHTS}"
        if (folder := Path(source).expanduser()).is_dir():
            # A folder's weights can be replaced under the same name, and must not answer from the old cache.
            stamps = sorted((path.stat().st_size, path.stat().st_mtime_ns) for path in folder.glob("*.safetensors"))
            self.endpoint += f"/{zlib.crc32(repr(stamps).encode()):08x}"

    @property
    def is_loaded(self) -> bool:
        return self.name + self.endpoint in _loaded

    def revision(self) -> str | None:
        """The commit of the downloaded files; None for a folder."""
        folder = files.installed_folder(self._source)
        return folder.name if folder and folder.parent.name == "snapshots" else None

    def download_notice(self) -> str | None:
        """What using this model would fetch, or None when it is already here."""
        if files.installed_folder(self._source):
            return None
        size = files.KNOWN_BYTES.get(self._source)
        amount = files.gigabytes(size) if size else "its weights (their size is shown first)"
        return f"The first use of {self._source} downloads {amount} from huggingface.co."

    def warm(self, progress: Progress) -> None:
        """Download and load the model now."""
        with self._network(progress):
            pass

    @contextmanager
    def _network(self, progress: Progress) -> Iterator["Network"]:
        while not _turn.acquire(timeout=2):
            progress("Waiting for the local model, which another run is using", 0, None)
        try:
            if not self.is_loaded:
                _loaded.clear()
                gc.collect()
                _loaded[self.name + self.endpoint] = self._load(progress)
            progress("", 0, None)
            yield _loaded[self.name + self.endpoint]
        finally:
            _turn.release()
            time.sleep(0.001)  # lets a waiting run take its turn before this one asks again

    def _load(self, progress: Progress) -> "Network":
        folder = files.installed_folder(self._source)
        if folder is None:
            files.check_memory(self._source, files.KNOWN_BYTES.get(self._source, 0))
            folder = files.fetch(self._source, progress)
        files.check_memory(self._source, sum(path.stat().st_size for path in folder.glob("*.safetensors")))
        progress(f"Loading {self._source}", 0, None)
        from transformers.utils import logging

        from medprobe.models.local.network import Network

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            return Network(folder)
        except (OSError, ValueError, RuntimeError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise ModelError(
                f"{self._source} could not be loaded ({cause}); choose a chat model with safetensors weights."
            ) from error

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        with self._network(progress) as network:
            sequences = network.encode(prompts)
            limit, shares = network.context_size, network.shares_prefixes
        del network  # another run may replace the loaded model between packs
        fitting = []
        for index, (prompt, tokens) in enumerate(zip(prompts, sequences, strict=True)):
            if len(tokens) + (0 if prompt.yes_or_no else prompt.max_tokens) <= limit:
                fitting.append(index)
            else:
                yield index, Reply(f"The prompt does not fit the model's context of {limit} tokens.", "error")
        for scoring, most in ((True, 128), (False, _WRITTEN_AT_ONCE)):
            chosen = [index for index in fitting if prompts[index].yes_or_no == scoring]
            tokens_of = [sequences[index] for index in chosen]
            trunk = trunk_length(tokens_of) if chosen else 0
            for pack in packs(tokens_of, trunk, _PACK_TOKENS, most if shares else 1):
                members = [chosen[place] for place in pack]
                replies = self._answer([prompts[i] for i in members], [sequences[i] for i in members], seed, progress)
                yield from zip(members, replies, strict=True)

    def _answer(self, prompts: list[Prompt], sequences: list[Tokens], seed: int, progress: Progress) -> list[Reply]:
        def tick() -> None:
            progress("", 0, None)

        with self._network(progress) as network:
            started = time.perf_counter()
            results: list[dict[str, Any]]
            if prompts[0].yes_or_no:
                results = [
                    {"text": "yes" if chance > 0.5 else "no", "probability": round(chance, 6), "reply_tokens": 0}
                    for chance in network.yes_probabilities(sequences, tick)
                ]
            else:
                seeds = [zlib.crc32(repr((seed, p.draw, s)).encode()) for p, s in zip(prompts, sequences, strict=True)]
                written = network.write(sequences, prompts, seeds, tick)
                results = [
                    {"text": prompt.start + text, "finish": "stop" if ended else "length", "reply_tokens": length}
                    for prompt, (text, length, ended) in zip(prompts, written, strict=True)
                ]
            seconds = round((time.perf_counter() - started) / len(prompts), 4)
            setup = {"weights": WEIGHTS, "device": network.device}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return [
            Reply(**result, sent=setup | _settings(prompt), prompt_tokens=len(tokens), seconds=seconds, asked_at=now)
            for result, prompt, tokens in zip(results, prompts, sequences, strict=True)
        ]


def _settings(prompt: Prompt) -> dict[str, Any]:
    if prompt.yes_or_no:
        return {"read": "logits"}
    return {"temperature": prompt.temperature, "max_tokens": prompt.max_tokens}
