"""The long-time view: how often each duration occurs in a signal, on one logarithmic axis of seconds."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from llmaug_edge.core.dsp import block_means, mean, power
from llmaug_edge.core.fourier import rfft
from llmaug_edge.measure.keying import Switching

# Twelve steps an octave, from 10 microseconds to 1.6 seconds.
TIME_STEPS, _STEPS_PER_OCTAVE, _SHORTEST_S = 208, 12, 10e-6
TIMING_CHANNELS = 15
_RHYTHM_SAMPLES = 4096
# Pulse counts share the axis, from this count up and three times as finely: two protocols may
# have the same timing and differ by only a bit or two.
_LEAST_COUNT, _COUNT_ZOOM = 6, 3


def timing_map(amplitude: Switching, frequency: Switching, rate_hz: float, width: float) -> np.ndarray:
    """Float32 (channel, step). A change of the device's clock only slides it along the axis."""
    pulses, gaps, periods = _durations(amplitude)
    highs, lows, cycles = _durations(frequency)
    packets, pulse_counts = _packets(amplitude, gaps)
    shift_weight = frequency.contrast**2
    on_samples = amplitude.falls[-1:] - amplitude.rises[:1]
    shifts = np.concatenate([highs, lows])
    # Each row: durations in samples, their weights, and the weight of the whole channel.
    channels: list[tuple[np.ndarray, np.ndarray | None, float]] = [
        (pulses, None, 1.0),
        (pulses, pulses, 1.0),
        (gaps, None, 1.0),
        (gaps, gaps, 1.0),
        (periods, None, 1.0),
        (shifts, None, shift_weight),
        (shifts, shifts, shift_weight),
        (cycles, None, shift_weight),
        (packets, packets, 1.0),
        ((pulse_counts / _LEAST_COUNT) ** _COUNT_ZOOM * (_SHORTEST_S * rate_hz), packets, 1.0),
        (on_samples, None, 1.0),
        (np.array([4 / width]), None, 1.0),
        (np.array([4 / max(frequency.swing, 1e-6)]), None, shift_weight),
    ]
    sizes = [len(durations) for durations, _, _ in channels]
    durations, ones = np.concatenate([durations for durations, _, _ in channels]), np.ones(max(sizes))
    weights = np.concatenate([ones[: len(d)] if w is None else w for d, w, _ in channels])
    below, upper_share = _places(durations / rate_hz)
    below += np.arange(0, len(channels) * TIME_STEPS, TIME_STEPS).repeat(sizes)
    upper_part, size = weights * upper_share, TIMING_CHANNELS * TIME_STEPS
    sums = np.bincount(below, weights - upper_part, size)
    sums[1:] += np.bincount(below, upper_part, size - 1)
    counts = sums.astype(np.float32).reshape(TIMING_CHANNELS, TIME_STEPS)
    _add_rhythms(counts[len(channels) :], (amplitude.trace, frequency.trace), rate_hz, width)
    counts *= (np.array([*(weight for _, _, weight in channels), 1, 1]) / (counts.sum(axis=1) + 1e-12))[:, None]
    return np.sqrt(np.maximum(counts, 0))


def _places(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The step below each duration, and how far it lies toward the next."""
    position = np.minimum(np.log2(np.maximum(seconds / _SHORTEST_S, 1)) * _STEPS_PER_OCTAVE, TIME_STEPS - 1.001)
    below = position.astype(int)
    return below, position - below


def _durations(switching: Switching) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rises, falls = switching.rises, switching.falls
    return falls - rises, rises[1:] - falls[:-1], rises[1:] - rises[:-1]


def _packets(amplitude: Switching, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length and pulse count of each stretch between gaps that are longer than the data's own."""
    if not len(gaps):
        return amplitude.falls - amplitude.rises, np.ones(len(amplitude.rises))
    longest_in_data = np.sort(gaps)[int(0.88 * len(gaps))] if len(gaps) > 12 else 0
    breaks = np.concatenate([[True], gaps > 1.5 * longest_in_data, [True]]).nonzero()[0]
    firsts, lasts = breaks[:-1], breaks[1:] - 1
    return amplitude.falls[lasts] - amplitude.rises[firsts], lasts - firsts + 1.0


@lru_cache(maxsize=64)
def _rhythm_places(step_s: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The steps that a spectrum's bins fall on, the first bin of each, and every bin's share of the next step."""
    below, upper_share = _places(step_s * _RHYTHM_SAMPLES / np.arange(1, _RHYTHM_SAMPLES // 2 + 1))
    firsts = np.flatnonzero(np.diff(below, prepend=-1))
    return below[firsts], firsts, upper_share.astype(np.float32)


def _add_rhythms(counts: np.ndarray, traces: Sequence[np.ndarray], rate_hz: float, width: float) -> None:
    """Each trace's power by period: this needs no threshold, so it outlasts noise."""
    step = int(min(max(0.15 / width, 1), 16))
    padded = np.zeros((len(traces), _RHYTHM_SAMPLES), np.float32)
    for row, trace in zip(padded, traces, strict=True):
        first = max((len(trace) - step * _RHYTHM_SAMPLES) // 2, 0)
        means = block_means(trace[first : first + step * _RHYTHM_SAMPLES], min(step, len(trace)))
        np.subtract(means, mean(means), out=row[: len(means)])
    spectra = power(rfft(padded))[:, 1:] * _RHYTHM_SAMPLES
    steps, firsts, upper_share = _rhythm_places(step / rate_hz)
    upper_parts = np.add.reduceat(spectra * upper_share, firsts, axis=1)
    counts[:, steps] = np.add.reduceat(spectra, firsts, axis=1) - upper_parts
    counts[:, steps + 1] += upper_parts
