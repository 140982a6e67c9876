"""Frames from where a detected signal is on, at a rate that follows its bandwidth."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, block_means, mean, oscillator, power
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.encoder.frames import FRAME_SAMPLES, MAX_FRAMES
from llmaug_edge.measure.keying import BLOCK_SAMPLES, Keyed

# Samples per cycle of bandwidth: this gives a pulse-shaped signal about eight samples a symbol.
_OVERSAMPLING = 8.0
# On-off keying says what it is in its timing.
_ON_OFF_FRAMES = 2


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
    for index in range(len(below)):
        for level in loudness[index * step : (index + 1) * step]:
            total += np.sqrt(level)
        below[index] = total
    count, most, central = len(below) - span, 0.0, -len(below)
    for index in range(count):
        most = max(most, below[index + span] - below[index])
    for index in range(count):
        if below[index + span] - below[index] >= 0.85 * most and abs(index - count / 2) < abs(central - count / 2):
            central = index
    return (max(central, 0) + 1) * step


def _lock_carrier(iq: np.ndarray) -> np.ndarray:
    """Stop a constellation from turning, if a power of the signal shows a line that gives its offset."""
    symbols = block_means(iq, 4)
    size = 4 * len(symbols)
    raised, reach = np.zeros((4, size), np.complex64), size // 12
    symbols = symbols * (1 / max(float(np.abs(symbols).max()), TINY))
    for row in raised:
        row[: len(symbols)] = symbols
        symbols = symbols * symbols
    spectra = fft(raised, out=raised)
    lines = power(np.concatenate([spectra[:, -reach:], spectra[:, : reach + 1]], axis=1))
    sharpness = lines.max(axis=1) / np.maximum(mean(lines, 1), TINY)
    order = int(sharpness.argmax())
    if sharpness[order] < 7:
        return iq
    return iq * oscillator(-(int(lines[order].argmax()) - reach) / (4 * size * 2**order), len(iq))
