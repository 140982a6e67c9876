"""What an analogue carrier bears: speech, music or steady tones."""

from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean, power, quantile, quantiles, stretched_means
from llmaug_edge.core.fourier import fast_length, fast_length_within, irfft, rfft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.baseband import Band, Baseband, to_baseband
from llmaug_edge.measure.lines import Periodogram, find_lines, is_steady, periodogram

_LEAST_SAMPLES, _RAMP_SAMPLES = 256, 12
_VOICE_HZ = 280.0, 3400.0
_SYLLABLE_S, _LEAST_SPEECH_S = 0.03, 0.25
# Speech rises and falls by more than this ratio of powers; data and tones do not.
_SPEECH_RANGE = 4.0
_LEAST_MUSIC_WIDTH_HZ, _MUSIC_HZ, _LEAST_MUSIC_S = 40e3, 15e3, 0.02
_LOWEST_TONE_HZ, _TONE_SURPRISE, _MOST_TONES = 60.0, 30.0, 4
_LEAST_TONE_CYCLES, _TONE_TOLERANCE = 200, 0.001
# How many times as much one of amplitude and phase must vary. Noise moves both alike; echoes turn FM into AM.
_AM_RATIO, _FM_RATIO = 1.7, 3.5
# In so many bands, audio is what stands this far over the quietest, with that share of the loudest.
_AUDIO_BANDS, _OVER_HISS, _LEAST_AUDIO_SHARE = 24, 1.6, 0.002


@dataclass(frozen=True)
class Audio:
    """A carrier's frequency in cycles per sample, for "fm", or its amplitude over the mean, for "am"."""

    samples: np.ndarray
    rate_hz: float
    carrier: str
    width_hz: float
    spectrum: Periodogram


