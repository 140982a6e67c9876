"""Undo a step in the receiver's gain within a cutout, which would otherwise read as part of its keying."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import block_means, power, quantile
from llmaug_edge.core.statistics import sum_of
from llmaug_edge.detect.channel import Channel
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History

# A smaller step than this does no harm.
_LEAST_STEP = 1.8
# The signal must step as the floor does, to within this ratio.
_AGREEMENT = 1.6
# The floor this many slots from a signal is clear of it.
_CLEAR_SLOTS = 2
# The signal's level is this quantile of its power, smoothed over so many samples. It is on at that share of its level.
_ON_QUANTILE, _SMOOTHING_SAMPLES, _ON_SHARE = 0.95, 4, 0.4
# Fewer blocks than this show no step.
_LEAST_BLOCKS = 16


def even_out_gain(iq: np.ndarray, history: History, channel: Channel) -> None:
    """In place, to the gain at its start.

    The floor at its ends shows that the gain moved, and the signal shows where.
    """
    step = _floor_step(history, channel)
    if 1 / _LEAST_STEP < step < _LEAST_STEP or len(iq) < _LEAST_BLOCKS * _SMOOTHING_SAMPLES:
        return
    powers = block_means(power(iq), _SMOOTHING_SAMPLES)
    is_loud = powers > _ON_SHARE * min(step, 1 / step) * quantile(powers, _ON_QUANTILE)
    # A block at a pulse's edge is only partly filled.
    on = np.flatnonzero(is_loud[:-2] & is_loud[1:-1] & is_loud[2:]) + 1
    if len(on) < _LEAST_BLOCKS:
        return
    cut, own_step = _greatest_step(np.log(powers[on]))
    if step / _AGREEMENT < own_step < step * _AGREEMENT and not 1 / _LEAST_STEP < own_step < _LEAST_STEP:
        iq[(on[cut - 1] + on[cut] + 1) * _SMOOTHING_SAMPLES // 2 :] *= own_step**-0.5


def _floor_step(history: History, channel: Channel) -> float:
    """From just before the channel to just after it, since a signal's splatter lifts the floor while it is on."""
    slot_samples = SLOT_FRAMES * history.grid.bins
    first, last = channel.start // slot_samples, channel.stop // slot_samples
    return history.level(last + _CLEAR_SLOTS) / history.level(first - _CLEAR_SLOTS)


@compiled
def _greatest_step(logs: np.ndarray) -> tuple[int, float]:
    """The cut that leaves the least variance on its two sides, and the ratio of their geometric means."""
    total = sum_of(logs)
    before = 0.0
    best = 0.0
    best_cut = 0
    best_step = 0.0
    for cut in range(1, len(logs)):
        before += logs[cut - 1]
        step = (total - before) / (len(logs) - cut) - before / cut
        if step**2 * cut * (len(logs) - cut) > best:
            best, best_cut, best_step = step**2 * cut * (len(logs) - cut), cut, step
    return best_cut, np.exp(best_step)
