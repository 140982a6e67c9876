"""Demodulate a cutout far enough to time it: when it is on, and when its frequency is high.

Every width of smoothing here varies smoothly with the noise. In whole samples, a slight change of the floor could
double one, and with it change every pulse that is found.
"""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.lanes import LANE_COUNT, load, total_of
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.statistics import at_share, highest, ranked, thinned
from llmaug_edge.core.traces import boxcar, crossings
from llmaug_edge.measure.phases import frequencies, shifted
from llmaug_edge.measure.spectrum import Spectrum, measure_spectrum

# Noise is smoothed away until the signal stands this far above it.
_WANTED_SNR = 40.0
_MIN_SAMPLES, _MAX_SHIFT_SAMPLES = 32, 12_288
BLOCK_SAMPLES = LANE_COUNT
# A signal's level is read from the strongest few samples in a hundred, or from fewer if it is on for less than this.
_RARE_DUTY, _LEAST_RARITY = 0.1, 0.03

_Switching = tuple[np.ndarray, np.ndarray, np.ndarray, float, float]


@dataclass(frozen=True)
class Switching:
    """A two-level trace, and the times of its rises and falls, in samples.

    `contrast`, from 0 to 1, says how cleanly it keeps to two levels; `swing` is their distance.
    """

    trace: np.ndarray
    rises: np.ndarray
    falls: np.ndarray
    contrast: float
    swing: float


@dataclass(frozen=True)
class Keyed:
    """A cutout, centred on its signal and scaled to a peak near 1, with what every later stage reads of it.

    `snr` is a ratio of powers within the passband, while the signal is on. `loudness` is the power of each block.
    """

    iq: np.ndarray
    rate_hz: float
    passband: float
    snr: float
    spectrum: Spectrum
    amplitude: Switching
    frequency: Switching
    loudness: np.ndarray


