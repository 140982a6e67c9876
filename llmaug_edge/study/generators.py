"""The conditional generators that LLM-AUG is compared with.

Each trains on `pictures` and `classes`, then makes one new 32 x 32 spectrogram for each of those classes.
"""

import copy
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from llmaug_edge.study.networks import batches, descend

_WIDTHS = (1, 16, 32, 48, 64)
_GAN_LATENT, _VAE_LATENT = 100, 16
_SPREAD_WEIGHT = 10
_DIFFUSION_STEPS, _BETAS = 200, (1e-4, 0.02)


class _Decoder(nn.Module):
    """Four layers, from a code and a class to a picture."""

    def __init__(self, latent: int, class_count: int) -> None:
        super().__init__()
        self.start, self.classes = nn.Linear(latent, 4 * _WIDTHS[-1]), nn.Embedding(class_count, 4 * _WIDTHS[-1])
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise(_WIDTHS[::-1]):
            layers += [nn.GroupNorm(4, inputs), nn.LeakyReLU(0.2), nn.ConvTranspose2d(inputs, outputs, 4, 2, 1)]
        self.layers = nn.Sequential(*layers).to(memory_format=torch.channels_last)

    def forward(self, codes: Tensor, labels: Tensor) -> Tensor:
        return self.layers((self.start(codes) + self.classes(labels)).view(-1, _WIDTHS[-1], 2, 2))


def _encoder(normalised: bool = False) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(_WIDTHS):
        conv = nn.Conv2d(inputs, outputs, 4, 2, 1)
        layers += [spectral_norm(conv) if normalised else conv, nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Flatten()).to(memory_format=torch.channels_last)


