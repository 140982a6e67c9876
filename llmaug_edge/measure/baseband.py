"""A signal filtered to its own width, at a rate that suits it, with the times at which it is on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import (
    block_means,
    centring_hann,
    moving_mean,
    quantile,
)
from llmaug_edge.core.fourier import fast_length, fast_length_within, fft, ifft
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.core.statistics import at_share, block_sums, highest, next_stretch, sum_of
from llmaug_edge.core.traces import boxcar, nearby_means
from llmaug_edge.measure.phases import frequency_of
from llmaug_edge.measure.spectrum import place_of

OVERSAMPLING = 4
# The detector gives narrow signals a channel of one size. A channel wider than this follows its signal.
FITTED_CHANNEL_HZ = 70e3
_MOST_SAMPLES = 28_000
# The width holds all but this share of the power at each side.
_TAIL_SHARE = 0.01
_BINS_ACROSS = 32
# A burst this much weaker than the usual one is still a burst.
_WEAKEST_BURST = 0.1


@dataclass(frozen=True)
class Band:
    """Where a cutout's power lies, and the signal-to-noise ratio there."""

    centre_hz: float
    width_hz: float
    snr: float


@dataclass(frozen=True)
class Baseband:
    """`iq` has the band's centre at zero."""

    iq: np.ndarray
    rate_hz: float
    band: Band

    @property
    def width(self) -> float:
        """In cycles per sample."""
        return self.band.width_hz / self.rate_hz

    def with_samples(self, iq: np.ndarray) -> Baseband:
        """The same bursts, filtered."""
        filtered = Baseband(iq, self.rate_hz, self.band)
        vars(filtered).update(bursts=self.bursts, on=self.on)
        return filtered

    @cached_property
    def power(self) -> np.ndarray:
        return _powers(self.iq.view(np.float32))

    @cached_property
    def bursts(self) -> list[tuple[int, int]]:
        """The start and stop of each stretch in which it is on. There is at least one."""
        size = max(min(int(2 / self.width), len(self.iq) // 8), 1)
        smoothing = int(min(max(40 / self.band.snr, 5), 48)) | 1
        least_share = min(max(_WEAKEST_BURST, 2.5 / (1 + self.band.snr)), 0.55)
        spans = _bursts(self.power, size, smoothing, least_share).tolist()
        return [(start, stop) for start, stop in spans] or [(0, len(self.iq))]

    @property
    def longest_burst(self) -> tuple[int, int]:
        return max(self.bursts, key=lambda span: span[1] - span[0])

    def bursts_before(self, count: int) -> list[tuple[int, int]]:
        return [(start, min(stop, count)) for start, stop in self.bursts if start < count]

    @cached_property
    def on(self) -> np.ndarray:
        flags = np.zeros(len(self.iq), bool)
        for start, stop in self.bursts:
            flags[start:stop] = True
        return flags

    @cached_property
    def on_s(self) -> float:
        return sum(stop - start for start, stop in self.bursts) / self.rate_hz

    def samples_to_hear(self, count: float) -> int:
        """How far from the start it has been on for `count` samples, or has ended."""
        for start, stop in self.bursts:
            if stop - start >= count:
                return start + int(count) + 1
            count -= stop - start
        return self.bursts[-1][1]

    @cached_property
    def _evened(self) -> tuple[np.ndarray, float]:
        return _envelope(self.power, self.on, max(min(int(8 / self.width), len(self.iq)), 1))

    @property
    def envelope(self) -> np.ndarray:
        """The power over its own slow mean, which takes out fading and the bursts' levels."""
        return self._evened[0]

    @property
    def spread(self) -> float:
        """The variance of the envelope: 0 for clean FM, 0.2 for QPSK and 1 for noise or OFDM."""
        return self._evened[1]

    @cached_property
    def frequency(self) -> np.ndarray:
        """In cycles per sample."""
        return frequency_of(self.iq)

    @cached_property
    def smooth_frequency(self) -> np.ndarray:
        return frequency_of(self.iq, after=3)

    @cached_property
    def phase(self) -> np.ndarray:
        """Unwrapped, in cycles."""
        return _running_sums(self.frequency)


@compiled
def _powers(parts: np.ndarray) -> np.ndarray:
    powers = np.empty(len(parts) // 2, np.float32)
    for index in range(len(powers)):
        powers[index] = parts[2 * index] ** 2 + parts[2 * index + 1] ** 2
    return powers


@compiled
def _running_sums(values: np.ndarray) -> np.ndarray:
    sums, total = np.empty(len(values)), 0.0
    for index in range(len(values)):
        sums[index] = total = total + values[index]
    return sums


@inner
def _usual_level(levels: np.ndarray) -> float:
    """Half of the sum of their squares comes from those under it. It is found by halving."""
    low, high, whole = 0.0, highest(levels), np.float32(0)
    for index in range(len(levels)):
        whole += levels[index] ** 2
    while high > 1.01 * low and high > 1e-15:
        middle, under = np.float32((low + high) / 2), np.float32(0)
        for index in range(len(levels)):
            under += levels[index] ** 2 * np.float32(levels[index] <= middle)
        low, high = (low, float(middle)) if 2 * under >= whole else (float(middle), high)
    return high


@compiled
def _bursts(powers: np.ndarray, size: int, smoothing: int, least_share: float) -> np.ndarray:
    """A row for each, from blocks of `size`. It is on while it has `least_share` of its usual power."""
    levels = boxcar(block_sums(powers, size), float(smoothing), np.int64(1))  # type: ignore[arg-type]
    least, spans = least_share * _usual_level(levels), np.empty((len(levels) // 4 + 1, 2), np.int64)
    # Smoothing has spread each burst, the more so the further it stands above the threshold.
    spread, count = round(smoothing * (0.5 - least_share)), 0
    start, stop = next_stretch(levels, least, np.int64(0), np.int64(1))  # type: ignore[arg-type]
    while start < len(levels):
        if stop - start > 2 * max(spread, 0) + 4:
            spans[count, 0] = max(start + spread * (start > 0), 0) * size
            spans[count, 1], count = min((stop - spread * (stop < len(levels))) * size, len(powers)), count + 1
        start, stop = next_stretch(levels, least, stop, np.int64(1))  # type: ignore[arg-type]
    return spans[:count]


@compiled
def _envelope(powers: np.ndarray, on: np.ndarray, size: int) -> tuple[np.ndarray, float]:
    """The envelope, and its spread. The slow mean is over five blocks of `size`."""
    envelope, flags = np.empty(len(powers), np.float32), np.empty(len(powers), np.float32)
    for index in range(len(powers)):
        flags[index] = on[index]
        envelope[index] = powers[index] * flags[index]
    sums, counts = nearby_means(block_sums(envelope, size), 2), nearby_means(block_sums(flags, size), 2)
    for block in range(len(sums) + 1):
        own, last = envelope[block * size : (block + 1) * size], min(block, len(sums) - 1)
        gain = np.float32((counts[last] + 1e-6) / (sums[last] + 1e-30))
        for index in range(len(own)):
            own[index] *= gain
    misses = np.float32(0)
    for index in range(len(powers)):
        misses += (envelope[index] - flags[index]) ** 2
    return envelope, float(misses / sum_of(flags))


def occupied_band(cutout: Cutout, rate_hz: float, rough_width: float) -> Band:
    """`rough_width`, in cycles per sample, sets the resolution."""
    band = _band(cutout, rate_hz, rough_width)
    return band if band.width_hz > rough_width * rate_hz / 4 else _band(cutout, rate_hz, band.width_hz / rate_hz)


def _band(cutout: Cutout, rate_hz: float, rough_width: float) -> Band:
    bins = 1 << int(np.log2(max(min(2 * _BINS_ACROSS / max(rough_width, 1e-3), len(cutout.iq) / 4), 16)))
    powers, count = _loud_spectrum(cutout.iq, bins)
    low, high, snr = _edges(powers, count, float(cutout.passband), cutout.noise_power / cutout.passband)
    return Band(((low + high - 1) / 2 / bins - 0.5) * rate_hz, max(high - low, 2) / bins * rate_hz, snr)


@compiled
def _edges(powers: np.ndarray, count: float, passband: float, noise: float) -> tuple[float, float, float]:
    """In bins, and the SNR between them. `powers` is the mean of `count` spectra."""
    edge, peak = int(len(powers) * (1 - 0.8 * min(passband, 1)) / 2), highest(powers)
    inside, below = powers[edge : len(powers) - edge], np.zeros(len(powers) + 1)
    quiet, usual = at_share(inside, 0.15), at_share(inside, 0.55)
    # A level floor under a narrow signal is noise, though it came through a filter and the detector's lies lower.
    is_floor = usual < (1.3 + 3 / count**0.5) * quiet and usual < 0.3 * highest(nearby_means(powers, 1))
    noise = min(max(noise, (quiet + usual) / 2 * is_floor), 0.4 * peak) + 1e-30
    least = min(noise * (1.15 + 3 / count**0.5), 0.6 * peak)
    for place in range(len(powers)):
        below[place + 1] = below[place] + max(powers[place] - least, 0) + 1e-30
    low, high = place_of(below, _TAIL_SHARE), place_of(below, 1 - _TAIL_SHARE)
    own = powers[int(low) : int(high) + 1]
    return low, high, max(sum_of(own) / len(own) / noise - 1, 0.1)


def band_above_shelf(cutout: Cutout, band: Band) -> Band | None:
    """What stands out of `band`, if most of that is only noise that came through a receiver's filter."""
    assert cutout.rate_hz
    width = band.width_hz / cutout.rate_hz
    bins = fast_length_within(min(int(_BINS_ACROSS / width) + 8, len(cutout.iq) // 32))
    powers, _ = _loud_spectrum(cutout.iq, bins)
    first = max(round((band.centre_hz / cutout.rate_hz - width / 2 + 0.5) * bins), 0)
    inside = powers[first : first + round(width * bins) + 1]
    shelf = quantile(inside, 0.25)
    if moving_mean(inside, 2).max() < 1.8 * shelf:
        return None
    return occupied_band(Cutout(cutout.iq, cutout.rate_hz, 1.0, shelf), cutout.rate_hz, width)


def _loud_spectrum(iq: np.ndarray, bins: int) -> tuple[np.ndarray, float]:
    """The mean spectrum, with pauses given little weight, and how many segments it is worth."""
    hop = bins // 2 if len(iq) < 64 * bins else bins
    return _loud_mean(frame_powers(iq, centring_hann(bins), hop))


@compiled
def _loud_mean(powers: np.ndarray) -> tuple[np.ndarray, float]:
    weights, spectrum = block_sums(powers.reshape(-1), powers.shape[1]), np.zeros(powers.shape[1], np.float32)
    resting, loudest, total, squares = 0.9 * at_share(weights, 0.1), highest(weights), 0.0, 0.0
    for row in range(len(powers)):
        share = (max(weights[row] - resting, 0) + 1e-30) / (loudest - resting + 1e-30)
        weight = np.float32(share * min(share, 0.3))
        total, squares = total + float(weight), squares + float(weight) ** 2
        for place in range(len(spectrum)):
            spectrum[place] += weight * powers[row, place]
    for place in range(len(spectrum)):
        spectrum[place] /= total
    return spectrum, total**2 / squares


def to_baseband(iq: np.ndarray, rate_hz: float, band: Band, oversampling: float = OVERSAMPLING) -> Baseband:
    """Of a long signal, only the loudest stretch. A strong signal keeps more of its skirts."""
    iq = _loudest(iq, int(_MOST_SAMPLES * rate_hz / (oversampling * band.width_hz)))
    size = fast_length(len(iq))
    new_size = fast_length(max(int(size * oversampling * band.width_hz / rate_hz), 32))
    flat = band.width_hz / rate_hz * size * min(max(0.42 + 0.12 * math.log10(band.snr), 0.5), 0.8)
    reach = min(int(1.4 * flat) + 1, (min(size, new_size) - 1) // 2)
    spectrum = _filtered(fft(iq, size), round(band.centre_hz / rate_hz * size), flat, reach, new_size)
    return Baseband(
        ifft(spectrum, out=spectrum)[: max(len(iq) * new_size // size, 32)], rate_hz * new_size / size, band
    )


@compiled
def _filtered(spectrum: np.ndarray, centre: int, flat: float, reach: int, size: int) -> np.ndarray:
    """The bins within `reach` of the centre, as a spectrum of another size. Beyond `flat` they slope to nothing."""
    kept, source, slope = np.zeros(size, np.complex64), (centre - reach) % len(spectrum), np.float32(1 / (0.4 * flat))
    for offset in range(-reach, reach + 1):
        value = spectrum[source]
        gain = min(max(np.float32(3.5) - np.float32(abs(offset)) * slope, np.float32(0)), np.float32(1))
        kept[offset] = complex(value.real * gain, value.imag * gain)
        source = source + 1 if source + 1 < len(spectrum) else 0
    return kept


def _loudest(iq: np.ndarray, count: int) -> np.ndarray:
    """Of stretches that are nearly as loud, the first, since a packet's sync word is at its start."""
    if len(iq) <= count:
        return iq
    size = max(count // 16, 1)
    below = np.append(0, block_means(_powers(iq.view(np.float32)), size).cumsum())
    sums = below[16:] - below[:-16]
    start = int(np.argmax(sums >= 0.8 * sums.max())) * size
    return iq[start : start + count]
