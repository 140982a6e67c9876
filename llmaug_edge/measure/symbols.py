"""Sample a signal at each likely symbol rate, and see whether it falls on levels or on a constellation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.dsp import TINY, mean, power, quantile, quantiles
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.traces import smoothed
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.clock import TONE_HOP, Clock, find_clocks, find_tone_clocks, strobes, tone_purity, values_at
from llmaug_edge.measure.levels import LEAST_CHANGES, fit_levels, is_periodic
from llmaug_edge.measure.lines import is_steady
from llmaug_edge.measure.multiples import Multiples
from llmaug_edge.measure.pulses import edges_of, shortest_element

_LEAST_SYMBOLS, _MOST_SYMBOLS = 40, 1000
_MOST_CLOCKS = 4
# The usual miss, over half the distance between levels. Values that are spread evenly miss by 0.6.
_OPEN_EYE, _FAIR_EYE, _CLEAR_EYE = 0.42, 0.37, 0.25
# A line this surprising is a symbol rate even if noise has closed the eye.
_SURE_LINE = 18.0
# Only a steady tone could make audio leave a line this surprising.
_STRONG_LINE = 40.0
# The power of PSK at its symbols, over that between them, is at least this.
_PULSING = 1.1


@dataclass(frozen=True)
class Reading:
    """`miss` says how closed the eye is; it is 1 where only a spectral line supports the rate."""

    measurements: Measurements
    miss: float
    has_strong_line: bool = False

    @property
    def is_sure(self) -> bool:
        return self.miss < 1

    @property
    def is_clear(self) -> bool:
        return self.miss < (_FAIR_EYE if self.has_strong_line else _CLEAR_EYE)


def read_symbols(base: Baseband, steadied: Baseband) -> Reading | None:
    multiples, best = Multiples(base), None
    # Steadying would turn BPSK into MSK.
    steadied = base if multiples.is_real else steadied
    clocks = find_clocks(base, steadied)
    if multiples.real_trace is not None:
        return _read_real(base, multiples.real_trace, clocks, multiples)
    for rate in _likely_rates(steadied, clocks, multiples):
        reading = read_at(base, steadied, rate)
        if reading and reading.measurements.constellation_order == 2 and multiples.has_two_tones:
            reading = _read_frequencies(steadied, rate, _heard(base, rate))
        if reading and (not best or reading.miss < 0.85 * best.miss):
            best = reading
        if best and best.miss < _FAIR_EYE and _is_strongest(clocks, best, base):
            best = replace(best, has_strong_line=True)
        if best and best.is_clear:
            break
    if (not best or _is_msk(best.measurements)) and (offset := _read_offset_psk(base, multiples)):
        return offset
    best = best or _read_line(base, clocks, multiples) or _read_tones(base)
    return None if best and best.miss > _CLEAR_EYE and _is_pilot(steadied, best) else best


def _is_strongest(clocks: list[Clock], reading: Reading, base: Baseband) -> bool:
    rate = (reading.measurements.symbol_rate_hz or 0) / base.rate_hz
    return bool(clocks) and clocks[0].surprise > _STRONG_LINE and abs(clocks[0].rate - rate) < 0.01 * rate


def _is_pilot(base: Baseband, reading: Reading) -> bool:
    """A steady tone under quiet audio passes for symbols at twice its frequency."""
    start, stop = base.longest_burst
    tone = (reading.measurements.symbol_rate_hz or 0) / 2 / base.rate_hz
    frequency = base.frequency[start:stop]
    return base.spread < 0.3 and (stop - start) * tone > 200 and is_steady(frequency - mean(frequency), tone, 0.02)


def _likely_rates(base: Baseband, clocks: list[Clock], multiples: Multiples) -> Iterator[float]:
    """The edges give the rate where long runs or a repeating message hide its line."""
    yield from (clock.rate for clock in clocks[:_MOST_CLOCKS])
    if base.spread < 0.3:
        frequency = base.smooth_frequency
        low, high = quantiles(frequency[base.on], 0.005, 0.995)
        trace = (frequency - (low + high) / 2) * base.on
        if element := shortest_element(*edges_of(trace, 0, 0.1 * (high - low))):
            yield 1 / element
    if base.spread < 0.7 and multiples.pair_distance:
        yield multiples.pair_distance


def _read_real(base: Baseband, trace: np.ndarray, clocks: list[Clock], multiples: Multiples) -> Reading | None:
    """The edges of BPSK say which line is the shortest element. Manchester's strongest is at half that rate."""
    trace = smoothed(trace, 3)
    rises, falls = edges_of(trace, 0, 0.5 * float(mean(np.abs(trace[base.on[: len(trace)]]))))
    # Two steady tones beat like BPSK of 1010.
    if len(rises) < LEAST_CHANGES or quantile(falls - rises, 0.96) < 1.45 * quantile(falls - rises, 0.4):
        return None
    element = shortest_element(rises, falls) or 0
    if clock := next((clock for clock in clocks if abs(clock.rate * element - 1) < 0.17), None):
        found = Measurements("psk", base.band.width_hz, clock.rate * base.rate_hz, constellation_order=2)
        return Reading(found, (_CLEAR_EYE + _FAIR_EYE) / 2, clock.surprise > _STRONG_LINE)
    readings = (_read_points(base, clock.rate, _heard(base, clock.rate)) for clock in clocks[:_MOST_CLOCKS])
    return next(filter(None, readings), None) or _read_line(base, clocks, multiples)


