"""Cut signals out of the band, each in a channel that stops short of its neighbours."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import mean, power
from llmaug_edge.core.samples import Cutout
from llmaug_edge.detect.channel import MAX_CUTOUT_SAMPLES, MIN_CHANNEL_HZ, Channel, decimation_for, tune
from llmaug_edge.detect.decimation import decimated
from llmaug_edge.detect.history import History
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.reports.bursts import Train
from llmaug_edge.detect.reports.gain import even_out_gain

# A channel is this many times as wide as its signal, where the neighbours allow.
_CHANNEL_WIDTHS = 1.5
# A neighbour narrows the channel if it is at least this strong, relative to the signal.
_NEIGHBOUR_SHARE = 0.01
# A channel that takes more of the band than this is not filtered.
_WHOLE_SHARE = 0.9
# Around a wide burst, this many samples of its channel show the noise and the burst's ends.
_MARGIN_SAMPLES = 32
# Up to so many channels of this decimation are thinned one by one, until that much of it is left for the transform.
_MOST_THINNED, _LEAST_THINNED_DECIMATION, _LAST_DECIMATION = 3, 256, 8


def cut_out(trains: list[Train], floors: list[float], neighbours: list[Candidate]) -> list[Cutout]:
    """`floors` holds the noise power in one bin of each."""
    if not trains:
        return []
    history, grid = trains[0].candidate.history, trains[0].candidate.history.grid
    others = np.array([(c.edges.low, c.edges.high, c.start, c.stop, c.energy) for c in neighbours], float)
    channels = [_channel(train, others) for train in trains]
    samples = {
        index: iq
        for group in _concurrent(channels)
        for index, iq in zip(group, _samples([channels[i] for i in group], history), strict=True)
    }
    cutouts = []
    for index, (train, channel, floor) in enumerate(zip(trains, channels, floors, strict=True)):
        iq, noise_power = samples[index], floor * channel.share * grid.bins
        if len(train.strangers):
            _hush_strangers(iq, train, channel, noise_power)
        even_out_gain(iq, history, channel)
        cutouts.append(Cutout(iq, grid.rate_hz / channel.decimation, channel.share * channel.decimation, noise_power))
    return cutouts


def _channel(train: Train, others: np.ndarray) -> Channel:
    signal, edges, history = train.candidate, train.edges, train.candidate.history
    grid, width = history.grid, max(_CHANNEL_WIDTHS * edges.width, MIN_CHANNEL_HZ / history.grid.bin_hz)
    clearance = _clearance(others, edges.middle, signal.start, signal.stop, _NEIGHBOUR_SHARE * signal.energy)
    width = min(width, max(edges.width / 2 + clearance, edges.width, 3 / grid.zoom))
    share = 1.0 if width > _WHOLE_SHARE * grid.bins else width / grid.bins
    decimation = decimation_for(share, grid.bins)
    # Otherwise a frame of margin, since the first and last pulses may lie under the taper.
    margin = _MARGIN_SAMPLES * decimation if signal.is_wide else grid.bins
    longest = MAX_CUTOUT_SAMPLES * decimation
    start = max(_best_start(train, longest) - margin, history.first_frame * grid.bins) // decimation * decimation
    stop = (
        min(int(train.stops[-1]) + margin, history.samples.stop * grid.bins, start + longest) // decimation * decimation
    )
    return Channel(grid.offset_hz(edges.middle) / grid.rate_hz, share, decimation, start, max(stop, start + decimation))


@compiled
def _clearance(others: np.ndarray, middle: float, start: int, stop: int, least_energy: float) -> float:
    """The bins from `middle` to the nearest neighbour. A row of `others` has its edges, its ends and its energy."""
    nearest = np.inf
    for other in others:
        distance = max(other[0] - middle, middle - other[1])
        if 0 < distance < nearest and other[2] < stop and other[3] > start and other[4] > least_energy:
            nearest = distance
    return nearest


def _best_start(train: Train, longest: int) -> int:
    """Of a train that is too long to keep whole, the burst from which on the most is on the air."""
    if train.stops[-1] - train.starts[0] <= longest:
        return int(train.starts[0])
    airtime = np.append(0, np.cumsum(np.minimum(train.stops - train.starts, longest)))
    within = airtime[np.searchsorted(train.starts, train.starts + longest)] - airtime[:-1]
    return int(train.starts[(within >= 0.8 * within.max()).argmax()])


def _concurrent(channels: list[Channel]) -> list[list[int]]:
    """Groups that overlap in time, and so can share their transforms."""
    groups: list[list[int]] = []
    stop = 0
    for index in sorted(range(len(channels)), key=lambda i: (channels[i].share == 1, channels[i].start)):
        if not groups or channels[index].start >= stop or channels[index].share == 1:
            groups.append([])
        groups[-1].append(index)
        stop = max(stop, channels[index].stop)
    return [part for group in groups for part in _without_few_narrow(group, channels)]


def _without_few_narrow(group: list[int], channels: list[Channel]) -> list[list[int]]:
    """Each of those is quicker to tune alone."""
    narrow = [index for index in group if channels[index].decimation >= _LEAST_THINNED_DECIMATION]
    if len(narrow) > _MOST_THINNED:
        return [group]
    return [*([index] for index in narrow), *filter(None, [[index for index in group if index not in narrow]])]


def _samples(group: list[Channel], history: History) -> list[np.ndarray]:
    bins = history.grid.bins
    first, last = min(c.start for c in group) // bins, -(-max(c.stop for c in group) // bins)
    moved = [c._replace(start=c.start - first * bins, stop=c.stop - first * bins) for c in group]
    dc = history.dc_offset(min(first + 1, last - 1))
    if group[0].share == 1:
        return [history.samples.get(first, last).ravel()[moved[0].start : moved[0].stop] - dc]
    parts, (offset, share, decimation, start, stop) = history.samples.parts(first, last), moved[0]
    if len(group) > 1 or decimation < _LEAST_THINNED_DECIMATION:
        return tune(parts, moved, dc)
    factor = decimation // _LAST_DECIMATION
    rest = Channel(0.0, share * factor, _LAST_DECIMATION, start // factor, stop // factor)
    return tune([decimated(parts, offset, factor, dc)], [rest])


def _hush_strangers(iq: np.ndarray, train: Train, channel: Channel, noise_power: float) -> None:
    """Other transmitters' bursts between its own are turned down to the level of the noise."""
    is_within = (train.strangers[:, 1] > channel.start) & (train.strangers[:, 0] < channel.stop)
    for start, stop in ((train.strangers[is_within] - channel.start).clip(0) // channel.decimation).tolist():
        if len(burst := iq[start:stop]):
            burst *= min(noise_power / max(float(mean(power(burst))), noise_power), 1) ** 0.5
