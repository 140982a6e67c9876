"""Undo a step in the receiver's gain within a cutout, which would otherwise read as part of its keying."""

import numpy as np

from llmaug_edge.core.dsp import block_means, power, quantile
from llmaug_edge.detect.channel import Channel
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History

# A smaller step than this does no harm.
_LEAST_STEP = 1.8
# A signal's splatter lifts the floor too, so the signal must step as the floor does, to within this ratio.
_AGREEMENT = 1.6
_MOST_STEPS = 2
_SMOOTHING_SAMPLES = 8


def even_out_gain(iq: np.ndarray, history: History, channel: Channel) -> None:
    """In place, to the gain at its start."""
    slot_samples = SLOT_FRAMES * history.grid.bins
    first = max(channel.start // slot_samples - 1, history.first_slot)
    stop = min(-(-channel.stop // slot_samples) + 1, history.settled_slot)
    levels = np.log(history.levels(first, stop))
    if len(levels) < 3 or levels.max() - levels.min() < np.log(_LEAST_STEP):
        return
    # The cut that leaves the least variance on its two sides.
    counts = np.arange(1, len(levels))
    before = np.cumsum(levels)[:-1] / counts
    after = (levels.sum() - before * counts) / counts[::-1]
    cut = int((np.abs(after - before) * np.sqrt(counts * counts[::-1])).argmax()) + 1
    step = float(np.exp(np.median(levels[cut:]) - np.median(levels[:cut])))
    if 1 / _LEAST_STEP < step < _LEAST_STEP:
        return
    place = (_step_frame(history, first + cut, step) * history.grid.bins - channel.start) // channel.decimation
    if not 4 * _SMOOTHING_SAMPLES <= place <= len(iq) - 4 * _SMOOTHING_SAMPLES:
        return
    earlier, later = (quantile(block_means(power(part), _SMOOTHING_SAMPLES), 0.95) for part in (iq[:place], iq[place:]))
    if earlier * step / _AGREEMENT < later < earlier * step * _AGREEMENT:
        iq[place:] *= (earlier / later) ** 0.5


def _step_frame(history: History, slot: int, step: float) -> int:
    """The floor's level is known by slot, and is held high beside a step; the frames show where it fell."""
    first, stop = max(slot - 2, history.first_slot) * SLOT_FRAMES, min((slot + 2) * SLOT_FRAMES, history.settled_frame)
    noise = np.log(
        [quantile(history.ratios[frame] * history.floor(frame), 0.3) + 1e-30 for frame in range(first, stop)]
    )
    middle = (noise[:4].mean() + noise[-4:].mean()) / 2
    return first + int((np.append(0, np.cumsum(noise - middle)) * np.sign(np.log(step))).argmin())