def _class_means(pictures: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.array([pictures[classes == each].mean(axis=0) for each in range(classes.max() + 1)])


def gan(pictures: np.ndarray, classes: np.ndarray, effort: float) -> Tensor:
    """Hinge loss, a projection critic with spectral norm, instance noise and averaged weights keep it stable."""
    class_count, size = int(classes.max()) + 1, 4 * _WIDTHS[-1]
    maker, features = _Decoder(_GAN_LATENT, class_count), _encoder(normalised=True)
    projection = nn.Embedding(class_count + 1, size)
    nn.init.normal_(projection.weight, std=0.05)
    average = copy.deepcopy(maker)
    maker_steps = torch.optim.Adam(maker.parameters(), 1e-3, (0.5, 0.99), fused=True)
    critic_steps = torch.optim.Adam([*features.parameters(), *projection.parameters()], 2e-3, (0.5, 0.99), fused=True)

    def critic(images: Tensor, labels: Tensor) -> Tensor:
        seen = features(images + 0.1 * torch.randn_like(images))
        return (seen * (projection(labels) + projection.weight[-1])).sum(1)

    deviations = pictures - _class_means(pictures, classes)[classes]
    spreads = torch.from_numpy(_class_means(deviations**2, classes).mean(axis=(1, 2))).sqrt()

    for images, labels in batches(pictures, classes, round(effort * 1200)):
        pair_labels = labels[: len(labels) // 2]
        made_labels = pair_labels.repeat(2)
        made = maker(torch.randn(len(labels), _GAN_LATENT), made_labels)
        real, fake = critic(torch.cat([images, made.detach()]), torch.cat([labels, made_labels])).chunk(2)
        critic_steps.zero_grad()
        (functional.relu(1 - real) + functional.relu(1 + fake)).mean().backward()
        critic_steps.step()
        maker_steps.zero_grad()
        # Two pictures of one class must differ as much as real ones do, or all collapse into one.
        apart = (torch.sub(*made.chunk(2)).square().mean((1, 2, 3)) / 2 + 1e-4).sqrt()
        loss = _SPREAD_WEIGHT * (apart - spreads[pair_labels]).abs().mean() - critic(made, made_labels).mean()
        loss.backward(inputs=list(maker.parameters()))
        maker_steps.step()
        for mean, latest in zip(average.parameters(), maker.parameters(), strict=True):
            mean.data.lerp_(latest.data, 0.03)
    return average(torch.randn(len(classes), _GAN_LATENT), torch.from_numpy(classes))


def vae(pictures: np.ndarray, classes: np.ndarray, effort: float) -> Tensor:
    class_count, size = int(classes.max()) + 1, 4 * _WIDTHS[-1]
    features, hint, posterior = _encoder(), nn.Embedding(class_count, size), nn.Linear(size, 2 * _VAE_LATENT)
    nn.init.normal_(hint.weight, std=0.1)
    maker = _Decoder(_VAE_LATENT, class_count)

    def loss(images: Tensor, labels: Tensor) -> Tensor:
        mean, log_variance = posterior(features(images) + hint(labels)).chunk(2, 1)
        log_variance = log_variance.clamp(-10, 4)
        made = maker(mean + torch.randn_like(mean) * (log_variance / 2).exp(), labels)
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(1).mean() / 2
        # The Gaussian likelihood at its best variance, which balances the two terms with no weight to tune.
        return (functional.mse_loss(made, images) + 0.01).log() / 2 + divergence / images[0].numel()

    descend(
        nn.ModuleList([features, hint, posterior, maker]).parameters(), loss, pictures, classes, round(effort * 800)
    )
    return maker(torch.randn(len(classes), _VAE_LATENT), torch.from_numpy(classes))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.GroupNorm(4, width)
        self.conv = nn.Conv2d(width, width, 3, padding=1)
        self.condition = nn.Linear(64, width)

    def forward(self, x: Tensor, condition: Tensor) -> Tensor:
        return x + self.conv(functional.silu(self.norm(x) + self.condition(condition)[:, :, None, None]))


class _UNet(nn.Module):
    """It predicts the velocity (Salimans and Ho, 2022), which a small network learns sooner than the noise."""

    def __init__(self, class_count: int) -> None:
        super().__init__()
        widths = (1, 24, 40, 64)
        self.time = nn.Sequential(nn.Linear(1, 64), nn.SiLU(), nn.Linear(64, 64))
        self.classes = nn.Embedding(class_count, 64)
        # Where a line lies in a spectrogram matters, and convolutions alone cannot tell.
        self.place = nn.Parameter(torch.zeros(widths[1], 16, 16))
        pairs = list(pairwise(widths))
        self.down = nn.ModuleList(nn.Conv2d(inputs, outputs, 2, 2) for inputs, outputs in pairs)
        self.up = nn.ModuleList(nn.ConvTranspose2d(outputs, inputs, 2, 2) for inputs, outputs in pairs)
        self.falling, self.rising = (nn.ModuleList(_Block(width) for width in widths[1:]) for _ in range(2))

    def forward(self, x: Tensor, steps: Tensor, labels: Tensor) -> Tensor:
        condition, skips = self.time(4 * steps[:, None] / _DIFFUSION_STEPS - 2) + self.classes(labels), []
        for level, (down, block) in enumerate(zip(self.down, self.falling, strict=True)):
            skips.append(x)
            x = block(down(x) + (self.place if level == 0 else 0), condition)
        for level in reversed(range(len(self.up))):
            x = self.up[level](self.rising[level](x, condition)) + (skips[level] if level else 0)
        return x


def ddpm(pictures: np.ndarray, classes: np.ndarray, effort: float) -> Tensor:
    net = _UNet(int(classes.max()) + 1).to(memory_format=torch.channels_last)
    betas = torch.linspace(*_BETAS, _DIFFUSION_STEPS)
    kept = torch.cumprod(1 - betas, 0)

    def noised(images: Tensor, steps: Tensor) -> Tensor:
        share = kept[steps][:, None, None, None]
        return share.sqrt() * images + (1 - share).sqrt() * torch.randn_like(images)

    def cleaned(x: Tensor, steps: Tensor, labels: Tensor) -> Tensor:
        share = kept[steps][:, None, None, None]
        return share.sqrt() * x - (1 - share).sqrt() * net(x, steps, labels)

    def loss(images: Tensor, labels: Tensor) -> Tensor:
        steps = torch.randint(_DIFFUSION_STEPS, (len(labels),))
        misses = (cleaned(noised(images, steps), steps, labels) - images).square().mean((1, 2, 3))
        return (misses / (1 - kept[steps]).clamp(min=0.05)).mean()

    descend(net.parameters(), loss, pictures, classes, round(effort * 1500))
    with torch.no_grad():
        labels = torch.from_numpy(classes)
        # This schedule leaves a third of the picture's amplitude at its last step, so pure noise is
        # the wrong start; the noised mean of each class is the right one.
        means = _class_means(pictures, classes)
        x = noised(torch.from_numpy(means[classes])[:, None], torch.full_like(labels, _DIFFUSION_STEPS - 1))
        for step in reversed(range(_DIFFUSION_STEPS)):
            clean = cleaned(x, torch.full_like(labels, step), labels).clamp(-1, 1)
            before = kept[step - 1] if step else torch.tensor(1.0)
            x = (before.sqrt() * betas[step] * clean + (1 - betas[step]).sqrt() * (1 - before) * x) / (1 - kept[step])
            x += (betas[step] * (1 - before) / (1 - kept[step])).sqrt() * torch.randn_like(x)
    return x


def generate(name: str, pictures: np.ndarray, classes: np.ndarray, effort: float) -> np.ndarray:
    # A handful of pictures is learnt sooner than many.
    effort *= min(0.3 + len(pictures) / 60, 1)
    made = {"gan": gan, "vae": vae, "ddpm": ddpm}[name](pictures, classes, effort)
    return made.detach().clamp(-1, 1)[:, 0].numpy()
