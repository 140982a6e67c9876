"""Choose the OFDM forms that a signal might be, and look for the cyclic prefix of each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from llmaug_edge.catalogue.cells import Grid, has_lte_pilots, has_nr_pilots
from llmaug_edge.catalogue.forms import Form, is_near
from llmaug_edge.catalogue.proof import PROVEN, Proof
from llmaug_edge.core.units import format_hz
from llmaug_edge.measure.baseband import FITTED_CHANNEL_HZ
from llmaug_edge.measure.examination import Examination, ofdm_measurements
from llmaug_edge.measure.ofdm import CLOCK_TOLERANCE, Prefix

# Even a receiver that clips leaves the envelope of OFDM this uneven.
_LEAST_SPREAD = 0.25
# A few sparks fill the band too, and may echo at any lag.
_LEAST_SLICE_SYMBOLS = 20


class PrefixSearch:
    def __init__(self, examination: Examination) -> None:
        self._exam = examination

    def proofs(self, forms: Sequence[Form]) -> list[Proof]:
        if self._exam.baseband.spread < _LEAST_SPREAD or self._exam.is_amplitude_modulated:
            return []
        likely = [form for form in forms if self._may_be_ofdm(form)]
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
        is_fitted = self._exam.channel_hz > FITTED_CHANNEL_HZ
        if not spacings or form.may_be_as_wide(self._exam.band.width_hz):
            return bool(spacings)
        is_slice = self._exam.keyed.passband >= 1 and 60 * spacings.low < self._exam.channel_hz < widths.high
        is_slice = is_slice and self._exam.baseband.on_s * spacings.low > _LEAST_SLICE_SYMBOLS
        return is_fitted and (is_slice or form.may_be_as_wide(self._exam.channel_hz / 1.5))

    def _prefixes(self, form: Form) -> Iterator[Prefix]:
        spacings, guards = form.recipe.subcarrier_spacing_hz, form.recipe.guard_share
        shares = [low for low, high in guards.spans if low == high]
        for low, high in spacings.spans:
            if low == high and shares:
                yield from filter(None, [self._exam.repeats.named_prefix(low, shares)])
            elif (blind := self._exam.ofdm) and is_near(spacings, blind.subcarrier_spacing_hz, 2 * CLOCK_TOLERANCE):
                yield Prefix(blind.subcarrier_spacing_hz or low, blind.guard_share, PROVEN)

    def _ofdm_proof(self, form: Form, prefix: Prefix) -> Proof:
        evidence = f"a cyclic prefix for subcarriers {format_hz(prefix.spacing_hz, 4)} apart"
        return Proof(form, evidence, PROVEN, self._exam.with_bursts(ofdm_measurements(prefix, self._exam.band)))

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
                proof = self._ofdm_proof(form, Prefix(spacing_hz, None, PROVEN))
                yield replace(proof, evidence="its primary synchronisation signal")
                return
