"""Demodulate a cutout far enough to time it: when it is on, and when its frequency is high.

Every width of smoothing here varies smoothly with the noise. In whole samples, a slight change of the floor could
double one, and with it change every pulse that is found.
"""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, mean, quantile, quantiles
from llmaug_edge.core.samples import Cutout
from llmaug_edge.measure.spectrum import Spectrum, measure_spectrum

# Noise is smoothed away until the signal stands this far above it.
_WANTED_SNR = 40.0
_MIN_SAMPLES, _MAX_SHIFT_SAMPLES = 32, 12_288
BLOCK_SAMPLES = 8
# A signal's level is read from the strongest few samples in a hundred, or from fewer if it is on for less than this.
_RARE_DUTY, _LEAST_RARITY = 0.1, 0.03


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
    iq = _padded(cutout.iq)
    loudness = _block_powers(iq.view(np.float32))
    gain = max(1.5 * float(loudness.max()), cutout.noise_power, TINY) ** -0.5
    loudness *= gain**2
    noise = max(cutout.noise_power * gain**2, 1e-6)
    spectrum = measure_spectrum(iq, gain, loudness, noise, cutout.passband)
    iq, rarity = _turned(iq, gain, -spectrum.centre), _rarity(loudness, noise)
    snr = _on_power(loudness, noise, rarity) / noise
    amplitude = _amplitude_keying(iq, snr, cutout.passband, spectrum.width, rarity)
    middle = len(iq) // 2 if rarity == 1 else BLOCK_SAMPLES * int(loudness.argmax())
    first = max(min(middle - _MAX_SHIFT_SAMPLES // 2, len(iq) - _MAX_SHIFT_SAMPLES), 0)
    stretch = slice(first, first + _MAX_SHIFT_SAMPLES)
    frequency = _frequency_keying(iq[stretch], amplitude.trace[stretch], snr, spectrum.width)
    return Keyed(iq, cutout.rate_hz, cutout.passband, snr, spectrum, amplitude, frequency, loudness)


def on_power(iq: np.ndarray, noise_power: float) -> float:
    """The signal's power while it is on, even if that is seldom."""
    loudness = _block_powers(_padded(iq).view(np.float32))
    return _on_power(loudness, noise_power, _rarity(loudness, noise_power))


def _padded(iq: np.ndarray) -> np.ndarray:
    return np.require(iq if len(iq) >= _MIN_SAMPLES else np.resize(iq, _MIN_SAMPLES), np.complex64, ["C", "W"])


def _rarity(loudness: np.ndarray, noise: float) -> float:
    """1 for most signals; less for one that is seldom on. A few clicks do not count as one."""
    excess = np.maximum(loudness - 4 * noise, 0, dtype=np.float64)
    doubt = (20 * noise) ** 2 + TINY
    duty = (excess.sum() ** 2 / len(excess) + doubt) / (excess @ excess + doubt)
    return float(min(max(duty / _RARE_DUTY, _LEAST_RARITY, 400 / len(excess)), 1))


def _top(values: np.ndarray, share: float, rarity: float) -> float:
    """The level that this share of the values reach, or fewer for a rare signal."""
    thinned = values[:: int(len(values) * rarity) // 2048 | 1].copy()
    place = int((1 - share * rarity) * (len(thinned) - 1) + 0.5)
    thinned.partition(place)
    return float(thinned[place])


def _on_power(loudness: np.ndarray, noise: float, rarity: float) -> float:
    return max(_top(loudness, 0.02, rarity) / 1.2 - 1.5 * noise, 0.2 * noise, TINY)


def _contrast(trace: np.ndarray, middle: float, half_swing: float) -> float:
    misses = np.abs(np.abs(trace[:: len(trace) // 1024 | 1] - middle) / max(half_swing, TINY) - 1)
    return float(max(1 - 2 * mean(np.minimum(misses, 1)), 0))


def _amplitude_keying(iq: np.ndarray, snr: float, passband: float, width: float, rarity: float) -> Switching:
    """`iq` is centred on the signal, which is `width` cycles per sample wide."""
    wanted_samples = _WANTED_SNR / snr / passband
    coherent = max(min(wanted_samples, 0.4 / width) - 0.5, 1)
    envelope = _magnitudes(smoothed(iq, coherent))
    envelope = smoothed(envelope, min(wanted_samples, 48) * min(wanted_samples / (coherent + 0.5) - 1.2, 1) - 0.5)
    thinned = envelope[:: int(len(envelope) * rarity) // 4096 | 1]
    on = max(quantile(thinned[thinned >= min(0.55 * _top(envelope, 0.01, rarity), thinned.max())], 0.6), 1e-4)
    off = min(0.5 / (snr * max(coherent * passband, 1)) ** 0.5, 0.3)
    envelope *= 1 / on
    rises, falls = crossings(envelope, off + 0.42 * (1 - off), off + 0.68 * (1 - off))
    return Switching(envelope, rises, falls, _contrast(envelope, (1 + off) / 2, (1 - off) / 2), 1.0)


def _frequency_keying(iq: np.ndarray, envelope: np.ndarray, snr: float, width: float) -> Switching:
    """The same for the instantaneous frequency, while the signal is on."""
    iq = smoothed(iq, min(0.3 / width, 32) - 0.5)
    smoothing = min(max(0.25 / width * max(_WANTED_SNR * width / snr, 1) ** 0.5 - 0.5, 1.7), 48)
    turns = smoothed(iq[1:] * iq[:-1].conj(), smoothing + min(_WANTED_SNR / snr / 2, 1))[envelope[1:] > 0.5]
    if len(turns) < 16:
        return Switching(np.zeros(16, np.float32), np.empty(0), np.empty(0), 0.0, 0.0)
    frequency = cycles(turns)
    low, high = quantiles(frequency, 0.06, 0.94)
    middle, swing = (low + high) / 2, max(high - low, 1e-6)
    trace = (frequency - middle) * (1 / swing)
    rises, falls = crossings(trace, -0.08, 0.17)
    return Switching(trace.clip(-1, 1, out=trace), rises, falls, _contrast(trace, 0, 0.45), swing)


def smoothed(values: np.ndarray, width: float) -> np.ndarray:
    """A centred mean over a width that need not be whole, with zeros beyond the ends."""
    if width <= 1:
        return values
    parts = _boxcar(values.view(np.float32), float(min(width, len(values) - 3)), values.itemsize // 4)
    return parts.view(values.dtype)


@compiled
def _boxcar(parts: np.ndarray, width: float, step: int) -> np.ndarray:
    """Sums of doubling widths: a running sum would be slower, and would lose weak samples after strong ones."""
    reach, size = int((width - 1) / 2), len(parts)
    inner, outer = np.float32(1 / width), np.float32(((width - 1) / 2 - reach) / width)
    sums, smooth = np.zeros(size + (2 * reach + 2) * step, np.float32), np.empty(size, np.float32)
    middle, first, ahead = sums[(reach + 1) * step :], sums[step:], sums[(2 * reach + 2) * step :]
    for index in range(size):
        middle[index] = parts[index]
    for index in range(size):
        smooth[index] = inner * first[index] + outer * (sums[index] + ahead[index])
    doubled, done, span = np.empty_like(sums), 2, 1
    while span <= reach:
        later = sums[span * step :]
        for index in range(len(sums) - (2 * span - 1) * step):
            doubled[index] = sums[index] + later[index]
        sums, doubled = doubled, sums
        if reach & span:
            part = sums[done * step :]
            for index in range(size):
                smooth[index] += inner * part[index]
            done += 2 * span
        span *= 2
    return smooth


@compiled
def _block_powers(parts: np.ndarray) -> np.ndarray:
    powers = np.empty(len(parts) // (2 * BLOCK_SAMPLES), np.float32)
    for block in range(len(powers)):
        total = np.float32(0)
        for within in range(2 * BLOCK_SAMPLES):
            total += parts[2 * BLOCK_SAMPLES * block + within] ** 2
        powers[block] = total / BLOCK_SAMPLES
    return powers


@compiled
def _turned(iq: np.ndarray, gain: float, cycles_per_sample: float) -> np.ndarray:
    turned, fine = np.empty_like(iq), np.empty(256, np.complex64)
    step, phasor = np.exp(2j * np.pi * cycles_per_sample), 1 + 0j
    for index in range(len(fine)):
        fine[index] = phasor
        phasor *= step
    coarse = gain + 0j
    for first in range(0, len(iq), len(fine)):
        source, target, own = iq[first : first + len(fine)], turned[first:], np.complex64(coarse)
        for index in range(len(source)):
            target[index] = source[index] * (fine[index] * own)
        coarse *= phasor
    return turned


@compiled
def _magnitudes(iq: np.ndarray) -> np.ndarray:
    magnitudes = np.empty(len(iq), np.float32)
    for index in range(len(iq)):
        magnitudes[index] = np.sqrt(iq[index].real ** 2 + iq[index].imag ** 2)
    return magnitudes


@compiled
def cycles(turns: np.ndarray) -> np.ndarray:
    """Angles, in cycles and to about a thousandth of their size. NumPy's arctangent takes ten times as long."""
    angles, f = np.empty(len(turns), np.float32), np.float32
    for index in range(len(turns)):
        x, y = abs(turns[index].real), abs(turns[index].imag)
        ratio = min(x, y) / (max(x, y) + f(1e-30))
        angle = ratio * (f(0.15903) + ratio**2 * (f(-0.05112) + ratio**2 * (f(0.02328) - f(0.0062) * ratio**2)))
        angle = f(0.25) - angle if y > x else angle
        angle = f(0.5) - angle if turns[index].real < 0 else angle
        angles[index] = -angle if turns[index].imag < 0 else angle
    return angles


@compiled
def crossings(trace: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """The rises and falls of the stretches above `low` that reach `high`, placed between samples."""
    ends, count, index, size = np.empty((2, len(trace) // 2 + 1)), 0, np.uint64(0), np.uint64(len(trace))
    one, floor = np.uint64(1), np.float32(low)
    while index < size:
        while index < size and not trace[index] > floor:
            index += one
        start, reaches = index, False
        while index < size and trace[index] > floor:
            reaches |= trace[index] > high
            index += one
        if reaches:
            for side, end in enumerate((start, index)):
                is_inside = 0 < end < size
                before = trace[end - one] if is_inside else floor
                ends[side, count] = end + ((floor - before) / (trace[end] - before) if is_inside else 0)
            count += 1
    return ends[0, :count].copy(), ends[1, :count].copy()
