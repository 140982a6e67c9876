"""Training frames for the frame network: a pool of clean ones, with fresh noise at every draw."""

import numpy as np

from llmaug_edge.core.dsp import power
from llmaug_edge.core.fourier import ifft
from llmaug_edge.encoder.frames import FRAME_SAMPLES
from llmaug_edge.synth import channel
from llmaug_edge.synth.channel import log_uniform
from llmaug_edge.synth.waveforms import KINDS, Waveform

FRAMES_PER_EMITTER = 32
KIND_NAMES = list(KINDS)
# Orders of one constellation are the hardest to tell apart, and the commonest on the air.
_EXTRA_SHARE = {"qpsk": 4.0, "8psk": 4.0, "16qam": 4.0, "64qam": 4.0, "4pam": 2.0, "bpsk": 1.5, "fm": 1.5}
_SHARES = np.array([_EXTRA_SHARE.get(kind, 1.0) for kind in KIND_NAMES])


def emitter_frames(wave: Waveform, rng: np.random.Generator) -> np.ndarray:
    """Noiseless frames of a waveform whose rate is given in cycles per sample."""
    iq = wave.render(1.0, FRAMES_PER_EMITTER * FRAME_SAMPLES, rng)
    if rng.random() < 0.7:
        iq = channel.multipath(iq, rng, log_uniform(rng, 0.1, 0.6) / wave.symbol_rate_hz)
    if rng.random() < 0.1:
        iq = channel.iq_imbalance(iq, rng, rng.uniform(-40, -22))
    if rng.random() < 0.05:
        iq = channel.digitise(iq * np.float32(rng.uniform(0.4, 1.2)))
    return iq.reshape(-1, FRAME_SAMPLES) / np.sqrt(power(iq).mean() + 1e-12)


def make_pool(emitter_count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Frames as (emitter, frame, sample), and each emitter's kind."""
    kinds = rng.choice(len(KIND_NAMES), emitter_count, p=_SHARES / _SHARES.sum())
    pool = np.empty((emitter_count, FRAMES_PER_EMITTER, FRAME_SAMPLES), np.complex64)
    for row, kind in zip(pool, kinds, strict=True):
        # The encoder resamples signals to about 8 samples per symbol; frames from files vary more.
        sps = 8 * np.exp(rng.normal(0, 0.05)) if rng.random() < 0.65 else log_uniform(rng, 2.5, 16)
        row[:] = emitter_frames(Waveform(KIND_NAMES[kind], 1 / sps, rng.random(), rng.random()), rng)
    return pool, kinds


def impair(frames: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give each frame its own carrier offset, mirror image and noise."""
    count = len(frames)
    spread = rng.choice([1e-4, 6e-4, 3e-3, 2e-2], count, p=[0.55, 0.25, 0.15, 0.05])
    angle = np.outer(2 * np.pi * rng.normal(0, spread), np.arange(FRAME_SAMPLES)).astype(np.float32)
    frames = frames * (np.cos(angle) + 1j * np.sin(angle))
    frames.imag *= rng.choice(np.array([-1, 1], np.float32), (count, 1))
    hiss = channel.noise(rng, frames.size).reshape(frames.shape)
    # A detected signal has been filtered, so its noise is not white.
    filtered = count // 4
    passband = np.abs(np.fft.fftfreq(FRAME_SAMPLES)) < rng.uniform(0.09, 0.35, (filtered, 1))
    hiss[:filtered] = ifft(hiss[:filtered] * passband)
    snr_db = np.where(rng.random(count) < 0.45, rng.uniform(-7, 10, count), rng.uniform(10, 40, count))
    return frames + hiss * (10 ** (-snr_db / 20)).astype(np.float32)[:, None]
