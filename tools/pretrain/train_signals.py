"""Train the signal network to tell random emitters apart, near relatives included."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from llmaug_edge.encoder.measured import FIGURE_COUNT
from llmaug_edge.encoder.network import Network
from llmaug_edge.encoder.timing import CLOCK_CHANNEL, PULSE_COUNT_CHANNEL, TIME_STEPS, TIMING_CHANNELS
from tools.pretrain.fit import export, fast_precision, fit, pair_loss
from tools.pretrain.signal_data import CLASSES_PER_CLAN, FAMILIES
from tools.pretrain.signal_net import SignalNet
from tools.pretrain.takes import TAKES_PER_CLASS, load_takes

CLANS_PER_BATCH = 32
INPUTS = ("timing", "summary", "modulation", "signature")
# Takes of different classes are pushed under the first cosine, and two of one class over it. Classes made from
# recipes must be learnt from one example, so theirs go over the second, which is within one example's reach.
_OTHER_CLASS_COSINE, _ONE_EXAMPLE_COSINE = 0.75, 0.88
# How often the measurements are withheld from both takes of a class, and from one.
_BOTH_UNMEASURED, _ONE_UNMEASURED = 0.15, 0.01
# Classes whose scales are closer than this, as a logarithm, may be one thing: with a clock, and with only a width.
_LIKE_CLOCK, _LIKE_WIDTH = 0.1, 0.8
_CLOCKLESS = [FAMILIES.index(family) for family in ("am", "fm", "ssb", "noise", "tone")]
_MOST_TURNED_STEPS, _PEAK_LEARNING_RATE = 12, 2e-3


def _are_alike(takes: np.ndarray) -> Tensor:
    """Which other classes are not to be pushed away."""
    family, levels, scale = takes["family"], takes["levels"], np.log(takes["scale_hz"])
    tolerance = np.where(np.isin(family, _CLOCKLESS), _LIKE_WIDTH, _LIKE_CLOCK)
    alike = (family[:, None] == family) & (levels[:, None] == levels) & (np.abs(scale[:, None] - scale) < tolerance)
    return torch.from_numpy(alike & ~np.eye(len(takes), dtype=bool))


def _threshold_loss(cosines: Tensor, wanted: Tensor) -> Tensor:
    rivals = (cosines - 1e3 * torch.eye(len(cosines))).amax(1)
    shortfalls = functional.softplus(14 * (wanted - cosines.diagonal()))
    return (shortfalls + functional.softplus(14 * (rivals - _OTHER_CLASS_COSINE))).mean()


def _turned(timing: Tensor, rng: np.random.Generator) -> Tensor:
    """Give each clan another clock and other pulse counts, so that the network cannot learn clans by heart."""
    clan_count = len(timing) // 2 // CLASSES_PER_CLAN
    turns = rng.integers(-_MOST_TURNED_STEPS, _MOST_TURNED_STEPS + 1, (clan_count, 1)).repeat(TIMING_CHANNELS, 1)
    turns[:, PULSE_COUNT_CHANNEL] = rng.permutation(turns[:, 0])
    steps = (np.tile(turns.repeat(CLASSES_PER_CLAN, 0), (2, 1))[:, :, None] + np.arange(TIME_STEPS)) % TIME_STEPS
    return timing.gather(2, torch.from_numpy(steps))


def _inputs(takes: np.ndarray, rng: np.random.Generator) -> list[Tensor]:
    """`takes` holds one take of each class, then another of each."""
    timing, summary, modulation, signature = (torch.from_numpy(takes[name].astype(np.float32)) for name in INPUTS)
    timing = _turned(timing, rng)
    withheld = np.tile(rng.random(len(takes) // 2) < _BOTH_UNMEASURED, 2) | (rng.random(len(takes)) < _ONE_UNMEASURED)
    timing[withheld, CLOCK_CHANNEL] = summary[withheld, -FIGURE_COUNT:] = signature[withheld] = 0
    # Jitter keeps it from leaning on details that only synthetic signals have.
    return [timing, summary + 0.12 * torch.randn_like(summary), modulation, signature]


def train_signals(clan_count: int, steps: int, work: Path, weights: Path, start: Path | None = None) -> None:
    """`start` is an exported signal network to go on from."""
    clans = load_takes(clan_count, Network(weights / "frames.onnx"), work)
    rng = np.random.default_rng(3)
    torch.manual_seed(3)
    net = SignalNet(len(FAMILIES))
    if start:
        net.start_from(start)
    net = net.to(memory_format=torch.channels_last)

    def batch_loss() -> Tensor:
        chosen = rng.permutation(len(clans))[:CLANS_PER_BATCH].repeat(CLASSES_PER_CLAN)
        classes = np.arange(len(chosen)) % CLASSES_PER_CLAN
        pairs = rng.random((TAKES_PER_CLASS, len(chosen))).argsort(axis=0)[:2].ravel()
        takes = clans[np.tile(chosen, 2), np.tile(classes, 2), pairs]
        with fast_precision():
            embedding, logits = net(*_inputs(takes, rng))
        naming = functional.cross_entropy(logits, torch.from_numpy(takes["family"].copy()))
        (first, second), own = embedding.chunk(2), takes[: len(chosen)]
        cosines = (first @ second.T).masked_fill(_are_alike(own), -1)
        wanted = torch.from_numpy(np.where(np.isnan(own["scale_hz"]), _OTHER_CLASS_COSINE, _ONE_EXAMPLE_COSINE)).float()
        return pair_loss(cosines, temperature=0.06) + 0.5 * _threshold_loss(cosines, wanted) + 0.4 * naming

    fit(net, batch_loss, steps, work / "signals.pt", _PEAK_LEARNING_RATE)
    example = {name: torch.from_numpy(clans[0, 0][name].astype(np.float32)) for name in INPUTS}
    export(net, example, FAMILIES, weights / "signals.onnx")
