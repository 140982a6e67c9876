"""Linear sweeps. Against a delayed copy of itself a sweep is one tone, whose frequency gives its slope."""

import math

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, power
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.lines import find_lines

# Delays, in units of one over the width. The short one is for the shortest chirps, of 32 such units.
_DELAYS = (6, 24)
# The tone is broken at every wrap, so it is sought in bands of this relative half-width.
_SPREAD = 0.1
_LEAST_SHARE, _LEAST_CHIPS = 0.1, 200
_SPREADING_FACTORS = range(5, 13)


def measure_chirps(base: Baseband) -> Measurements | None:
    if np.count_nonzero(base.on) * base.width < _LEAST_CHIPS:
        return None
    iq = base.iq * base.on
    slope = next(filter(None, (_slope(iq, round(delay / base.width), base.width) for delay in _DELAYS)), None)
    if not slope:
        return None
    rough_length = base.width / slope
    slope = _slope(iq, round(rough_length / 5), base.width) or slope
    length = _repeat_length(iq, base.width / slope)
    chips = slope * (length or 1) ** 2
    factor = round(math.log2(chips))
    is_spread = factor in _SPREADING_FACTORS and abs(math.log2(chips) - factor) < 0.08
    if not is_spread and not (length and _is_like_next(iq, round(length))):
        # The symbols of LoRa start anywhere in the sweep, so two may be alike at some other lag.
        length, chips = None, base.width**2 / slope
        factor = round(math.log2(1.15 * chips))
        is_spread = factor in _SPREADING_FACTORS and abs(math.log2(1.15 * chips) - factor) < 0.35
        if not is_spread:
            return None
    length = length or math.sqrt(2**factor / slope)
    sweep = 2**factor / length if is_spread else slope * length
    return Measurements(
        "chirp",
        base.band.width_hz,
        base.rate_hz / length,
        chirp_bandwidth_hz=sweep * base.rate_hz,
        spreading_factor=factor if is_spread else None,
    )


def _slope(iq: np.ndarray, delay: int, width: float) -> float | None:
    """In cycles per sample squared, whether up or down. Any other signal is as strong at minus that tone."""
    if not 0 < delay < len(iq) // 4:
        return None
    product = block_means(iq[delay:] * iq[:-delay].conj(), block := max(int(0.75 / width), 1))
    size = fast_length(2 * len(product))
    powers = power(fft(product, size))
    sides = np.array([powers[: size // 2], np.append(powers[0], powers[: -(size // 2) : -1])])
    below = sides.cumsum(axis=1, dtype=np.float64)
    places = np.unique(np.geomspace(8, max(0.4 * size, 9), 256).astype(int))
    lows, highs = (places * (1 - _SPREAD)).astype(int) - 2, (places * (1 + _SPREAD)).astype(int) + 2
    if highs[-1] >= size // 2:
        return None
    sums = below[:, highs] - below[:, lows]
    side, best = np.unravel_index(np.argmax(sums - sums[::-1]), sums.shape)
    beside = below[side, min(int(1.4 * places[best]) + 4, size // 2 - 1)] - below[side, int(0.6 * places[best]) - 4]
    own, mirrored = sums[side, best], sums[1 - side, best]
    if own < max(3 * mirrored, 0.6 * beside, _LEAST_SHARE * below[:, -1].sum()):
        return None
    inside = np.arange(lows[best], highs[best] + 1)
    weights = sides[side, inside].astype(float)
    return float(inside @ weights / (weights.sum() + TINY)) / (size * block * delay)


def _is_like_next(iq: np.ndarray, length: int) -> bool:
    return bool(abs(np.vdot(iq[:-length], iq[length:])) > 0.4 * np.vdot(iq, iq).real)


def _repeat_length(iq: np.ndarray, rough_length: float) -> float | None:
    """From one chirp to the next, where several are alike, as in a preamble."""
    if 2.5 * rough_length > len(iq):
        return None
    spectrum = power(fft(iq, fast_length(len(iq) + int(1.4 * rough_length))))
    correlation = power(ifft(spectrum.astype(np.complex64))[: int(1.4 * rough_length) + 2])
    low, high = int(0.8 * rough_length), int(1.25 * rough_length)
    lines = find_lines(correlation, 1, low, high, 10, 4)
    best = max(lines, key=lambda line: correlation[round(line.place)], default=None)
    return best.place if best and correlation[round(best.place)] > 0.003 * correlation[0] else None
