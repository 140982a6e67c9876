"""The encoder: computed views of each cutout, through two small networks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.bits.slicer import NEVER_KEYED, read_packet
from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import Findings, investigate
from llmaug_edge.catalogue.recognition import recognise
from llmaug_edge.core.packet import Packet
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.kinds import EMBEDDING_SIZE, KIND_SIZE, add_kind
from llmaug_edge.encoder.network import embed_frames, shipped_network
from llmaug_edge.encoder.untimed import encode_untimed
from llmaug_edge.encoder.views import compute_views
from llmaug_edge.measure.examination import Examination

# From the number of a cutout, and its examination.
type Investigator = Callable[[int, Examination], Findings]


@dataclass(frozen=True)
class Encoded:
    """Unit-length float32 rows, and each signal's built-in modulation family, packet and findings."""

    embeddings: np.ndarray
    families: list[str]
    packets: list[Packet | None]
    findings: list[Findings | None]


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
    by_length = defaultdict(list)
    for index, cutout in cutouts.items():
        by_length[len(cutout.iq)].append(index)
    for indices in by_length.values():
        encoded.embeddings[indices], families = encode_untimed(np.array([cutouts[index].iq for index in indices]))
        for index, family in zip(indices, families, strict=True):
            encoded.families[index] = family


def _add_signals(encoded: Encoded, cutouts: dict[int, Cutout], findings_of: Investigator) -> None:
    network, examined, views = shipped_network("signals"), [], []
    for index, cutout in cutouts.items():
        examination = Examination(cutout)
        findings = findings_of(index, examination)
        examined.append((examination.keyed, findings))
        views.append(compute_views(examination.keyed, findings.measurements))
    frames = [view.frames for view in views]
    modulation, _ = embed_frames(shipped_network("frames"), np.concatenate(frames), [len(each) for each in frames])
    encoded.embeddings[list(cutouts), :-KIND_SIZE], probabilities = network(
        timing=np.stack([view.timing for view in views]),
        summary=np.stack([view.summary for view in views]),
        modulation=modulation,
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
