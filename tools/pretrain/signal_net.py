"""The signal network: one embedding from a signal's timing, texture and frames."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from llmaug_edge.encoder.timing import TIMING_CHANNELS
from llmaug_edge.encoder.views import SUMMARY_SIZE
from tools.pretrain.frame_net import EMBEDDING_SIZE, conv_block, time_mean

_WIDTH, _TIMING_OUTPUTS, _TRAIT_SIZE = 48, 4, 32


class SignalNet(nn.Module):
    """The timing branch is convolutional along log time, so it learns nothing about any one speed."""

    def __init__(self, family_count: int) -> None:
        super().__init__()
        self.timing = nn.Sequential(conv_block(TIMING_CHANNELS, _WIDTH, 5), conv_block(_WIDTH, _WIDTH, 6, stride=2))
        self.context = nn.Sequential(
            nn.Linear(SUMMARY_SIZE + EMBEDDING_SIZE + _WIDTH, 160),
            nn.BatchNorm1d(160),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(160, 128),
            nn.ReLU(),
        )
        self.trust = nn.Linear(128, _WIDTH)
        self.refine = conv_block(_WIDTH, _WIDTH, 5)
        self.durations = nn.Conv2d(_WIDTH, _TIMING_OUTPUTS, (1, 3), padding=(0, 1))
        self.traits = nn.Linear(128, _TRAIT_SIZE)
        self.shares = nn.Linear(128, 3)
        self.families = nn.Linear(128, family_count)

    def forward(self, timing: Tensor, summary: Tensor, modulation: Tensor) -> tuple[Tensor, Tensor]:
        """`modulation` is the mean embedding of the signal's frames, and leads the result."""
        x = self.timing(timing[:, :, None].contiguous(memory_format=torch.channels_last))
        context = self.context(torch.cat([summary, 4 * modulation, time_mean(x)], 1))
        x = x * torch.sigmoid(self.trust(context))[:, :, None, None]
        parts = [modulation, self.traits(context), self.durations(x + self.refine(x)).flatten(1)]
        shares = (0.02 + 0.94 * torch.softmax(self.shares(context).float(), 1)).sqrt()
        weighted = [functional.normalize(part.float()) * shares[:, i : i + 1] for i, part in enumerate(parts)]
        return torch.cat(weighted, 1), self.families(context).float()
