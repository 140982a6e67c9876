"""A closer look in time: the bursts within a signal, and which of them come from one transmitter."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from llmaug_edge.core.dsp import block_means, hann, moving_mean, power, runs
from llmaug_edge.core.fourier import fft
from llmaug_edge.detect.candidates import Candidate
from llmaug_edge.detect.grid import PAUSE_S, SLOT_FRAMES
from llmaug_edge.detect.lobes import Span
from llmaug_edge.detect.structure import Stretch

# A burst ends at a pause this many times the inverse of its width: longer than on-off keying's own gaps.
_PAUSE_CYCLES = 40
# The closer look has about this many bins across the signal.
_BINS_ACROSS, _LEAST_BINS = 12, 16
# A burst starts where its band's power stands this many standard deviations over noise, and that share of its peak.
_BURST_SIGMAS, _BURST_SHARE = 3.0, 0.05
# It is real if its energy stands this many over.
_REAL_SIGMAS = 9.0
# Bursts whose levels leave a step of this ratio between them, or whose bands overlap by less than that, are unlike.
_LEVEL_STEP, _LEAST_OVERLAP = 3.0, 0.35
# An impulse has this share of its energy in two short frames.
# It is a spark, unless so many come in a train, as radar's do.
_IMPULSE_SHARE, _LEAST_PULSES = 0.75, 4
# A narrower signal gets the closer look too if it is this brief.
_FLASH_FRAMES = 3
# OFDM symbols longer than this belong to a cell or a broadcast, whose load makes it come and go.
_SCHEDULED_SYMBOL_S, _SCHEDULED_SAMPLES, _SCHEDULED_DUTY = 15e-6, 2**17, 0.1


@dataclass(frozen=True)
class Train:
    """Like bursts. `starts` and `stops` are in samples from the stream's first; `strangers` holds those of the others.

    `power` is their mean above the floor, in units of the floor of one bin.
    """

    candidate: Candidate
    edges: Span
    starts: np.ndarray
    stops: np.ndarray
    power: float
    strangers: np.ndarray
    continues: bool


@dataclass(frozen=True)
class _Bursts:
    """Each one's ends in samples, and its mean power above the floor in the short bins, which begin at `low`."""

    starts: np.ndarray
    stops: np.ndarray
    spectra: np.ndarray
    is_impulse: np.ndarray
    low: float
    bin_width: int


_NO_BURSTS = np.empty((0, 2), int)


def trains_in(candidate: Candidate) -> list[Train]:
    is_flash = candidate.lit_count <= _FLASH_FRAMES and candidate.width >= _LEAST_BINS
    if (candidate.is_wide or is_flash) and (bursts := _fine_bursts(candidate)) and len(bursts.starts):
        groups = _like_bursts(bursts, candidate.history.grid.rate_hz)
        if len(groups) > 1 and _is_scheduled(candidate):
            return [_as_one(candidate, is_one_burst=True)]
        groups = [group for group in groups if len(group) >= _LEAST_PULSES or not bursts.is_impulse[group].all()]
        return [_train(candidate, bursts, group, len(groups) == 1) for group in groups]
    return [_as_one(candidate, is_one_burst=False)]


def _as_one(candidate: Candidate, is_one_burst: bool) -> Train:
    starts, stops = np.array([0]), np.array([candidate.frame_count])
    if not is_one_burst and candidate.density > _BURST_SIGMAS:
        loudness = candidate.loudness
        starts, stops = runs(loudness > _BURST_SHARE * loudness.max(), int(_PAUSE_CYCLES / candidate.width))
        starts, stops = np.append(0, starts[1:]), np.append(stops[:-1], candidate.frame_count)
    bins = candidate.history.grid.bins
    ends = (candidate.start + starts) * bins, (candidate.start + stops) * bins
    return Train(candidate, candidate.edges, *ends, candidate.strength, _NO_BURSTS, candidate.continues)


@lru_cache(maxsize=8)
def _window(size: int, bins: int) -> np.ndarray:
    """For interleaved I and Q, with the grid's scale, and turning so that each short bin is whole bins of the grid."""
    window = hann(size) ** 0.5
    turns = np.exp(2j * np.pi * (0.5 + 0.5 / bins - 0.5 / size) * np.arange(size))
    return (window * turns * (size / bins) ** 0.5 / np.linalg.norm(window)).astype(np.complex64)


