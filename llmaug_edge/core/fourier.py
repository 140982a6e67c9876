"""Unitary Fourier transforms along the last axis: compiled where the length and type allow, and otherwise NumPy's.

NumPy works in single precision only when it has a scale to apply: hence no unscaled transform.
"""

from bisect import bisect_left
from functools import cache, lru_cache, partial
from importlib import import_module
from types import ModuleType

import numpy as np

FORWARD, BACK = -1.0, 1.0
# Each odd prime costs a slow pass. From 720 on, these leave no gap wider than an eighth.
_ODD_FACTORS = (1, 3, 5, 9, 15, 25, 27, 45)
_FAST_LENGTHS = sorted(16 * odd << doublings for odd in _ODD_FACTORS for doublings in range(40))
# A longer transform does not fit the processor's cache, and its plan is not worth keeping.
_COMPILED_LENGTHS = frozenset(length for length in _FAST_LENGTHS if length <= 2**19)

irfft = partial(np.fft.irfft, norm="ortho")


@cache
def _butterflies() -> ModuleType:
    """Commands that transform nothing need no compiler."""
    return import_module("llmaug_edge.core.butterflies")


@lru_cache(maxsize=96)
def plan(size: int, sign: float) -> np.ndarray:
    return _butterflies().plan_for(size, sign)


def fast_length(least: int) -> int:
    return _FAST_LENGTHS[bisect_left(_FAST_LENGTHS, least)]


def fast_length_within(most: int) -> int:
    """The longest up to `most`, or the shortest of all."""
    return _FAST_LENGTHS[max(bisect_left(_FAST_LENGTHS, most + 1) - 1, 0)]


def fft(values: np.ndarray, size: int | None = None, out: np.ndarray | None = None) -> np.ndarray:
    return _transform(values, size or values.shape[-1], out, FORWARD)


def ifft(values: np.ndarray, size: int | None = None, out: np.ndarray | None = None) -> np.ndarray:
    return _transform(values, size or values.shape[-1], out, BACK)


def rfft(values: np.ndarray, size: int | None = None) -> np.ndarray:
    size = size or values.shape[-1]
    if size in _COMPILED_LENGTHS and values.dtype == np.float32:
        return fft(values.astype(np.complex64), size)[..., : size // 2 + 1]
    return np.fft.rfft(values, size, norm="ortho")


def frozen_parts(iq: np.ndarray) -> np.ndarray:
    """Interleaved I and Q, as one type for compiled code wherever the samples came from."""
    parts = iq.ravel().view(np.float32)
    parts.setflags(write=False)
    return parts


def _transform(values: np.ndarray, size: int, out: np.ndarray | None, sign: float) -> np.ndarray:
    if size not in _COMPILED_LENGTHS or values.dtype != np.complex64 or not values.size:
        return (np.fft.fft if sign == FORWARD else np.fft.ifft)(values, size, norm="ortho", out=out)
    out = np.empty((*values.shape[:-1], size), np.complex64) if out is None else out
    rows = frozen_parts(values).reshape(-1, 2 * values.shape[-1])
    _butterflies().transform_rows(rows, out.view(np.float32).reshape(-1, 2 * size, copy=False), plan(size, sign))
    return out
