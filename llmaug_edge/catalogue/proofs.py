"""Search a signal for what each likely form would have in it: sync words, a cyclic prefix or a pilot tone.

Knowing what to look for finds it in noise that hides the signal's rate from a blind measurement.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from llmaug_edge.catalogue.forms import Catalogue, Form, Forms
from llmaug_edge.catalogue.prefix_search import PrefixSearch
from llmaug_edge.catalogue.proof import PROVEN, Proof
from llmaug_edge.catalogue.word_search import WordSearch
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.units import format_hz
from llmaug_edge.measure.audio import steady_tone_near
from llmaug_edge.measure.examination import Examination

# An eye may seem open by chance at one of several rates, so it must be more open than at a rate that was measured.
_SUGGESTED_MISS = 0.38


@dataclass(frozen=True)
class Findings:
    """All that is needed of a signal's samples. `measurements` do not depend on the site's own kinds."""

    measurements: Measurements
    proofs: tuple[Proof, ...] = ()


def investigate(examination: Examination, catalogue: Catalogue) -> Findings:
    proofs = _proofs(examination, catalogue.shipped)
    best = max(proofs, key=lambda proof: proof.rank, default=None)
    measurements = best.measurements if best else _at_known_rates(examination, catalogue.shipped.every)
    return Findings(measurements, (*proofs, *_proofs(examination, catalogue.own)))


def _proofs(exam: Examination, forms: Forms) -> list[Proof]:
    """Each search is made where it is likeliest to end the work."""
    if not forms.every or (exam.plain and (exam.plain.content or not exam.plain.family)):
        return []
    words, prefixes = WordSearch(exam), PrefixSearch(exam)
    proofs = words.in_short_pulses(forms.with_words_by_family.get("ook", ()))
    if proofs or (not exam.plain and exam.is_blip):
        return proofs
    if exam.plain:
        return words.in_symbols(forms.with_words_by_family.get(exam.plain.family or "", ()))
    if exam.is_noise_like and (proofs := prefixes.proofs(forms.with_prefixes)):
        return proofs
    if exam.is_scrap:
        return []
    if proofs := list(_by_pilot(exam, forms.with_pilots)) or words.in_symbols(forms.with_words):
        return proofs
    return [] if exam.is_noise_like or exam.is_settled else prefixes.proofs(forms.with_prefixes)


def _by_pilot(exam: Examination, forms: Sequence[Form]) -> Iterator[Proof]:
    for form in forms:
        is_likely = form.may_be_as_wide(exam.band.width_hz) and not exam.is_amplitude_modulated
        if is_likely and (tone_hz := steady_tone_near(exam.baseband, float(form.recipe.pilot_hz))):
            found = Measurements("fm", exam.band.width_hz, tones_hz=(tone_hz,), carrier="fm")
            yield Proof(form, f"its pilot tone of {format_hz(tone_hz, 4)}", PROVEN, found)


def _at_known_rates(exam: Examination, forms: Sequence[Form]) -> Measurements:
    """A short packet has too faint a line to give its rate away, but its eye opens at the right one."""
    found = exam.measurements
    if found.family or exam.plain or exam.is_blip or exam.is_amplitude_modulated or exam.baseband.spread > 0.55:
        return found
    likely = [form for form in forms if form.family == "fsk" and form.may_be_as_wide(exam.band.width_hz)]
    for rate_hz in sorted(
        {low for form in likely if not form.needs_words for low, high in form.rates_hz.spans if low == high}
    ):
        if (reading := exam.reading_at(rate_hz)) and reading.miss < _SUGGESTED_MISS:
            return exam.with_bursts(reading.measurements)
    return found
