"""The `local:` back end: a Hugging Face chat model in this process, shared by everyone who uses it.

A yes or no is read from the logits. Thinking is off and the chat template's date is fixed, and sampling is seeded by
the repeat number, so that a run can be repeated.
"""

import gc
import threading
import time
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medprobe.errors import MedprobeError, ModelUnavailableError, Stopped
from medprobe.models.base import Prompt, Reply
from medprobe.models.local import files
from medprobe.models.local.arithmetic import Arithmetic, arithmetic
from medprobe.models.local.tree import Tokens, packs, trunk_length
from medprobe.parsing.reasoning import without_reasoning
from medprobe.progress import Progress

if TYPE_CHECKING:
    from medprobe.models.local.network import Network

WEIGHTS = "bfloat16"
# Enough tokens to repay converting the weights, and few enough for the progress bar to keep moving.
_PACK_TOKENS = 192
_WRITTEN_AT_ONCE = 8
# A prompt that leaves this much of the context is asked, even if its reply might be longer.
_LEAST_ROOM = 512
# With less than this on yes and no together, the model meant to write something else.
_LEAST_PROBABILITY = 0.1

_turn = threading.Lock()
# At most one entry, so that memory holds one model however many are compared.
_loaded: dict[tuple[str, str, Arithmetic], "Network"] = {}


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

    @cached_property
    def arithmetic(self) -> Arithmetic:
        """It changes scores a little, so the reply cache keeps each apart. Runs continue in any."""
        return arithmetic()

    @property
    def is_loaded(self) -> bool:
        return any(key[:2] == (self.name, self.endpoint) for key in list(_loaded))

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

    def warm(self, progress: Progress, prompts: Sequence[Prompt] = ()) -> None:
        """Download and load the model now, and have it read the instructions and examples of `prompts`."""
        with self._network(progress) as network:
            for prompt in prompts:
                progress("Reading the instructions and examples", 0, None)
                network.read_opening(prompt, partial(progress, "", 0, None))

    @contextmanager
    def _network(self, progress: Progress) -> Iterator["Network"]:
        key = (self.name, self.endpoint, self.arithmetic)
        while not _turn.acquire(timeout=2):
            progress("Waiting for the local model, which another run is using", 0, None)
        try:
            if key not in _loaded:
                if _loaded:
                    _loaded.clear()
                    gc.collect()
                _loaded[key] = self._load(progress)
            progress("", 0, None)
            yield _loaded[key]
        except files.UnusableError as error:
            raise ModelUnavailableError(f"{self._source} {error}.") from error
        except RuntimeError as error:
            if not _is_out_of_memory(error):
                raise
            raise ModelUnavailableError(
                f"{self._source} does not fit in the GPU's free memory; close other programs that use it, choose a "
                'smaller model, or set CUDA_VISIBLE_DEVICES="" to use the processor.'
            ) from None
        finally:
            _turn.release()
            time.sleep(0.001)  # lets a waiting run take its turn before this one asks again

    def _load(self, progress: Progress) -> "Network":
        folder = files.installed_folder(self._source)
        in_int8 = self.arithmetic == "int8"
        if folder is None:
            files.check_memory(self._source, files.known_loaded_bytes(self._source, in_int8))
            folder = files.fetch(self._source, progress)
        files.check_format(folder)
        files.check_memory(self._source, files.loaded_bytes(folder, in_int8))
        progress(f"Loading {self._source}", 0, None)
        from transformers.utils import logging

        from medprobe.models.local.network import Network

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        try:
            return Network(folder, self.arithmetic, f"{folder.resolve()} {self.endpoint} {self.arithmetic}", progress)
        except Exception as error:
            if isinstance(error, files.UnusableError | MedprobeError | MemoryError | Stopped) or _is_out_of_memory(
                error
            ):
                raise
            cause = str(error).strip().partition("\n")[0].partition(". ")[0][:200]
            raise files.UnusableError(
                f"could not be loaded ({cause}); choose a chat model that transformers runs without code of its own"
            ) from error

    def ask(self, prompts: Sequence[Prompt], seed: int, progress: Progress) -> Generator[tuple[int, Reply], None, None]:
        with self._network(progress) as network:
            sequences = network.encode(prompts)
            limit, shares = network.context_size, network.shares_prefixes
        del network  # another run may replace the loaded model between packs
        fitting: dict[int, Prompt] = {}
        for index, (prompt, tokens) in enumerate(zip(prompts, sequences, strict=True)):
            if (room := limit - len(tokens)) >= (0 if prompt.yes_or_no else min(prompt.max_tokens, _LEAST_ROOM)):
                fitting[index] = replace(prompt, max_tokens=min(prompt.max_tokens, room))
            else:
                yield index, Reply(f"The prompt does not fit the model's context of {limit} tokens.", "error")
        for scoring, most in ((True, 128), (False, _WRITTEN_AT_ONCE)):
            chosen = [index for index, prompt in fitting.items() if prompt.yes_or_no == scoring]
            tokens_of = [sequences[index] for index in chosen]
            trunk = trunk_length(tokens_of) if chosen else 0
            for pack in packs(tokens_of, trunk, _PACK_TOKENS, most if shares else 1):
                members = [chosen[place] for place in pack]
                replies = self._answer([fitting[i] for i in members], [sequences[i] for i in members], seed, progress)
                ready = zip(members, replies, strict=True)
                try:
                    yield from ready
                except Stopped:
                    yield from ready
                    raise

    def _answer(self, prompts: list[Prompt], sequences: list[Tokens], seed: int, progress: Progress) -> list[Reply]:
        tick = partial(progress, "", 0, None)
        with self._network(progress) as network:
            started = time.perf_counter()
            network.read_opening(prompts[0], tick)
            if prompts[0].yes_or_no:
                replies = [self._scored(*chances) for chances in network.yes_probabilities(sequences, tick)]
            else:
                seeds = [zlib.crc32(repr((seed, p.draw, s)).encode()) for p, s in zip(prompts, sequences, strict=True)]
                written = network.write(sequences, prompts, seeds, tick)
                replies = [_written(prompt, *each) for prompt, each in zip(prompts, written, strict=True)]
            seconds = round((time.perf_counter() - started) / len(prompts), 4)
            setup = {"weights": WEIGHTS, "arithmetic": self.arithmetic, "device": network.device}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return [
            replace(reply, sent=setup | reply.sent, prompt_tokens=len(tokens), seconds=seconds, asked_at=now)
            for reply, tokens in zip(replies, sequences, strict=True)
        ]

    def _scored(self, yes: float, yes_or_no: float) -> Reply:
        warning = (
            f"On some questions {self.name} gave yes and no together less than a tenth of its probability, so those "
            "answers mean little; ask it with the chat prompts, which let it write."
        )
        return Reply(
            "yes" if yes > 0.5 else "no",
            probability=round(yes, 6),
            sent={"read": "logits"},
            reply_tokens=0,
            warning=warning if yes_or_no < _LEAST_PROBABILITY else "",
        )


def _written(prompt: Prompt, text: str, length: int, ended: bool) -> Reply:
    text, reasoning = (prompt.start + text, "") if prompt.start else without_reasoning(text)
    sent: dict[str, Any] = {"temperature": prompt.temperature, "max_tokens": prompt.max_tokens}
    return Reply(text, "stop" if ended else "length", reasoning, sent=sent, reply_tokens=length)


def _is_out_of_memory(error: Exception) -> bool:
    # CUDA has a class for it, while MPS and cuBLAS only say so.
    text = f"{type(error).__name__} {error}".lower()
    return any(sign in text for sign in ("outofmemory", "out of memory", "alloc_failed"))
