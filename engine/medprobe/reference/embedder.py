"""Sentence embeddings of names. Each name is embedded once and kept in the cache."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from medprobe.errors import ModelError
from medprobe.files.cache import Cache
from medprobe.files.folders import file_name_for
from medprobe.models.local.files import fetch, installed_folder
from medprobe.progress import Progress

DEFAULT_EMBEDDER = "intfloat/e5-base-v2"
_DEFAULT_SIZE = "0.4 GB"
_BATCH = 32
_LONGEST_NAME_TOKENS = 64
# One model serves every session, and its tokenizer cannot be used by two threads at once.
_LOCK = threading.Lock()

Vectors = NDArray[np.float32]


def embedding_model() -> str:
    """The paper's model, unless MEDPROBE_EMBEDDING_MODEL names another E5 model or a folder."""
    return os.environ.get("MEDPROBE_EMBEDDING_MODEL") or DEFAULT_EMBEDDER


def download_notice() -> str | None:
    """What the first use will fetch, or None when the model is already on this machine."""
    name = embedding_model()
    if installed_folder(name):
        return None
    size = f" ({_DEFAULT_SIZE}, MIT licence)" if name == DEFAULT_EMBEDDER else ""
    return f"Finding candidates by meaning downloads {name}{size} from huggingface.co, once."


@lru_cache(maxsize=1)
def _load(folder: Path) -> Any:
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        # Naming the modules here means that the folder cannot name code of its own, or weights in pickle.
        words = Transformer(str(folder), model_kwargs={"use_safetensors": True}, max_seq_length=_LONGEST_NAME_TOKENS)
        return SentenceTransformer(modules=[words, Pooling(words.get_embedding_dimension(), "mean")])
    except Exception as error:
        raise ModelError(
            f"The embedding model in {folder} could not be loaded ({type(error).__name__}); "
            "delete that folder to fetch it again, or set MEDPROBE_EMBEDDING_MODEL."
        ) from error


def embed(texts: Sequence[str], progress: Progress, on_done: Callable[[int], None]) -> Vectors:
    """Unit vectors, one row a text. `on_done` hears how many are ready; stopping loses at most one batch."""
    kept = Cache(f"embeddings/{file_name_for(embedding_model())}")
    found = {text: vector for text, vector in zip(texts, kept.get(texts), strict=True) if vector}
    # Names of like length share a batch, which saves padding.
    missing = sorted(set(texts) - set(found), key=lambda text: (len(text), text))
    if missing:
        folder = installed_folder(embedding_model()) or fetch(embedding_model(), progress)
        if not _load.cache_info().currsize:
            progress(f"Loading the embedding model {embedding_model()}", 0, None)
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            with _LOCK:
                vectors = _load(folder).encode([f"query: {text}" for text in batch], normalize_embeddings=True)
            rows = [(text, vector.astype("<f2").tobytes()) for text, vector in zip(batch, vectors, strict=True)]
            found.update(rows)
            kept.put(rows)
            on_done(len(texts) - len(missing) + start + len(batch))
    on_done(len(texts))
    return np.frombuffer(b"".join(found[text] for text in texts), "<f2").reshape(len(texts), -1).astype(np.float32)
