"""What can be told of a signal without a site. In a replay, the workers do this."""

from collections.abc import Sequence

from llmaug_edge.core.events import Signal
from llmaug_edge.encoder.encoder import encode


def analyse(signals: Sequence[Signal]) -> None:
    """Fill in each signal's embedding and modulation."""
    encoded = encode([signal.cutout for signal in signals])
    for signal, embedding, family in zip(signals, encoded.embeddings, encoded.families, strict=True):
        signal.embedding, signal.modulation = embedding, family
