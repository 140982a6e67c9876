"""Continuous waveforms: digital, analogue, multi-carrier and swept."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.fourier import fast_length, fft, ifft, irfft, rfft
from llmaug_edge.synth.channel import noise, smooth_noise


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
        iq = KINDS[self.kind][1](self, rate_hz / self.symbol_rate_hz, count, rng).astype(np.complex64)
        return iq * np.float32(count**0.5 / max(float(np.linalg.norm(iq)), 1e-9))


# The float is the number of samples per symbol.
Renderer = Callable[[Waveform, float, int, np.random.Generator], np.ndarray]


def _between(low: float, high: float, position: float) -> float:
    return float(low * (high / low) ** position)


def _ring(order: int, radius: float = 1.0) -> np.ndarray:
    return radius * np.exp(2j * np.pi * (np.arange(order) + 0.5) / order)


def _levels(order: int) -> np.ndarray:
    return np.arange(1 - order, order, 2.0)


def _grid(side: int) -> np.ndarray:
    return (_levels(side)[:, None] + 1j * _levels(side)).ravel()


def _linear(points: np.ndarray, stagger: bool = False, turn_rad: float = 0.0) -> Renderer:
    def render(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
        size = fast_length(max(count, int(64 * sps)))
        symbol_count = round(size / sps)
        symbols = rng.choice(points, symbol_count) * np.exp(1j * turn_rad * np.arange(symbol_count))
        reach = min(symbol_count, (size - 1) // 2)
        bins = np.arange(-reach, reach + 1)
        cycles_per_symbol, roll_off = bins / symbol_count, 0.15 + 0.4 * wave.shape
        edge = np.clip((np.abs(cycles_per_symbol) - 0.5) / roll_off + 0.5, 0, 1)
        pulse = np.cos(np.pi / 2 * edge) ** (2 if wave.index > 0.85 else 1)
        lag = np.exp(-1j * np.pi * cycles_per_symbol * stagger)
        in_phase, quadrature = (fft(part)[bins % symbol_count] for part in (symbols.real, symbols.imag))
        spectrum = np.zeros(size, np.complex64)
        spectrum[bins] = (in_phase + 1j * quadrature * lag) * pulse
        return np.roll(ifft(spectrum), rng.integers(size))[:count]

    return render


def _held(levels: np.ndarray, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    symbol_of_sample = (np.arange(count) / sps + rng.random()).astype(int)
    return rng.choice(levels, symbol_of_sample[-1] + 1)[symbol_of_sample]


def gaussian_filter(values: np.ndarray, sigma_samples: float) -> np.ndarray:
    size = fast_length(len(values))
    response = np.exp(-2 * (np.pi * sigma_samples * np.fft.rfftfreq(size)) ** 2).astype(np.float32)
    return irfft(rfft(values, size) * response, size)[: len(values)]


def frequency_modulate(cycles_per_sample: np.ndarray) -> np.ndarray:
    cycles = np.cumsum(cycles_per_sample, dtype=np.float64)
    angle = (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1).view(np.complex64)[:, 0]


def _fsk(order: int, low_index: float, high_index: float, gaussian: bool) -> Renderer:
    def render(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
        index = _between(low_index, high_index, wave.index)
        sps *= max(1.0, index * (order - 1) / 1.5)
        tones = _held(_levels(order), sps, count, rng)
        if gaussian:
            tones = gaussian_filter(tones, 0.1325 * sps / (0.25 + 0.3 * wave.shape))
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
    grid[:, np.arange(carriers) - carriers // 2] = rng.choice(_grid(4), (len(grid), carriers))
    symbols = ifft(grid)
    return np.hstack([symbols[:, -prefix:], symbols]).ravel()[rng.integers(size) :][:count]


def _lora(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    sweeps = np.arange(count) / (sps * 2 ** round(5 + 5 * wave.shape)) + rng.random()
    starts = rng.random(int(sweeps[-1]) + 1)[sweeps.astype(int)]
    return frequency_modulate(((sweeps + starts) % 1 - 0.5) / sps)


def _sweep(wave: Waveform, sps: float, count: int, rng: np.random.Generator) -> np.ndarray:
    position = (np.arange(count) / (sps * _between(16, 2000, wave.shape)) + rng.random()) % 1
    ramp = (position, 1 - position, np.abs(2 * position - 1))[min(int(3 * wave.index), 2)]
    return frequency_modulate((ramp - 0.5) / sps)


_SQUARE_36 = _grid(6)

KINDS: dict[str, tuple[str, Renderer]] = {
    "bpsk": ("psk", _linear(_levels(2))),
    "qpsk": ("psk", _linear(_ring(4))),
    "8psk": ("psk", _linear(_ring(8))),
    "oqpsk": ("psk", _linear(_ring(4), stagger=True)),
    "pi4qpsk": ("psk", _linear(_ring(4), turn_rad=np.pi / 4)),
    "16qam": ("qam", _linear(_grid(4))),
    "32qam": ("qam", _linear(_SQUARE_36[np.abs(_SQUARE_36) < 7])),
    "64qam": ("qam", _linear(_grid(8))),
    "16apsk": ("qam", _linear(np.append(_ring(4), _ring(12, 2.7)))),
    "4pam": ("pam", _linear(_levels(4))),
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
