"""Measure one cutout: the cheap tests first, and each dear one only if no earlier one explains the signal."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.samples import Cutout
from llmaug_edge.measure.audio import Audio, listen, measure_audio
from llmaug_edge.measure.bare import is_bare
from llmaug_edge.measure.baseband import Band, Baseband, band_above_shelf, occupied_band, to_baseband
from llmaug_edge.measure.carrier import Carrier, find_carrier, phase_keying
from llmaug_edge.measure.chirps import measure_chirps
from llmaug_edge.measure.echoes import without_echoes
from llmaug_edge.measure.keying import demodulate
from llmaug_edge.measure.multiples import Multiples
from llmaug_edge.measure.ofdm import Prefix, Repeats
from llmaug_edge.measure.pulses import on_off_keying, weak_on_off_keying, wide_shift_keying
from llmaug_edge.measure.symbols import Reading, read_at, read_symbols
from llmaug_edge.measure.video import measure_video

# Length times width. Less than this is a blip or a bare carrier, with nothing to measure.
_LEAST_ELEMENTS, _LEAST_SAMPLES = 30, 64
# With an envelope like noise, it takes this many for any line to show.
_LEAST_NOISY_ELEMENTS = 1200
# The envelope of OFDM varies like noise, and by more than the second figure even when it is clipped.
_NOISE_LIKE_SPREAD, _CLIPPED_SPREAD = 0.72, 0.4
# A symbol rate, over the width.
_SLOW_SYMBOLS = 0.2


class Examination:
    """Each view of the signal is worked out when it is first asked for, and kept."""

    def __init__(self, cutout: Cutout) -> None:
        self._given, self.keyed = cutout, demodulate(cutout)

    @cached_property
    def cutout(self) -> Cutout:
        """The given one, at a level whose powers and their squares fit single precision."""
        given = self._given
        iq = given.iq if len(given.iq) >= _LEAST_SAMPLES else np.resize(given.iq, _LEAST_SAMPLES)
        gain = 1 / max(float(np.abs(iq.view(np.float32)).max()), given.noise_power**0.5, 1e-18)
        return Cutout(iq * np.complex64(gain), given.rate_hz, given.passband, max(given.noise_power * gain**2, 1e-7))

    @cached_property
    def band(self) -> Band:
        return occupied_band(self.cutout, self.keyed.rate_hz, self.keyed.spectrum.width)

    @cached_property
    def baseband(self) -> Baseband:
        return to_baseband(self.cutout.iq, self.keyed.rate_hz, self.band)

    @cached_property
    def steadied(self) -> Baseband:
        return without_echoes(self.baseband)

    @cached_property
    def repeats(self) -> Repeats:
        return Repeats(self.cutout, self.keyed.rate_hz, self.band)

    @cached_property
    def audio(self) -> Audio | None:
        return listen(self.cutout.iq, self.keyed.rate_hz, self.band, self.is_amplitude_modulated)

    @cached_property
    def weak_keying(self) -> Measurements | None:
        found = weak_on_off_keying(self.baseband)
        return found if found and not Multiples(self.baseband).is_real else None

    @cached_property
    def carrier(self) -> Carrier | None:
        return find_carrier(self.baseband)

    @cached_property
    def is_amplitude_modulated(self) -> bool:
        return bool(self.weak_keying or (self.carrier and self.carrier.varies_in_amplitude))

    @cached_property
    def plain(self) -> Measurements | None:
        """What the cheap tests find. The dearer views of such a signal need never be made."""
        if video := measure_video(self.keyed):
            return replace(video, bandwidth_hz=self.band.width_hz)
        if found := on_off_keying(self.keyed) or wide_shift_keying(self.keyed):
            return found
        width_hz = self.keyed.spectrum.width * self.keyed.rate_hz
        return Measurements(bandwidth_hz=width_hz) if is_bare(self._given) else None

    @cached_property
    def reading(self) -> Reading | None:
        if self.is_amplitude_modulated or self.is_scrap or (self.is_noise_like and self.ofdm):
            return None
        reading = read_symbols(self.baseband, self.steadied)
        if (reading and reading.is_sure) or self.baseband.spread < 0.5:
            return reading
        band = band_above_shelf(self.cutout, self.band)
        if not band or band.width_hz > 0.75 * self.band.width_hz:
            return reading
        narrower = to_baseband(self.cutout.iq, self.keyed.rate_hz, band)
        return read_symbols(narrower, narrower) or reading

    def reading_at(self, symbol_rate_hz: float) -> Reading | None:
        base = self.steadied_for(symbol_rate_hz)
        return read_at(base, base, symbol_rate_hz / base.rate_hz)

    @cached_property
    def _long_baseband(self) -> Baseband:
        """Fewer samples a second leave room for a whole frame."""
        return to_baseband(self.cutout.iq, self.keyed.rate_hz, self.band, 1.8)

    def steadied_for(self, symbol_rate_hz: float) -> Baseband:
        """Long runs of FSK put the power in its tones, and leave the measured width too narrow for a lone symbol."""
        if symbol_rate_hz < _SLOW_SYMBOLS * self.band.width_hz:
            return self._long_baseband
        if symbol_rate_hz < 1.45 * self.band.width_hz:
            return self.steadied
        return to_baseband(self.cutout.iq, self.keyed.rate_hz, replace(self.band, width_hz=symbol_rate_hz))

    @property
    def is_noise_like(self) -> bool:
        return self.baseband.spread > _NOISE_LIKE_SPREAD and not self.is_amplitude_modulated

    @property
    def channel_hz(self) -> float:
        return self.keyed.rate_hz * self.keyed.passband

    @cached_property
    def is_settled(self) -> bool:
        """The blind measurements leave no room for another family or rate."""
        return self.measurements.family in ("chirp", "fm", "am") or bool(self.reading and self.reading.is_clear)

    @property
    def is_blip(self) -> bool:
        return len(self.keyed.iq) / self.keyed.rate_hz * self.band.width_hz < _LEAST_ELEMENTS

    @cached_property
    def is_scrap(self) -> bool:
        """Too noisy and too short to measure blind, as most of a busy band's stray signals are."""
        return self.is_noise_like and self.baseband.on_s * self.band.width_hz < _LEAST_NOISY_ELEMENTS

    @cached_property
    def measurements(self) -> Measurements:
        if self.plain:
            return self.plain
        bare = Measurements(bandwidth_hz=self.band.width_hz)
        if self.is_blip:
            return measure_audio(self.audio) or bare
        return self.with_bursts(self._modulation() or bare)

    def _modulation(self) -> Measurements | None:
        base = self.baseband
        if self.is_scrap:
            return None
        if self.is_amplitude_modulated:
            return self.weak_keying or measure_audio(self.audio)
        if self.carrier and (found := phase_keying(self.carrier, base)):
            return found
        reading = self.reading
        if reading and reading.is_clear:
            return reading.measurements
        if self.is_noise_like and self.ofdm:
            return self.ofdm
        if found := measure_chirps(base):
            return found
        if reading and (reading.is_sure or reading.has_strong_line):
            return reading.measurements
        if base.spread > _CLIPPED_SPREAD:
            return reading.measurements if reading else self.ofdm
        audio = measure_audio(self.audio)
        return reading.measurements if reading and not (audio and (audio.content or audio.tones_hz)) else audio

    @cached_property
    def ofdm(self) -> Measurements | None:
        prefix = None if self.carrier and self.carrier.share > 0.3 else self.repeats.find_prefix()
        return ofdm_measurements(prefix, self.band) if prefix else None

    def with_bursts(self, found: Measurements) -> Measurements:
        """Bursts that the cutout cuts short have no known length."""
        base = self.baseband
        begun = [(start, stop) for start, stop in base.bursts if start > 0]
        burst = _usual([stop - start for start, stop in begun if stop < len(base.iq) - 2 / base.width], 1)
        period = _usual([later - earlier for (earlier, _), (later, _) in pairwise(begun)], 2)
        return replace(found, burst_s=burst and burst / base.rate_hz, period_s=period and period / base.rate_hz)


def ofdm_measurements(prefix: Prefix, band: Band) -> Measurements:
    return Measurements("ofdm", band.width_hz, subcarrier_spacing_hz=prefix.spacing_hz, guard_share=prefix.guard_share)


def _usual(lengths: list[int], least_count: int) -> float | None:
    """The length that most of them have, if they do."""
    if len(lengths) < least_count:
        return None
    median = sorted(lengths)[len(lengths) // 2]
    alike = [length for length in lengths if abs(length - median) < 0.08 * median]
    return sum(alike) / len(alike) if len(alike) > 0.6 * len(lengths) else None
