"""Cut signals out of the band, each in a channel that stops short of its neighbours."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.samples import Cutout
from llmaug_edge.detect.candidates import Candidate
from llmaug_edge.detect.channel import MAX_CUTOUT_SAMPLES, MIN_CHANNEL_HZ, Band, decimation_for, tune
from llmaug_edge.detect.history import History

# A neighbour narrows the channel if it is at least this strong, relative to the signal.
_NEIGHBOUR_SHARE = 0.01
# A channel that takes more of the band than this is not filtered.
_WHOLE_SHARE = 0.9
# More than this many at once would no longer be faster, and would take more memory.
_MOST_TUNED_TOGETHER = 16


@dataclass(eq=False)
class _Channel:
    """`start` and `stop` are frames."""

    band: Band
    decimation: int
    start: int
    stop: int


def cut_out(signals: list[Candidate], floors: list[float], neighbours: list[Candidate]) -> list[Cutout]:
    """`floors` holds the noise power in one bin of each signal."""
    if not signals:
        return []
    history, grid = signals[0].history, signals[0].history.grid
    channels = [_channel(signal, neighbours) for signal in signals]
    samples = {c: iq for group in _concurrent(channels) for c, iq in zip(group, _samples(group, history), strict=True)}
    return [
        Cutout(
            samples[channel],
            grid.rate_hz / channel.decimation,
            channel.band.share * channel.decimation,
            floor * channel.band.share * grid.bins,
        )
        for channel, floor in zip(channels, floors, strict=True)
    ]


def _channel(signal: Candidate, neighbours: list[Candidate]) -> _Channel:
    grid, samples = signal.history.grid, signal.history.samples
    own_width, middle, least_energy = signal.width, signal.centre_bin, _NEIGHBOUR_SHARE * signal.energy
    width = max(1.5 * own_width, MIN_CHANNEL_HZ / grid.bin_hz)
    for other in neighbours:
        clearance = max(other.bins.start - middle, middle - other.bins.stop + 1) - 0.5
        if clearance < width and other is not signal and other.energy > least_energy and other.overlap(signal) > 0:
            width = min(width, max(own_width / 2 + clearance, own_width, 3))
    share = 1.0 if width > _WHOLE_SHARE * grid.bins else width / grid.bins
    decimation = decimation_for(share, grid.bins)
    # A frame of margin, since the first and last pulses may lie under the taper.
    start = max(signal.start - 1, samples.start)
    stop = min(signal.stop + 1, samples.stop, start + MAX_CUTOUT_SAMPLES * decimation // grid.bins)
    return _Channel(Band(grid.offset_hz(middle) / grid.rate_hz, share), decimation, start, stop)


def _concurrent(channels: list[_Channel]) -> list[list[_Channel]]:
    """Groups of one decimation and nearly one stretch of time."""
    groups: dict[object, list[_Channel]] = defaultdict(list)
    for channel in channels:
        step = 1 << ((channel.stop - channel.start) // 8).bit_length()
        key = (channel.decimation, step, channel.start // step, channel.stop // step)
        groups[channel if channel.band.share == 1 else key].append(channel)
    size = _MOST_TUNED_TOGETHER
    return [group[first : first + size] for group in groups.values() for first in range(0, len(group), size)]


def _samples(group: list[_Channel], history: History) -> list[np.ndarray]:
    start, stop = min(channel.start for channel in group), max(channel.stop for channel in group)
    parts, dc = history.samples.parts(start, stop), history.dc_offset(min(start + 1, stop - 1))
    if group[0].band.share == 1:
        return [np.concatenate(parts).ravel() - dc]
    per_frame = history.grid.bins // group[0].decimation
    tuned = tune(parts, [channel.band for channel in group], group[0].decimation, complex(dc))
    return [
        iq[(c.start - start) * per_frame : (c.stop - start) * per_frame] for c, iq in zip(group, tuned, strict=True)
    ]
