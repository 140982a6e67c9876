"""Name a signal's kind. No kind is better than a wrong one, so a tie that frequency cannot break gives none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from llmaug_edge.catalogue.checks import checks
from llmaug_edge.catalogue.forms import Catalogue, Form, is_near
from llmaug_edge.catalogue.proof import Proof
from llmaug_edge.catalogue.proofs import Findings
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.packet import Packet


@dataclass(frozen=True)
class Match:
    """A form that the signal fits: by a proof, or else by meeting every check."""

    form: Form
    proof: Proof | None


@dataclass(frozen=True)
class Verdict:
    """`measurements` have the family that is reported. `tied` are the matches that could not be told apart."""

    measurements: Measurements
    match: Match | None = None
    tied: tuple[Match, ...] = ()
    by_frequency: bool = False

    @property
    def kind(self) -> str | None:
        return self.match.form.recipe.name if self.match else None


def recognise(
    findings: Findings,
    catalogue: Catalogue,
    guess: str | None = None,
    packet: Packet | None = None,
    freq_hz: float | None = None,
) -> Verdict:
    """`guess` is the network's family, which counts only where the measurements prove none."""
    found = _completed(findings.measurements, guess, packet)
    matches = list(_matches(findings, catalogue, found, packet))
    if not matches:
        return Verdict(found)
    ranks = [_rank(match, catalogue) for match in matches]
    best = [match for match, rank in zip(matches, ranks, strict=True) if rank == max(ranks)]
    if _are_one_kind(best):
        return Verdict(_measurements_of(best[0], found), best[0])
    placed = [match for match in best if is_near(match.form.recipe.freq_hz, freq_hz, 0)]
    if _are_one_kind(placed):
        return Verdict(_measurements_of(placed[0], found), placed[0], tuple(best), by_frequency=True)
    return Verdict(found, None, tuple(best))


def _completed(found: Measurements, guess: str | None, packet: Packet | None) -> Measurements:
    """Bits that repeat, or that were read cleanly, prove a family and a rate too."""
    if packet and packet.is_firm and found.family in (None, packet.family) and not found.symbol_rate_hz:
        deviation_hz = packet.tone_spacing_hz / 2 or None
        rate_hz = 1 / packet.coding.unit_s
        return replace(found, family=packet.family, symbol_rate_hz=rate_hz, levels=2, deviation_hz=deviation_hz)
    return found if found.family else replace(found, family=guess)


def _matches(findings: Findings, catalogue: Catalogue, found: Measurements, packet: Packet | None) -> Iterator[Match]:
    yield from (Match(proof.form, proof) for proof in findings.proofs if proof.form in catalogue.in_use)
    # A pilot says that the carrier is FM or AM, whatever its audio is like.
    for form in catalogue.by_family.get(found.carrier or found.family or "", ()):
        if not form.needs_words and all(check.is_met for check in checks(form, found, packet)):
            yield Match(form, None)


def _rank(match: Match, catalogue: Catalogue) -> tuple[bool, bool, float]:
    """A user's own kind is the more particular, where both rest on the same sort of evidence."""
    return match.proof is not None, match.form in catalogue.own.every, match.proof.rank if match.proof else 0


def _are_one_kind(matches: list[Match]) -> bool:
    return len({match.form.recipe.name for match in matches}) == 1


def _measurements_of(match: Match, found: Measurements) -> Measurements:
    return match.proof.measurements if match.proof else replace(found, family=match.form.family)
