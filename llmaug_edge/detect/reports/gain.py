"""Undo a step in the receiver's gain within a cutout, which would otherwise read as part of its keying."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, block_means, power, quantile
from llmaug_edge.detect.channel import Channel
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History

# A smaller step than this does no harm.
_LEAST_STEP = 1.8
# A signal's splatter lifts the floor too, so the signal must step as the floor does, to within this ratio.
_AGREEMENT = 1.6
# The signal's level is this quantile of its power, smoothed over so many samples, of which each side needs that many.
_ON_QUANTILE, _SMOOTHING_SAMPLES, _LEAST_SAMPLES = 0.95, 8, 32


def even_out_gain(iq: np.ndarray, history: History, channel: Channel) -> None:
    """In place, to the gain at its start."""
    slot_samples = SLOT_FRAMES * history.grid.bins
    first = max(channel.start // slot_samples - 1, history.first_slot)
    stop = min(-(-channel.stop // slot_samples) + 1, history.settled_slot)
    levels = history.levels(np.arange(first, stop))
    cut, step = _greatest_step(levels)
    if 1 / _LEAST_STEP < step < _LEAST_STEP:
        return

    def place_of(frame: int) -> int:
        return (frame * history.grid.bins - channel.start) // channel.decimation

    if not _LEAST_SAMPLES <= (place := place_of((first + cut) * SLOT_FRAMES)) <= len(iq) - _LEAST_SAMPLES:
        return
    powers = block_means(power(iq), _SMOOTHING_SAMPLES)
    earlier, later = (quantile(part, _ON_QUANTILE) for part in np.split(powers, [place // _SMOOTHING_SAMPLES]))
    if earlier * step / _AGREEMENT < later < earlier * step * _AGREEMENT:
        iq[max(place_of(_step_frame(history, first + cut, step)), 0) :] *= (earlier / later) ** 0.5


@compiled
def _greatest_step(levels: np.ndarray) -> tuple[int, float]:
    """The cut that leaves the least variance on its two sides, and the ratio of their geometric means."""
    total, before, best, best_cut, best_step = np.log(levels).sum(), 0.0, 0.0, 0, 0.0
    for cut in range(1, len(levels)):
        before += np.log(levels[cut - 1])
        step = (total - before) / (len(levels) - cut) - before / cut
        if step**2 * cut * (len(levels) - cut) > best:
            best, best_cut, best_step = step**2 * cut * (len(levels) - cut), cut, step
    return best_cut, np.exp(best_step)


def _step_frame(history: History, slot: int, step: float) -> int:
    """The floor's level is known by slot, and is held high beside a step; the frames show where it fell."""
    frames = np.arange(
        max(slot - 2, history.first_slot) * SLOT_FRAMES, min((slot + 2) * SLOT_FRAMES, history.settled_frame)
    )
    ratios = np.sort(history.ratios.rows.take(frames, axis=0, mode="wrap"))[:, history.grid.bins // 3]
    noise = np.log(ratios * history.levels(frames // SLOT_FRAMES) + TINY)
    middle = (noise[: SLOT_FRAMES // 2].mean() + noise[-SLOT_FRAMES // 2 :].mean()) / 2
    return int(frames[0] + (np.append(0, np.cumsum(noise - middle)) * np.sign(np.log(step))).argmin())