def _fine_bursts(candidate: Candidate) -> _Bursts | None:
    """None if it never pauses."""
    history, bins = candidate.history, candidate.history.grid.bins
    size = min(max(2 ** round(np.log2(_BINS_ACROSS * bins / candidate.width)), _LEAST_BINS), bins)
    # A frame more at each end, since a burst may hide under the taper.
    start, stop = max(candidate.start - 1, history.first_frame), min(candidate.stop + 1, history.settled_frame)
    loudness = history.excess(start, stop, candidate.edges.bins)
    is_lit = loudness > 2.5 * candidate.width**-0.5
    frames = np.flatnonzero(is_lit | np.roll(is_lit, 1) | np.roll(is_lit, -1))
    bin_width, per_frame = bins // size, bins // size
    columns = Span(candidate.edges.low / bin_width, candidate.edges.high / bin_width).bins
    gains = 1 / block_means(history.floor(candidate.start), bin_width)[columns]
    weights = np.ones(len(gains), np.float32)
    if candidate.hole:
        hole = Span(candidate.hole.low / bin_width - 1, candidate.hole.high / bin_width + 1).bins
        weights[max(hole.start - columns.start, 0) : max(hole.stop - columns.start, 0)] = 0
    if not len(frames) or not weights.any():
        return None
    excess = np.empty((len(frames) * per_frame, len(gains)), np.float32)
    done, step, dc = 0, max(2**15 // bins, 1), history.dc_offset(candidate.start)
    for first, last in zip(*runs(np.isin(np.arange(stop - start), frames)), strict=True):
        for frame in range(start + first, start + last, step):
            chunk = (history.samples.get(frame, min(frame + step, start + last)).reshape(-1, size) - dc) * _window(
                size, bins
            )
            excess[done : (done := done + len(chunk))] = power(fft(chunk, out=chunk)[:, columns]) * gains - 1
    level = excess @ (weights / weights.sum())
    pause = max(round(_PAUSE_CYCLES / weights.sum()), 2)
    smooth = moving_mean(level, pause | 1)
    sigma = (weights.sum() * (pause | 1) / 1.3) ** -0.5
    firsts, lasts = runs(smooth > _BURST_SIGMAS * sigma, pause // 2)
    if not len(firsts):
        return None
    # Within each, only what stands over a share of its own peak: a strong burst is not lengthened by its tails.
    peaks = np.maximum.reduceat(smooth, firsts).repeat(np.diff(firsts, append=len(smooth)))
    is_on = np.zeros(len(smooth), bool)
    is_on[firsts[0] :] = smooth[firsts[0] :] > np.maximum(_BURST_SHARE**2 * peaks, _BURST_SIGMAS * sigma)
    firsts, lasts = runs(is_on, pause // 2)
    sums = np.add.reduceat(excess, np.minimum(np.column_stack([firsts, lasts]).ravel(), len(excess) - 1))[::2]
    is_real = sums @ weights > _REAL_SIGMAS * (1.3 * weights.sum() * (lasts - firsts)) ** 0.5
    is_impulse = (
        np.maximum.reduceat((level + np.roll(level, -1)) * is_on, firsts)
        > _IMPULSE_SHARE * (sums @ weights) / weights.sum()
    )
    if is_on.mean() > 0.98 and len(firsts) == 1:
        return None

    def samples(steps: np.ndarray) -> np.ndarray:
        return (start + frames[steps // per_frame]) * bins + steps % per_frame * size

    spectra = (sums * weights / (lasts - firsts)[:, None])[is_real]
    return _Bursts(
        samples(firsts[is_real]),
        samples(lasts[is_real] - 1) + size,
        spectra,
        is_impulse[is_real],
        columns.start * bin_width,
        bin_width,
    )


def _like_bursts(bursts: _Bursts, rate_hz: float) -> list[np.ndarray]:
    """The indices of each train: alike in band, then in level, with no long pause between them."""
    spectra = np.maximum(bursts.spectra, 0)
    below = spectra.cumsum(axis=1) / spectra.sum(axis=1, keepdims=True)
    lows, highs = (below < 0.1).sum(axis=1), (below < 0.9).sum(axis=1) + 1
    levels, left, trains = bursts.spectra.sum(axis=1), np.ones(len(lows), bool), []
    while left.any():
        seed = int((levels * (bursts.stops - bursts.starts) * left).argmax())
        shared = np.minimum(highs, highs[seed]) - np.maximum(lows, lows[seed])
        alike = np.flatnonzero(
            left & (shared > _LEAST_OVERLAP * (np.maximum(highs, highs[seed]) - np.minimum(lows, lows[seed])))
        )
        left[alike] = False
        alike = alike[levels[alike].argsort()]
        for group in np.split(alike, np.flatnonzero(levels[alike][1:] > _LEVEL_STEP * levels[alike][:-1]) + 1):
            group = np.sort(group)
            trains += np.split(
                group, np.flatnonzero(bursts.starts[group][1:] - bursts.stops[group][:-1] > PAUSE_S * rate_hz) + 1
            )
    return trains


def _is_scheduled(candidate: Candidate) -> bool:
    history, bins = candidate.history, candidate.history.grid.bins
    if candidate.lit_count < max(_SCHEDULED_DUTY * candidate.frame_count, 4 * SLOT_FRAMES):
        return False
    count = min(int(_SCHEDULED_SAMPLES / max(candidate.width, bins / 4)), candidate.frame_count)
    chosen = np.zeros(bins, bool)
    chosen[candidate.edges.bins] = True
    band = Stretch(history.iq(candidate.start, candidate.start + count), bins).band(chosen)
    return band.prefix_samples > _SCHEDULED_SYMBOL_S * history.grid.rate_hz


def _train(candidate: Candidate, bursts: _Bursts, own: np.ndarray, is_alone: bool) -> Train:
    starts, stops = bursts.starts[own], bursts.stops[own]
    spectrum = (stops - starts) @ bursts.spectra[own] / (stops - starts).sum()
    edges = candidate.edges
    strong = np.flatnonzero(spectrum > 0.02 * spectrum.max())
    band = Span(
        max(bursts.low + strong[0] * bursts.bin_width, edges.low),
        min(bursts.low + (strong[-1] + 1) * bursts.bin_width, edges.high),
    )
    if not is_alone and band.width < 0.6 * edges.width:
        edges = band
    strangers = np.delete(np.column_stack([bursts.starts, bursts.stops]), own, axis=0)
    return Train(
        candidate,
        edges,
        starts,
        stops,
        float(spectrum.sum()) * bursts.bin_width,
        strangers,
        candidate.continues and is_alone,
    )
