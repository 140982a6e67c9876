"""Narrow peaks in a spectrum or a correlation, and how unlikely each is to be chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.dsp import TINY, hann, oscillator, power
from llmaug_edge.core.fourier import fast_length, fft, rfft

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
    lengths = np.array([stop - start for start, stop in parts], float)
    size = fast_length(int(1.5 * lengths.max()) + 2)
    padded = np.zeros((len(parts), *values.shape[:-1], size), values.dtype)
    for row, (start, stop) in zip(padded, parts, strict=True):
        row[..., : stop - start] = values[..., start:stop] * hann(stop - start) if tapered else values[..., start:stop]
    spectra = fft(padded) if np.iscomplexobj(values) else rfft(padded)
    return Periodogram(power(spectra).sum(axis=0), float(lengths.sum() ** 2 / (lengths @ lengths)), size)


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
