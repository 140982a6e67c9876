"""Search a signal for what each likely form would have in it: sync words, or a cyclic prefix.

Knowing what to look for finds it in noise that hides the signal's rate from a blind measurement.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from llmaug_edge.catalogue.cells import Grid, has_lte_pilots, has_nr_pilots
from llmaug_edge.catalogue.forms import Catalogue, Form, is_near
from llmaug_edge.catalogue.sync import Sightings, Soft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.units import format_hz
from llmaug_edge.measure.baseband import FITTED_CHANNEL_HZ, Band, Baseband, loudest_parts, to_baseband
from llmaug_edge.measure.examination import Examination, ofdm_measurements
from llmaug_edge.measure.ofdm import CLOCK_TOLERANCE, Prefix

# Surprise is minus the natural log of a chance. A rate that was measured blind, and agrees, is worth some too.
_PROVEN, _BEYOND_DOUBT, _AGREEING_RATE = 9.0, 40.0, 5.0
# Only the loudest bursts of on-off keying are searched, in blocks of so many symbols.
_PULSE_BLOCK_SYMBOLS, _PULSE_BLOCKS = 128, 10
# A word of fewer symbols may be a fixed field of a look-alike, so it must recur, and the others' words are tried too.
_SHORT_WORD = 16
# An eye may seem open by chance at one of several rates, so it must be more open than at a rate that was measured.
_SUGGESTED_MISS = 0.37
_LEAST_OFDM_SPREAD = 0.25


@dataclass(frozen=True)
class Proof:
    """`measurements` are the signal's, set right by what was found. Proofs of one `rank` are a tie."""

    form: Form
    evidence: str
    rank: float
    measurements: Measurements


@dataclass(frozen=True)
class Findings:
    """All that is needed of a signal's samples. `measurements` do not depend on the site's own kinds."""

    measurements: Measurements
    proofs: tuple[Proof, ...] = ()


def investigate(examination: Examination, catalogue: Catalogue) -> Findings:
    search = _Search(examination)
    proofs = search.proofs(catalogue.shipped)
    best = max(proofs, key=lambda proof: proof.rank, default=None)
    return Findings(
        best.measurements if best else search.at_known_rates(catalogue.shipped),
        (*proofs, *search.proofs(catalogue.own)),
    )


