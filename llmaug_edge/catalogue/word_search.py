"""Choose the forms whose sync words a signal might have, and look for each at its own symbol rate."""

from collections.abc import Sequence

import numpy as np

from llmaug_edge.catalogue.forms import Form, is_near
from llmaug_edge.catalogue.proof import PROVEN, Proof
from llmaug_edge.catalogue.sync import MOST_SYMBOLS, Sightings, Soft
from llmaug_edge.catalogue.words import Words
from llmaug_edge.core.dsp import block_means, moving_mean, power
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.baseband import Band, Baseband, to_baseband
from llmaug_edge.measure.examination import Examination
from llmaug_edge.recipes.values import Values

# A family, rate and levels that were measured blind, and agree, are worth some surprise too.
_AGREEING_FIGURES, _BEYOND_DOUBT = 5.0, 40.0
# A word of fewer symbols may be a fixed field of a look-alike, so it must recur, and the others' words are tried too.
_SHORT_WORD = 16
# A word of fewer symbols still is only sought where the measured figures agree.
_TINY_WORD = 10
# Pulses in a channel under this many times their rate are too blurred to time.
_SHARP_PULSES = 8
# FSK whose envelope varies this much is under the noise, where no word can be made out.
_HOPELESS_SPREAD = 0.75
_LEAST_BURST_SYMBOLS, _MOST_CARRIER_SHARE = 90, 0.5
_STEADY_TONES_SPREAD = 0.4
# Of a long cutout of pulses, only so many symbols from the start of each of its best packets are searched.
_LEAD_SYMBOLS, _PACKET_SYMBOLS, _STEP_SYMBOLS = 32, 136, 8


class WordSearch:
    def __init__(self, examination: Examination) -> None:
        self._exam, self._keyed = examination, examination.keyed
        self._softs: dict[tuple[str, float, float], Soft] = {}

    def in_short_pulses(self, forms: Sequence[Form]) -> list[Proof]:
        """On-off forms need no blind measurement, which would be slow on them and find nothing."""
        keyed, channel_hz = self._keyed, self._exam.channel_hz
        likely = [
            form
            for form in forms
            if form.recipe.bandwidth_hz
            and 0.95 * form.rates_hz.low < keyed.rate_hz
            and form.may_be_as_wide(channel_hz / 1.5, 2)
        ]
        found = Measurements(bandwidth_hz=keyed.spectrum.width * keyed.rate_hz)
        if not likely or (self._exam.plain and channel_hz > _SHARP_PULSES * (self._exam.plain.symbol_rate_hz or 0)):
            return []
        return [proof for form in likely for proof in self._proofs(form, found)]

    def in_symbols(self, forms: Sequence[Form]) -> list[Proof]:
        found, proofs = self._exam.measurements, list[Proof]()
        likely = [form for form in forms if self._is_likely(form, found)]
        for form in sorted(
            likely, key=lambda form: (not form.has_rate(found.symbol_rate_hz), form.family != found.family)
        ):
            proofs += self._proofs(form, found)
            if any(each.rank > _BEYOND_DOUBT and each.form.words[0].length >= _SHORT_WORD for each in proofs):
                break
        return proofs

    def _is_likely(self, form: Form, found: Measurements) -> bool:
        exam, recipe = self._exam, form.recipe
        if exam.plain:
            return form.has_rate(found.symbol_rate_hz)
        if form.has_audio_data:
            audio = form.may_be_as_wide(exam.band.width_hz) and (found.carrier or not exam.is_settled) and exam.audio
            return bool(audio and audio.carrier == form.family)
        if form.has_rate(found.symbol_rate_hz):
            has_levels = not (found.levels and recipe.levels) or is_near(recipe.levels, found.levels, 0)
            return has_levels or not exam.is_settled or bool(recipe.sync_levels)
        if form.family == "ook" or exam.is_amplitude_modulated or not recipe.bandwidth_hz:
            return False
        if form.family == "fsk" and not self._may_be_fsk(form):
            return False
        # In PSK, probes and spreading words that repeat can pass for symbols at another rate.
        is_open = not exam.is_settled or (form.family == "psk" and (found.family == "psk" or bool(recipe.alphabet)))
        return is_open and form.may_be_as_wide(exam.band.width_hz) and self._keyed.rate_hz > 0.95 * form.rates_hz.low

    def _may_be_fsk(self, form: Form) -> bool:
        """With no measured rate to go by."""
        exam, base = self._exam, self._exam.baseband
        is_long = base.on_s * form.rates_hz.high > _LEAST_BURST_SYMBOLS
        is_modulated = not exam.carrier or exam.carrier.share < _MOST_CARRIER_SHARE
        return (
            is_long
            and is_modulated
            and base.spread < _HOPELESS_SPREAD
            and form.may_be_as_wide(exam.band.width_hz, 0.75)
        )

    def _proofs(self, form: Form, found: Measurements) -> list[Proof]:
        rates_hz = [(low + high) / 2 for low, high in form.rates_hz.spans[:4]]
        if found.symbol_rate_hz and form.has_rate(found.symbol_rate_hz):
            rates_hz = [found.symbol_rate_hz if form.is_loosely_timed else form.rates_hz.nearest(found.symbol_rate_hz)]
        return [proof for rate_hz in rates_hz if (proof := self._proof(form, rate_hz, found))]

    def _proof(self, form: Form, rate_hz: float, found: Measurements) -> Proof | None:
        recipe, soft = form.recipe, self._soft(form, rate_hz)
        # The pitch of a voice can beat in time with a row of flags, but a voice is not of one level.
        if form.has_audio_data and soft.base.spread > _STEADY_TONES_SPREAD:
            return None
        deviations = recipe.audio_deviation_hz if form.has_audio_data else recipe.deviation_hz
        swings = (deviations.low, deviations.high) if deviations else None
        levels, has_rate = found.levels or found.constellation_order or 2, form.has_rate(found.symbol_rate_hz)
        is_agreed = has_rate and found.family == form.family and is_near(recipe.levels or Values.of(2), levels, 0)
        for words in (each for each in form.words if is_agreed or each.length >= _TINY_WORD):
            seen = soft.find(words, swings, form.has_pairs, levels)
            if seen and seen.surprise > _needed(words, is_agreed):
                what = "spreading words" if words.is_alphabet else "sync word"
                evidence = f"its {what}, {'once' if seen.count == 1 else f'{seen.count} times'}"
                rank = seen.surprise * (1 if form.family == found.family else 0.8)
                return Proof(form, evidence, rank, _corrected(found, form, rate_hz, seen))
        return None

    def _soft(self, form: Form, rate_hz: float) -> Soft:
        key = (form.family, rate_hz, float(form.recipe.audio_carrier_hz))
        if key not in self._softs:
            family = "fsk" if form.has_audio_data else form.family
            self._softs[key] = Soft(self._baseband(form, rate_hz), family, rate_hz)
        return self._softs[key]

    def _baseband(self, form: Form, rate_hz: float) -> Baseband:
        exam, keyed, recipe = self._exam, self._keyed, form.recipe
        if form.has_audio_data and exam.audio:
            tones = Band(float(recipe.audio_carrier_hz), 2 * recipe.audio_deviation_hz.high + 0.6 * rate_hz, 30)
            return to_baseband(exam.audio.samples.astype(np.complex64), exam.audio.rate_hz, tones)
        if form.family == "ook":
            band = Band(0, min(max(rate_hz, keyed.spectrum.width * keyed.rate_hz), 1.5 * rate_hz), 1e3)
            return to_baseband(_packet_starts(keyed.iq, keyed.rate_hz / rate_hz), keyed.rate_hz, band)
        return exam.steadied_for(rate_hz) if form.family == "fsk" else exam.baseband


