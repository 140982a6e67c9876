"""The encoder: computed views of each cutout, through two small networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from llmaug_edge.bits.slicer import NEVER_KEYED, read_packet
from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import Findings, investigate
from llmaug_edge.catalogue.recognition import recognise
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.core.packet import Packet
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.frames import split_frames
from llmaug_edge.encoder.kinds import EMBEDDING_SIZE, KIND_SIZE, add_kind
from llmaug_edge.encoder.network import Network, embed_frames
from llmaug_edge.encoder.version import WEIGHTS
from llmaug_edge.encoder.views import compute_views
from llmaug_edge.measure.examination import Examination

# From the number of a cutout, and its examination.
Investigator = Callable[[int, Examination], Findings]


@dataclass(frozen=True)
class Encoded:
    """Unit-length float32 rows, and each signal's built-in modulation family, packet and findings."""

    embeddings: np.ndarray
    families: list[str]
    packets: list[Packet | None]
    findings: list[Findings | None]


@cache
def _network(name: str) -> Network:
    return Network(WEIGHTS / f"{name}.onnx")


def _by_shipped_kinds(_: int, examination: Examination) -> Findings:
    return investigate(examination, catalogue_with(()))


def encode(cutouts: Sequence[Cutout], findings_of: Investigator = _by_shipped_kinds) -> Encoded:
    """A dataset frame has no rate and so no timing: it fills only the leading, modulation part of its row."""
    count = len(cutouts)
    encoded = Encoded(np.zeros((count, EMBEDDING_SIZE), np.float32), [""] * count, [None] * count, [None] * count)
    if untimed := {index: cutout for index, cutout in enumerate(cutouts) if not cutout.rate_hz}:
        _add_frames(encoded, untimed)
    if timed := {index: cutout for index, cutout in enumerate(cutouts) if cutout.rate_hz}:
        _add_signals(encoded, timed, findings_of)
    return encoded


def _add_frames(encoded: Encoded, cutouts: dict[int, Cutout]) -> None:
    network = _network("frames")
    modulation, probabilities = embed_frames(network, [split_frames(cutout.iq) for cutout in cutouts.values()])
    encoded.embeddings[list(cutouts), : modulation.shape[1]] = unit_rows(modulation)
    for index, likeliest in zip(cutouts, probabilities.argmax(axis=1).tolist(), strict=True):
        encoded.families[index] = network.families[likeliest]


def _add_signals(encoded: Encoded, cutouts: dict[int, Cutout], findings_of: Investigator) -> None:
    network, examined, views = _network("signals"), [], []
    for index, cutout in cutouts.items():
        examination = Examination(cutout)
        findings = findings_of(index, examination)
        examined.append((examination.keyed, findings))
        views.append(compute_views(examination.keyed, findings.measurements))
    encoded.embeddings[list(cutouts), :-KIND_SIZE], probabilities = network(
        timing=np.stack([view.timing for view in views]),
        summary=np.stack([view.summary for view in views]),
        modulation=embed_frames(_network("frames"), [view.frames for view in views])[0],
        signature=np.stack([view.signature for view in views]),
    )
    for index, (keyed, findings), likeliest in zip(cutouts, examined, probabilities.argmax(axis=1), strict=True):
        family = findings.measurements.family or network.families[likeliest]
        packet = None if family in NEVER_KEYED else read_packet(keyed)
        encoded.families[index], encoded.packets[index], encoded.findings[index] = family, packet, findings
        # Only shipped kinds count, since an embedding must not depend on the site. Those that are given by their
        # pulse widths are a chip that many models of device share.
        match = recognise(findings, catalogue_with(()), family, packet).match
        if match and not match.form.recipe.short_us:
            add_kind(encoded.embeddings[index], match.form.recipe.name)
