"""An LTE-like uplink in 10 ms windows: clean, with a tone on it, or with a chirp on it."""

import numpy as np

from llmaug_edge.core.dsp import power
from llmaug_edge.core.fourier import fft
from llmaug_edge.synth import channel
from llmaug_edge.synth.modulators import frequency_modulate, ofdm_samples

RATE_HZ, WINDOW_S = 7.68e6, 0.01
CLASSES = ("clean", "tone", "chirp")
_FFT_SIZE, _BLOCK_CARRIERS, _BLOCKS = 512, 12, 25
_SUBFRAMES, _PREFIXES = 10, (40, 36, 36, 36, 36, 36, 36) * 2
_OCCUPIED = _BLOCKS * _BLOCK_CARRIERS / _FFT_SIZE


def _subframe(rng: np.random.Generator, load: float) -> np.ndarray:
    """SC-FDMA on a run of resource blocks, which the scheduler picks anew each millisecond."""
    blocks = int(np.clip(rng.normal(load, 0.15) * _BLOCKS, 2, _BLOCKS))
    first = int(rng.integers(_BLOCKS - blocks + 1)) * _BLOCK_CARRIERS - _BLOCKS * _BLOCK_CARRIERS // 2
    shape = (len(_PREFIXES), blocks * _BLOCK_CARRIERS)
    data = (rng.choice([-3, -1, 1, 3], shape) + 1j * rng.choice([-3, -1, 1, 3], shape)) / 10**0.5
    grid = np.zeros((len(_PREFIXES), _FFT_SIZE), np.complex64)
    grid[:, first + np.arange(shape[1])] = fft(data)
    return ofdm_samples(grid, np.array(_PREFIXES))


def uplink(rng: np.random.Generator) -> np.ndarray:
    """One window of unit power, with no noise."""
    load = rng.uniform(0.5, 1.2)
    iq = channel.multipath(np.concatenate([_subframe(rng, load) for _ in range(_SUBFRAMES)]), rng, 8)
    return iq / np.sqrt(power(iq).mean())


def uplink_window(name: str, snr_db: float, rng: np.random.Generator) -> np.ndarray:
    """The interferer is from 12 dB below the uplink to 6 dB above it, anywhere within the channel."""
    iq = uplink(rng)
    if name != "clean":
        span = rng.uniform(0.15, 0.9) * _OCCUPIED * (name == "chirp")
        sweep = (np.arange(len(iq)) / len(iq) * channel.log_uniform(rng, 1, 40) + rng.random()) % 1 - 0.5
        interferer = frequency_modulate(span * sweep + rng.uniform(-0.5, 0.5) * (_OCCUPIED - span))
        iq = iq + interferer * np.float32(10 ** (rng.uniform(-12, 6) / 20))
    return (iq + channel.noise(rng, len(iq), 10 ** (-snr_db / 10))) * np.float32(0.05)