class _Search:
    def __init__(self, examination: Examination) -> None:
        self._exam, self._keyed = examination, examination.keyed
        self._channel_hz = self._keyed.rate_hz * self._keyed.passband
        self._softs: dict[tuple[str, float, float], Soft] = {}

    def proofs(self, forms: Sequence[Form]) -> list[Proof]:
        exam = self._exam
        if not forms or (exam.plain and exam.plain.content) or (not exam.plain and exam.is_blip):
            return []
        is_ofdm_first = not exam.plain and exam.is_noise_like
        if is_ofdm_first and (proofs := self._by_prefix(forms)):
            return proofs
        return self._by_words(forms) or ([] if is_ofdm_first or self._is_clear else self._by_prefix(forms))

    def at_known_rates(self, forms: Sequence[Form]) -> Measurements:
        """A short packet has too faint a line to give its rate away, but its eye opens at the right one."""
        exam, found = self._exam, self._exam.measurements
        if found.family or exam.is_blip or exam.is_amplitude_modulated or exam.baseband.spread > 0.5:
            return found
        likely = [f for f in forms if f.family == "fsk" and not f.words and f.may_be_as_wide(exam.band.width_hz)]
        for rate_hz in sorted({low for form in likely for low, high in form.rates_hz.spans if low == high}):
            if (reading := exam.reading_at(rate_hz)) and reading.miss < _SUGGESTED_MISS:
                return exam.with_bursts(reading.measurements)
        return found

    @cached_property
    def _is_clear(self) -> bool:
        """The blind measurements leave no room for another rate."""
        exam, found = self._exam, self._exam.measurements
        if exam.plain:
            # Pulses of about one sample are too blurred to time.
            return not found.symbol_rate_hz or self._channel_hz > 8 * found.symbol_rate_hz
        return found.family in ("chirp", "fm", "am") or bool(exam.reading and exam.reading.is_clear)

    def _by_words(self, forms: Sequence[Form]) -> list[Proof]:
        found = self._exam.measurements
        family = found.family if self._exam.plain else None
        likely = [form for form in forms if (not family or form.family == family) and self._may_have_words(form)]
        proofs = []
        for form in sorted(
            likely, key=lambda form: (not form.has_rate(found.symbol_rate_hz), form.family != found.family)
        ):
            proofs += [proof for rate_hz in self._rates_hz(form) if (proof := self._find_words(form, rate_hz))]
            if proofs and proofs[-1].rank > _BEYOND_DOUBT and proofs[-1].form.words[0].values.shape[1] >= _SHORT_WORD:
                break
        return proofs

    def _may_have_words(self, form: Form) -> bool:
        found, recipe = self._exam.measurements, form.recipe
        if not (recipe.sync or recipe.alphabet) or not form.rates_hz:
            return False
        if form.has_audio_data:
            audio = form.may_be_as_wide(found.bandwidth_hz or 0) and not self._is_keyed and self._exam.audio
            return bool(audio and audio.carrier == form.family and form.words)
        if form.has_rate(found.symbol_rate_hz):
            is_right = not self._is_clear or not found.levels or is_near(recipe.levels, found.levels, 0)
            return bool(form.words) and (is_right or not recipe.levels or bool(recipe.sync_levels))
        # Spreading words leave strong lines at other rates than their chips'.
        is_spread = bool(recipe.alphabet) and form.family == found.family == "psk"
        if (
            (self._is_clear and not is_spread)
            or not recipe.bandwidth_hz
            or self._keyed.rate_hz < 0.95 * form.rates_hz.low
        ):
            return False
        if form.family == "ook":
            return form.may_be_as_wide(self._channel_hz / 1.5, 2) and bool(form.words)
        if self._exam.is_amplitude_modulated:
            return False
        return form.may_be_as_wide(found.bandwidth_hz or 0) and bool(form.words)

    @property
    def _is_keyed(self) -> bool:
        return bool(self._exam.plain or (self._exam.reading and self._exam.reading.is_clear))

    def _rates_hz(self, form: Form) -> list[float]:
        measured = self._exam.measurements.symbol_rate_hz
        if measured and form.has_rate(measured):
            return list(dict.fromkeys([form.rates_hz.nearest(measured), *[measured] * (form.rate_tolerance > 0.1)]))
        return [(low + high) / 2 for low, high in form.rates_hz.spans[:4]]

    def _find_words(self, form: Form, rate_hz: float) -> Proof | None:
        recipe, found = form.recipe, self._exam.measurements
        deviations = recipe.audio_deviation_hz if form.has_audio_data else recipe.deviation_hz
        swings = (deviations.low, deviations.high) if deviations else None
        is_paired = "manchester" in recipe.line_code and not (recipe.bits and recipe.bits.low < 48)
        soft = self._soft(form, rate_hz)
        for words in sorted(form.words, key=lambda each: each.is_alphabet):
            seen = soft.find(words, swings, is_paired)
            needed = _PROVEN - _AGREEING_RATE * form.has_rate(found.symbol_rate_hz)
            if words.is_alphabet or words.values.shape[1] < _SHORT_WORD:
                needed = _PROVEN * (3 if words.is_alphabet else 1.6)
            if seen and seen.surprise > needed:
                what = "spreading words" if words.is_alphabet else "sync word"
                evidence = f"its {what}, {'once' if seen.count == 1 else f'{seen.count} times'}"
                rank = seen.surprise * (1 if form.family == found.family else 0.8)
                return Proof(form, evidence, rank, self._keyed_measurements(form, rate_hz, seen))
        return None

    def _soft(self, form: Form, rate_hz: float) -> Soft:
        key = (form.family, rate_hz, float(form.recipe.audio_carrier_hz))
        if key not in self._softs:
            self._softs[key] = Soft(
                self._baseband(form, rate_hz), "fsk" if form.has_audio_data else form.family, rate_hz
            )
        return self._softs[key]

    def _baseband(self, form: Form, rate_hz: float) -> Baseband:
        exam, recipe = self._exam, form.recipe
        if form.has_audio_data and exam.audio:
            tones = Band(float(recipe.audio_carrier_hz), 2 * recipe.audio_deviation_hz.high + 0.6 * rate_hz, 30)
            return to_baseband(exam.audio.samples.astype(np.complex64), exam.audio.rate_hz, tones)
        if form.family == "ook":
            size = max(int(_PULSE_BLOCK_SYMBOLS * self._keyed.rate_hz / rate_hz), 1)
            iq = loudest_parts(self._keyed.iq, size, _PULSE_BLOCKS)
            width_hz = max(1.2 * rate_hz, min(self._keyed.spectrum.width * self._keyed.rate_hz, 4 * rate_hz))
            return to_baseband(iq, self._keyed.rate_hz, Band(0, width_hz, 1e3))
        return exam.steadied_for(rate_hz) if form.family == "fsk" else exam.baseband

    def _keyed_measurements(self, form: Form, rate_hz: float, seen: Sightings) -> Measurements:
        found, levels = self._exam.measurements, form.recipe.levels
        is_agreed = found.family == form.family and form.has_rate(found.symbol_rate_hz)
        if is_agreed and (not found.levels or not levels or is_near(levels, found.levels, 0)):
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

    def _by_prefix(self, forms: Sequence[Form]) -> list[Proof]:
        if self._exam.plain or self._exam.baseband.spread < _LEAST_OFDM_SPREAD or self._exam.is_amplitude_modulated:
            return []
        likely = [form for form in forms if form.family == "ofdm" and self._may_be_ofdm(form)]
        found = [(form, prefix) for form in likely for prefix in self._prefixes(form)]
        # Pilots on every second subcarrier repeat after half a symbol.
        found = [(f, p) for f, p in found if not any(1.9 < p.spacing_hz / other.spacing_hz < 2.1 for _, other in found)]
        if not found:
            return list(self._lone_sync_blocks(likely))
        best = max((prefix for _, prefix in found), key=lambda prefix: prefix.surprise)
        rivals = [(form, prefix) for form, prefix in found if abs(prefix.spacing_hz / best.spacing_hz - 1) < 0.01]
        standard, why = self._standard(best) if len({f.recipe.cell for f, _ in rivals} - {()}) > 1 else ("", "")
        proofs = [self._ofdm_proof(form, prefix) for form, prefix in rivals]
        return [
            replace(each, evidence=f"{each.evidence}, and {why}", rank=each.rank + 1)
            if standard in each.form.recipe.cell
            else each
            for each in proofs
        ]

    def _may_be_ofdm(self, form: Form) -> bool:
        """A receiver may hold only a slice of the signal, and a lightly loaded one may use only a few subcarriers."""
        widths, spacings = form.recipe.bandwidth_hz, form.recipe.subcarrier_spacing_hz
        is_fitted = self._channel_hz > FITTED_CHANNEL_HZ
        if not spacings or form.may_be_as_wide(self._exam.band.width_hz):
            return bool(spacings)
        is_slice = self._keyed.passband >= 1 and 60 * spacings.low < self._channel_hz < widths.high
        return is_fitted and (is_slice or form.may_be_as_wide(self._channel_hz / 1.5))

    def _prefixes(self, form: Form) -> Iterator[Prefix]:
        spacings, guards = form.recipe.subcarrier_spacing_hz, form.recipe.guard_share
        shares = [low for low, high in guards.spans if low == high]
        for low, high in spacings.spans:
            if low == high and shares:
                yield from filter(None, [self._exam.repeats.named_prefix(low, shares)])
            elif (blind := self._exam.ofdm) and is_near(spacings, blind.subcarrier_spacing_hz, 2 * CLOCK_TOLERANCE):
                yield Prefix(blind.subcarrier_spacing_hz or low, blind.guard_share, _PROVEN)

    def _ofdm_proof(self, form: Form, prefix: Prefix) -> Proof:
        evidence = f"a cyclic prefix for subcarriers {format_hz(prefix.spacing_hz, 4)} apart"
        return Proof(form, evidence, _PROVEN, self._exam.with_bursts(ofdm_measurements(prefix, self._exam.band)))

    def _standard(self, prefix: Prefix) -> tuple[str, str]:
        repeats = self._exam.repeats
        if has_lte_pilots(repeats, prefix.spacing_hz):
            return "lte", "pilots on every third subcarrier"
        grid = Grid(repeats, prefix.spacing_hz, prefix)
        for standard in ("lte", "nr"):
            if grid.has_sync(standard):
                return standard, "its primary synchronisation signal"
        if has_nr_pilots(repeats, prefix.spacing_hz):
            return "nr", "pilots on every second subcarrier"
        return ("nr", "neither the pilots nor the sync signal of LTE") if grid.would_show_lte else ("", "")

    def _lone_sync_blocks(self, forms: list[Form]) -> Iterator[Proof]:
        """An idle NR cell sends four symbols now and then, which are too few to show their prefix."""
        for form in forms:
            spacing_hz, repeats = float(form.recipe.subcarrier_spacing_hz), self._exam.repeats
            is_room = repeats.rate_hz > 130 * spacing_hz and len(repeats.iq) > 2 * repeats.rate_hz / spacing_hz
            if "nr" in form.recipe.cell and is_room and Grid(repeats, spacing_hz, None).has_sync("nr"):
                proof = self._ofdm_proof(form, Prefix(spacing_hz, None, _PROVEN))
                yield replace(proof, evidence="its primary synchronisation signal")
                return
