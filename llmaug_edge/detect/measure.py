"""Turn a candidate into a detection: its figures, and its samples at baseband."""

import numpy as np

from llmaug_edge.detect.candidates import Candidate
from llmaug_edge.detect.channel import MAX_CUTOUT_SAMPLES, MIN_CHANNEL_HZ, decimation_for, tune
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.dsp import decibels, mean
from llmaug_edge.samples import Cutout, Detection

# A neighbour narrows the channel if it is at least this strong, relative to the signal.
_NEIGHBOUR_SHARE = 0.01
# What averages less than this is a few stray cells that happened to touch.
_LEAST_SNR = 0.3
FLOOR_LEAD_SLOTS = 2


def measure(signal: Candidate, neighbours: list[Candidate], first_sample: int, stop_sample: int) -> Detection | None:
    """`first_sample` and `stop_sample` are the stream's, as far as it has come. None if nothing is there."""
    grid = signal.history.grid
    signal_power, floor = _power_and_floor(signal)
    start = first_sample + signal.start * grid.bins
    if signal_power < _LEAST_SNR * floor * signal.width or start >= stop_sample:
        return None
    return Detection(
        sample_start=start,
        sample_count=min(first_sample + signal.stop * grid.bins, stop_sample) - start,
        lower_hz=max(grid.offset_hz(signal.bins.start - 0.5), -grid.rate_hz / 2),
        upper_hz=grid.offset_hz(signal.bins.stop - 0.5),
        snr_db=decibels(signal_power / (floor * signal.width)),
        power_dbfs=decibels(signal_power),
        clipped=signal.clipped,
        cutout=_cut_out(signal, _channel_bins(signal, neighbours), floor),
    )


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


def _channel_bins(signal: Candidate, neighbours: list[Candidate]) -> float:
    grid = signal.history.grid
    width = max(1.5 * signal.width, MIN_CHANNEL_HZ / grid.bin_hz)
    for other in neighbours:
        if other is not signal and other.overlap(signal) > 0 and other.energy > _NEIGHBOUR_SHARE * signal.energy:
            clearance = abs(other.centre_bin - signal.centre_bin) - other.width / 2
            width = min(width, max(signal.width / 2 + clearance, signal.width, 3))
    return min(width, grid.bins)


def _cut_out(signal: Candidate, channel_bins: float, floor: float) -> Cutout:
    history, grid = signal.history, signal.history.grid
    share = channel_bins / grid.bins
    decimation = decimation_for(share, grid.bins)
    # A frame of margin, since the first and last pulses may lie under the taper.
    start = max(signal.start - 1, history.samples.start)
    stop = min(signal.stop + 1, history.samples.stop, start + MAX_CUTOUT_SAMPLES * decimation // grid.bins)
    parts, dc = history.samples.parts(start, stop), history.dc_offset(signal.start)
    if share > 0.9:
        return Cutout(np.concatenate(parts).ravel() - dc, grid.rate_hz, 1.0, floor * grid.bins)
    iq = tune(parts, grid.offset_hz(signal.centre_bin) / grid.rate_hz, share, decimation, complex(dc))
    return Cutout(iq, grid.rate_hz / decimation, share * decimation, floor * channel_bins)
