"""Small array operations that several stages share."""

import numpy as np

TINY = 1e-30


def power(iq: np.ndarray) -> np.ndarray:
    magnitude = np.abs(iq)
    return np.square(magnitude, out=magnitude)


def decibels(ratio: float) -> float:
    return float(10 * np.log10(max(ratio, TINY)))


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def oscillator(cycles_per_sample: float, count: int) -> np.ndarray:
    """exp(2j pi f n), as an outer product: far fewer exponentials than samples."""
    side = int(count**0.5) + 1
    step = 2j * np.pi * cycles_per_sample * np.arange(side)
    coarse, fine = np.exp(step * side).astype(np.complex64), np.exp(step).astype(np.complex64)
    return (coarse[:, None] * fine).ravel()[:count]


def moving_mean(values: np.ndarray, width: int) -> np.ndarray:
    """A centred boxcar along a 1-D array, of the same length, with zeros beyond the ends."""
    width = min(width, len(values))
    if width <= 1:
        return values
    # Sums of doubling widths: a float32 cumulative sum would lose weak samples after strong ones.
    padded = np.zeros(len(values) + width - 1, values.dtype)
    padded[width // 2 : width // 2 + len(values)] = values
    total, done, span = np.zeros_like(values), 0, 1
    while True:
        if width & span:
            total += padded[done : done + len(values)]
            done += span
        if done == width:
            return total * np.float32(1 / width)
        padded = padded[:-span] + padded[span:]
        span *= 2


def block_means(values: np.ndarray, size: int) -> np.ndarray:
    """Means of whole groups of `size` along the first axis."""
    if size == 1:
        return values
    groups = values[: len(values) // size * size].reshape(-1, size, *values.shape[1:])
    weights = np.full(size, 1 / size, values.dtype)
    return groups @ weights if values.ndim == 1 else weights @ groups


def runs(flags: np.ndarray, max_gap: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Starts and stops of the stretches of True, bridging gaps of up to `max_gap`."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    starts, stops = edges[::2], edges[1::2]
    if max_gap and len(starts) > 1:
        apart = np.flatnonzero(starts[1:] - stops[:-1] > max_gap)
        return starts[np.append(0, apart + 1)], stops[np.append(apart, -1)]
    return starts, stops


def quantile(values: np.ndarray, share: float) -> float:
    """The nearest-rank quantile of a thinned copy; numpy's own costs ten times as much."""
    ordered = np.sort(values[:: len(values) // 2048 | 1])
    return float(ordered[int(share * (len(ordered) - 1) + 0.5)])


def is_clipped(iq: np.ndarray) -> bool:
    """Many samples sit at full scale and none beyond it, as floats on another scale would."""
    parts = np.abs(iq.view(np.float32))
    return bool(np.count_nonzero(parts >= 0.985) > 0.002 * parts.size and parts.max() < 1.01)


def stretched_means(values: np.ndarray, count: int) -> np.ndarray:
    """`count` means along the first axis; rows repeat if there are fewer."""
    edges = np.arange(count + 1) * len(values) // count
    return (np.add.reduceat(values, edges[:-1]).T / np.maximum(np.diff(edges), 1)).T
