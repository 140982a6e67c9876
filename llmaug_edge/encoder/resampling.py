"""Frames from where a detected signal is on, at a rate that follows its bandwidth."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.core.statistics import block_sums
from llmaug_edge.encoder.frames import FRAME_SAMPLES, MAX_FRAMES
from llmaug_edge.measure.keying import BLOCK_SAMPLES, Keyed
from llmaug_edge.measure.phases import shifted

# Samples per cycle of bandwidth: this gives a pulse-shaped signal about eight samples a symbol.
_OVERSAMPLING = 8.0
# On-off keying says what it is in its timing.
_ON_OFF_FRAMES = 2
# The carrier is sought in sums of so many samples, as a line that stands this far over its surroundings.
_SYMBOL_SAMPLES, _LINE_SHARPNESS = 4, 7.0


def resampled_frames(keyed: Keyed, is_on_off: bool) -> np.ndarray:
    """Frames from where the signal is on, at a rate that follows its bandwidth, not the receiver's."""
    ratio = max(_OVERSAMPLING * keyed.spectrum.width, 2 * FRAME_SAMPLES / len(keyed.iq))
    frame_count = int(min(max(len(keyed.iq) * ratio / FRAME_SAMPLES, 1), _ON_OFF_FRAMES if is_on_off else MAX_FRAMES))
    wanted = frame_count * FRAME_SAMPLES
    length = min(round(wanted / ratio), len(keyed.iq))
    first = loudest_start(keyed, length)
    size = fast_length(length)
    new_size = round(wanted * size / length)
    half = min(size, new_size) // 2
    spectrum, resampled = fft(keyed.iq[first : first + length], size), np.zeros(new_size, np.complex64)
    resampled[:half], resampled[-half:] = spectrum[:half], spectrum[-half:]
    iq = ifft(resampled)[:wanted]
    return (iq if is_on_off else _lock_carrier(iq)).reshape(frame_count, FRAME_SAMPLES)


def loudest_start(keyed: Keyed, length: int) -> int:
    """Where the most central stretch of this length starts, of those in which the signal is not resting."""
    if length >= len(keyed.iq) - 2 * BLOCK_SAMPLES:
        return 0
    return min(_loudest_block(keyed.loudness, max(length // BLOCK_SAMPLES, 1)) * BLOCK_SAMPLES, len(keyed.iq) - length)


@compiled
def _loudest_block(loudness: np.ndarray, blocks: int) -> int:
    step = max(blocks // 8, 1)
    below, total, span = np.empty(len(loudness) // step), 0.0, blocks // step
    amplitudes = np.empty_like(loudness)
    for index in range(len(loudness)):
        amplitudes[index] = np.sqrt(loudness[index])
    for index, amount in enumerate(block_sums(amplitudes, step)):
        below[index] = total = total + amount
    count, most, central = len(below) - span, 0.0, -len(below)
    for index in range(count):
        most = max(most, below[index + span] - below[index])
    for index in range(count):
        if below[index + span] - below[index] >= 0.85 * most and abs(index - count / 2) < abs(central - count / 2):
            central = index
    return (max(central, 0) + 1) * step


def _lock_carrier(iq: np.ndarray) -> np.ndarray:
    """Stop a constellation from turning, if a power of the signal shows a line that gives its offset."""
    sharpness, offset = _sharpest_line(fft(raised := _raised(iq), out=raised))
    return shifted(iq, -offset) if sharpness >= _LINE_SHARPNESS else iq


@compiled
def _raised(iq: np.ndarray) -> np.ndarray:
    """The first, second, fourth and eighth powers of the symbols, a row each, filled up with zeros."""
    raised, peak = np.zeros((4, len(iq)), np.complex64), 1e-30
    for index in range(len(iq)):
        raised[0, index // _SYMBOL_SAMPLES] += iq[index]
        peak = max(peak, abs(iq[index].real), abs(iq[index].imag))
    for index in range(len(iq) // _SYMBOL_SAMPLES):
        value = raised[0, index] * (1 / (_SYMBOL_SAMPLES * peak))
        for row in range(len(raised)):
            raised[row, index], value = value, value * value
    return raised


@compiled
def _sharpest_line(spectra: np.ndarray) -> tuple[float, float]:
    """Near zero in any row: how far it stands over the mean there, and the carrier's offset in cycles per sample."""
    size, best = spectra.shape[1], (0.0, 0.0)
    for row in range(len(spectra)):
        total, peak, summit = 1e-30, 0.0, 0
        for place in range(-(size // 12), size // 12 + 1):
            level = spectra[row, place].real ** 2 + spectra[row, place].imag ** 2
            total, peak, summit = total + level, max(peak, level), place if level > peak else summit
        if peak * (2 * (size // 12) + 1) / total > best[0]:
            best = peak * (2 * (size // 12) + 1) / total, summit / (_SYMBOL_SAMPLES * size * 2**row)
    return best
