"""Sample a signal at each likely symbol rate, and see whether it falls on levels or on a constellation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.dsp import TINY, mean, moving_mean, power, quantiles
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.baseband import Baseband, cycles
from llmaug_edge.measure.clock import TONE_HOP, Clock, find_clocks, find_tone_clocks, strobes, tone_purity, values_at
from llmaug_edge.measure.keying import Switching, crossings
from llmaug_edge.measure.pulses import shortest_element

_LEAST_SYMBOLS, _MOST_SYMBOLS = 40, 1500
_MOST_CLOCKS = 4
# The rms miss, over half the distance between levels. Values that are spread evenly miss by 0.58.
_OPEN_EYE, _CLEAR_EYE = 0.42, 0.25
# A line this surprising is a symbol rate even if noise has closed the eye.
_SURE_LINE = 18.0
# The power of PSK at its symbols, over that between them, is at least this.
_PULSING = 1.1


@dataclass(frozen=True)
class Reading:
    """`miss` says how closed the eye is; it is 1 where only a spectral line supports the rate."""

    measurements: Measurements
    miss: float

    @property
    def is_sure(self) -> bool:
        return self.miss < 1

    @property
    def is_clear(self) -> bool:
        return self.miss < _CLEAR_EYE


def read_symbols(base: Baseband, steadied: Baseband) -> Reading | None:
    clocks, best = find_clocks(base, steadied), None
    for rate in _likely_rates(steadied, clocks):
        if (
            0 < rate < 0.48
            and (reading := _read_at(base, steadied, rate))
            and (not best or reading.miss < 0.85 * best.miss)
        ):
            best = reading
        if best and best.is_clear:
            break
    return best or _read_tones(base) or _read_line(base, clocks)


def _likely_rates(base: Baseband, clocks: list[Clock]) -> Iterator[float]:
    """The edges give the rate where long runs or a repeating message hide its line."""
    yield from (clock.rate for clock in clocks[:_MOST_CLOCKS])
    if base.spread < 0.3:
        frequency = cycles(moving_mean(base.turns, 3))
        low, high = quantiles(frequency[base.on], 0.005, 0.995)
        trace = (frequency - (low + high) / 2) * base.on
        if element := shortest_element(Switching(trace, *crossings(trace, 0, 0.1 * (high - low)), 1, high - low)):
            yield 1 / element


def _read_at(base: Baseband, steadied: Baseband, rate: float) -> Reading | None:
    on = base.on[: np.searchsorted(base.on.cumsum(), _MOST_SYMBOLS / rate) + 1]
    if np.count_nonzero(on) * rate < _LEAST_SYMBOLS:
        return None
    # Steadying turns BPSK into MSK. An echo, left in, makes FSK pulse like PSK.
    points = _read_points(base, rate, on)
    if steadied is not base and not (points and points.measurements.constellation_order == 2):
        points = _read_points(steadied, rate, on)
    if points and rate > 0.3 * base.width:
        return points
    return _read_frequencies(steadied, rate, on) or points


def _read_frequencies(base: Baseband, rate: float, on: np.ndarray) -> Reading | None:
    count, half = len(on), max(round(0.5 / rate), 1)
    phase = base.phase[:count]
    steps = np.zeros(len(on), np.float32)
    steps[half:-half] = phase[2 * half :] - phase[: -2 * half]
    times = strobes(np.abs(steps - sum(quantiles(steps[on], 0.1, 0.9)) / 2), on, rate)
    steps = values_at(phase, times + 0.5 / rate) - values_at(phase, times - 0.5 / rate)
    reading = _read_levels(base, rate, steps * rate)
    return _as_offset_psk(base, reading) if reading and base.spread < 0.6 else None


def _read_levels(base: Baseband, rate: float, frequencies: np.ndarray) -> Reading | None:
    if len(frequencies) < _LEAST_SYMBOLS:
        return None
    levels, (miss, deviation, decided) = 2, _fit_levels(frequencies, 2)
    if miss > 0.2:
        fit = _fit_levels(frequencies, 4)
        if fit[0] < _OPEN_EYE and min(np.histogram(fit[2], 4, (-1, 1))[0]) > 0.07 * len(frequencies):
            levels, (miss, deviation, decided) = 4, fit
    lengths = np.diff(np.flatnonzero(np.diff(decided)))
    # One tone is no data, and at a multiple of the true rate no symbol stands alone.
    if miss > _OPEN_EYE or len(lengths) < 12 or not 0.15 < mean(lengths == 1) < 0.985:
        return None
    rate_hz = base.rate_hz
    return Reading(Measurements("fsk", base.band.width_hz, rate * rate_hz, levels, deviation * rate_hz), miss)


def _fit_levels(values: np.ndarray, levels: int) -> tuple[float, float, np.ndarray]:
    """The miss, the outermost level, and each symbol's level from -1 to 1. Neighbours may leak into a symbol."""
    low, high = quantiles(values, 0.04, 0.96)
    middle, own, leak, steps = (low + high) / 2, (high - low) / 2 + TINY, 0.0, levels - 1
    values = values.clip(middle - 1.5 * own, middle + 1.5 * own)
    terms = np.zeros((3, len(values)))
    terms[0] = 1
    for _ in range(4):
        places = (values - middle - leak * terms[2] * (levels > 2)) / own
        terms[1] = np.rint((places.clip(-1, 1) + 1) * steps / 2) * 2 / steps - 1
        terms[2, 1:-1] = terms[1, 2:] + terms[1, :-2]
        middle, own, leak = np.linalg.solve(terms @ terms.T + 1e-6 * np.eye(3), terms @ values).tolist()
        if own <= 2 * abs(leak):
            return 1.0, 0.0, terms[1]
    # Within a long run any rate fits.
    misses = (values - np.array([middle, own, leak]) @ terms)[terms[2] != 2 * terms[1]]
    return float(np.sqrt(mean(misses**2))) * steps / own, own + 2 * leak, terms[1]


