"""Integer samples as floats, in one pass."""

import numpy as np

from llmaug_edge.core.compiled import compiled


def scaled(parts: np.ndarray, step: float, middle: float) -> np.ndarray:
    is_usable = parts.dtype.isnative and parts.flags.aligned and parts.flags.c_contiguous
    native = parts.view() if is_usable else parts.astype(parts.dtype.newbyteorder("="))
    native.setflags(write=False)  # One type for the compiled loop, wherever the samples came from.
    floats = np.empty(len(parts), np.float32)  # NumPy, unlike Numba, asks for huge pages.
    _scale(native, step, middle, floats)
    return floats


@compiled
def _scale(parts: np.ndarray, step: float, middle: float, floats: np.ndarray) -> None:
    gain, offset = np.float32(step), np.float32(middle)
    for index in range(len(parts)):
        floats[index] = np.float32(parts[index]) * gain - offset
