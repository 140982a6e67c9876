"""Several bands' samples side by side, each filtered alone, to see what they have to do with each other."""

from collections.abc import Sequence

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.fourier import fast_length, ifft
from llmaug_edge.core.statistics import sum_of
from llmaug_edge.detect.parts.lobes import Span, on_level
from llmaug_edge.detect.parts.zoom import Zoom

# Bands are compared over about this many samples of their joint width, and at most so many frames.
_COMPARED_SAMPLES, _MOST_COMPARED_FRAMES = 4096, 64
# A burst is where the power is over this share of its usual top, if that stands so far over the floor.
_BURST_SHARE, _CLEAR_EXCESS = 0.25, 4.0


class Waves:
    """`iq` is (band, sample), and `noise` the noise power in each. `step` samples make one of the narrowest's own.

    `strengths` are their mean powers less the noise. Unsteadiness is the variance of a power over its squared mean,
    with the noise taken out: 0 for FM, 1 for OFDM. `bias` is what too high a floor has taken from the joint one.
    """

    def __init__(self, iq: np.ndarray, noise: np.ndarray, step: int) -> None:
        self.iq, self.noise, self.step = iq, noise, step
        self.powers, figures, joint = _moments(iq.view(np.float32), noise)
        self.strengths, self.unsteadiness, self.on_levels = figures
        self.joint_unsteadiness, self.unsteadiness_of_strangers, self.bias, self.is_heard = joint

    def sides(self, least_share: float) -> list[Waves]:
        """For each place between the bands, the sums of those below and above it, if both have this share."""
        iq, noise, shares = self.iq.cumsum(axis=0), self.noise.cumsum(), self.strengths.cumsum() / self.strengths.sum()
        return [
            Waves(
                np.array([iq[place], iq[-1] - iq[place]]), np.array([noise[place], noise[-1] - noise[place]]), self.step
            )
            for place in np.flatnonzero((shares > least_share) & (shares < 1 - least_share))
        ]


@inner
def _unsteadiness(mean_square: float, strength: float, noise: float) -> float:
    return (mean_square - 4 * strength * noise - 2 * noise**2) / strength**2 - 1


@compiled
def _moments(parts: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray, tuple[float, float, float, bool]]:
    """The figures of `Waves`. The last says that they stand well enough over the noise for the rest to hold."""
    count = parts.shape[1] // 2
    powers, figures = np.empty((len(parts), count), np.float32), np.empty((3, len(parts)))
    together, strength, all_noise, joint = np.zeros(2 * count, np.float32), 0.0, 0.0, np.float32(0)
    for band in range(len(parts)):
        own, total, squares = parts[band], np.float32(0), np.float32(0)
        for place in range(count):
            value = powers[band, place] = own[2 * place] ** 2 + own[2 * place + 1] ** 2
            total, squares = total + value, squares + value * value
        for place in range(len(own)):
            together[place] += own[place]
        figures[0, band] = max(total / count - noise[band], 0.1 * noise[band] + 1e-30)
        figures[1, band] = _unsteadiness(squares / count, figures[0, band], noise[band])
        figures[2, band] = squares / total
        strength, all_noise = strength + figures[0, band], all_noise + noise[band]
    for place in range(count):
        joint += (together[2 * place] ** 2 + together[2 * place + 1] ** 2) ** 2
    of_strangers, bias = 1.0, 0.0
    for band in range(len(parts)):
        weight = (figures[0, band] / strength) ** 2
        of_strangers += (max(figures[1, band], 0) - 1) * weight
        bias -= min(figures[1, band], 0) * weight
    return (
        powers,
        figures,
        (_unsteadiness(joint / count, strength, all_noise), of_strangers, bias, strength > 2 * all_noise),
    )


def waves_of(zoom: Zoom, bands: Sequence[Span], start: int, powers: np.ndarray) -> Waves:
    """`powers` has each band's power by frame, from `start` on."""
    edges = np.array(bands, float)
    first_frame, count, joint_size = _window(start, powers, edges)
    spectrum, floor = zoom.transform(first_frame, count), zoom.history.floor(first_frame)
    parts = np.zeros((len(bands), fast_length(int(1.5 * joint_size))), np.complex64)
    noises, least_size = _fill_bands(parts, spectrum, floor, edges)
    return Waves(ifft(parts, out=parts), noises, max(parts.shape[1] // least_size, 1))


@inner
def _joint(edges: np.ndarray) -> tuple[float, float, float]:
    """The lowest edge, the highest, and the sum of the widths."""
    lowest, highest, used_width = np.inf, -np.inf, 0.0
    for band in range(len(edges)):
        low, high = edges[band, 0], edges[band, 1]
        lowest, highest, used_width = min(lowest, low), max(highest, high), used_width + high - low
    return lowest, highest, used_width


@compiled
def _fill_bands(
    parts: np.ndarray, spectrum: np.ndarray, floor: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, int]:
    """A row for each band, with the floor near 1. Gives the noise power in each, and the size of the narrowest."""
    count, (lowest, highest, _) = len(spectrum) // len(floor), _joint(edges)
    low, high = max(int(lowest * count), 0), min(int(highest * count) + 1, len(spectrum))
    noises, least_size, zero = np.empty(len(edges)), len(spectrum), (len(spectrum) + count) // 2
    scale = np.float32((floor[low // count] * len(floor)) ** -0.5)
    for band in range(len(edges)):
        first = min(max(int(edges[band, 0] * count), low), high - 1)
        stop = max(min(int(edges[band, 1] * count), high), first + 1)
        for place in range(first, stop):
            value = spectrum[place - zero]
            parts[band, np.uint64(place - low)] = complex(value.real * scale, value.imag * scale)
        noises[band] = floor[(first + stop - 1) // 2 // count] / floor[low // count] * (stop - first) / parts.shape[1]
        least_size = min(least_size, stop - first)
    return noises, least_size


@compiled
def _window(start: int, powers: np.ndarray, edges: np.ndarray) -> tuple[int, int, int]:
    """The first and the number of some frames within their longest burst, in which all are well heard.

    Then how many bins of those frames' transform the bands span.
    """
    lowest, highest, used_width = _joint(edges)
    total, first, stop = np.zeros(powers.shape[1], np.float32), 0, powers.shape[1]
    for band in range(len(powers)):
        for frame in range(len(total)):
            total[frame] += powers[band, frame]
    top = on_level(total)
    if top > _CLEAR_EXCESS * used_width:
        stop = length = 0
        for frame in range(len(total)):
            length = length + 1 if total[frame] >= _BURST_SHARE * top else 0
            if length > stop - first:
                first, stop = frame + 1 - length, frame + 1
    if stop - first >= 3:  # Its first and last frames are only partly filled.
        first, stop = first + 1, stop - 1
    count = 1 << int(np.log2(max(min(stop - first, _COMPARED_SAMPLES / (highest - lowest), _MOST_COMPARED_FRAMES), 1)))
    # Windows at round numbers are the likeliest to serve other bands too.
    step = max(count // 2, 1) if stop - first >= 2 * count else 1
    first += -(start + first) % step
    heard, most = np.ones(max((stop - count - first) // step + 1, 1)), 0.0
    for index in range(len(heard)):
        for band in range(len(powers)):
            heard[index] *= max(sum_of(powers[band, first + index * step :][:count]), 0) / (count * top + 1e-30)
        most = max(most, heard[index])
    index = 0
    while heard[index] < 0.75 ** len(powers) * most:
        index += 1
    return start + first + index * step, count, int(highest * count) + 1 - max(int(lowest * count), 0)