def _heard(base: Baseband, rate: float) -> np.ndarray:
    return base.on[: base.samples_to_hear(_MOST_SYMBOLS / rate)]


def read_at(base: Baseband, steadied: Baseband, rate: float) -> Reading | None:
    """`rate` is in cycles per sample. `steadied` is the baseband without its echoes."""
    on = _heard(base, rate)
    if np.count_nonzero(on) * rate < _LEAST_SYMBOLS or rate > 0.49:
        return None
    # BPSK that drifts is not known to be real, and steadying spoils it. An echo, left in, makes FSK pulse like PSK.
    points = _read_points(base, rate, on)
    if steadied is not base and not (points and points.measurements.constellation_order == 2):
        points = _read_points(steadied, rate, on)
    if points and rate > 0.3 * base.width:
        return points
    return _read_frequencies(steadied, rate, on) or points


def _read_frequencies(base: Baseband, rate: float, on: np.ndarray) -> Reading | None:
    if base.spread > 0.6:
        return None
    count, half = len(on), max(round(0.5 / rate), 1)
    phase = base.phase[:count]
    steps = np.zeros(len(on), np.float32)
    steps[half:-half] = phase[2 * half :] - phase[: -2 * half]
    times = strobes(np.abs(steps - sum(quantiles(steps[on], 0.02, 0.98)) / 2), on, rate)
    steps = values_at(phase, times + 0.5 / rate) - values_at(phase, times - 0.5 / rate)
    return _read_levels(base, rate, steps * rate)


def _read_levels(base: Baseband, rate: float, frequencies: np.ndarray) -> Reading | None:
    if len(frequencies) < _LEAST_SYMBOLS:
        return None
    values = frequencies.astype(np.float32)
    levels, (miss, deviation, decided) = 2, fit_levels(values, 2)
    if miss > 0.2:
        fit = fit_levels(values, 4)
        if fit[0] < _OPEN_EYE and np.bincount((1.5 * fit[2] + 2).astype(int), minlength=4).min() > 0.07 * len(
            frequencies
        ):
            levels, (miss, deviation, decided) = 4, fit
    # At a multiple of the true rate no symbol stands alone.
    if not miss <= _OPEN_EYE or is_periodic(decided) or mean(np.diff(np.flatnonzero(np.diff(decided))) == 1) < 0.15:
        return None
    # A sweep is far wider than its swing from one symbol to the next.
    if deviation + rate < 0.2 * base.width:
        return None
    rate_hz = base.rate_hz
    return Reading(Measurements("fsk", base.band.width_hz, rate * rate_hz, levels, deviation * rate_hz), miss)


def _is_msk(found: Measurements) -> bool:
    return found.levels == 2 and abs(4 * (found.deviation_hz or 0) / (found.symbol_rate_hz or 1) - 1) < 0.25


