"""What a model has read before: keys and values in memory, and on disk for the openings that never change."""

import hashlib
from contextlib import suppress

import torch
from safetensors.torch import load, save

from medprobe.errors import StorageError
from medprobe.files.cache import Cache
from medprobe.files.folders import cache
from medprobe.models.local.tree import Tokens, shared_length

# A fifth of the working memory that `files.WORKING_BYTES` allows for.
_REMEMBERED_BYTES = 200_000_000
# The built-in models' openings take up to 60 MB each.
_STORED_OPENINGS = 12

Layers = list[tuple[torch.Tensor, torch.Tensor]]


class Prefixes:
    def __init__(self, identity: str, device: str) -> None:
        """`identity` tells apart everything but the tokens that decides the keys and values."""
        self._identity, self._device = identity, device
        self._remembered: list[tuple[Tokens, Layers]] = []

    def recall(self, tokens: Tokens) -> tuple[int, Layers | None]:
        """How many leading tokens have been read before, and their keys and values."""
        if not self._remembered:
            return 0, None
        seen, layers = max(self._remembered, key=lambda entry: shared_length(entry[0], tokens))
        known = shared_length(seen, tokens)
        return known, [(keys[:, :, :known], values[:, :, :known]) for keys, values in layers] if known else None

    def remember(self, tokens: Tokens, layers: Layers) -> None:
        # An entry that mostly repeats the new one has been superseded by it.
        kept = [entry for entry in self._remembered if 2 * shared_length(entry[0], tokens) < len(entry[0])]
        bytes_per_token = _bytes_of(layers) // len(tokens)
        while kept and (len(tokens) + sum(len(seen) for seen, _ in kept)) * bytes_per_token > _REMEMBERED_BYTES:
            del kept[0]
        self._remembered = kept
        kept.append((tokens, [(keys.clone(), values.clone()) for keys, values in layers]))

    def restore(self, tokens: Tokens) -> bool:
        """Bring a stored opening into memory, if there is one."""
        [stored] = self._file(tokens).get([list(tokens)])
        if stored:
            parts = {name: tensor.to(self._device) for name, tensor in load(stored).items()}
            self.remember(tokens, [(parts[f"{n} keys"], parts[f"{n} values"]) for n in range(len(parts) // 2)])
        return bool(stored)

    def store(self, tokens: Tokens) -> None:
        """Keep a remembered opening for later processes, in place of the oldest. Failing to costs only time."""
        layers = self.recall(tokens)[1] or []
        if _bytes_of(layers) > _REMEMBERED_BYTES // 2:
            return
        parts = {
            f"{n} {kind}": tensor.contiguous()
            for n, layer in enumerate(layers)
            for kind, tensor in zip(("keys", "values"), layer, strict=True)
        }
        with suppress(StorageError, OSError):
            self._file(tokens).put([(list(tokens), save(parts))])
            files = sorted((cache() / "openings").glob("*.sqlite"), key=lambda path: path.stat().st_mtime)
            for oldest in files[:-_STORED_OPENINGS]:
                for path in oldest.parent.glob(f"{oldest.name}*"):
                    path.unlink()

    def _file(self, tokens: Tokens) -> Cache:
        return Cache(f"openings/{hashlib.sha256(repr((self._identity, tokens)).encode()).hexdigest()[:24]}")


def _bytes_of(layers: Layers) -> int:
    return sum(keys.nbytes + values.nbytes for keys, values in layers)
