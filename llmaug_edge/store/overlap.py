"""Tell whether two cutouts were cut from the same samples, whatever their edges, tuning, filter and rate.

Two transmissions may be alike, but only the same samples share their noise. So the two are lined up in time and
frequency, and one is predicted from the other: the same samples leave far less than the noise unexplained.
"""

from fractions import Fraction

import numpy as np

from llmaug_edge.core.dsp import TINY, hann, oscillator, power
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.core.samples import Cutout

_MOST_SAMPLES, _LEAST_SAMPLES, _MOST_RATE_RATIO = 2**16, 64, 32
# The two must share this much of the shorter one's time, and of the narrower one's band.
_LEAST_SHARE = 0.5
# Repeats of a packet line up nearly as well as the packet itself, so a few lags are tried, if they stand out.
_LAGS_TRIED, _LEAST_PEAK = 3, 5.0
# The middle of a passband, clear of its filter's skirts.
_FLAT_SHARE = 0.7
_SPECTRA, _LEAST_BINS, _MOST_BINS = 12, 8, 128
# What may be left of the noise, in this share of the bins. The strongest bins leak too much to tell.
_LEFT_OF_NOISE, _LEAST_BIN_SHARE = 0.125, 0.25


def are_same_samples(one: Cutout, other: Cutout) -> bool:
    """Dataset frames have no rate; they are stored as they stand, and their digests say whether they are the same."""
    if not one.rate_hz or not other.rate_hz:
        return False
    slow, fast = (one, other) if one.rate_hz <= other.rate_hz else (other, one)
    ratio = max(one.rate_hz, other.rate_hz) / min(one.rate_hz, other.rate_hz)
    if ratio > _MOST_RATE_RATIO or min(len(slow.iq), len(fast.iq) / ratio) < _LEAST_SAMPLES:
        return False
    target, source = _resampled(slow.iq[: int(_MOST_SAMPLES / ratio)], ratio), fast.iq[:_MOST_SAMPLES]
    for lag in _likely_lags(target, source):
        first, stop = max(lag, 0), min(len(target), len(source) + lag)
        if stop - first >= _LEAST_SHARE * min(len(target), len(source)):
            shared = target[first:stop], source[first - lag : stop - lag]
            if _shares_noise(*shared, slow.passband / ratio, fast.passband, slow.noise_power):
                return True
    return False


def _resampled(iq: np.ndarray, ratio: float) -> np.ndarray:
    if ratio == 1:
        return iq
    up, down = Fraction(ratio).limit_denominator(1000).as_integer_ratio()
    blocks = fast_length(-(-len(iq) // down))
    spectrum, wider = fft(iq, blocks * down), np.zeros(blocks * up, np.complex64)
    half = len(spectrum) // 2
    wider[:half], wider[-half:] = spectrum[:half], spectrum[-half:]
    return ifft(wider)[: int(len(iq) * ratio)] * np.float32(ratio**0.5)


def _likely_lags(target: np.ndarray, source: np.ndarray) -> list[int]:
    """Power does not depend on the tuning, and once it is whitened, its noise counts for as much as its keying."""
    length = fast_length(len(target) + len(source))
    one, other = (np.fft.rfft(each - each.mean(), length, norm="ortho") for each in (power(target), power(source)))
    cross = one * other.conj()
    peaks = np.fft.irfft(cross / (np.abs(cross) + TINY), length, norm="ortho")
    least, lags = _LEAST_PEAK * peaks.std(), list[int]()
    while len(lags) < _LAGS_TRIED and peaks[lag := int(peaks.argmax())] > least:
        lags.append(lag if lag < len(target) else lag - length)
        peaks[max(lag - 2, 0) : lag + 3] = 0
    return lags


def _offset(product: np.ndarray) -> float:
    """The frequency of its strongest line, in cycles per sample."""
    length = fast_length(2 * len(product))
    offset = float(np.fft.fftfreq(length)[power(fft(product, length)).argmax()])
    times = np.arange(len(product)) - np.average(np.arange(len(product)), weights=np.abs(product) + TINY)
    for _ in range(2):
        turned = product * oscillator(-offset, len(product))
        turned *= np.exp(-1j * np.angle(turned.sum()))
        offset += float(times @ turned.imag / (times**2 @ np.abs(turned) + TINY)) / (2 * np.pi)
    return offset


def _spectra(iq: np.ndarray, taper: np.ndarray) -> np.ndarray:
    segments = iq[: len(iq) // len(taper) * len(taper)].reshape(-1, len(taper))
    return fft(segments * (taper / np.mean(taper**2) ** 0.5)).astype(np.complex128)


def _without(spectra: np.ndarray, part: np.ndarray) -> np.ndarray:
    """What is left in each bin after the best multiple of `part` is taken out."""
    return spectra - part * (spectra * part.conj()).sum(axis=0) / (power(part).sum(axis=0) + TINY)


def _shares_noise(target: np.ndarray, source: np.ndarray, band: float, source_band: float, noise_power: float) -> bool:
    """The bands are shares of the common rate, and `noise_power` is the target's."""
    offset = _offset(target * source.conj())
    bins = int(np.clip(len(target) // _SPECTRA, _LEAST_BINS, _MOST_BINS / band))
    cycles, taper, source = np.fft.fftfreq(bins), hann(bins), source * oscillator(offset, len(source))
    in_source = np.abs((cycles - offset + 0.5) % 1 - 0.5) <= _FLAT_SHARE * source_band / 2
    common = in_source & (np.abs(cycles) <= _FLAT_SHARE * band / 2)
    if common.sum() < max(_LEAST_SHARE * _FLAT_SHARE * min(band, source_band) * bins, 1):
        return False
    # The taper's slope accounts for a delay of part of a sample.
    pairs = ((target, taper), (source, taper), (source, np.gradient(taper)))
    ours, theirs, slope = (_spectra(*pair)[:, common] for pair in pairs)
    left = power(_without(_without(ours, theirs), _without(slope, theirs))).sum(axis=0) / (len(ours) - 2)
    # A strong signal lifts the measured floor, but not the quietest tenth of the cells, which lies at 0.105 of it.
    noise = min(noise_power / band, float(np.quantile(power(ours), 0.1)) / 0.105)
    return bool(np.mean(left < _LEFT_OF_NOISE * noise) > _LEAST_BIN_SHARE)
