"""Multiplying in 8-bit integers on an x86 processor.

A few very large inputs would ruin plain rounding. So weights and inputs are both turned by a Hadamard matrix, which
spreads those over their neighbours and leaves the product as it was. Then each row is scaled and rounded by itself.
"""

import ctypes
import math
import sys
from dataclasses import dataclass
from functools import cache
from typing import cast

import torch

_WIDEST_TURN = 128
_NARROWEST_TURN = 32
_LARGEST = 127
# oneDNN's quick kernels take unsigned inputs, so this is added to each, and its share of the sum is taken off again.
_OFFSET = 128
# Elements rounded at a time: few enough to stay in the processor's cache.
_BLOCK = 1 << 17


@dataclass(frozen=True, slots=True)
class Rounded:
    """A matrix of weights as whole numbers, with the scale and the sum of each of its rows."""

    numbers: torch.Tensor
    scales: torch.Tensor
    sums: torch.Tensor


def can_round(weight: torch.Tensor) -> bool:
    """Small layers, such as a router of experts, would gain nothing and are sensitive to rounding."""
    return min(weight.shape) >= _WIDEST_TURN and weight.shape[1] % _NARROWEST_TURN == 0


@cache
def _hadamard(size: int) -> torch.Tensor:
    step = torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2)
    return step if size == 2 else torch.kron(step, _hadamard(size // 2))


def _turned(rows: torch.Tensor) -> torch.Tensor:
    size = math.gcd(rows.shape[1], _WIDEST_TURN)
    return (rows.reshape(-1, size) @ _hadamard(size)).view(rows.shape)


def _scales(rows: torch.Tensor) -> torch.Tensor:
    return rows.abs().amax(1, keepdim=True).clamp_(min=1e-30).div_(_LARGEST)


def round_weights(weight: torch.Tensor) -> Rounded:
    """Without VNNI, a processor adds two neighbouring products in 16 bits. The scale keeps the sum of such a pair of
    weights within 128, so that no input can overflow it, and every processor gets the same exact sums."""
    count = len(weight)
    rounded = Rounded(torch.empty(weight.shape, dtype=torch.int8), torch.empty(count), torch.empty(count))
    step = max(1, _BLOCK // weight.shape[1])
    for first in range(0, count, step):
        part = slice(first, first + step)
        rows = _turned(weight[part].float())
        scales = _scales(rows).maximum(_scales(rows[:, ::2] + rows[:, 1::2]))
        rounded.numbers[part] = rows.div_(scales).round_()
        rounded.scales[part], rounded.sums[part] = scales[:, 0], rows.sum(1)
    return rounded


def round_inputs(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The rows as unsigned bytes, and the scale of each."""
    turned = _turned(rows)
    scales = _scales(turned)
    # Converting cuts off the fraction, so adding a half rounds.
    return turned.div_(scales).add_(_OFFSET + 0.5).to(torch.uint8), scales


def _return_freed_memory() -> None:
    """Packing leaves a hole in the heap beside each layer. glibc would keep them all, nearly doubling the memory."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Product:
    """Rounded weights in the layout of oneDNN's kernel, to be called with unsigned bytes."""

    def __init__(self, weights: Rounded, as_convolution: bool) -> None:
        self._as_convolution = as_convolution
        zeros = torch.zeros(len(weights.scales), dtype=torch.int64)
        self._terms = weights.scales, zeros, -_OFFSET * weights.sums * weights.scales
        if as_convolution:
            self._packed = torch.ops.onednn.qconv_prepack(
                weights.numbers[:, :, None, None], weights.scales, 1.0, 0, [1, 1], [0, 0], [1, 1], 1, None
            )
        else:
            self._packed = torch.ops.onednn.qlinear_prepack(weights.numbers, None)
        _return_freed_memory()

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        weights = 1.0, 0, self._packed, *self._terms
        to_floats: tuple[object, ...] = 1.0, 0, torch.float32, "none", [], ""
        if self._as_convolution:
            picture = rows[None, None].permute(0, 3, 1, 2)
            result = torch.ops.onednn.qconv_pointwise(picture, *weights, [1, 1], [0, 0], [1, 1], 1, *to_floats)
            return cast(torch.Tensor, result).permute(0, 2, 3, 1)[0, 0]
        return cast(torch.Tensor, torch.ops.onednn.qlinear_pointwise(rows, *weights, *to_floats))


@cache
def prefers_convolution() -> bool:
    """With AVX2 alone, oneDNN's matrix product rearranges the weights at every call, and its convolution, which
    is the same sum, does not. That makes writing over twice as fast."""
    return torch.backends.cpu.get_cpu_capability() == "AVX2" and not _has_vnni()


def _has_vnni() -> bool:
    # Seen from an overflow, since oneDNN can be told to use less than the processor has.
    ones = torch.ones(16)
    weights = Rounded(torch.full((16, 64), _LARGEST, dtype=torch.int8), ones, 0 * ones)
    return bool(Product(weights, False)(torch.full((4, 64), 255, dtype=torch.uint8))[0, 0] == 64 * 255 * _LARGEST)


@cache
def passes_self_test() -> bool:
    """Whether this processor and this build of torch give the exact sums, for one row and many, at the extremes too."""
    random = torch.Generator().manual_seed(0)
    weights = round_weights(torch.randn(192, 256, generator=random))
    rows = torch.randint(256, (67, 256), dtype=torch.uint8, generator=random)
    rows[0] = 255
    expected = (rows.float() - _OFFSET) @ weights.numbers.float().T * weights.scales
    try:
        product = Product(weights, prefers_convolution())
        return all(torch.allclose(product(rows[:count]), expected[:count], rtol=0, atol=0.01) for count in (1, 67))
    except (AttributeError, RuntimeError):  # a build without these operators
        return False