def _needed(words: Words, is_agreed: bool) -> float:
    if words.is_alphabet:
        return 3 * PROVEN
    return 1.6 * PROVEN if words.length < _SHORT_WORD else PROVEN - _AGREEING_FIGURES * is_agreed


def _packet_starts(iq: np.ndarray, symbol_samples: float) -> np.ndarray:
    """Where it rises and stays up. Levels are compared as ratios, so that a loud click counts for little."""
    if len(iq) <= MOST_SYMBOLS * symbol_samples:
        return iq
    size = max(round(_STEP_SYMBOLS * symbol_samples), 1)
    lead, length = _LEAD_SYMBOLS // _STEP_SYMBOLS, _PACKET_SYMBOLS // _STEP_SYMBOLS
    levels = np.log(block_means(power(iq), size) + np.float32(1e-8))
    after = moving_mean(levels, length - 1)[lead + (length - 1) // 2 :]
    rises = (after - moving_mean(levels, lead)[lead // 2 :][: len(after)])[: -length // 2]
    starts = []
    for _ in range(MOST_SYMBOLS // (_LEAD_SYMBOLS + _PACKET_SYMBOLS)):
        starts.append(start := int(rises.argmax()))
        rises[max(start - length, 0) : start + length] = -np.inf
    return np.concatenate([iq[start * size : (start + lead + length) * size] for start in sorted(set(starts))])


def _corrected(found: Measurements, form: Form, rate_hz: float, seen: Sightings) -> Measurements:
    levels = form.recipe.levels
    has_levels = not (found.levels and levels) or is_near(levels, found.levels, 0)
    if found.family == form.family and form.has_rate(found.symbol_rate_hz) and has_levels:
        return found
    only_level = int(levels) if levels and levels.low == levels.high else None
    return Measurements(
        form.family,
        found.bandwidth_hz,
        rate_hz,
        levels=only_level if form.family != "psk" else None,
        deviation_hz=seen.swing if form.family == "fsk" else None,
        constellation_order=only_level if form.family == "psk" else None,
        burst_s=found.burst_s,
        period_s=found.period_s,
    )
