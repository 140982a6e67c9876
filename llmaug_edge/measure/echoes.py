"""Undo echoes and filters, by finding the short filter that makes a signal's envelope steadiest."""

import numpy as np

from llmaug_edge.core.dsp import TINY, mean, power
from llmaug_edge.measure.baseband import Baseband

# Below this spread there is nothing to gain, and above it there is no envelope to restore.
_LEAST_SPREAD, _MOST_SPREAD = 0.035, 0.7
_SIDE_TAPS, _ROWS, _ROUNDS = 6, 1024, 8
# It draws the filter toward doing nothing, which keeps it from picking out one tone.
_RESTRAINT = 0.01


def without_echoes(base: Baseband) -> Baseband:
    """The same baseband, unless a filter does clearly better."""
    if not _LEAST_SPREAD < base.spread < _MOST_SPREAD:
        return base
    delays = np.arange(-_SIDE_TAPS, _SIDE_TAPS + 1) * max(round(0.5 / base.width), 1)
    rows = np.flatnonzero(base.on)
    rows = rows[:: len(rows) // _ROWS | 1]
    if len(rows) < 16 * len(delays):
        return base
    padded = np.pad(base.iq, delays[-1])
    gains = np.sqrt(base.envelope[rows] / (base.power[rows] + TINY))
    heard = padded[rows[:, None] + (delays + delays[-1])] * gains[:, None]
    restraint = _RESTRAINT * len(rows)
    inverse = np.linalg.inv(heard.conj().T @ heard + restraint * np.eye(len(delays))).astype(np.complex64)
    solver, taps = inverse @ heard.conj().T, (delays == 0).astype(np.complex64)
    for _ in range(_ROUNDS):
        out = heard @ taps
        taps = solver @ (out / (np.abs(out) + TINY)) + restraint * inverse[:, _SIDE_TAPS]
    levels = power(heard @ taps)
    if levels.var() / mean(levels) ** 2 > 0.8 * base.spread:
        return base
    iq = np.zeros_like(base.iq)
    for tap, first in zip(taps, delays + delays[-1], strict=True):
        iq += tap * padded[first : first + len(iq)]
    return base.with_samples(iq)
