"""Unitary Fourier transforms along the last axis.

They are NumPy's, because SciPy takes longer to load than a short recording takes to replay. NumPy works
in single precision, ten times as fast, only when it has a scale to apply: hence no unscaled transform.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial

import numpy as np

Transform = Callable[..., np.ndarray]

fft: Transform = partial(np.fft.fft, norm="ortho")
ifft: Transform = partial(np.fft.ifft, norm="ortho")
rfft: Transform = partial(np.fft.rfft, norm="ortho")
irfft: Transform = partial(np.fft.irfft, norm="ortho")


@cache
def _smooth_lengths(limit: int) -> list[int]:
    lengths = [1]
    for prime in (2, 3, 5, 7, 11):
        for length in lengths:
            if length * prime <= limit:
                lengths.append(length * prime)
    return sorted(lengths)


def fast_length(least: int) -> int:
    """The first length from `least` on that has no prime factor above 11."""
    lengths = _smooth_lengths(1 << least.bit_length())
    return lengths[bisect_left(lengths, least)]
