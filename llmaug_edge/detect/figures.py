"""Turn candidates into detections: their figures, and their samples at baseband."""

import numpy as np

from llmaug_edge.core.dsp import decibels, mean
from llmaug_edge.core.samples import Detection
from llmaug_edge.detect.candidates import Candidate
from llmaug_edge.detect.cutting import cut_out
from llmaug_edge.detect.grid import SLOT_FRAMES

# What averages less than this is a few stray cells that happened to touch.
_LEAST_SNR = 0.3
FLOOR_LEAD_SLOTS = 2


def measure(signals: list[Candidate], others: list[Candidate], first_sample: int, stop_sample: int) -> list[Detection]:
    """`others` were on the air too. `first_sample` and `stop_sample` are the stream's, as far as it has come."""
    real, powers, floors = [], [], []
    for signal in signals:
        signal_power, floor = _power_and_floor(signal)
        is_in_stream = first_sample + signal.start * signal.history.grid.bins < stop_sample
        if is_in_stream and signal_power >= _LEAST_SNR * floor * signal.width:
            real.append(signal)
            powers.append(signal_power)
            floors.append(floor)
    detections, cutouts = [], cut_out(real, floors, signals + others)
    for signal, signal_power, floor, cutout in zip(real, powers, floors, cutouts, strict=True):
        grid = signal.history.grid
        start = first_sample + signal.start * grid.bins
        detections.append(
            Detection(
                sample_start=start,
                sample_count=min(first_sample + signal.stop * grid.bins, stop_sample) - start,
                lower_hz=max(grid.offset_hz(signal.bins.start - 0.5), -grid.rate_hz / 2),
                upper_hz=grid.offset_hz(signal.bins.stop - 0.5),
                snr_db=decibels(signal_power / (floor * signal.width)),
                power_dbfs=decibels(signal_power),
                clipped=signal.clipped,
                cutout=cutout,
            )
        )
    return detections


def _power_and_floor(signal: Candidate) -> tuple[float, float]:
    """The signal's mean power, and the noise power in one of its bins."""
    history = signal.history
    first, stop = signal.start // SLOT_FRAMES, (signal.stop - 1) // SLOT_FRAMES + 1
    floors = history.floors.get(first, stop, signal.bins)
    energy = float(np.vdot(history.slot_ratios.get(first, stop, signal.bins) - 1, floors)) * SLOT_FRAMES
    # A strong signal's splatter lifts the floor, so the quiet just before it is the better measure.
    before = max(first - FLOOR_LEAD_SLOTS, history.floors.start)
    floor = min(float(mean(floors)), float(mean(history.floors.get(before, before + 1, signal.bins))))
    return energy / (signal.stop - signal.start), floor
