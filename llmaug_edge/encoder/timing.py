"""The long-time view: how often each duration occurs in a signal, on one logarithmic axis of seconds.

The axis is a circle of 14 octaves, so it serves any speed: 1 microsecond shares its place with 16 milliseconds, and
no one signal has both as pulses.
"""

import math

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.statistics import sum_of
from llmaug_edge.core.traces import crossings
from llmaug_edge.encoder.resampling import loudest_start
from llmaug_edge.measure.keying import Keyed

TIME_STEPS, _STEPS_PER_OCTAVE, _FIRST_STEP_S = 168, 12, 10e-6
# The channels. Pulses, gaps and tones each have two: by their number, then by the time that they fill.
_PULSES, _GAPS, _PERIODS, _TONES, _CYCLES, _PACKETS, PULSE_COUNT_CHANNEL = 0, 2, 4, 5, 7, 8, 9
_LENGTH, _WIDTH, _SWING, _RHYTHMS, CLOCK_CHANNEL, TIMING_CHANNELS = 10, 11, 12, 13, 15, 16
_RHYTHM_SAMPLES, _MAX_PULSES = 4096, 1500
_RHYTHM_STEPS = _STEPS_PER_OCTAVE * np.log2(_RHYTHM_SAMPLES / np.arange(1, _RHYTHM_SAMPLES // 2 + 1))
# Pulse counts share the axis, from this count up and three times as finely: two protocols may
# have the same timing and differ by only a bit or two.
_LEAST_COUNT, _COUNT_ZOOM = 6, 3
# The envelope is sliced lower and higher too, so that a dip which just reaches one threshold has a third of a vote.
# Each slice has its own idea of how much longer than the data's gaps a gap between packets is.
_OTHER_SLICES, _BREAK_RATIOS = ((0.36, 0.6), (0.58, 0.78)), (1.5, 1.75, 1.3)
# A channel that rests on this many gaps has half its weight.
_DOUBTFUL_GAPS = 1.5


def timing_map(keyed: Keyed, clock_hz: float | None) -> np.ndarray:
    """Float32 (channel, step). A change of the device's clock only turns it along the axis."""
    amplitude, frequency, width = keyed.amplitude, keyed.frequency, keyed.spectrum.width
    counts = np.zeros((TIMING_CHANNELS, TIME_STEPS), np.float32)
    origin = -_STEPS_PER_OCTAVE * math.log2(keyed.rate_hz * _FIRST_STEP_S)
    _add_edges(counts, amplitude.trace, amplitude.rises, amplitude.falls, frequency.rises, frequency.falls, origin)
    # Each trace's power by period: this needs no threshold, so it outlasts noise.
    step = int(min(max(0.15 / width, 1), 16))
    length = step * _RHYTHM_SAMPLES
    firsts = loudest_start(keyed, length), max((len(frequency.trace) - length) // 2, 0)
    envelope, tones = [
        each.trace[first : first + length] for each, first in zip((amplitude, frequency), firsts, strict=True)
    ]
    spectra = fft(_centred_means(envelope, tones, step))
    _add_spectra(counts[_RHYTHMS : _RHYTHMS + 2], spectra, _RHYTHM_STEPS, origin + _STEPS_PER_OCTAVE * math.log2(step))
    lone_samples = 4 / width, 4 / max(frequency.swing, 1e-6), keyed.rate_hz / clock_hz if clock_hz else 0.0
    _finish(counts, lone_samples, origin, frequency.contrast)
    return counts


@compiled
def _add_edges(
    counts: np.ndarray,
    envelope: np.ndarray,
    rises: np.ndarray,
    falls: np.ndarray,
    tone_rises: np.ndarray,
    tone_falls: np.ndarray,
    origin: float,
) -> None:
    for index in range(len(_BREAK_RATIOS)):
        if index:
            rises, falls = crossings(envelope, _OTHER_SLICES[index - 1][0], _OTHER_SLICES[index - 1][1])
        _add_pulses(counts, rises, falls, origin, _BREAK_RATIOS[index])
    _add_tones(counts, tone_rises, tone_falls, origin)


@compiled
def _centred_means(one: np.ndarray, other: np.ndarray, step: int) -> np.ndarray:
    """A complex row for each trace: the means of its steps, less their own mean, and then zeros."""
    rows = np.zeros((2, _RHYTHM_SAMPLES), np.complex64)
    for row, trace in enumerate((one, other)):
        size, total = min(step, len(trace)), 0.0
        means = np.zeros(len(trace) // size, np.float32)
        for within in range(size):
            for index in range(len(means)):
                means[index] += trace[np.uint64(index * size + within)] * np.float32(1 / size)
        for index in range(len(means)):
            total += means[index]
        for index in range(len(means)):
            rows[row, index] = means[index] - np.float32(total / len(means))
    return rows


@compiled
def _finish(counts: np.ndarray, lone_samples: tuple[float, float, float], origin: float, tone_contrast: float) -> None:
    """Add the width, the swing and any clock. Then each channel becomes the root of its shares, times its weight."""
    for index, channel in enumerate((_WIDTH, _SWING, CLOCK_CHANNEL)):
        if lone_samples[index]:
            _add(counts[channel], origin + _STEPS_PER_OCTAVE * math.log2(lone_samples[index]), 1.0)
    gap_count = sum_of(counts[_GAPS])
    for channel in range(TIMING_CHANNELS):
        weight = tone_contrast**2 if _TONES <= channel <= _CYCLES or channel == _SWING else 1.0
        if _GAPS <= channel <= _PERIODS:
            weight = gap_count / (gap_count + _DOUBTFUL_GAPS * len(_BREAK_RATIOS))
        scale = np.float32(weight / (sum_of(counts[channel]) + 1e-12))
        for place in range(TIME_STEPS):
            counts[channel, place] = np.sqrt(counts[channel, place] * scale)


@inner
def _add(row: np.ndarray, place: float, weight: float) -> None:
    """Share the weight between the two nearest steps."""
    below = math.floor(place)
    step = below % TIME_STEPS
    row[step] += weight * (below + 1 - place)
    row[(step + 1) % TIME_STEPS] += weight * (place - below)


@inner
def _add_length(row: np.ndarray, by_time: np.ndarray, samples: float, origin: float) -> None:
    """`by_time` may be empty."""
    place = origin + _STEPS_PER_OCTAVE * math.log2(max(samples, 0.1))
    _add(row, place, 1.0)
    if len(by_time):
        _add(by_time, place, max(samples, 0.1))


@compiled
def _add_spectra(counts: np.ndarray, spectra: np.ndarray, places: np.ndarray, origin: float) -> None:
    """`places` fall, and most of them share a step with the last: those are summed first, and added at their mean."""
    for row in range(len(counts)):
        spectrum, total, moment, below = spectra[row, 1:], 0.0, 0.0, math.floor(origin + places[0])
        for index in range(len(places) + 1):
            if index == len(places) or origin + places[index] < below:
                _add(counts[row], below + moment / max(total, 1e-30), _RHYTHM_SAMPLES * total)
                if index == len(places):
                    break
                total, moment, below = 0.0, 0.0, math.floor(origin + places[index])
            weight = spectrum[index].real ** 2 + spectrum[index].imag ** 2
            total, moment = total + weight, moment + weight * (origin + places[index] - below)


@inner
def _add_tones(counts: np.ndarray, rises: np.ndarray, falls: np.ndarray, origin: float) -> None:
    for index in range(min(len(rises), _MAX_PULSES)):
        _add_length(counts[_TONES], counts[_TONES + 1], falls[index] - rises[index], origin)
        if index:
            _add_length(counts[_TONES], counts[_TONES + 1], rises[index] - falls[index - 1], origin)
            _add_length(counts[_CYCLES], counts[0, :0], rises[index] - rises[index - 1], origin)


@inner
def _add_pulses(counts: np.ndarray, rises: np.ndarray, falls: np.ndarray, origin: float, break_ratio: float) -> None:
    """Pulses, gaps and periods; then the packets, which are the stretches between gaps longer than the data's own."""
    count = min(len(rises), _MAX_PULSES)
    # The gap that 88 in a hundred stay under, by halving: a sort takes seconds to compile.
    short, long = 0.1, 1e6
    for _ in range(12 * (count > 13)):
        middle, under = math.sqrt(short * long), 0
        for index in range(1, count):
            under += rises[index] - falls[index - 1] < middle
        short, long = (middle, long) if under <= 0.88 * (count - 1) else (short, middle)
    first = 0
    for index in range(count):
        _add_length(counts[_PULSES], counts[_PULSES + 1], falls[index] - rises[index], origin)
        is_last = index == count - 1
        if not is_last:
            _add_length(counts[_GAPS], counts[_GAPS + 1], rises[index + 1] - falls[index], origin)
            _add_length(counts[_PERIODS], counts[0, :0], rises[index + 1] - rises[index], origin)
        if is_last or rises[index + 1] - falls[index] > break_ratio * short:
            length = max(falls[index] - rises[first], 0.1)
            zoomed = _COUNT_ZOOM * math.log2(max((index - first + 1) / _LEAST_COUNT, 1))
            _add(counts[_PACKETS], origin + _STEPS_PER_OCTAVE * math.log2(length), length)
            _add(counts[PULSE_COUNT_CHANNEL], _STEPS_PER_OCTAVE * zoomed, length)
            first = index + 1
    if count:
        _add_length(counts[_LENGTH], counts[0, :0], falls[-1] - rises[0], origin)
