"""The built-in reader's model: whether a premise entails a hypothesis. Each pair is read once and kept in the cache."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from medprobe.errors import ModelError
from medprobe.files.cache import Cache
from medprobe.files.offers import Offer
from medprobe.files.preferences import preference, set_preference
from medprobe.models.local.arithmetic import float_arithmetic
from medprobe.models.local.files import PINNED, fetch, installed_folder
from medprobe.progress import Progress, silent

if TYPE_CHECKING:
    from medprobe.evidence.stance.deberta import Deberta

BUILTIN = "builtin"
MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISION = PINNED[MODEL]
SIZE = "0.4 GB"

_DEFAULT = "sentences.reader"
_BATCH = 8
_READINGS = Cache("readings-1")
# One model serves every session.
_LOCK = threading.Lock()


def is_installed() -> bool:
    return installed_folder(MODEL) is not None


def default_reader() -> str | None:
    """The reader that the user chose for checks that name none."""
    chosen = preference(_DEFAULT)
    return chosen if isinstance(chosen, str) else None


def set_default_reader(name: str | None) -> None:
    set_preference(_DEFAULT, name)


def download(progress: Progress = silent) -> str:
    """Fetch the model unless it is here, and make it the default reader."""
    _folder(progress)
    set_default_reader(BUILTIN)
    return "The built-in reader is installed, and now reads sentences in every check; `--reader none` turns it off."


OFFER = Offer("The built-in reader of sentences", SIZE, "MIT", f"https://huggingface.co/{MODEL}", download)


def _folder(progress: Progress) -> Path:
    return installed_folder(MODEL) or fetch(MODEL, progress)


@lru_cache(maxsize=1)
def load(folder: Path) -> "Deberta":
    import torch

    from medprobe.evidence.stance.deberta import Deberta

    dtype = getattr(torch, float_arithmetic("cpu"))
    try:
        return Deberta(folder, dtype)
    except Exception as error:
        raise ModelError(
            f"The reader in {folder} could not be loaded ({type(error).__name__}); "
            "delete that folder, then run `medprobe download reader`."
        ) from error


def entailment(pairs: Sequence[tuple[str, str]], progress: Progress = silent) -> list[float]:
    """For each (premise, hypothesis), the probability that one follows from the other; 0 for a pair too long to read.

    Stopping loses at most one batch.
    """
    if not pairs:
        return []
    kept = _READINGS.get([(REVISION, *pair) for pair in pairs])
    found = {pair: float(value) for pair, value in zip(pairs, kept, strict=True) if value}
    if missing := sorted(set(pairs) - found.keys()):
        found |= _read(missing, progress)
    return [found[pair] for pair in pairs]


def _read(pairs: Sequence[tuple[str, str]], progress: Progress) -> dict[tuple[str, str], float]:
    folder = _folder(progress)
    if not load.cache_info().currsize:
        progress("Loading the reader", 0, None)
    with _LOCK:
        network = load(folder)
        tokens = {pair: network.tokens(*pair) for pair in pairs}
    found = {pair: 0.0 for pair in pairs if len(tokens[pair]) > network.MAX_TOKENS}
    _keep(found)
    # Pairs of like length share a batch, which saves padding.
    waiting = sorted((pair for pair in pairs if pair not in found), key=lambda pair: len(tokens[pair]))
    for start in range(0, len(waiting), _BATCH):
        progress("", 0, None)
        batch = waiting[start : start + _BATCH]
        with _LOCK:
            scores = network.entailment([tokens[pair] for pair in batch])
        read = {pair: round(score, 4) for pair, score in zip(batch, scores, strict=True)}
        _keep(read)
        found |= read
    return found


def _keep(scores: dict[tuple[str, str], float]) -> None:
    _READINGS.put(((REVISION, *pair), str(score).encode()) for pair, score in scores.items())
