"""Analogue video, whose sync pulses make a comb of lines in the demodulated signal."""

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, hann, mean, moving_mean, power, quantiles
from llmaug_edge.core.fourier import fast_length, fft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.keying import Keyed
from llmaug_edge.measure.lines import find_lines, periodogram
from llmaug_edge.measure.phases import cycles

# Every broadcast standard has its lines within this range.
_LINE_RATES_HZ = 15e3, 16.5e3
_LEAST_LINES, _HARMONICS, _LEAST_TEETH = 20, 8, 4
# Enough for those harmonics. A narrower channel is not tried.
_RATE_HZ = 330e3
# AM keeps at least this share of its power in a carrier. FM spreads it over many lines.
_CARRIER_SHARE = 0.3
_CARRIER_LINES = 16


def measure_video(keyed: Keyed) -> Measurements | None:
    iq, rate_hz = keyed.iq, keyed.rate_hz
    line_samples = int(rate_hz / _LINE_RATES_HZ[0])
    if rate_hz < _RATE_HZ or len(iq) < _LEAST_LINES * line_samples:
        return None
    levels = block_means(keyed.loudness, max(2 * line_samples * len(keyed.loudness) // len(iq), 1))
    quiet, loud = quantiles(levels, 0.15, 0.9)
    if quiet < 0.1 * loud:
        return None
    family, size = "am" if _has_carrier(iq, line_samples) else "fm", int(rate_hz / _RATE_HZ)
    video = cycles(block_means(iq[1:] * iq[:-1].conj(), size)) if family == "fm" else block_means(np.abs(iq), size)
    line_rate = _comb(video - mean(video), *(each * size / rate_hz for each in _LINE_RATES_HZ))
    if not line_rate:
        return None
    return Measurements(family, line_rate_hz=line_rate * rate_hz / size, content="video", carrier=family)


def _has_carrier(iq: np.ndarray, line_samples: int) -> bool:
    part = iq[max(len(iq) // 2 - _CARRIER_LINES * line_samples // 2, 0) :][: _CARRIER_LINES * line_samples]
    powers = power(fft(part * hann(len(part)), fast_length(len(part))))
    return bool(5 * moving_mean(np.fft.fftshift(powers), 5).max() > _CARRIER_SHARE * (powers.sum() + TINY))


def _comb(values: np.ndarray, lowest: float, highest: float) -> float | None:
    powers, count, size = periodogram(values, [(0, len(values))], 4096, tapered=True)
    lines = find_lines(powers, count, lowest * size / 3, (_HARMONICS + 0.5) * highest * size, 20, 12)
    for first in lines:
        spacing = first.place / max(round(first.place / size / (lowest + highest) * 2), 1)
        teeth = [line for line in lines if abs(line.place - round(line.place / spacing) * spacing) < 1.5]
        is_most = sum(line.ratio for line in teeth) > 0.7 * sum(line.ratio for line in lines)
        if lowest <= spacing / size <= highest and len(teeth) >= _LEAST_TEETH and is_most:
            return sum(line.place for line in teeth) / sum(round(line.place / spacing) for line in teeth) / size
    return None
