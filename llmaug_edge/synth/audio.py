"""What analogue carriers bear: something like speech, music and video."""

import numpy as np

from llmaug_edge.core.dsp import hann, oscillator
from llmaug_edge.core.fourier import fft, ifft
from llmaug_edge.synth.channel import log_uniform, noise, smooth_noise
from llmaug_edge.synth.modulators import resample

_SOUND_S = 0.128
_FORMANTS_HZ = np.array([(300, 800), (900, 2200), (2300, 3200)])
_LOWEST_SPEECH_HZ = 280
# Shares of a line of video, and the levels of its sync pulse and of black.
_SYNC_SHARE, _BLANK_SHARE, _SYNC_LEVEL, _BLACK = 0.073, 0.165, -1.0, -0.4
_FIELD_LINES, _FIELD_SYNC_LINES, _FIELD_BLANK_LINES = 312, 3, 25


def speech(rate_hz: float, count: int, top_hz: float, rng: np.random.Generator) -> np.ndarray:
    """Analytic, with peaks near 1: voiced and hissed sounds with moving formants, in words with pauses between."""
    own_rate_hz, step = 2.5 * top_hz, max(round(1.25 * top_hz * _SOUND_S), 4)
    sounds = int(count / rate_hz * own_rate_hz / step) + 3
    pitches_hz = log_uniform(rng, 90, 230) * np.exp(rng.normal(0, 0.08, sounds + 2))
    cycles = (
        np.cumsum(np.interp(np.arange((sounds + 1) * step) / step, np.arange(sounds + 2), pitches_hz)) / own_rate_hz
    )
    pulses = np.diff(np.floor(cycles), prepend=0) * (own_rate_hz / pitches_hz.mean()) ** 0.5
    sources = np.lib.stride_tricks.sliding_window_view(pulses, 2 * step)[::step]
    sources = np.where(rng.random((sounds, 1)) < 0.8, sources, 0.4 * rng.standard_normal(sources.shape))
    hertz = np.fft.fftfreq(2 * step, 1 / own_rate_hz)
    formants_hz = rng.uniform(_FORMANTS_HZ[:, 0], _FORMANTS_HZ[:, 1], (sounds, 1, len(_FORMANTS_HZ)))
    tracts = (1 / (1 + 1j * (hertz[:, None] - formants_hz) / 90) * [1, 0.6, 0.3]).sum(axis=2)
    tracts *= (hertz > min(_LOWEST_SPEECH_HZ, top_hz / 4)) & (hertz < top_hz)
    in_word = (rng.random(sounds // 4 + 1) < rng.uniform(0.55, 0.95)).repeat(4)[:sounds]
    loudness = np.where(in_word, rng.lognormal(0, 0.5, sounds), log_uniform(rng, 0.01, 0.1))
    pieces = ifft(fft(sources) * tracts) * hann(2 * step) * loudness[:, None]
    voice = (pieces[1:, :step] + pieces[:-1, step:]).ravel()
    return _at_rate(voice / np.quantile(np.abs(voice), 0.99), rate_hz / own_rate_hz, count)


def music(rate_hz: float, count: int, top_hz: float, rng: np.random.Generator) -> np.ndarray:
    """Analytic, with peaks near 1: a few swelling notes over noise that falls with frequency."""
    own_rate_hz = 2.5 * top_hz
    size = int(count / rate_hz * own_rate_hz) + 256
    hertz = np.fft.fftfreq(size, 1 / own_rate_hz)
    sound = ifft(noise(rng, size) * ((hertz > 0) & (hertz < top_hz)) / (1 + np.abs(hertz) / log_uniform(rng, 200, 3e3)))
    sound *= log_uniform(rng, 0.2, 2) / sound.std()
    for _ in range(6):
        note = oscillator(log_uniform(rng, top_hz / 200, top_hz / 5) / own_rate_hz, size)
        sound += 0.5 * note * smooth_noise(rng, size, min(8 / own_rate_hz, 0.1))
    return _at_rate(sound / np.quantile(np.abs(sound), 0.97), rate_hz / own_rate_hz, count)


def _at_rate(sound: np.ndarray, ratio: float, count: int) -> np.ndarray:
    return np.resize(resample(sound[: int(count / ratio) + 2], ratio), count)


def stereo_multiplex(mono: np.ndarray, difference: np.ndarray, pilot: float, rng: np.random.Generator) -> np.ndarray:
    """The pilot, in cycles per sample, with the difference at twice its frequency and slow data at three times."""
    tone = oscillator(pilot, len(mono))
    data = smooth_noise(rng, len(mono), pilot / 4).real
    return (
        0.7 * mono + 0.09 * tone.imag + rng.uniform(0, 0.3) * difference * (tone**2).imag + 0.04 * data * (tone**3).imag
    )


def video(rate_hz: float, count: int, line_hz: float, top_hz: float, rng: np.random.Generator) -> np.ndarray:
    """Real, from -1 in the sync pulses to 1 at white. Each line is much like the one before."""
    position = np.arange(count) * (line_hz / rate_hz) + rng.uniform(0, _FIELD_LINES)
    line, across = position.astype(int) % _FIELD_LINES, position % 1
    columns = int(np.clip(top_hz / line_hz, 8, 2000))
    detail = np.cumsum(np.cumsum(rng.laplace(size=(_FIELD_LINES, columns)), axis=0), axis=1)
    picture = _BLACK + (1 - _BLACK) * (0.5 + 0.5 * np.tanh(detail / detail.std() + rng.normal(0, 0.5)))
    levels = np.where(
        (across < _BLANK_SHARE) | (line < _FIELD_BLANK_LINES), _BLACK, picture[line, (across * columns).astype(int)]
    )
    in_sync = across < np.where(line < _FIELD_SYNC_LINES, 1 - _SYNC_SHARE, _SYNC_SHARE)
    return np.where(in_sync, _SYNC_LEVEL, levels).astype(np.float32)
