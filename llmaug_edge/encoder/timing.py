"""The long-time view: how often each duration occurs in a signal, on one logarithmic axis of seconds.

The axis is a circle of 14 octaves, so it serves any speed: 1 microsecond shares its place with 16 milliseconds, and
no one signal has both as pulses.
"""

import math

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import block_means, mean
from llmaug_edge.core.fourier import rfft
from llmaug_edge.encoder.frames import loudest_start
from llmaug_edge.measure.keying import Keyed, crossings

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
    slices = [(amplitude.rises, amplitude.falls), *(crossings(amplitude.trace, *each) for each in _OTHER_SLICES)]
    for (rises, falls), break_ratio in zip(slices, _BREAK_RATIOS, strict=True):
        _add_pulses(counts, rises, falls, origin, break_ratio)
    _add_tones(counts, frequency.rises, frequency.falls, origin)
    lone_samples = [4 / width, 4 / max(frequency.swing, 1e-6), keyed.rate_hz / clock_hz if clock_hz else 1.0]
    for channel, samples in zip((_WIDTH, _SWING, CLOCK_CHANNEL), lone_samples, strict=True):
        _add(counts[channel], origin + _STEPS_PER_OCTAVE * math.log2(samples), 1.0)
    _add_rhythms(counts[_RHYTHMS : _RHYTHMS + 2], keyed, origin)

    totals, weights = counts.sum(axis=1), np.ones(TIMING_CHANNELS, np.float32)
    weights[_GAPS : _PERIODS + 1] = totals[_GAPS] / (totals[_GAPS] + _DOUBTFUL_GAPS * len(slices))
    weights[_TONES : _CYCLES + 1] = weights[_SWING] = frequency.contrast**2
    weights[CLOCK_CHANNEL] = bool(clock_hz)
    counts *= (weights / (totals + 1e-12))[:, None]
    return np.sqrt(counts, out=counts)


def _add_rhythms(counts: np.ndarray, keyed: Keyed, origin: float) -> None:
    """Each trace's power by period: this needs no threshold, so it outlasts noise."""
    step = int(min(max(0.15 / keyed.spectrum.width, 1), 16))
    padded, length = np.zeros((2, _RHYTHM_SAMPLES), np.float32), step * _RHYTHM_SAMPLES
    firsts = loudest_start(keyed, length), max((len(keyed.frequency.trace) - length) // 2, 0)
    for row, trace, first in zip(padded, (keyed.amplitude.trace, keyed.frequency.trace), firsts, strict=True):
        means = block_means(trace[first : first + length], min(step, len(trace)))
        np.subtract(means, mean(means), out=row[: len(means)])
    _add_spectra(counts, rfft(padded), _RHYTHM_STEPS, origin + _STEPS_PER_OCTAVE * math.log2(step))


@compiled
def _add(row: np.ndarray, place: float, weight: float) -> None:
    """Share the weight between the two nearest steps."""
    below = math.floor(place)
    step = below % TIME_STEPS
    row[step] += weight * (below + 1 - place)
    row[(step + 1) % TIME_STEPS] += weight * (place - below)


@compiled
def _add_length(counts: np.ndarray, channel: int, samples: float, origin: float, is_paired: bool) -> None:
    place = origin + _STEPS_PER_OCTAVE * math.log2(max(samples, 0.1))
    _add(counts[channel], place, 1.0)
    if is_paired:
        _add(counts[channel + 1], place, max(samples, 0.1))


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


@compiled
def _add_tones(counts: np.ndarray, rises: np.ndarray, falls: np.ndarray, origin: float) -> None:
    for index in range(min(len(rises), _MAX_PULSES)):
        _add_length(counts, _TONES, falls[index] - rises[index], origin, True)
        if index:
            _add_length(counts, _TONES, rises[index] - falls[index - 1], origin, True)
            _add_length(counts, _CYCLES, rises[index] - rises[index - 1], origin, False)


@compiled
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
        _add_length(counts, _PULSES, falls[index] - rises[index], origin, True)
        is_last = index == count - 1
        if not is_last:
            _add_length(counts, _GAPS, rises[index + 1] - falls[index], origin, True)
            _add_length(counts, _PERIODS, rises[index + 1] - rises[index], origin, False)
        if is_last or rises[index + 1] - falls[index] > break_ratio * short:
            length = max(falls[index] - rises[first], 0.1)
            zoomed = _COUNT_ZOOM * math.log2(max((index - first + 1) / _LEAST_COUNT, 1))
            _add(counts[_PACKETS], origin + _STEPS_PER_OCTAVE * math.log2(length), length)
            _add(counts[PULSE_COUNT_CHANNEL], _STEPS_PER_OCTAVE * zoomed, length)
            first = index + 1
    if count:
        _add_length(counts, _LENGTH, falls[-1] - rises[0], origin, False)
