"""The frame network: modulation from 128 samples."""

import torch
from torch import Tensor, nn
from torch.nn import functional

EMBEDDING_SIZE = 48


def conv_block(inputs: int, outputs: int, width: int, stride: int = 1) -> nn.Sequential:
    # Two-dimensional, because CPU kernels for channels-last images are much the fastest.
    conv = nn.Conv2d(inputs, outputs, (1, width), (1, stride), (0, (width - stride) // 2), bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def time_mean(x: Tensor) -> Tensor:
    # Averaging over the permuted view keeps the gradient channels-last.
    return x.permute(0, 2, 3, 1).mean(2)[:, 0]


class FrameNet(nn.Module):
    def __init__(self, kind_count: int) -> None:
        super().__init__()
        self.symbols = nn.Sequential(conv_block(3, 64, 12, stride=4), conv_block(64, 64, 3))
        # What the whole frame shows, such as its noise and phase error, steers the later layers.
        self.context = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64))
        self.sequence = conv_block(64, 96, 4, stride=2)
        self.refine = nn.Sequential(conv_block(96, 96, 3), conv_block(96, 96, 1))
        self.widen = conv_block(96, 128, 1)
        self.head = nn.Sequential(nn.Linear(256, 192), nn.BatchNorm1d(192), nn.ReLU(), nn.Linear(192, EMBEDDING_SIZE))
        self.kinds = nn.Parameter(torch.randn(kind_count, EMBEDDING_SIZE) * 0.1)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Unit embeddings, and a logit for each kind of waveform."""
        x = self.symbols(frames[:, :, None].contiguous(memory_format=torch.channels_last))
        x = self.sequence(x * torch.sigmoid(self.context(time_mean(x)))[:, :, None, None])
        x = self.widen(x + self.refine(x))
        pooled = torch.cat([time_mean(x), (time_mean(x * x) + 1e-3).sqrt()], 1)
        embedding = functional.normalize(self.head(pooled).float())
        with torch.autocast(frames.device.type, enabled=False):
            return embedding, 16 * embedding @ functional.normalize(self.kinds).T
