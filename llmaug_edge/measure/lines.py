"""Narrow peaks in a spectrum or a correlation, and how unlikely each is to be chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, hann, oscillator
from llmaug_edge.core.fourier import fast_length, fft

_FLOOR_BINS = 48


class Line(NamedTuple):
    """`surprise` is minus the natural log of the chance that noise stands `ratio` times above its floor."""

    place: float
    ratio: float
    surprise: float


class Periodogram(NamedTuple):
    """The summed power of some segments, along the last axis. A bin is 1 / `size` cycles per sample."""

    powers: np.ndarray
    segments: float
    size: int


def periodogram(
    values: np.ndarray, spans: Sequence[tuple[int, int]], segment: int, tapered: bool = False
) -> Periodogram:
    """Of the spans of the last axis, each cut into segments. Their phases need not agree, as bursts' do not."""
    parts = [
        (start + (stop - start) * index // count, start + (stop - start) * (index + 1) // count)
        for start, stop in spans
        for count in [-(-(stop - start) // segment)]
        for index in range(count)
    ]
    lengths = [stop - start for start, stop in parts]
    size, rows = fast_length(int(1.5 * max(lengths)) + 2), np.atleast_2d(values)
    is_real = not np.iscomplexobj(values)
    # Two real segments share one transform: its two halves together hold the sum of their powers.
    padded = np.zeros((len(rows), -(-len(parts) // (1 + is_real)), size), np.complex64)
    for index, (start, stop) in enumerate(parts):
        target = (padded.real, padded.imag)[index % 2][:, index // 2] if is_real else padded[:, index]
        target[:, : stop - start] = rows[:, start:stop] * hann(stop - start) if tapered else rows[:, start:stop]
    powers = _summed_powers(fft(padded, out=padded).view(np.float32), is_real)
    return Periodogram(
        powers.reshape(*values.shape[:-1], -1), sum(lengths) ** 2 / sum(each**2 for each in lengths), size
    )


@compiled
def _summed_powers(parts: np.ndarray, is_folded: bool) -> np.ndarray:
    size = parts.shape[2] // 2
    powers, sums = (
        np.empty((len(parts), size // 2 + 1 if is_folded else size), np.float32),
        np.empty(size + 1, np.float32),
    )
    for row in range(len(parts)):
        sums[:] = 0
        for segment in range(parts.shape[1]):
            own = parts[row, segment]
            for place in range(size):
                sums[place] += own[2 * place] ** 2 + own[2 * place + 1] ** 2
        sums[size] = sums[0]
        for place in range(powers.shape[1]):
            powers[row, place] = (
                np.float32(0.5) * (sums[place] + sums[np.uint64(size - place)]) if is_folded else sums[place]
            )
    return powers


def floor_of(powers: np.ndarray, count: float) -> np.ndarray:
    """The mean that noise would have in each bin. On a slope it errs high."""
    size = min(_FLOOR_BINS, len(powers))
    medians = np.sort(powers[: len(powers) // size * size].reshape(-1, size))[:, size // 2]
    padded = np.concatenate([medians[:1], medians, medians[-1:], medians[-1:]])
    smooth = np.append(medians, medians[-1])
    floors = np.maximum(smooth, (padded[:-2] + padded[2:]) / 2) / (1 - 0.31 / count)
    return floors.repeat(size)[: len(powers)] + TINY


def surprise_of(ratio: float, count: float) -> float:
    return float(count * (ratio - 1 - np.log(ratio))) if ratio > 1 else 0.0


def peak_place(powers: np.ndarray, index: int) -> float:
    """Between the bins, by a parabola through three magnitudes."""
    if not 0 < index < len(powers) - 1:
        return float(index)
    before, peak, after = np.sqrt(powers[index - 1 : index + 2]).tolist()
    bend = 2 * peak - before - after
    return index + (min(max(0.5 * (after - before) / bend, -0.5), 0.5) if bend > 0 else 0.0)


def find_lines(powers: np.ndarray, count: float, low: float, high: float, least: float, most: int) -> list[Line]:
    """Up to `most` lines between bins `low` and `high` with a surprise of `least`, the highest first."""
    first, stop = max(int(low), 1), min(int(high) + 2, len(powers) - 1)
    if stop <= first:
        return []
    powers = powers[: stop + 2 * _FLOOR_BINS]
    ratios = powers / floor_of(powers, count)
    ratios[:first] = ratios[stop:] = 0
    lines: list[Line] = []
    for _ in range(3 * most):
        index = int(ratios.argmax())
        ratio = float(ratios[index])
        if len(lines) == most or (surprise := surprise_of(ratio, count)) < least:
            break
        if powers[index] >= powers[max(index - 4, 0) : index + 5].max():
            lines.append(Line(peak_place(powers, index), ratio, surprise))
            ratios[max(index - 4, 0) : index + 5] = 0
        ratios[index] = 0
    return lines


def is_steady(values: np.ndarray, frequency: float, least_share: float = 0.0) -> bool:
    """A note, a vowel or a preamble is a line too, but does not keep its level and phase from start to end."""
    length = len(values) // 4
    parts = (values * oscillator(-frequency, len(values)))[: 4 * length].reshape(4, -1) @ hann(length)
    levels = np.abs(parts)
    is_strong = 2 * (levels.sum() / (2 * length)) ** 2 >= least_share * values.var()
    return bool(is_strong and levels.min() > 0.45 * levels.max() and abs(parts.sum()) > 0.93 * levels.sum())
