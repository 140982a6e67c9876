"""Real captures for the benchmarks: a folder of 250 kS/s .cu8 files for each device."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from llmaug_edge import Site
from llmaug_edge.core.dsp import block_means, power
from llmaug_edge.core.fourier import fft, ifft
from llmaug_edge.formats.sample_types import sample_type
from llmaug_edge.synth import channel

RATE_HZ, TAUGHT_COUNT = 250e3, 5
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@dataclass(frozen=True)
class Capture:
    path: Path

    @property
    def device(self) -> str:
        return self.path.parent.name

    @property
    def iq(self) -> np.ndarray:
        return sample_type("cu8", self.path.name).decode(self.path.read_bytes())


def by_device(folder: Path) -> dict[str, list[Capture]]:
    devices = sorted(each for each in folder.iterdir() if each.is_dir())
    return {each.name: [Capture(path) for path in sorted(each.glob("*.cu8"))] for each in devices}


def shuffled(captures: Sequence[Capture], rng: np.random.Generator) -> list[Capture]:
    return [captures[index] for index in rng.permutation(len(captures))]


def teach(site: Site, devices: dict[str, list[Capture]], rng: np.random.Generator) -> list[Capture]:
    """Teach five of each device, drawn at random; give the rest, shuffled."""
    rest = []
    for name, captures in devices.items():
        drawn = shuffled(captures, rng)
        site.label([capture.path for capture in drawn[:TAUGHT_COUNT]], name)
        rest += drawn[TAUGHT_COUNT:]
    site.retrain()
    return shuffled(rest, rng)


def worsened(iq: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """8 dB less gain, up to 15 kHz off, and noise 10 dB under the peak."""
    peak = float(np.percentile(block_means(power(iq), 50), 99))
    return np.float32(0.4) * (channel.shift(iq, rng.uniform(-0.06, 0.06)) + channel.noise(rng, len(iq), peak / 10))


def places(count: int) -> np.ndarray:
    """Where `side_by_side` puts its captures, in cycles per sample."""
    return np.linspace(-0.4, 0.37, count)


def side_by_side(captures: Sequence[Capture], rate_hz: float, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """A wide band in which each capture starts at its own moment, peaks 18 dB over the floor, and lasts up to half."""
    narrow_count = round(seconds * RATE_HZ)
    spectrum = channel.noise(rng, round(seconds * rate_hz))
    for capture, place in zip(captures, places(len(captures)), strict=True):
        iq, narrow = capture.iq[: narrow_count // 2], np.zeros(narrow_count, np.complex64)
        start = rng.integers(narrow_count - len(iq))
        narrow[start : start + len(iq)] = (iq - iq.mean()) * 8 / np.abs(iq).max()
        bins = round(place * len(spectrum)) + np.arange(narrow_count) - narrow_count // 2
        spectrum[bins] += np.fft.fftshift(fft(narrow))
    return ifft(spectrum, out=spectrum) * np.float32(0.01)
