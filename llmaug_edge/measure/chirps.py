"""Linear sweeps. Against a delayed copy of itself a sweep is one tone, whose frequency gives its slope."""

import math

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import block_means, oscillator, power
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.lines import find_lines, peak_place, periodogram

# Lengths are in chips: one over the width. The short delay is for the shortest chirps, which have 32.
_DELAYS, _LEAST_CHIPS, _SLOPE_CHIPS = (7, 32), 200, 4096
# The tone is broken at every jump, so it is sought in bands of this relative half-width.
_SPREAD, _BANDS_TRIED = 0.12, 200
_LEAST_SHARE = 0.1
_SPREADING_FACTORS = range(5, 13)


def measure_chirps(base: Baseband) -> Measurements | None:
    if base.on_s * base.band.width_hz < _LEAST_CHIPS or base.spread > 1.05:
        return None
    iq = (base.iq * base.on)[base.bursts[0][0] :]
    _, slope = max(_slope(iq[: int(_SLOPE_CHIPS / base.width)], round(d / base.width), base.width) for d in _DELAYS)
    if not slope:
        return None
    delay = round(base.width / abs(slope) / 4)
    share, slope = _slope(iq, delay, base.width)
    if not slope:
        return None
    # A short chirp has too few cycles to give its slope closely.
    doubt = 0.03 + 4 * abs(slope) / base.width**2
    length, likeness = _repeats(iq, base.width / abs(slope))
    factor = _spreading_factor(slope, length, 0.02 if likeness > 0.7 else 2 * doubt) if likeness > 0.08 else None
    # Symbols may be alike at some other lag, and the last part of a packet has no preamble.
    if not factor and likeness < 0.4:
        if not (sweep := _jump(iq, delay, slope, base.width)):
            return Measurements("chirp", base.band.width_hz) if share > 0.4 and len(base.bursts) > 2 else None
        length = sweep / abs(slope)
        factor = _spreading_factor(slope, length, 2 * doubt)
    return Measurements(
        "chirp",
        base.band.width_hz,
        base.rate_hz / length,
        chirp_bandwidth_hz=(2**factor / length if factor else abs(slope) * length) * base.rate_hz,
        spreading_factor=factor,
    )


def _spreading_factor(slope: float, length: float, tolerance: float) -> int | None:
    chips = abs(slope) * length**2
    factor = round(math.log2(chips))
    return factor if factor in _SPREADING_FACTORS and abs(chips / 2**factor - 1) < tolerance else None


def _slope(iq: np.ndarray, delay: int, width: float) -> tuple[float, float]:
    """The tone's share of the power, and the slope in cycles per sample squared; or zeros.

    Any other signal is as strong at minus that tone.
    """
    block = max(int(0.75 / width), 1)
    if not 0 < delay < len(iq) // 2 or len(iq) < 128 * block:
        return 0, 0
    product = block_means(iq[delay:] * iq[:-delay].conj(), block)
    size = fast_length(int(1.5 * len(product)))
    share, place = _one_sided_tone(power(fft(product, size)))
    return share, place / (size * block * delay)


@compiled
def _one_sided_tone(powers: np.ndarray) -> tuple[float, float]:
    """The share and the signed place of the band that most outweighs its mirror image; or zeros."""
    size = len(powers)
    below = np.zeros((2, size // 2))
    below[0, 0] = below[1, 0] = powers[0]
    for place in range(1, size // 2):
        below[0, place], below[1, place] = below[0, place - 1] + powers[place], below[1, place - 1] + powers[-place]
    most = -1.0
    side = 0
    middle = 0
    low = 0
    high = 0
    for step in range(_BANDS_TRIED):
        place = int(8 * (0.04 * size) ** (step / (_BANDS_TRIED - 1)))
        first, last = int(place * (1 - _SPREAD)) - 2, int(place * (1 + _SPREAD)) + 2
        lead = below[0, last] - below[0, first] - below[1, last] + below[1, first]
        if abs(lead) > most:
            most = abs(lead)
            side = int(lead < 0)
            middle = place
            low = first
            high = last
    own, mirrored = below[side, high] - below[side, low], below[1 - side, high] - below[1 - side, low]
    beside = below[side, int(1.4 * middle) + 3] - below[side, int(0.6 * middle) - 4]
    share, sign, moment, total = own / (below[0, -1] + below[1, -1] + 1e-30), 1 - 2 * side, 0.0, 0.0
    if share < _LEAST_SHARE or own < max(3 * mirrored, 0.55 * beside):
        return 0.0, 0.0
    for place in range(low, high + 1):
        moment, total = moment + place * powers[sign * place], total + powers[sign * place]
    return share, sign * moment / total


def _jump(iq: np.ndarray, delay: int, slope: float, width: float) -> float | None:
    """How far a sweep jumps back. For a moment after each jump, the tone is that much lower."""
    product = iq[delay:] * iq[:-delay].conj() * oscillator(-slope * delay, len(iq) - delay)
    powers, _, size = periodogram(product, [(0, len(product))], min(max(4 * delay, 64), 1024))
    side = powers[::-1] if slope > 0 else np.roll(powers, -1)
    first, stop = int(0.8 * width * size), min(int(1.7 * width * size), size // 2)
    index = first + int(side[first:stop].argmax())
    is_line = side[index] > 3 * np.median(side[first // 2 : stop]) and first < index < stop - 1
    return (peak_place(side, index) + 1) / size if is_line else None


def _repeats(iq: np.ndarray, rough_length: float) -> tuple[float, float]:
    """From one chirp to the next where several are alike, as in a preamble, and the share of all that are."""
    if 2.5 * rough_length > len(iq):
        return 0, 0
    spectrum = power(fft(iq, fast_length(len(iq) + int(1.8 * rough_length))))
    correlation = power(ifft(spectrum.astype(np.complex64))[: int(1.8 * rough_length) + 2])
    lines = find_lines(correlation, 1, 0.75 * rough_length, 1.6 * rough_length, 10, 4)
    best = max(lines, key=lambda line: correlation[round(line.place)], default=None)
    return (best.place, float(correlation[round(best.place)] / correlation[0]) ** 0.5) if best else (0, 0)