def _as_offset_psk(base: Baseband, reading: Reading) -> Reading:
    """Filtered OQPSK turns like MSK at twice its rate, in less width than a steady envelope would allow."""
    found = reading.measurements
    assert found.symbol_rate_hz and found.deviation_hz
    is_msk = found.levels == 2 and abs(4 * found.deviation_hz / found.symbol_rate_hz - 1) < 0.25
    if not is_msk or base.spread < 0.09 or base.band.width_hz > 0.72 * found.symbol_rate_hz:
        return reading
    psk = Measurements("psk", found.bandwidth_hz, found.symbol_rate_hz / 2, constellation_order=4)
    return replace(reading, measurements=psk)


def _read_points(base: Baseband, rate: float, on: np.ndarray) -> Reading | None:
    """PSK is strongest and steadiest at its symbols. The phase steps of pi/4-DQPSK alone would pass for 4FSK."""
    if base.spread < 0.06 or rate < 0.1 * base.width:
        return None
    envelope = base.envelope[: len(on)]
    times = strobes(envelope, on, rate)
    at, between = values_at(envelope, times), values_at(envelope, times + 0.5 / rate)
    if len(times) < _LEAST_SYMBOLS or mean(at) < _PULSING * mean(between):
        return None
    if at.std() / mean(at) > min(0.92 * between.std() / (mean(between) + TINY), 0.7):
        return None
    points = values_at(moving_mean(base.iq[: len(on)], int(0.4 / rate) | 1), times)
    steps = points[1:] * points[:-1].conj()
    steps /= np.abs(steps) + TINY
    for order in (1, 2, 4, 8):
        agreement = float(abs(common := mean(steps**order)))
        # One tone, or the quarter turns of filtered MSK.
        if (order == 1 and agreement > 0.8) or (order == 2 and common.real < -0.3):
            return None
        if order > 1 and agreement > max(0.35 if order < 8 else 0.12, (12 / len(steps)) ** 0.5):
            found = Measurements("psk", base.band.width_hz, rate * base.rate_hz, constellation_order=order)
            return Reading(found, _CLEAR_EYE * (1.3 - agreement))
    return None


def _read_line(base: Baseband, clocks: list[Clock]) -> Reading | None:
    """Frames that repeat make combs of lines, so one line must stand well above all but its own harmonics."""
    plausible = [clock for clock in clocks if 0.28 < clock.rate / base.width < 1.4]
    if not plausible or (best := plausible[0]).surprise < _SURE_LINE:
        return None
    rivals = [each for each in clocks if abs(each.rate / best.rate - max(round(each.rate / best.rate), 1)) > 0.01]
    if rivals and rivals[0].surprise > 0.5 * best.surprise:
        return None
    return Reading(Measurements(None, base.band.width_hz, best.rate * base.rate_hz), 1.0)


def _read_tones(base: Baseband) -> Reading | None:
    """Slow FSK in noise, by the strongest tone in each symbol."""
    if not 0.04 < base.spread < 0.95 or base.band.snr > 30:
        return None
    purity = tone_purity(base)
    for clock in find_tone_clocks(base, purity)[:2]:
        times = strobes(purity, base.on[::TONE_HOP], clock.rate * TONE_HOP)[:_MOST_SYMBOLS] * TONE_HOP
        length = round(1 / clock.rate)
        windows = base.iq.take(times.astype(int)[:, None] + np.arange(length) - length // 2, mode="clip")
        frequencies = np.fft.fftfreq(4 * length)[power(fft(windows, 4 * length)).argmax(axis=1)]
        if reading := _read_levels(base, clock.rate, frequencies):
            return reading
    return None
