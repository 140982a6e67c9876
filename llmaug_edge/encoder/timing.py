"""The long-time view: how often each duration occurs in a signal, on one logarithmic axis of seconds."""

import numpy as np
from scipy import fft

from llmaug_edge.dsp import block_means
from llmaug_edge.encoder.keying import Switching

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
    # Each row: durations in samples, their weights, and the weight of the whole channel.
    channels: list[tuple[np.ndarray, np.ndarray | None, float]] = [
        (pulses, None, 1.0),
        (pulses, pulses, 1.0),
        (gaps, None, 1.0),
        (gaps, gaps, 1.0),
        (periods, None, 1.0),
        (np.append(highs, lows), None, shift_weight),
        (np.append(highs, lows), np.append(highs, lows), shift_weight),
        (cycles, None, shift_weight),
        (packets, packets, 1.0),
        ((pulse_counts / _LEAST_COUNT) ** _COUNT_ZOOM * (_SHORTEST_S * rate_hz), packets, 1.0),
        (on_samples, None, 1.0),
        (np.array([4 / width]), None, 1.0),
        (np.array([4 / max(frequency.swing, 1e-6)]), None, shift_weight),
        (*_rhythm(amplitude.trace, width), 1.0),
        (*_rhythm(frequency.trace, width), 1.0),
    ]
    sizes = [len(durations) for durations, _, _ in channels]
    weights = np.concatenate([np.ones(len(d)) if w is None else w for d, w, _ in channels])
    seconds = np.concatenate([durations for durations, _, _ in channels]) / rate_hz
    position = np.clip(np.log2(np.maximum(seconds / _SHORTEST_S, 1)) * _STEPS_PER_OCTAVE, 0, TIME_STEPS - 1.001)
    below = position.astype(int)
    upper_part = weights * (position - below)
    below += np.repeat(np.arange(TIMING_CHANNELS) * TIME_STEPS, sizes)
    size = TIMING_CHANNELS * TIME_STEPS
    counts = np.bincount(below, weights - upper_part, size) + np.bincount(below + 1, upper_part, size)
    counts = counts.reshape(TIMING_CHANNELS, TIME_STEPS)
    scales = np.array([weight for _, _, weight in channels]) / (counts.sum(axis=1) + 1e-12)
    return np.sqrt(np.maximum(counts * scales[:, None], 0), dtype=np.float32)


def _durations(switching: Switching) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rises, falls = switching.rises, switching.falls
    return falls - rises, rises[1:] - falls[:-1], rises[1:] - rises[:-1]


def _packets(amplitude: Switching, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length and pulse count of each stretch between gaps that are longer than the data's own."""
    if not len(gaps):
        return amplitude.falls - amplitude.rises, np.ones(len(amplitude.rises))
    longest_in_data = np.sort(gaps)[int(0.88 * len(gaps))] if len(gaps) > 12 else 0
    breaks = np.flatnonzero(gaps > 1.5 * longest_in_data)
    firsts, lasts = np.append(0, breaks + 1), np.append(breaks, len(gaps))
    return amplitude.falls[lasts] - amplitude.rises[firsts], lasts - firsts + 1.0


def _rhythm(trace: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """Periods in samples, and the trace's power at each: this needs no threshold, so it outlasts noise."""
    step = int(np.clip(0.15 / width, 1, 16))
    first = max((len(trace) - step * _RHYTHM_SAMPLES) // 2, 0)
    trace = block_means(trace[first : first + step * _RHYTHM_SAMPLES], min(step, len(trace)))
    spectrum = np.abs(fft.rfft(trace - trace.mean(), _RHYTHM_SAMPLES)[1:]) ** 2
    return step * _RHYTHM_SAMPLES / np.arange(1, len(spectrum) + 1), spectrum
