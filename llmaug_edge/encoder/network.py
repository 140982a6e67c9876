"""Run a pretrained network in ONNX Runtime, in batches."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from llmaug_edge.encoder.frames import canonical_frames
from llmaug_edge.encoder.version import WEIGHTS

# Larger batches no longer fit the processor's cache.
_BATCH_ROWS = 256
type Inputs = dict[str, np.ndarray]


class Network:
    def __init__(self, path: Path) -> None:
        import onnxruntime  # A process that only names embeddings never needs it.

        options = onnxruntime.SessionOptions()
        # The pipeline spreads work over the cores itself.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        classes = self._session.get_modelmeta().custom_metadata_map["classes"].split(",")
        self.families: list[str] = sorted(set(classes))
        self._membership = (np.array(classes)[:, None] == self.families).astype(np.float32)

    def __call__(self, **inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Embeddings, and the probability of each of `families`."""
        return self.run(inputs, lambda batch: batch)

    def run(self, inputs: Inputs, prepare: Callable[[Inputs], Inputs]) -> tuple[np.ndarray, np.ndarray]:
        """The same, with each batch put through `prepare` while it is in the cache."""
        batches = [
            self._session.run(None, prepare({name: rows[first : first + _BATCH_ROWS] for name, rows in inputs.items()}))
            for first in range(0, len(next(iter(inputs.values()))), _BATCH_ROWS)
        ]
        embeddings, logits = (np.concatenate(parts) for parts in zip(*batches, strict=True))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return embeddings, odds @ self._membership / odds.sum(axis=1, keepdims=True)


@cache
def shipped_network(name: str) -> Network:
    return Network(WEIGHTS / f"{name}.onnx")


def embed_frames(network: Network, frames: np.ndarray, sizes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The mean embedding and mean family probabilities of each group. `sizes` counts the frames in each."""
    embeddings, probabilities = network.run(
        {"frames": frames}, lambda batch: {"frames": canonical_frames(batch["frames"])}
    )
    if len(frames) == len(sizes):
        return embeddings, probabilities
    firsts, weights = np.cumsum(sizes) - sizes, 1 / np.array(sizes, np.float32)[:, None]
    return np.add.reduceat(embeddings, firsts) * weights, np.add.reduceat(probabilities, firsts) * weights
