"""Undo echoes and filters, by finding the short filter that makes a signal's envelope steadiest."""

import numpy as np

from llmaug_edge.core.butterflies import as_lanes, product
from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY
from llmaug_edge.core.lanes import LANE_COUNT, load, store
from llmaug_edge.measure.baseband import Baseband

# Below this spread there is nothing to gain, and above it there is no envelope to restore.
_LEAST_SPREAD, _MOST_SPREAD = 0.035, 0.7
_SIDE_TAPS, _ROWS, _ROUNDS = 6, 1024, 8
_TAP_COUNT = 2 * _SIDE_TAPS + 1
# It draws the filter toward doing nothing, which keeps it from picking out one tone.
_RESTRAINT = 0.01
# A filter is used if it leaves under this share of the spread.
_CLEAR_GAIN = 0.8
# Keeps the output in the processor's nearest cache while every tap is added.
_CHUNK_VALUES = 2048


def without_echoes(base: Baseband) -> Baseband:
    """The same baseband, unless a filter does clearly better."""
    if not _LEAST_SPREAD < base.spread < _MOST_SPREAD:
        return base
    spacing, rows = max(round(0.5 / base.width), 1), np.flatnonzero(base.on)
    rows = rows[:: len(rows) // _ROWS | 1]
    if len(rows) < 16 * _TAP_COUNT:
        return base
    padded = np.zeros(len(base.iq) + 2 * _SIDE_TAPS * spacing + LANE_COUNT, np.complex64)
    padded[_SIDE_TAPS * spacing :][: len(base.iq)] = base.iq
    heard = _delayed(padded, rows.copy(), spacing, np.sqrt(base.envelope[rows] / (base.power[rows] + TINY)))
    restraint = _RESTRAINT * len(rows)
    inverse = np.linalg.inv(heard.conj() @ heard.T + restraint * np.eye(_TAP_COUNT))
    taps, spread = _steadiest_taps(heard.view(np.float32), len(rows), inverse, restraint)
    if spread > _CLEAR_GAIN * base.spread:
        return base
    return base.with_samples(_mixed(padded.view(np.float32), 2 * spacing, taps, 2 * len(base.iq)).view(np.complex64))


@compiled
def _delayed(padded: np.ndarray, rows: np.ndarray, spacing: int, gains: np.ndarray) -> np.ndarray:
    """(tap, row), filled up with zeros to whole lanes."""
    heard = np.zeros((_TAP_COUNT, -(-len(rows) // LANE_COUNT) * LANE_COUNT), np.complex64)
    for tap in range(_TAP_COUNT):
        for index in range(len(rows)):
            value = padded[np.uint64(rows[index] + tap * spacing)]
            heard[tap, index] = complex(value.real * gains[index], value.imag * gains[index])
    return heard


@compiled
def _mixed(parts: np.ndarray, step: int, taps: np.ndarray, count: int) -> np.ndarray:
    """`count` floats of the sum of each tap times the samples that begin a `step` further on."""
    mixed = np.zeros(-(-count // LANE_COUNT) * LANE_COUNT, np.float32)
    for first in range(0, len(mixed), _CHUNK_VALUES):
        for tap in range(len(taps)):
            factor = as_lanes(taps[tap])
            for at in range(first, min(first + _CHUNK_VALUES, len(mixed)), LANE_COUNT):
                store(mixed, at, load(mixed, at) + product(load(parts, at + tap * step), factor))
    return mixed[:count]


@compiled
def _steadiest_taps(heard: np.ndarray, count: int, inverse: np.ndarray, restraint: float) -> tuple[np.ndarray, float]:
    """By turns, cut the output to unit size and fit the taps to that. Also gives the spread that they leave."""
    taps, pulls = np.zeros(_TAP_COUNT, np.complex128), np.empty(_TAP_COUNT, np.complex128)
    taps[_SIDE_TAPS], spread = 1, 0.0
    for turn in range(_ROUNDS + 1):
        out = _mixed(heard.reshape(-1), heard.shape[1], taps, 2 * count)
        total = squares = np.float32(0)
        for index in range(count):
            level = out[2 * index] ** 2 + out[2 * index + 1] ** 2
            total, squares, gain = total + level, squares + level**2, np.float32(1) / np.sqrt(level + np.float32(1e-30))
            out[2 * index], out[2 * index + 1] = out[2 * index] * gain, out[2 * index + 1] * gain
        spread = float(squares * count / total**2 - 1)
        if turn == _ROUNDS:
            break
        for tap in range(_TAP_COUNT):
            own, real, imaginary = heard[tap], np.float32(0), np.float32(0)
            for index in range(count):
                real += own[2 * index] * out[2 * index] + own[2 * index + 1] * out[2 * index + 1]
                imaginary += own[2 * index] * out[2 * index + 1] - own[2 * index + 1] * out[2 * index]
            pulls[tap] = complex(real + restraint * (tap == _SIDE_TAPS), imaginary)
        for tap in range(_TAP_COUNT):
            taps[tap] = 0
            for other in range(_TAP_COUNT):
                taps[tap] += inverse[tap, other] * pulls[other]
    return taps, spread
