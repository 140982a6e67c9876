"""Several bands' samples side by side, each filtered alone, to see what they have to do with each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.dsp import TINY, mean, on_level, power, runs
from llmaug_edge.core.fourier import fast_length, ifft
from llmaug_edge.detect.parts.lobes import Span
from llmaug_edge.detect.parts.zoom import Zoom

# Bands are compared over about this many samples of their joint width, and at most so many frames.
_COMPARED_SAMPLES, _MOST_COMPARED_FRAMES = 4096, 64
# A burst is where the power is over this share of its usual top, if that stands so far over the floor.
_BURST_SHARE, _CLEAR_EXCESS = 0.25, 4.0


@dataclass(frozen=True)
class Waves:
    """`iq` is (band, sample), and `noise` the noise power in each. `step` samples make one of the narrowest's own."""

    iq: np.ndarray
    noise: np.ndarray
    step: int

    @cached_property
    def powers(self) -> np.ndarray:
        return power(self.iq)

    @cached_property
    def strengths(self) -> np.ndarray:
        """Each one's mean power, less the noise."""
        return np.maximum(mean(self.powers, 1) - self.noise, 0.1 * self.noise + TINY)

    @property
    def is_heard(self) -> bool:
        """Well enough over the noise for its unsteadiness to be measured."""
        return bool(self.strengths.sum() > 2 * self.noise.sum())

    @cached_property
    def unsteadiness(self) -> np.ndarray:
        """The variance of each one's power over its squared mean, with the noise taken out: 0 for FM, 1 for OFDM."""
        return _unsteadiness(self.powers, self.strengths, self.noise)

    @cached_property
    def joint_unsteadiness(self) -> float:
        return float(_unsteadiness(power(self.iq.sum(axis=0)), self.strengths.sum(), self.noise.sum()))

    @property
    def unsteadiness_of_strangers(self) -> float:
        """What the joint one would be if they had nothing to do with each other."""
        shares = self.strengths / self.strengths.sum()
        return float(1 + (self.unsteadiness.clip(0) - 1) @ shares**2)

    def sides(self, least_share: float) -> list["Waves"]:
        """For each place between the bands, the sums of those below and above it, if both have this share."""
        iq, noise, shares = self.iq.cumsum(axis=0), self.noise.cumsum(), self.strengths.cumsum() / self.strengths.sum()
        return [
            Waves(
                np.array([iq[place], iq[-1] - iq[place]]), np.array([noise[place], noise[-1] - noise[place]]), self.step
            )
            for place in np.flatnonzero((shares > least_share) & (shares < 1 - least_share))
        ]


def _unsteadiness(powers: np.ndarray, strengths: np.ndarray, noise: np.ndarray) -> np.ndarray:
    squares = np.einsum("...t,...t->...", powers, powers) / powers.shape[-1]
    return (squares - 4 * strengths * noise - 2 * noise**2) / strengths**2 - 1


def waves_of(zoom: Zoom, bands: Sequence[Span], start: int, powers: np.ndarray) -> Waves:
    """`powers` has each band's power by frame, from `start` on."""
    lowest, highest = min(band.low for band in bands), max(band.high for band in bands)
    first_frame, count = _window(start, powers, highest - lowest, sum(band.width for band in bands))
    spectrum, floor = zoom.transform(first_frame, count), zoom.history.floor(first_frame)
    low, high = max(int(lowest * count), 0), min(int(highest * count) + 1, len(spectrum))
    parts, sizes, noises = np.zeros((len(bands), fast_length(int(1.5 * (high - low)))), np.complex64), [], []
    scale = float(floor[low // count]) ** -0.5
    for part, band in zip(parts, bands, strict=True):
        first = max(int(band.low * count), low)
        stop = max(min(int(band.high * count), high), first + 1)
        part[first - low : stop - low] = spectrum[first:stop] * scale
        sizes.append(stop - first)
        noises.append(float(floor[(first + stop - 1) // 2 // count]) * scale**2 * (stop - first) / len(part))
    return Waves(ifft(parts, out=parts), np.array(noises), max(parts.shape[1] // min(sizes), 1))


def _window(start: int, powers: np.ndarray, joint_width: float, used_width: float) -> tuple[int, int]:
    """The first and the number of some frames within their longest burst, in which all are well heard."""
    total, first, stop = powers.sum(axis=0), 0, powers.shape[1]
    if (top := on_level(total)) > _CLEAR_EXCESS * used_width:
        starts, stops = runs(total >= _BURST_SHARE * top)
        longest = int((stops - starts).argmax())
        first, stop = int(starts[longest]), int(stops[longest])
    if stop - first >= 3:  # Its first and last frames are only partly filled.
        first, stop = first + 1, stop - 1
    count = 2 ** int(np.log2(max(min(stop - first, _COMPARED_SAMPLES / joint_width, _MOST_COMPARED_FRAMES), 1)))
    # Windows at round numbers are the likeliest to serve other bands too.
    step = max(count // 2, 1) if stop - first >= 2 * count else 1
    firsts = np.arange(first + -(start + first) % step, stop - count + 1, step)
    sums = np.zeros((len(powers), powers.shape[1] + 1))
    np.cumsum(powers, axis=1, out=sums[:, 1:])
    heard = (sums[:, firsts + count] - sums[:, firsts]).clip(0).prod(axis=0) ** (1 / len(powers))
    return start + int(firsts[(heard >= 0.75 * heard.max()).argmax()]), count
