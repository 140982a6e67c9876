"""One burst of a settled recipe, for each family. It has unit power while it is on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import oscillator
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.recipes.symbols import primary_sync_signals
from llmaug_edge.synth import audio, modulators
from llmaug_edge.synth.blanks import PULSE_CODES
from llmaug_edge.synth.channel import smooth_noise
from llmaug_edge.synth.messages import framed_symbols, message_pulses_us, message_symbols, sync_pulses_us
from llmaug_edge.synth.modulators import frequency_modulate, hold, unit_power

# A scheduler hands out blocks of so many subcarriers and symbols. The middle ones bear a beacon even when idle.
_BLOCK_CARRIERS, _BLOCK_SYMBOLS, _BEACON_CARRIERS, _BEACON_PERIOD_SYMBOLS = 12, 14, 72, 70


@dataclass(frozen=True)
class Burst:
    """What to render: one message of `bits` or, where that is None, `count` samples."""

    recipe: Recipe
    rate_hz: float
    count: int
    bits: np.ndarray | None
    rng: np.random.Generator

    @property
    def sps(self) -> float:
        return self.rate_hz / float(self.recipe.symbol_rate_hz)

    def symbols(self) -> np.ndarray:
        if self.bits is None:
            return framed_symbols(self.recipe, int(self.count / self.sps) + 1, self.rng)
        return message_symbols(self.recipe, self.bits, self.rng)[: int(self.count / self.sps) + 1]


def _shaped(held: np.ndarray, burst: Burst) -> np.ndarray:
    shape = burst.recipe.pulse_shape[0]
    if shape == "gaussian":
        sigma = modulators.GAUSSIAN_SIGMA_SYMBOLS * burst.sps / float(burst.recipe.gaussian_bt)
        return modulators.gaussian_filter(held, sigma)
    if shape == "rect":
        return held
    return modulators.nyquist_filter(held, burst.sps, float(burst.recipe.roll_off), is_root=shape == "rrc")


def _keying(burst: Burst) -> np.ndarray:
    """From 0 for off or the lowest tone, to 1."""
    recipe, samples_per_us = burst.recipe, burst.rate_hz * 1e-6
    if recipe.line_code[0] in PULSE_CODES and recipe.short_us:
        bits = burst.rng.integers(2, size=int(burst.count / burst.sps) + 1) if burst.bits is None else burst.bits
        pulses_us, symbols = message_pulses_us(recipe, bits, burst.rng), np.empty(0)
    else:
        pulses_us, symbols = sync_pulses_us(recipe), burst.symbols() / max(int(recipe.levels) - 1, 1)
    values = np.append(np.resize([1.0, 0.0], pulses_us.size), symbols)
    lengths = np.append(pulses_us.ravel() * samples_per_us, np.full(len(symbols), burst.sps))
    wanted = np.searchsorted(np.cumsum(lengths), burst.count) + 1
    return hold(values[:wanted], np.minimum(lengths[:wanted], burst.count))


def _ook(burst: Burst) -> np.ndarray:
    return _shaped(_keying(burst), burst).astype(np.complex64)


def _fsk(burst: Burst) -> np.ndarray:
    return frequency_modulate(
        _shaped(2 * _keying(burst) - 1, burst) * (float(burst.recipe.deviation_hz) / burst.rate_hz)
    )


def _linear(burst: Burst) -> np.ndarray:
    recipe, indices = burst.recipe, burst.symbols()
    order, phase_code = int(recipe.levels), recipe.phase_code[0]
    if recipe.family != ("psk",):
        points = (modulators.qam_points(order) if recipe.family == ("qam",) else modulators.levels(order))[indices]
    else:
        turns = (indices + (phase_code == "rotating") * (1 - order) / 2) / order
        is_stepped = phase_code in ("differential", "rotating")
        points = np.exp(2j * np.pi * (np.cumsum(turns) if is_stepped else turns + 0.125))
    late = burst.sps / 2 * (phase_code == "offset")
    in_phase = hold(np.append(points.real, 0), np.append(np.full(len(points), burst.sps), late))
    quadrature = hold(np.append(0, points.imag), np.append(late, np.full(len(points), burst.sps)))
    return unit_power(_shaped(in_phase, burst) + 1j * np.resize(_shaped(quadrature, burst), len(in_phase)))


def _ofdm(burst: Burst) -> np.ndarray:
    recipe, carriers = burst.recipe, int(burst.recipe.subcarriers)
    size = 2 ** int(1.15 * carriers).bit_length()
    own_rate_hz, step = size * float(recipe.subcarrier_spacing_hz), size * (1 + float(recipe.guard_share))
    symbol_count = int(burst.count / burst.rate_hz * own_rate_hz / step) + 1
    grid = np.zeros((symbol_count, size), np.complex64)
    places = np.arange(carriers) - carriers // 2
    # Only NR uses the subcarrier at the centre.
    grid[:, places + (places >= 0) * (recipe.cell != ("nr",))] = _subcarriers(recipe, symbol_count, burst.rng)
    if recipe.cell:
        signal = burst.rng.choice(primary_sync_signals(recipe.cell[0]))
        period = _BEACON_PERIOD_SYMBOLS * (1 if recipe.cell == ("lte",) else 4)
        grid[burst.rng.integers(period) :: period, (np.arange(len(signal)) - len(signal) // 2) % size] = signal
    prefixes = np.diff(np.rint(np.arange(symbol_count + 1) * step).astype(int)) - size
    iq = modulators.ofdm_samples(grid, prefixes)
    if recipe.null_s:
        frame, silence = round(int(recipe.frame_symbols) * step), round(float(recipe.null_s) * own_rate_hz)
        starts = np.arange(round(burst.rng.integers(int(recipe.frame_symbols)) * step), len(iq), frame)
        iq = np.insert(iq, starts.repeat(min(silence, len(iq))), 0)
    return unit_power(modulators.resample(iq, burst.rate_hz / own_rate_hz)[: burst.count])


def _subcarriers(recipe: Recipe, symbol_count: int, rng: np.random.Generator) -> np.ndarray:
    """(symbol, subcarrier): data where it is scheduled, then pilots and the preamble."""
    carriers, points = int(recipe.subcarriers), modulators.qam_points(int(recipe.levels))
    values = rng.choice(unit_power(points), (symbol_count, carriers))
    symbols, places = np.arange(symbol_count)[:, None], np.arange(carriers)
    pilots, has_pilots = rng.choice(modulators.ring(4), carriers), np.ones_like(symbols, bool)
    if recipe.load:
        symbols = symbols + _BLOCK_SYMBOLS * rng.integers(5)
        shares = rng.beta(0.05 + 1.5 * (load := recipe.load.draw(rng)), 1.55 - 1.5 * load, symbols.max() + 1)
        firsts, slots = rng.random(len(shares)) * (1 - shares), symbols // _BLOCK_SYMBOLS
        across = (places // _BLOCK_CARRIERS + 0.5) * _BLOCK_CARRIERS / carriers - firsts[slots]
        in_beacon = (np.abs(places - carriers / 2) < _BEACON_CARRIERS / 2) & (
            symbols % _BEACON_PERIOD_SYMBOLS // 4 == 1
        )
        values *= (across >= 0) & (across < shares[slots]) | in_beacon
        has_pilots = symbols % 7 % 4 == 0
    if spacing := int(recipe.pilot_spacing):
        is_pilot = has_pilots & ((places + symbols % 7 // 4 * (spacing // 2)) % spacing == 0)
        values = np.where(
            is_pilot, pilots * rng.choice(modulators.ring(4), values.shape) if recipe.load else pilots, values
        )
    training = int(recipe.preamble_symbols)
    values[:training] = pilots
    values[: training // 2] *= 2 * (places % 4 == 0)
    return values


def _chirp(burst: Burst) -> np.ndarray:
    recipe, sweeps = burst.recipe, np.arange(burst.count) / burst.sps
    span, starts = float(recipe.bandwidth_hz) / burst.rate_hz, np.zeros(int(sweeps[-1]) + 2)
    if not recipe.spreading_factor:
        return frequency_modulate(modulators.chirps(starts, sweeps, span))
    # Plain chirps, two that bear the network's number, two and a quarter that fall, and then the data.
    chips, plain = 2 ** int(recipe.spreading_factor), int(recipe.preamble_symbols)
    starts[plain:] = burst.rng.integers(chips, size=len(starts[plain:])) / chips
    starts[plain : plain + 2] %= 32 / chips
    starts[plain + 2 : plain + 5] = 0
    in_data = sweeps >= plain + 4.25
    frequency = modulators.chirps(np.append(starts, 0), sweeps + 0.75 * in_data, span)
    return frequency_modulate(np.where((sweeps >= plain + 2) & ~in_data, -frequency, frequency))


def _content(burst: Burst) -> np.ndarray:
    """Analytic for sound; the real part has peaks near 1."""
    recipe, rate_hz, count, rng = burst.recipe, burst.rate_hz, burst.count, burst.rng
    content, top_hz, pilot_hz = recipe.content[0], float(recipe.audio_hz), float(recipe.pilot_hz)
    carrier = float(recipe.audio_carrier_hz) / rate_hz
    if content == "data":
        return frequency_modulate(carrier + (2 * _keying(burst) - 1) * (float(recipe.audio_deviation_hz) / rate_hz))
    if content == "video":
        picture = audio.video(rate_hz, count, pilot_hz, top_hz, rng)
        return (0.55 + 0.45 * picture) * oscillator(carrier, count) if carrier else picture
    make = audio.speech if content == "speech" else audio.music
    sound = make(rate_hz, count, top_hz, rng)
    if pilot_hz > top_hz:
        return audio.stereo_multiplex(
            np.tanh(sound.real), make(rate_hz, count, top_hz, rng).real, pilot_hz / rate_hz, rng
        )
    return 0.85 * sound + 0.15 * oscillator(pilot_hz / rate_hz, count) if pilot_hz else sound


def _am(burst: Burst) -> np.ndarray:
    # Television sends its sync pulses at full power.
    depth = -0.8 if burst.recipe.content == ("video",) else burst.rng.uniform(0.6, 0.95)
    return unit_power(1 + depth * _content(burst).real.clip(-1, 1))


def _ssb(burst: Burst) -> np.ndarray:
    sound = _content(burst)
    return unit_power(sound * oscillator(-float(burst.recipe.audio_hz) / 2 / burst.rate_hz, len(sound)))


def _fm(burst: Burst) -> np.ndarray:
    return frequency_modulate(_content(burst).real.clip(-1, 1) * (float(burst.recipe.deviation_hz) / burst.rate_hz))


def _noise(burst: Burst) -> np.ndarray:
    return smooth_noise(burst.rng, burst.count, float(burst.recipe.bandwidth_hz) / burst.rate_hz)


RENDERERS: dict[str, Callable[[Burst], np.ndarray]] = {
    "ook": _ook,
    "fsk": _fsk,
    "psk": _linear,
    "qam": _linear,
    "pam": _linear,
    "ofdm": _ofdm,
    "chirp": _chirp,
    "am": _am,
    "ssb": _ssb,
    "fm": _fm,
    "tone": lambda burst: np.ones(burst.count, np.complex64),
    "noise": _noise,
}
