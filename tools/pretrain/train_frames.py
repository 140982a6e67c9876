"""Train the frame network to name a frame's modulation and to match frames of one emitter."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from llmaug_edge.encoder.frames import FRAME_SAMPLES, canonical_frames
from llmaug_edge.synth.waveforms import KINDS
from tools.pretrain.fit import export, fast_precision, fit, pair_loss
from tools.pretrain.frame_data import FRAMES_PER_EMITTER, KIND_NAMES, impair, make_pool
from tools.pretrain.frame_net import FrameNet

PAIRS_PER_BATCH = 128


def train_frames(emitter_count: int, steps: int, work: Path, weights: Path) -> None:
    rng = np.random.default_rng(1)
    torch.manual_seed(1)
    pool, kinds = make_pool(emitter_count, rng)
    net = FrameNet(len(KINDS)).to(memory_format=torch.channels_last)

    def batch_loss() -> torch.Tensor:
        emitters = np.tile(rng.integers(emitter_count, size=PAIRS_PER_BATCH), 2)
        frames = impair(pool[emitters, rng.integers(FRAMES_PER_EMITTER, size=len(emitters))], rng)
        with fast_precision():
            embedding, logits = net(torch.from_numpy(canonical_frames(frames)))
        naming = functional.cross_entropy(logits, torch.from_numpy(kinds[emitters]))
        first, second = embedding.chunk(2)
        return naming + 0.15 * pair_loss(first @ second.T, temperature=0.1)

    fit(net, batch_loss, steps, work / "frames.pt", peak_rate=4e-3)
    families = [KINDS[kind][0] for kind in KIND_NAMES]
    export(net, {"frames": torch.zeros(4, 3, FRAME_SAMPLES)}, families, weights / "frames.onnx")