def _read_offset_psk(base: Baseband, multiples: Multiples) -> Reading | None:
    """Filtered OQPSK turns like MSK at twice its rate, in less width than a steady envelope would allow."""
    distance = 0.09 < base.spread < 0.7 and multiples.pair_distance
    if not distance or not 0.48 < base.width / distance < 0.72 or not multiples.has_four_phases:
        return None
    found = Measurements("psk", base.band.width_hz, distance / 2 * base.rate_hz, constellation_order=4)
    return Reading(found, _OPEN_EYE)


def _read_points(base: Baseband, rate: float, on: np.ndarray) -> Reading | None:
    """PSK is strongest and steadiest at its symbols. The phase steps of pi/4-DQPSK alone would pass for 4FSK."""
    if not 0.06 < base.spread < 0.95 or rate < 0.1 * base.width:
        return None
    envelope = base.envelope[: len(on)]
    times = strobes(envelope, on, rate)
    at, between = values_at(envelope, times), values_at(envelope, times + 0.5 / rate)
    if len(times) < _LEAST_SYMBOLS or mean(at) < _PULSING * mean(between):
        return None
    if at.std() / mean(at) > min(0.92 * between.std() / (mean(between) + TINY), 0.7):
        return None
    points = values_at(smoothed(base.iq[: len(on)], 0.45 / rate), times)
    steps = points[1:] * points[:-1].conj()
    steps /= np.abs(steps) + TINY
    # The steps of FSK agree best as they are, and those of PSK only when multiplied.
    least = max(0.9 * float(abs(mean(steps))), (12 / len(steps)) ** 0.5)
    multiplied = steps
    for order in (2, 4, 8):
        multiplied = multiplied * multiplied
        agreement = float(abs(common := mean(multiplied)))
        # The quarter turns of filtered MSK.
        if order == 2 and common.real < -0.3:
            return None
        if agreement > max(least, 0.35 if order < 8 else 0.12):
            decided = np.rint((np.angle(steps) * order - np.angle(common)) / (2 * np.pi)) % order
            # BPSK passes through zero, which no filter hides.
            if is_periodic(decided.astype(float)) or (order == 2 and base.spread < 0.17):
                return None
            found = Measurements("psk", base.band.width_hz, rate * base.rate_hz, constellation_order=order)
            return Reading(found, _OPEN_EYE - 0.3 * agreement ** (2 / order))
    return None


def _read_line(base: Baseband, clocks: list[Clock], multiples: Multiples) -> Reading | None:
    """Frames that repeat make combs of lines, so one line must stand well above all but its own harmonics."""
    plausible = [clock for clock in clocks if 0.28 < clock.rate / base.width < 1.5]
    if not plausible:
        return None
    distance, best = multiples.pair_distance or 0, plausible[0]
    found = Measurements(bandwidth_hz=base.band.width_hz, symbol_rate_hz=best.rate * base.rate_hz)
    if base.spread < 0.85 and best.in_frequency and abs(best.rate - distance) < 0.004 * distance:
        return Reading(replace(found, family="fsk", levels=2, deviation_hz=distance / 4 * base.rate_hz), _OPEN_EYE)
    rivals = [each for each in clocks if abs(each.rate / best.rate - max(round(each.rate / best.rate), 1)) > 0.01]
    if best.surprise < _SURE_LINE or (rivals and rivals[0].surprise > 0.5 * best.surprise):
        return None
    if base.spread < 0.9 and best.in_frequency and multiples.is_real:
        found = replace(found, family="psk", constellation_order=2)
    return Reading(found, 1.0, min(best.in_envelope, best.in_frequency) > _STRONG_LINE)


def _read_tones(base: Baseband) -> Reading | None:
    """Slow FSK in noise, by the strongest tone in each symbol."""
    if not 0.1 < base.spread < 0.85 or base.band.snr > 100:
        return None
    purity = tone_purity(base)
    for clock in find_tone_clocks(base, purity)[:2]:
        times = strobes(purity, base.on[::TONE_HOP].copy(), clock.rate * TONE_HOP)[:_MOST_SYMBOLS] * TONE_HOP
        length = round(1 / clock.rate)
        windows = base.iq.take(times.astype(int)[:, None] + np.arange(length) - length // 2, mode="clip")
        frequencies = np.fft.fftfreq(4 * length)[power(fft(windows, 4 * length)).argmax(axis=1)]
        if reading := _read_levels(base, clock.rate, frequencies):
            return reading
    return None
