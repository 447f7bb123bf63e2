"""A model's int8 weights in the cache: one file a layer, so that a stopped or damaged conversion loses little."""

import hashlib
import math
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch

from medprobe.errors import StorageError
from medprobe.files.atomic import replacing
from medprobe.files.folders import cache, make_folder
from medprobe.models.local.int8 import Rounded, round_weights

# Change it with the way of rounding.
_FORMAT = 1
_KEPT_MODELS = 6
# With less room on the disk than this, converting again at the next start is the lesser harm.
_SPARE_BYTES = 2_000_000_000
_CHECKSUM_BYTES = 4


class ConvertedWeights:
    def __init__(self, identity: str) -> None:
        """`identity` tells apart everything that decides the weights."""
        self._folder = cache() / "int8" / hashlib.sha256(repr((_FORMAT, identity)).encode()).hexdigest()[:24]

    def has(self, layer: int) -> bool:
        return self._path(layer).exists()

    def get(self, layer: int, weight: torch.Tensor) -> Rounded:
        """The layer's rounded weights. `weight` is read only if they have to be made."""
        with suppress(OSError, ValueError):
            return self._read(layer, weight.shape)
        rounded = round_weights(weight)
        with suppress(OSError, StorageError):
            self._write(layer, rounded)
        return rounded

    def _path(self, layer: int) -> Path:
        return self._folder / f"{layer}.bin"

    def _read(self, layer: int, shape: torch.Size) -> Rounded:
        # Not mapped: oneDNN makes its own copy, and a mapped file would count as memory a second time.
        data = np.fromfile(self._path(layer), np.uint8)
        body, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
        sizes = [4 * shape[0], 4 * shape[0], math.prod(shape)]
        if len(body) != sum(sizes) or zlib.crc32(body.data) != int.from_bytes(checksum.data):
            raise ValueError("damaged")
        scales, sums, numbers = torch.from_numpy(body).split_with_sizes(sizes)
        return Rounded(numbers.view(torch.int8).view(shape), *(x.view(torch.float32).clone() for x in (scales, sums)))

    def _write(self, layer: int, rounded: Rounded) -> None:
        if not self._folder.exists():
            make_folder(self._folder)
            for oldest in sorted(self._folder.parent.iterdir(), key=lambda path: path.stat().st_mtime)[:-_KEPT_MODELS]:
                shutil.rmtree(oldest, ignore_errors=True)
        if shutil.disk_usage(self._folder).free < _SPARE_BYTES:
            return
        with replacing(self._path(layer)) as file:
            checksum = 0
            for part in (rounded.scales, rounded.sums, rounded.numbers):
                file.write(part.numpy().data)
                checksum = zlib.crc32(part.numpy().data, checksum)
            file.write(checksum.to_bytes(_CHECKSUM_BYTES))
