"""What the air and a receiver do to a signal. Frequencies are in cycles per sample."""

import cmath

import numpy as np

from llmaug_edge.core.dsp import oscillator
from llmaug_edge.core.fourier import fast_length, fft, ifft


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def noise(rng: np.random.Generator, count: int, power: float = 1.0) -> np.ndarray:
    return rng.standard_normal(2 * count, np.float32).view(np.complex64) * np.float32((power / 2) ** 0.5)


def smooth_noise(rng: np.random.Generator, count: int, bandwidth: float) -> np.ndarray:
    """Complex noise of unit power, confined to `bandwidth` around zero."""
    size = fast_length(max(count, min(int(4 / bandwidth), 8 * count)))
    half = min(max(1, round(size * bandwidth / 2)), size // 2)
    spectrum = np.zeros(size, np.complex64)
    spectrum[np.arange(-half, half)] = noise(rng, 2 * half, size / (2 * half))
    return ifft(spectrum)[:count]


def shift(iq: np.ndarray, offset: float, phase_rad: float = 0.0) -> np.ndarray:
    return iq * oscillator(offset, len(iq)) * np.complex64(np.exp(1j * phase_rad))


def multipath(iq: np.ndarray, rng: np.random.Generator, max_delay_samples: float) -> np.ndarray:
    """Add two weaker echoes at fractional delays, keeping the power."""
    size = fast_length(len(iq))
    delays = rng.uniform(0, max_delay_samples, 2)
    gains = noise(rng, 2) * [0.55, 0.25]
    response = np.ones(size, np.complex64)
    for gain, delay in zip(gains.tolist(), (delays / size).tolist(), strict=True):
        response += np.fft.ifftshift(oscillator(-delay, size)) * (gain * cmath.exp(2j * np.pi * delay * (size // 2)))
    echoed = ifft(fft(iq, size) * response)[: len(iq)]
    return echoed * np.float32(np.linalg.norm(iq) / max(float(np.linalg.norm(echoed)), 1e-20))


def fade(iq: np.ndarray, rng: np.random.Generator, depth_db: float, swings: int = 3) -> np.ndarray:
    """Let the level wander by about `depth_db`, `swings` times over the signal."""
    knots = 10 ** (rng.normal(0, depth_db, swings + 1) / 20)
    return iq * np.interp(np.linspace(0, swings, len(iq)), np.arange(swings + 1), knots).astype(np.float32)


def iq_imbalance(iq: np.ndarray, rng: np.random.Generator, image_db: float) -> np.ndarray:
    return iq + iq.conj() * np.complex64(10 ** (image_db / 20) * np.exp(2j * np.pi * rng.random()))


def digitise(iq: np.ndarray, bits: int = 8) -> np.ndarray:
    """Clip at full scale and round, as a converter does."""
    steps = np.float32(2 ** (bits - 1))
    parts = iq.astype(np.complex64).view(np.float32)
    return (np.clip(np.rint(parts * steps), -steps, steps - 1) / steps).view(np.complex64)


def receiver_response(iq: np.ndarray, passband: float = 0.8, tilt_db: float = 0.0) -> np.ndarray:
    """Roll the band's edges off and tilt it, as an anti-alias filter does."""
    frequency = np.fft.fftfreq(len(iq))
    gain = 10 ** (tilt_db * frequency / 20) / np.sqrt(1 + (2 * frequency / passband) ** 24)
    return ifft(fft(iq) * gain.astype(np.float32))


def channel_filter(iq: np.ndarray, width: float, offset: float = 0.0, steepness: int = 8) -> np.ndarray:
    """Keep about `width` around `offset`, as a receiver's or a transmitter's narrow filter does."""
    size = fast_length(len(iq))
    distance = np.fft.fftfreq(size).astype(np.float32) - np.float32(offset)
    distance = np.abs(distance - np.rint(distance)) * np.float32(2 / width)
    gain = 1 / np.sqrt(1 + distance.clip(0.3, 4) ** (2 * steepness))
    return ifft(fft(iq, size) * gain.astype(np.float32))[: len(iq)]