def listen(iq: np.ndarray, rate_hz: float, band: Band, is_am: bool) -> Audio | None:
    """Of the longest burst; None unless it `is_am`, or just one of phase and amplitude varies."""
    wide = replace(band, width_hz=max(1.1 * band.width_hz, 2 * _VOICE_HZ[1]), snr=max(band.snr, 30))
    if len(iq) / rate_hz * wide.width_hz < _LEAST_SAMPLES:
        return None
    base = to_baseband(iq, rate_hz, wide, 1.6)
    start, stop = base.longest_burst
    start, stop = start + _RAMP_SAMPLES, stop - _RAMP_SAMPLES
    if stop - start < _LEAST_SAMPLES:
        return None
    magnitude = np.sqrt(base.power[start:stop])
    both = np.array([base.frequency[start:stop], magnitude / (mean(magnitude) + TINY)])
    both -= mean(both, 1)[:, None]
    powers, count, size = periodogram(both, [(0, stop - start)], stop - start, tapered=True)
    low = max(int(_LOWEST_TONE_HZ / base.rate_hz * size), 4)
    in_phase = float(powers[0, low:] @ (size / np.arange(low, powers.shape[1])) ** 2)
    in_amplitude = float(powers[1, low:].sum())
    is_fm = not is_am and in_phase > _FM_RATIO * in_amplitude and base.spread < 0.4
    if not (is_fm or is_am or in_amplitude > _AM_RATIO * in_phase):
        return None
    row = 0 if is_fm else 1
    sidebands_hz = 0 if is_fm else 2 * (low + _highest_place(powers[1, low : size // 3])) / size * base.rate_hz
    width_hz = max(band.width_hz, sidebands_hz)
    return Audio(both[row], base.rate_hz, "fm" if is_fm else "am", width_hz, Periodogram(powers[row], count, size))


def _highest_place(powers: np.ndarray) -> int:
    """Where the audio ends. An AM carrier holds nearly all of the power, so the occupied width is only its own."""
    levels = stretched_means(powers, _AUDIO_BANDS)
    is_heard = levels > max(_OVER_HISS * quantile(levels, 0.1), _LEAST_AUDIO_SHARE * levels.max())
    return (int(np.flatnonzero(is_heard).max(initial=-1)) + 1) * len(powers) // _AUDIO_BANDS


def measure_audio(audio: Audio | None) -> Measurements | None:
    if not audio:
        return None
    samples, rate_hz, (powers, count, size), is_fm = audio.samples, audio.rate_hz, audio.spectrum, audio.carrier == "fm"
    lines = find_lines(powers, count, max(_LOWEST_TONE_HZ / rate_hz * size, 4), size / 3, _TONE_SURPRISE, 8)
    tones = [line.place / size for line in lines if is_steady(samples, line.place / size)][:_MOST_TONES]
    content = _content(samples, rate_hz, audio.width_hz if is_fm else 0)
    return Measurements(
        family=audio.carrier if content else None,
        bandwidth_hz=audio.width_hz,
        deviation_hz=quantile(np.abs(samples), 0.995) * rate_hz if is_fm and content else None,
        tones_hz=tuple(tone * rate_hz for tone in tones),
        carrier=audio.carrier if content or tones else None,
        content=content,
    )


def steady_tone_near(base: Baseband, tone_hz: float) -> float | None:
    """In the frequency of a carrier, even one too noisy to be known for FM."""
    start, stop = base.longest_burst
    tone, frequency = tone_hz / base.rate_hz, base.frequency[start:stop]
    if tone > 0.4 or len(frequency) * tone < _LEAST_TONE_CYCLES:
        return None
    powers, count, size = periodogram(frequency, [(0, len(frequency))], len(frequency), tapered=True)
    lines = find_lines(powers, count, (1 - _TONE_TOLERANCE) * tone * size, (1 + _TONE_TOLERANCE) * tone * size, 16, 1)
    # Data that repeats makes a comb, of which this would be one tooth among many as strong.
    below, above = (powers[int(low * tone * size) : int((low + 0.12) * tone * size)] for low in (0.86, 1.02))
    beside = max(below.max(), above.max())
    if not lines or powers[round(lines[0].place)] < 2 * beside or not is_steady(frequency, lines[0].place / size):
        return None
    return lines[0].place / size * base.rate_hz


def _content(audio: np.ndarray, rate_hz: float, fm_width_hz: float) -> str | None:
    if len(audio) / rate_hz < (_LEAST_MUSIC_S if fm_width_hz > _LEAST_MUSIC_WIDTH_HZ else _LEAST_SPEECH_S):
        return None
    audio = audio[: fast_length_within(len(audio))]
    spectrum, per_hz = rfft(audio), len(audio) / rate_hz
    if fm_width_hz > _LEAST_MUSIC_WIDTH_HZ:
        powers = power(spectrum)
        low, high = int(40 * per_hz) + 1, int(_MUSIC_HZ * per_hz)
        is_audible = powers[low:high].sum() > 0.5 * powers[: int(4 * _MUSIC_HZ * per_hz)].sum()
        heard = irfft(spectrum[: high + 1], fast_length(2 * high))
        # Sound is often near zero. Keyed tones, sweeps and plain tones are under 0.18 of the time.
        is_sound = mean(np.abs(heard) < 0.3 * heard.std()) > 0.19
        return "music" if is_audible and is_sound else None
    spectrum[: int(_VOICE_HZ[0] * per_hz)] = 0
    voice = irfft(spectrum[: (high := int(_VOICE_HZ[1] * per_hz))], fast_length(2 * high))
    size = int(_SYLLABLE_S * len(voice) / per_hz)
    levels = block_means(np.square(voice), size)
    quiet, loud = quantiles(levels, 0.15, 0.9)
    loudest = voice[: len(levels) * size].reshape(-1, size)[levels >= 0.4 * loud]
    return "speech" if loud > _SPEECH_RANGE * quiet and _kurtosis(loudest.ravel()) > 1.8 else None


def _kurtosis(values: np.ndarray) -> float:
    """1 for two levels, 1.5 for a tone, 3 for noise, and more for speech."""
    squares = np.square(values, dtype=np.float64)
    return float(mean(squares**2) / (mean(squares) ** 2 + TINY))
