"""Train the signal network to tell random emitters apart, near relatives included."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from llmaug_edge.encoder.frames import FRAME_SAMPLES, MAX_FRAMES
from llmaug_edge.encoder.network import Network, embed_frames
from llmaug_edge.encoder.timing import TIME_STEPS, TIMING_CHANNELS
from llmaug_edge.encoder.views import SUMMARY_SIZE, compute_views
from llmaug_edge.measure.keying import demodulate
from tools.pretrain.fit import export, fast_precision, fit, pair_loss
from tools.pretrain.signal_data import CLASSES_PER_CLAN, FAMILIES, random_clan
from tools.pretrain.signal_net import SignalNet

TAKES_PER_CLASS = 3
CLANS_PER_SHARD = 500
CLANS_PER_BATCH = 32
# Two takes of one class are pushed above this similarity, and takes of different classes below it.
_SAME_CLASS_COSINE = 0.75

_RECORD = np.dtype(
    [
        ("timing", np.float16, (TIMING_CHANNELS, TIME_STEPS)),
        ("summary", np.float32, SUMMARY_SIZE),
        ("frames", np.complex64, (MAX_FRAMES, FRAME_SAMPLES)),
        ("family", np.int64),
    ]
)


def make_shard(number: int, clan_count: int, work: Path) -> Path:
    """Record clans as (clan, class, take), unless an earlier run did."""
    path = work / f"signals-{number}.npy"
    if path.exists():
        return path
    rng = np.random.default_rng([2, number])
    shard = np.zeros((clan_count, CLASSES_PER_CLAN, TAKES_PER_CLASS), _RECORD)
    for index in trange(clan_count, desc=path.stem, mininterval=60):
        while not _record_clan(shard[index], rng):
            pass
    np.save(work / "shard.npy", shard)
    return (work / "shard.npy").replace(path)


def _record_clan(records: np.ndarray, rng: np.random.Generator) -> bool:
    for takes, emitter in zip(records, random_clan(rng), strict=True):
        for take in range(TAKES_PER_CLASS):
            cutout = emitter.record(rng) or emitter.record(rng)
            if cutout is None or cutout.rate_hz is None:
                return False
            views = compute_views(demodulate(cutout))
            frames = np.resize(views.frames, (MAX_FRAMES, FRAME_SAMPLES))
            takes[take] = (views.timing, views.summary, frames, FAMILIES.index(emitter.family))
    return True


def _threshold_loss(first: Tensor, second: Tensor) -> Tensor:
    margins = 14 * (first @ second.T - _SAME_CLASS_COSINE)
    rivals = (margins - 1e3 * torch.eye(len(first))).amax(1)
    return (functional.softplus(-margins.diagonal()) + functional.softplus(rivals)).mean()


def train_signals(clan_count: int, steps: int, work: Path, weights: Path) -> None:
    frame_network, columns = Network(weights / "frames.onnx"), []
    for number, first in enumerate(range(0, clan_count, CLANS_PER_SHARD)):
        shard = np.load(make_shard(number, min(clan_count - first, CLANS_PER_SHARD), work))
        modulation, _ = embed_frames(frame_network, list(shard["frames"].reshape(-1, MAX_FRAMES, FRAME_SAMPLES)))
        modulation = modulation.reshape(*shard.shape, -1)
        columns.append([shard["timing"].copy(), shard["summary"].copy(), modulation, shard["family"].copy()])
    timing, summary, modulation, family = (np.concatenate(column) for column in zip(*columns, strict=True))
    rng = np.random.default_rng(3)
    torch.manual_seed(3)
    net = SignalNet(len(FAMILIES)).to(memory_format=torch.channels_last)

    def batch_loss() -> Tensor:
        clans = rng.choice(len(family), CLANS_PER_BATCH, replace=False).repeat(CLASSES_PER_CLAN)
        classes = np.arange(len(clans)) % CLASSES_PER_CLAN
        takes = rng.random((TAKES_PER_CLASS, len(clans))).argsort(axis=0)[:2].ravel()
        rows = np.tile(clans, 2), np.tile(classes, 2), takes
        inputs = [torch.from_numpy(array[rows]).float() for array in (timing, summary, modulation)]
        with fast_precision():
            # Jitter keeps it from leaning on details that only synthetic signals have.
            embedding, logits = net(inputs[0], inputs[1] + 0.1 * torch.randn_like(inputs[1]), inputs[2])
        naming = functional.cross_entropy(logits, torch.from_numpy(family[rows]))
        first, second = embedding.chunk(2)
        return pair_loss(first, second, temperature=0.06) + 0.3 * _threshold_loss(first, second) + 0.4 * naming

    fit(net, batch_loss, steps, work / "signals.pt")
    names, arrays = ("timing", "summary", "modulation"), (timing, summary, modulation)
    example = {name: torch.from_numpy(array[0, 0]).float() for name, array in zip(names, arrays, strict=True)}
    export(net, example, FAMILIES, weights / "signals.onnx")
