"""A signal filtered to its own width, at a rate that suits it, with the times at which it is on."""

import math
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.cached import cached
from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import (
    TINY,
    block_means,
    centring_hann,
    equal_weights,
    mean,
    moving_mean,
    power,
    quantile,
    quantiles,
    runs,
)
from llmaug_edge.core.fourier import fast_length, fast_length_within, fft, ifft
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.core.traces import smoothed
from llmaug_edge.measure.keying import cycles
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

    def with_samples(self, iq: np.ndarray) -> "Baseband":
        """The same bursts, filtered."""
        filtered = Baseband(iq, self.rate_hz, self.band)
        vars(filtered).update(bursts=self.bursts, on=self.on)
        return filtered

    @cached
    def power(self) -> np.ndarray:
        return power(self.iq)

    @cached
    def bursts(self) -> list[tuple[int, int]]:
        """The start and stop of each stretch in which it is on. There is at least one."""
        size = max(min(int(2 / self.width), len(self.iq) // 8), 1)
        smoothing = int(min(max(40 / self.band.snr, 5), 48)) | 1
        levels = moving_mean(block_means(self.power, size), smoothing)
        ordered = np.sort(levels)
        usual = ordered[np.searchsorted(np.cumsum(ordered**2), 0.5 * (ordered @ ordered))]
        least = usual * min(max(_WEAKEST_BURST, 2.5 / (1 + self.band.snr)), 0.55)
        starts, stops = runs(levels > least, 1)
        # Smoothing has spread each burst, the more so the further it stands above the threshold.
        spread = round(smoothing * (0.5 - least / max(usual, TINY)))
        spans = [
            ((start + spread * (start > 0)) * size, (stop - spread * (stop < len(levels))) * size)
            for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
            if stop - start > 2 * max(spread, 0) + 4
        ]
        return [(max(start, 0), min(stop, len(self.iq))) for start, stop in spans] or [(0, len(self.iq))]

    @property
    def longest_burst(self) -> tuple[int, int]:
        return max(self.bursts, key=lambda span: span[1] - span[0])

    def bursts_before(self, count: int) -> list[tuple[int, int]]:
        return [(start, min(stop, count)) for start, stop in self.bursts if start < count]

    @cached
    def on(self) -> np.ndarray:
        flags = np.zeros(len(self.iq), bool)
        for start, stop in self.bursts:
            flags[start:stop] = True
        return flags

    @cached
    def on_s(self) -> float:
        return sum(stop - start for start, stop in self.bursts) / self.rate_hz

    def samples_to_hear(self, count: float) -> int:
        """How far from the start it has been on for `count` samples, or has ended."""
        for start, stop in self.bursts:
            if stop - start >= count:
                return start + int(count) + 1
            count -= stop - start
        return self.bursts[-1][1]

    @cached
    def envelope(self) -> np.ndarray:
        """The power over its own slow mean, which takes out fading and the bursts' levels."""
        size = max(min(int(8 / self.width), len(self.iq)), 1)
        slow = moving_mean(block_means(self.power * self.on, size), 5)
        slow /= moving_mean(block_means(self.on.astype(np.float32), size), 5) + 1e-6
        return self.power * self.on / (np.append(slow, slow[-1]).repeat(size)[: len(self.iq)] + TINY)

    @cached
    def spread(self) -> float:
        """The variance of the envelope: 0 for clean FM, 0.2 for QPSK and 1 for noise or OFDM."""
        return float(mean(np.square(self.envelope[self.on] - 1)))

    @cached
    def turns(self) -> np.ndarray:
        """Each sample against the one before it."""
        return np.append(np.complex64(0), self.iq[1:] * self.iq[:-1].conj())

    @cached
    def frequency(self) -> np.ndarray:
        """In cycles per sample."""
        return cycles(self.turns)

    @cached
    def smooth_frequency(self) -> np.ndarray:
        return cycles(smoothed(self.turns, 3))

    @cached
    def phase(self) -> np.ndarray:
        """Unwrapped, in cycles."""
        return np.cumsum(self.frequency, dtype=np.float64)


def occupied_band(cutout: Cutout, rate_hz: float, rough_width: float) -> Band:
    """`rough_width`, in cycles per sample, sets the resolution."""
    band = _band(cutout, rate_hz, rough_width)
    return band if band.width_hz > rough_width * rate_hz / 4 else _band(cutout, rate_hz, band.width_hz / rate_hz)


def _band(cutout: Cutout, rate_hz: float, rough_width: float) -> Band:
    bins = 1 << int(np.log2(max(min(2 * _BINS_ACROSS / max(rough_width, 1e-3), len(cutout.iq) / 4), 16)))
    powers, count = _loud_spectrum(cutout.iq, bins)
    edge = int(bins * (1 - 0.8 * min(cutout.passband, 1)) / 2)
    quiet, usual = quantiles(powers[edge : bins - edge], 0.15, 0.55)
    # A level floor under a narrow signal is noise, though it came through a filter and the detector's lies lower.
    is_floor = usual < (1.3 + 3 / count**0.5) * quiet and usual < 0.3 * moving_mean(powers, 3).max()
    noise = max(cutout.noise_power / cutout.passband, (quiet + usual) / 2 if is_floor else 0)
    noise = min(noise, 0.4 * float(powers.max())) + TINY
    excess = np.maximum(powers - min(noise * (1.15 + 3 / count**0.5), 0.6 * powers.max()), 0) + TINY
    excess.cumsum(dtype=np.float64, out=(below := np.zeros(bins + 1))[1:])
    low, high = place_of(below, _TAIL_SHARE), place_of(below, 1 - _TAIL_SHARE)
    snr = max(float(mean(powers[int(low) : int(high) + 1])) / noise - 1, 0.1)
    return Band(float((low + high - 1) / 2 / bins - 0.5) * rate_hz, float(max(high - low, 2)) / bins * rate_hz, snr)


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
    powers = frame_powers(iq, centring_hann(bins), hop)
    weights = powers @ equal_weights(bins)
    weights = np.maximum(weights - 0.9 * quantile(weights, 0.1), 0) + TINY
    weights *= np.minimum(weights / weights.max(), 0.3)
    weights /= weights.sum()
    return weights @ powers, float(1 / (weights @ weights))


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
        value, gain = (
            spectrum[source],
            min(max(np.float32(3.5) - np.float32(abs(offset)) * slope, np.float32(0)), np.float32(1)),
        )
        kept[offset], source = (
            complex(value.real * gain, value.imag * gain),
            source + 1 if source + 1 < len(spectrum) else 0,
        )
    return kept


def _loudest(iq: np.ndarray, count: int) -> np.ndarray:
    """Of stretches that are nearly as loud, the first, since a packet's sync word is at its start."""
    if len(iq) <= count:
        return iq
    size = max(count // 16, 1)
    below = np.append(0, block_means(power(iq), size).cumsum())
    sums = below[16:] - below[:-16]
    start = int(np.argmax(sums >= 0.8 * sums.max())) * size
    return iq[start : start + count]
