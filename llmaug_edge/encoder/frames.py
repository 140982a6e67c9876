"""The short-time view: 128-sample frames, with gain and phase taken out."""

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean, oscillator, power
from llmaug_edge.core.fourier import fast_length, fft, ifft

FRAME_SAMPLES = 128
MAX_FRAMES = 8
# Samples per cycle of bandwidth: this gives a pulse-shaped signal about eight samples a symbol.
_OVERSAMPLING = 8.0
_STRETCH_PLACES = np.array([0.5, 0.35, 0.65, 0.2, 0.8])


def canonical_frames(frames: np.ndarray) -> np.ndarray:
    """Complex (n, 128) to float32 (n, 3, 128): I, Q and magnitude at unit power and a fixed phase.

    The fourth moment squares a constellation to the axes; the second and first pick among the
    four quarter turns that remain.
    """
    peak = np.abs(frames).max(axis=1, keepdims=True)
    frames = frames * (1 / np.maximum(peak, TINY))
    frames *= 1 / np.sqrt(np.maximum(power(frames).mean(axis=1, keepdims=True), TINY))
    pairs = frames[:, ::2] + frames[:, 1::2]
    smooth = pairs[:, :-1] + pairs[:, 1:]
    squared = smooth * smooth
    turn = np.exp(-0.25j * np.angle(np.einsum("nt,nt->n", squared, squared)))
    turn = np.where((squared.sum(axis=1) * turn**2).real < 0, 1j * turn, turn)
    turn = np.where((smooth.sum(axis=1) * turn).real < 0, -turn, turn)
    frames *= turn[:, None]
    return np.stack([frames.real, frames.imag, np.abs(frames)], axis=1, dtype=np.float32)


def split_frames(iq: np.ndarray) -> np.ndarray:
    """Cut a signal into frames as it stands. Less than one frame is repeated to fill it."""
    if len(iq) <= FRAME_SAMPLES:
        return (iq if len(iq) == FRAME_SAMPLES else np.resize(iq, FRAME_SAMPLES))[None]
    return iq[: min(len(iq) // FRAME_SAMPLES, MAX_FRAMES) * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)


def resampled_frames(iq: np.ndarray, envelope: np.ndarray, width: float) -> np.ndarray:
    """Frames from the middle of a centred signal, at a rate that follows its bandwidth, not the receiver's."""
    ratio = max(_OVERSAMPLING * width, 2 * FRAME_SAMPLES / len(iq))
    frame_count = int(min(max(len(iq) * ratio / FRAME_SAMPLES, 1), MAX_FRAMES))
    wanted = frame_count * FRAME_SAMPLES
    length = min(round(wanted / ratio), len(iq))
    # Of a few stretches, the most central one in which the signal is not resting.
    firsts = (_STRETCH_PLACES * (len(iq) - length)).astype(int)
    loudness = envelope[firsts[:, None] + np.arange(0, length, length // 64 | 1)].sum(axis=1)
    first = int(firsts[(loudness >= 0.85 * loudness.max()).argmax()])
    size = fast_length(length)
    new_size = round(wanted * size / length)
    half = min(size, new_size) // 2
    spectrum, resampled = fft(iq[first : first + length], size), np.zeros(new_size, np.complex64)
    resampled[:half], resampled[-half:] = spectrum[:half], spectrum[-half:]
    return _lock_carrier(ifft(resampled)[:wanted]).reshape(frame_count, FRAME_SAMPLES)


def _lock_carrier(iq: np.ndarray) -> np.ndarray:
    """Stop a constellation from turning, if a power of the signal shows a line that gives its offset."""
    symbols = block_means(iq, 4)
    size = 8 * len(symbols)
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
