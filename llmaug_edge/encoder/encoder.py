"""The encoder: computed views of each cutout, through two small networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from llmaug_edge.bits.slicer import NEVER_KEYED, read_packet
from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import Findings, investigate
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.core.packet import Packet
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.frames import split_frames
from llmaug_edge.encoder.network import Network, embed_frames
from llmaug_edge.encoder.version import WEIGHTS
from llmaug_edge.encoder.views import compute_views
from llmaug_edge.measure.examination import Examination
from llmaug_edge.recipes.recipe import Recipe

EMBEDDING_SIZE = 496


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


def encode(cutouts: Sequence[Cutout], own_kinds: tuple[Recipe, ...] = ()) -> Encoded:
    """A dataset frame has no rate and so no timing: it fills only the leading, modulation part of its row."""
    embeddings = np.zeros((len(cutouts), EMBEDDING_SIZE), np.float32)
    families = np.empty(len(cutouts), object)
    if untimed := [index for index, cutout in enumerate(cutouts) if not cutout.rate_hz]:
        network = _network("frames")
        modulation, probabilities = embed_frames(network, [split_frames(cutouts[index].iq) for index in untimed])
        embeddings[untimed, : modulation.shape[1]] = unit_rows(modulation)
        families[untimed] = np.array(network.families, object)[probabilities.argmax(axis=1)]
    keyed, findings = {}, list[Findings | None]([None] * len(cutouts))
    for index, cutout in enumerate(cutouts):
        if cutout.rate_hz:
            examination = Examination(cutout)
            keyed[index], findings[index] = examination.keyed, investigate(examination, catalogue_with(own_kinds))
    if views := {index: compute_views(each) for index, each in keyed.items()}:
        network = _network("signals")
        embeddings[list(views)], probabilities = network(
            timing=np.stack([view.timing for view in views.values()]),
            summary=np.stack([view.summary for view in views.values()]),
            modulation=embed_frames(_network("frames"), [view.frames for view in views.values()])[0],
        )
        families[list(views)] = np.array(network.families, object)[probabilities.argmax(axis=1)]
    for index, found in enumerate(findings):
        families[index] = (found and found.measurements.family) or families[index]
    packets = [
        read_packet(keyed[index]) if index in keyed and family not in NEVER_KEYED else None
        for index, family in enumerate(families)
    ]
    return Encoded(embeddings, families.tolist(), packets, findings)


def warm_up() -> None:
    """Load the networks now, so that the first signal of a stream does not wait for them."""
    encode([Cutout(np.ones(256, np.complex64), rate_hz=1e5)])
