"""The shape of the noise across frequency, read from one tile. This runs for most tiles of a busy band."""

import math

import numpy as np

from llmaug_edge.core.compiled import compiled, inner

MEDIAN_BINS = 7
# What stands this far over the gentle curve is a hump.
HUMP_RATIO = 1.2
_BANDS = 64
# The outer bands hold the receiver's roll-off, which may be as steep as a signal's edge.
_EDGE_BANDS = 9
# Within them the floor bends no faster than this: 12 dB down at 40% of the rate from a summit.
_BEND = 75.0 * math.log(10) / 10
_SUMMITS, _OUTERMOST_SUMMIT = 31, 0.45
# The curve runs under the lowest ripples of noise, which lie this far below its mean.
_LOWEST_OVER_MEAN = 0.92
# Between crowded signals a gap may be too narrow for the median. One bin of noise is seldom this far under its mean.
_LOWEST_BIN_RATIO = 1.4
# Noise seldom puts one quarter of a tile further over the lowest than so many standard deviations of a slot's value.
_QUARTER_SIGMAS, _LEAST_QUARTERED_SLOTS = 3.5, 12


@compiled
def quiet_spectrum(powers: np.ndarray, levels: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """The mean of these slots over their levels, leaving out in each bin the quarters of them that a signal lifts."""
    part_count = 4 if len(slots) >= _LEAST_QUARTERED_SLOTS else 1
    parts = np.zeros((part_count, powers.shape[1]), np.float32)
    for part in range(part_count):
        first, stop, sums = part * len(slots) // part_count, (part + 1) * len(slots) // part_count, parts[part]
        for slot in slots[first:stop]:
            row, weight = powers[slot], np.float32(1 / (levels[slot] * (stop - first)))
            for place in range(len(sums)):
                sums[place] += row[place] * weight
    spread, limits = np.float32(1 + _QUARTER_SIGMAS / len(slots) ** 0.5), parts[0].copy()
    spectrum, counts = np.zeros(len(limits), np.float32), np.zeros(len(limits), np.float32)
    for part in range(part_count):
        for place in range(len(limits)):
            limits[place] = min(limits[place], parts[part, place])
    for part in range(part_count):
        for place in range(len(limits)):
            is_quiet = np.float32(parts[part, place] <= spread * limits[place])
            spectrum[place] += parts[part, place] * is_quiet
            counts[place] += is_quiet
    for place in range(len(limits)):
        spectrum[place] /= max(counts[place], np.float32(1))
    return spectrum


@compiled
def without_lines(spectrum: np.ndarray) -> np.ndarray:
    """A running median, which smooths noise and drops spurs but keeps a filter's edge. The ends repeat."""
    padded, medians = np.empty(len(spectrum) + MEDIAN_BINS - 1, np.float32), np.zeros(len(spectrum), np.float32)
    for place in range(len(padded)):
        padded[place] = spectrum[min(max(place - MEDIAN_BINS // 2, 0), len(spectrum) - 1)]
    for own in range(MEDIAN_BINS):  # The median is the highest value that no more than half lie under.
        for place in range(len(medians)):
            value, below = padded[place + own], 0
            for other in range(MEDIAN_BINS):
                below += padded[place + other] < value
            medians[place] = max(medians[place], value if below <= MEDIAN_BINS // 2 else np.float32(0))
    return medians


@inner
def _under_domes(bands: np.ndarray) -> np.ndarray:
    """Between the edge bands, the highest of all the domes that fit under these logarithms."""
    curve = bands.copy()
    curve[_EDGE_BANDS:-_EDGE_BANDS] = -np.inf
    for index in range(_SUMMITS):
        summit, top = _OUTERMOST_SUMMIT * (2 * index / (_SUMMITS - 1) - 1), np.inf
        for band in range(_EDGE_BANDS, _BANDS - _EDGE_BANDS):
            top = min(top, bands[band] + _BEND * (summit + 0.5 - (band + 0.5) / _BANDS) ** 2)
        for band in range(_EDGE_BANDS, _BANDS - _EDGE_BANDS):
            curve[band] = max(curve[band], top - _BEND * (summit + 0.5 - (band + 0.5) / _BANDS) ** 2)
    return curve


@compiled
def gentle_curve(spectrum: np.ndarray, smooth: np.ndarray) -> np.ndarray:
    """The highest gentle curve under a spectrum. `smooth` is the same without its lines."""
    width, bands, curve = len(smooth) // _BANDS, np.empty(_BANDS), np.empty(len(smooth), np.float32)
    for band in range(_BANDS):
        lowest = np.inf
        for place in range(band * width, (band + 1) * width):
            lowest = min(lowest, smooth[place], _LOWEST_BIN_RATIO * spectrum[place])
        bands[band] = np.log(lowest / _LOWEST_OVER_MEAN)
    bands = np.exp(_under_domes(bands))
    for place in range(len(curve)):
        position = min(max((place + 0.5) / width - 0.5, 0), _BANDS - 1.001)
        curve[place] = bands[int(position)] + (bands[int(position) + 1] - bands[int(position)]) * (position % 1)
    # From the inner bands outward the floor falls. It is followed bin by bin, as it may plunge.
    count = (_EDGE_BANDS + 1) * width
    for first, step in ((count, -1), (len(curve) - 1 - count, 1)):
        level = lowest = start = curve[first]
        for place in range(first, first + step * (count + 1), step):
            level = min(level, smooth[place] / _LOWEST_OVER_MEAN)
            curve[place] = level
        # Aliasing may lift the very edge again, but then it never comes back down.
        for place in range(first + step * count, first, -step):
            lowest = min(lowest, smooth[place] / _LOWEST_OVER_MEAN, start)
            curve[place] = max(curve[place], lowest)
    return curve


@compiled
def noise_of(smooth: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """The spectrum itself, but for its humps."""
    noise = smooth.copy()
    for place in range(len(noise)):
        noise[place] = ceiling[place] if smooth[place] > HUMP_RATIO * ceiling[place] else smooth[place]
    return noise
