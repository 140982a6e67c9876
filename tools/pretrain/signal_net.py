"""The signal network: one embedding from a signal's timing, texture, frames and measurements."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from llmaug_edge.encoder.timing import TIMING_CHANNELS
from llmaug_edge.encoder.views import SUMMARY_SIZE
from tools.pretrain.frame_net import EMBEDDING_SIZE, time_mean

_WIDTH, _TIMING_OUTPUTS, _TRAIT_SIZE, _PARTS = 48, 4, 32, 4


class CircularConv(nn.Conv2d):
    """Along the timing axis, whose ends meet."""

    def __init__(self, inputs: int, outputs: int, width: int, stride: int = 1) -> None:
        super().__init__(inputs, outputs, (1, width), (1, stride))
        self.reach = (width - stride) // 2

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(torch.cat([x[..., -self.reach :], x, x[..., : self.reach]], 3))


class SignalNet(nn.Module):
    """The timing branch is convolutional along log time, so it learns nothing about any one speed."""

    def __init__(self, family_count: int) -> None:
        super().__init__()
        self.edges = CircularConv(TIMING_CHANNELS, _WIDTH, 5)
        self.shapes = CircularConv(_WIDTH, _WIDTH, 6, stride=2)
        self.gather = nn.Linear(EMBEDDING_SIZE + _WIDTH + SUMMARY_SIZE, 160)
        self.context = nn.Linear(160, 128)
        self.trust = nn.Linear(128, _WIDTH)
        self.refine = CircularConv(_WIDTH, _WIDTH, 5)
        self.durations = CircularConv(_WIDTH, _TIMING_OUTPUTS, 3)
        self.traits = nn.Linear(128, _TRAIT_SIZE)
        self.shares = nn.Linear(128, _PARTS)
        self.families = nn.Linear(128, family_count)

    def forward(self, timing: Tensor, summary: Tensor, modulation: Tensor, signature: Tensor) -> tuple[Tensor, Tensor]:
        """`modulation` is the mean embedding of the signal's frames, and leads the result; `signature` ends it."""
        x = self.shapes(self.edges(timing[:, :, None].contiguous(memory_format=torch.channels_last)).relu()).relu()
        gathered = self.gather(torch.cat([4 * modulation, time_mean(x), summary], 1)).relu()
        context = self.context(functional.dropout(gathered, 0.1, self.training)).relu()
        x = x * torch.sigmoid(self.trust(context))[:, :, None, None]
        parts = [modulation, self.traits(context), self.durations(x + self.refine(x).relu()).flatten(1), signature]
        shares = (0.02 + 0.92 * torch.softmax(self.shares(context).float(), 1)).sqrt()
        weighted = [functional.normalize(part.float()) * shares[:, i : i + 1] for i, part in enumerate(parts)]
        return functional.normalize(torch.cat(weighted, 1)), self.families(context).float()

    def start_from(self, path: Path) -> None:
        """Take the weights of an exported network."""
        weights = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load(path).graph.initializer}
        self.load_state_dict({name: torch.tensor(weights[name]) for name in self.state_dict()})
