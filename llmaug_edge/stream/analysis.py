"""What can be told of a signal without a site's model. In a replay, the workers do this."""

from collections.abc import Sequence

from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import Findings, investigate
from llmaug_edge.catalogue.recognition import Verdict, recognise
from llmaug_edge.core.events import Signal
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.measure.examination import Examination
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.stream.following import Follower


def analyse(
    signals: Sequence[Signal], own_kinds: tuple[Recipe, ...] = (), follower: Follower | None = None
) -> list[Verdict | None]:
    """Fill in each signal's embedding, modulation, bits, measurements and kind. A dataset frame has no verdict.

    With no `follower`, each is measured by itself.
    """

    def findings_of(index: int, examination: Examination) -> Findings:
        catalogue = catalogue_with(own_kinds)
        return (
            follower.findings(signals[index], examination, catalogue)
            if follower
            else investigate(examination, catalogue)
        )

    encoded = encode([signal.cutout for signal in signals], findings_of)
    for signal, embedding, family in zip(signals, encoded.embeddings, encoded.families, strict=True):
        signal.embedding, signal.modulation = embedding, family
    for signal, packet in zip(signals, encoded.packets, strict=True):
        if packet:
            signal.packet, signal.line_code, signal.code = packet, packet.coding.line_code, packet.code
    verdicts: list[Verdict | None] = []
    for signal, findings in zip(signals, encoded.findings, strict=True):
        freq_hz = signal.middle_hz if signal.centre_hz else None
        verdicts.append(
            recognise(findings, catalogue_with(own_kinds), signal.modulation, signal.packet, freq_hz)
            if findings
            else None
        )
        if verdict := verdicts[-1]:
            _take(signal, verdict)
    return verdicts


def _take(signal: Signal, verdict: Verdict) -> None:
    found = signal.measurements = verdict.measurements
    signal.kind, signal.modulation = verdict.kind, found.family or signal.modulation
    signal.symbol_rate_hz = found.symbol_rate_hz and float(f"{found.symbol_rate_hz:.6g}")
    signal.subcarrier_spacing_hz = found.subcarrier_spacing_hz and float(f"{found.subcarrier_spacing_hz:.6g}")
