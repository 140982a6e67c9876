"""What can be told of a signal without a site. In a replay, the workers do this."""

from collections.abc import Sequence

from llmaug_edge.core.events import Signal
from llmaug_edge.encoder.encoder import encode


def analyse(signals: Sequence[Signal]) -> None:
    """Fill in each signal's embedding, modulation and bits."""
    encoded = encode([signal.cutout for signal in signals])
    for signal, embedding, family in zip(signals, encoded.embeddings, encoded.families, strict=True):
        signal.embedding, signal.modulation = embedding, family
    for signal, packet in zip(signals, encoded.packets, strict=True):
        if packet:
            signal.packet, signal.line_code, signal.code = packet, packet.coding.line_code, packet.code
