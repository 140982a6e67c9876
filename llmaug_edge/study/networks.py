"""The spectrogram encoder that is learnt from a task's few labels, and the training loop of every network here."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from llmaug_edge.core.dsp import unit_rows

BATCH = 32
_EMBEDDING_SIZE = 32


def batches(pictures: np.ndarray, classes: np.ndarray, steps: int) -> Iterator[tuple[Tensor, Tensor]]:
    images, labels = torch.from_numpy(pictures)[:, None], torch.from_numpy(classes).long()
    for _ in range(steps):
        chosen = torch.randint(len(labels), (BATCH,))
        yield images[chosen], labels[chosen]


def descend(
    parameters: Iterable[Tensor],
    loss: Callable[[Tensor, Tensor], Tensor],
    pictures: np.ndarray,
    classes: np.ndarray,
    steps: int,
) -> None:
    optimiser = torch.optim.AdamW(parameters, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for images, labels in batches(pictures, classes, steps):
        optimiser.zero_grad()
        loss(images, labels).backward()
        optimiser.step()
        schedule.step()


def learn_encoder(pictures: np.ndarray, classes: np.ndarray, effort: float) -> Callable[[np.ndarray], np.ndarray]:
    """Train a small classifier, and give the function from pictures to its unit embeddings."""
    layers: list[nn.Module] = []
    for inputs, outputs in ((1, 16), (16, 32), (32, 48)):
        layers += [nn.Conv2d(inputs, outputs, 4, 2, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
    body = nn.Sequential(
        *layers, nn.AvgPool2d((4, 1)), nn.Flatten(), nn.Dropout(0.2), nn.Linear(48 * 4, _EMBEDDING_SIZE)
    )
    head = nn.Linear(_EMBEDDING_SIZE, int(classes.max()) + 1)

    def loss(images: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(head(body(images)), labels, label_smoothing=0.1)

    descend(
        [*body.parameters(), *head.parameters()], loss, pictures, classes, round(effort * min(150 + len(classes), 1500))
    )
    body.eval()

    @torch.no_grad()
    def embed(others: np.ndarray) -> np.ndarray:
        return unit_rows(body(torch.from_numpy(others)[:, None]).numpy())

    return embed
