"""The short-time view: 128-sample frames, with gain and phase taken out."""

import numpy as np

from llmaug_edge.core.dsp import TINY, power

FRAME_SAMPLES = 128
MAX_FRAMES = 8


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
    """Cut each row as it stands, to (row, frame, sample). Less than one frame is repeated to fill it."""
    length = iq.shape[1]
    if length < FRAME_SAMPLES:
        return iq[:, None, np.arange(FRAME_SAMPLES) % length]
    return iq[:, : min(length // FRAME_SAMPLES, MAX_FRAMES) * FRAME_SAMPLES].reshape(len(iq), -1, FRAME_SAMPLES)