def demodulate(cutout: Cutout) -> Keyed:
    assert cutout.rate_hz, "a dataset frame has no timing"
    iq, passband = _padded(cutout.iq), float(cutout.passband)
    loudness, gain, noise, rarity, snr = _levels(iq.view(np.float32), float(cutout.noise_power))
    spectrum = measure_spectrum(iq, gain, loudness, noise, passband)
    iq = shifted(iq, -spectrum.centre, gain)
    amplitude = Switching(*_amplitude_keying(iq.view(np.float32), snr, passband, spectrum.width, rarity))
    middle = len(iq) // 2 if rarity == 1 else BLOCK_SAMPLES * int(loudness.argmax())
    first = max(min(middle - _MAX_SHIFT_SAMPLES // 2, len(iq) - _MAX_SHIFT_SAMPLES), 0)
    stretch = slice(first, first + _MAX_SHIFT_SAMPLES)
    frequency = Switching(
        *_frequency_keying(iq[stretch].view(np.float32), amplitude.trace[stretch], snr, spectrum.width)
    )
    return Keyed(iq, cutout.rate_hz, passband, snr, spectrum, amplitude, frequency, loudness)


def on_power(iq: np.ndarray, noise_power: float) -> float:
    """The signal's power while it is on, even if that is seldom."""
    _, gain, noise, _, snr = _levels(_padded(iq).view(np.float32), float(noise_power))
    return snr * noise / gain**2


def _padded(iq: np.ndarray) -> np.ndarray:
    iq = iq if len(iq) >= _MIN_SAMPLES else np.resize(iq, _MIN_SAMPLES)
    return iq.astype(np.complex64, copy=not iq.flags.carray)


@compiled
def _levels(parts: np.ndarray, noise_power: float) -> tuple[np.ndarray, float, float, float, float]:
    """The power of each block at a gain that puts the peak near 1; that gain; the noise at it; the rarity; the SNR.

    Rarity is 1 for most signals, and less for one that is seldom on. A few clicks do not count as one.
    """
    loudness = np.empty(len(parts) // (2 * BLOCK_SAMPLES), np.float32)
    for block in range(len(loudness)):
        one, other = load(parts, 2 * LANE_COUNT * block), load(parts, 2 * LANE_COUNT * block + LANE_COUNT)
        loudness[block] = total_of(one * one + other * other) * np.float32(1 / BLOCK_SAMPLES)
    gain = max(1.5 * highest(loudness), noise_power, 1e-30) ** -0.5
    noise, sums, squares = max(noise_power * gain**2, 1e-6), 0.0, 0.0
    for block in range(len(loudness)):
        loudness[block] *= np.float32(gain**2)
        excess = max(loudness[block] - 4 * noise, 0)
        sums, squares = sums + excess, squares + excess**2
    duty = (sums**2 / len(loudness) + (20 * noise) ** 2) / (squares + (20 * noise) ** 2)
    rarity = min(max(duty / _RARE_DUTY, _LEAST_RARITY, 400 / len(loudness)), 1.0)
    return loudness, gain, noise, rarity, max(_top(loudness, 0.02, rarity) / 1.2 / noise - 1.5, 0.2)


@inner
def _top(values: np.ndarray, share: float, rarity: float) -> float:
    """The level that this share of the values reach, or fewer for a rare signal."""
    return at_share(thinned(values, int(len(values) * rarity) // 2048 | 1), 1 - share * rarity)


@inner
def _contrast(trace: np.ndarray, middle: float, half_swing: float) -> float:
    some, misses = thinned(trace, len(trace) // 1024 | 1), np.float32(0)
    centre, scale, one = np.float32(middle), np.float32(1 / half_swing), np.float32(1)
    for index in range(len(some)):
        misses += min(abs(abs(some[index] - centre) * scale - one), one)
    return max(1 - 2 * float(misses) / len(some), 0.0)


@compiled
def _amplitude_keying(parts: np.ndarray, snr: float, passband: float, width: float, rarity: float) -> _Switching:
    """The samples are centred on the signal, which is `width` cycles per sample wide."""
    wanted_samples = _WANTED_SNR / snr / passband
    coherent = max(min(wanted_samples, 0.4 / width) - 0.5, 1.0)
    parts, envelope = boxcar(parts, coherent, 2), np.empty(len(parts) // 2, np.float32)
    for index in range(len(envelope)):
        envelope[index] = np.sqrt(parts[2 * index] ** 2 + parts[2 * index + 1] ** 2)
    incoherent = min(wanted_samples, 48) * min(wanted_samples / (coherent + 0.5) - 1.2, 1) - 0.5
    envelope = boxcar(envelope, incoherent, 1)
    some, quiet_count = thinned(envelope, int(len(envelope) * rarity) // 4096 | 1), 0
    least = np.float32(min(0.55 * _top(envelope, 0.01, rarity), highest(some)))
    for index in range(len(some)):
        quiet_count += some[index] < least
    on = max(float(ranked(some, quiet_count + int(0.6 * (len(some) - quiet_count - 1) + 0.5))), 1e-4)
    off = min(0.5 / (snr * max(coherent * passband, 1)) ** 0.5, 0.3)
    for index in range(len(envelope)):
        envelope[index] *= np.float32(1 / on)
    rises, falls = crossings(envelope, off + 0.42 * (1 - off), off + 0.68 * (1 - off))
    return envelope, rises, falls, _contrast(envelope, (1 + off) / 2, (1 - off) / 2), 1.0


@compiled
def _frequency_keying(parts: np.ndarray, envelope: np.ndarray, snr: float, width: float) -> _Switching:
    """The same for the instantaneous frequency, while the signal is on."""
    smoothing = min(max(0.25 / width * max(_WANTED_SNR * width / snr, 1) ** 0.5 - 0.5, 1.7), 48)
    trace = frequencies(parts, min(0.3 / width, 32) - 0.5, smoothing + min(_WANTED_SNR / snr / 2, 1))[1:]
    count = np.uint64(0)
    for index in range(len(trace)):
        trace[count], count = trace[index], count + np.uint64(envelope[index + 1] > 0.5)
    if count < 16:
        return np.zeros(16, np.float32), np.empty(0), np.empty(0), 0.0, 0.0
    trace = trace[:count]
    some = thinned(trace, len(trace) // 2048 | 1)
    low, high = at_share(some, 0.06), at_share(some, 0.94)
    swing = max(high - low, 1e-6)
    for index in range(len(trace)):
        trace[index] = (trace[index] - np.float32((low + high) / 2)) * np.float32(1 / swing)
    rises, falls = crossings(trace, -0.08, 0.17)
    for index in range(len(trace)):
        trace[index] = min(max(trace[index], np.float32(-1)), np.float32(1))
    return trace, rises, falls, _contrast(trace, 0.0, 0.45), swing
