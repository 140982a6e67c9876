"""Encode dataset frames. They have no rate and so no timing, and need none of the measurements."""

import numpy as np

from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.encoder.frames import FRAME_SAMPLES, split_frames
from llmaug_edge.encoder.kinds import EMBEDDING_SIZE
from llmaug_edge.encoder.network import embed_frames, shipped_network


def encode_untimed(iq: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The embedding and the family of each row of samples. Only an embedding's leading, modulation part is filled."""
    network, frames = shipped_network("frames"), split_frames(iq)
    modulation, probabilities = embed_frames(network, frames.reshape(-1, FRAME_SAMPLES), [frames.shape[1]] * len(iq))
    embeddings = np.zeros((len(iq), EMBEDDING_SIZE), np.float32)
    embeddings[:, : modulation.shape[1]] = unit_rows(modulation)
    return embeddings, [network.families[index] for index in probabilities.argmax(axis=1).tolist()]
