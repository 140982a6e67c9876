"""Textbook waveforms with no framing, by name: the kinds that the frame network tells apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from llmaug_edge.synth.channel import noise, smooth_noise
from llmaug_edge.synth.modulators import (
    GAUSSIAN_SIGMA_SYMBOLS,
    chirps,
    frequency_modulate,
    gaussian_filter,
    hold,
    levels,
    nyquist_filter,
    ofdm_samples,
    qam_points,
    ring,
    unit_power,
)


@dataclass(frozen=True)
class Waveform:
    """A kind of modulation. `shape` and `index`, from 0 to 1, pick its roll-off, deviation and so on.

    `symbol_rate_hz` sets the scale: every kind occupies roughly that bandwidth.
    """

    kind: str
    symbol_rate_hz: float
    shape: float = 0.5
    index: float = 0.5

    @property
    def family(self) -> str:
        return KINDS[self.kind][0]

    def render(self, rate_hz: float, count: int, rng: np.random.Generator) -> np.ndarray:
        """`count` samples of unit power, with a random payload."""
        return unit_power(KINDS[self.kind][1](self, rate_hz / self.symbol_rate_hz, count, rng))


# The float is the number of samples per symbol.
type Renderer = Callable[[Waveform, float, int, np.random.Generator], np.ndarray]


def _between(low: float, high: float, position: float) -> float:
    return float(low * (high / low) ** position)


def _linear(points: np.ndarray, stagger: bool = False, turn_rad: float = 0.0) -> Renderer:
    def render(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
        settling = round((4 + rng.random()) * sps)
        symbol_count, roll_off = int(count / sps) + 12, 0.15 + 0.4 * wave.shape
        symbols = rng.choice(points, symbol_count) * np.exp(1j * turn_rad * np.arange(symbol_count))
        in_phase, quadrature = (
            nyquist_filter(hold(part, sps), sps, roll_off, is_root=wave.index <= 0.85)
            for part in (symbols.real, symbols.imag)
        )
        return (in_phase + 1j * np.roll(quadrature, round(sps / 2) * stagger))[settling : settling + count]

    return render


def _held(values: np.ndarray, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    symbol_of_sample = (np.arange(count) / sps + rng.random()).astype(int)
    return rng.choice(values, symbol_of_sample[-1] + 1)[symbol_of_sample]


def _fsk(order: int, low_index: float, high_index: float, gaussian: bool) -> Renderer:
    def render(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
        index = _between(low_index, high_index, wave.index)
        sps *= max(1.0, index * (order - 1) / 1.5)
        tones = _held(levels(order), sps, count, rng)
        if gaussian:
            tones = gaussian_filter(tones, GAUSSIAN_SIGMA_SYMBOLS * sps / (0.25 + 0.3 * wave.shape))
        return frequency_modulate(tones * index / (2 * sps))

    return render


def _ook(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    keyed = _held(np.array([0.0, 1.0]), sps * _between(1, 3, wave.index), count, rng)
    return gaussian_filter(keyed, 0.3 * sps * wave.shape)


def _voice(bandwidth: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """The analytic form of something like speech: a few formants, swelling in syllables."""
    voice = 0.3 * smooth_noise(rng, count, bandwidth) * frequency_modulate(np.full(count, bandwidth / 2))
    for pitch in rng.uniform(0.05, 0.9, 3):
        carrier = frequency_modulate(np.full(count, pitch * bandwidth))
        voice += smooth_noise(rng, count, bandwidth / 12) * carrier * (1 - pitch)
    voice *= 0.3 + np.abs(smooth_noise(rng, count, bandwidth / 100))
    return voice / np.std(voice.real)


def _am(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    audio = _voice(_between(0.15, 0.6, wave.shape) / sps, count, rng).real
    return np.maximum(1 + _between(0.04, 0.5, wave.index) * audio, 0)


def _dsb(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    return _voice(_between(0.3, 0.8, wave.shape) / sps, count, rng).real


def _ssb(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    voice = _voice(1 / sps, count, rng) * frequency_modulate(np.full(count, -0.4 / sps))
    return voice if wave.index < 0.5 else voice.conj()


def _fm(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    audio = _voice(_between(0.05, 0.5, wave.shape) / sps, count, rng).real
    return frequency_modulate(audio * _between(0.01, 0.35, wave.index) / sps)


def _ofdm(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    carriers = 2 * round(_between(12, 300, wave.shape))
    size = max(round(carriers * sps), carriers + 1)
    prefix = round(size * _between(1 / 16, 1 / 4, wave.index))
    grid = np.zeros((count // (size + prefix) + 2, size), np.complex64)
    grid[:, np.arange(carriers) - carriers // 2] = rng.choice(qam_points(16), (len(grid), carriers))
    return ofdm_samples(grid, prefix)[rng.integers(size) :][:count]


def _lora(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    sweeps = np.arange(count) / (sps * 2 ** round(5 + 5 * wave.shape)) + rng.random()
    return frequency_modulate(chirps(rng.random(int(sweeps[-1]) + 1), sweeps, 1 / sps))


def _sweep(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    position = (np.arange(count) / (sps * _between(16, 2000, wave.shape)) + rng.random()) % 1
    ramp = (position, 1 - position, np.abs(2 * position - 1))[min(int(3 * wave.index), 2)]
    return frequency_modulate((ramp - 0.5) / sps)


KINDS: dict[str, tuple[str, Renderer]] = {
    "bpsk": ("psk", _linear(levels(2))),
    "qpsk": ("psk", _linear(ring(4))),
    "8psk": ("psk", _linear(ring(8))),
    "oqpsk": ("psk", _linear(ring(4), stagger=True)),
    "pi4qpsk": ("psk", _linear(ring(4), turn_rad=np.pi / 4)),
    "16qam": ("qam", _linear(qam_points(16))),
    "32qam": ("qam", _linear(qam_points(32))),
    "64qam": ("qam", _linear(qam_points(64))),
    "16apsk": ("qam", _linear(np.append(ring(4), ring(12, 2.7)))),
    "4pam": ("pam", _linear(levels(4))),
    "4ask": ("pam", _linear(np.arange(4.0))),
    "ook": ("ook", _ook),
    "2fsk": ("fsk", _fsk(2, 0.8, 8, gaussian=False)),
    "4fsk": ("fsk", _fsk(4, 0.25, 2, gaussian=False)),
    "gfsk": ("fsk", _fsk(2, 0.2, 1.2, gaussian=True)),
    "msk": ("fsk", _fsk(2, 0.5, 0.5, gaussian=False)),
    "am": ("am", _am),
    "dsb": ("am", _dsb),
    "ssb": ("ssb", _ssb),
    "fm": ("fm", _fm),
    "ofdm": ("ofdm", _ofdm),
    "lora": ("chirp", _lora),
    "sweep": ("chirp", _sweep),
    "tone": ("tone", lambda wave, sps, count, rng: np.ones(count)),
    "noise": ("noise", lambda wave, sps, count, rng: noise(rng, count)),
}
