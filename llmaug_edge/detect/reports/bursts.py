"""A closer look in time: the bursts within a signal, and which of them come from one transmitter."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from llmaug_edge.core.dsp import block_means, hann, moving_mean, runs
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.detect.grid import PAUSE_S, SLOT_FRAMES
from llmaug_edge.detect.history import History
from llmaug_edge.detect.noise.structure import Stretch
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Span

# A burst ends at a pause this many times the inverse of its width: longer than on-off keying's own gaps.
_PAUSE_CYCLES = 40
# The closer look has about this many bins across the signal.
_BINS_ACROSS, _LEAST_BINS = 12, 16
# Its window makes this many of them one independent bin, and spreads a line over so many on either side.
_NOISE_BINS, _HOLE_MARGIN_BINS = 1.25, 1.5
# Keeps the arrays of one pass in the processor's cache.
_CHUNK_SAMPLES = 32_768
# Over so many frames, what never falls to this share of its power has no bursts.
_LONG_FRAMES, _RESTING_SHARE = 32, 0.4
# What is on for this share of its time is no train of bursts.
_STEADY_SHARE = 0.98
# A burst starts where its band's power stands this many standard deviations over noise, and that share of its peak.
_BURST_SIGMAS, _BURST_SHARE = 3.0, 0.05
# It is real if its energy stands this many over.
_REAL_SIGMAS = 9.0
# Bursts whose levels leave a step of this ratio between them, or whose bands overlap by less than that, are unlike.
_LEVEL_STEP, _LEAST_OVERLAP = 3.0, 0.35
# An impulse has this share of its energy in two short frames.
# Over that share of the band it is a spark, unless so many come in a train, as radar's do.
_IMPULSE_SHARE, _SPARK_SHARE, _LEAST_PULSES = 0.75, 0.3, 4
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


def trains_in(candidate: Candidate, neighbours: list[Candidate]) -> list[Train]:
    is_flash = candidate.lit_count <= _FLASH_FRAMES and candidate.width >= _LEAST_BINS
    if not (candidate.is_wide or is_flash):
        return [_as_one(candidate, is_one_burst=False)]
    if _never_rests(candidate) or _is_scheduled(candidate):
        return [_as_one(candidate, is_one_burst=True)]
    bursts = _fine_bursts(candidate, _frames_to_search(candidate, neighbours), _holes(candidate, neighbours))
    if not bursts or not len(bursts.starts):
        return [_as_one(candidate, is_one_burst=False)]
    groups = _like_bursts(bursts, candidate.history.grid.rate_hz)
    if candidate.width > _SPARK_SHARE * candidate.history.grid.bins:
        groups = [group for group in groups if len(group) >= _LEAST_PULSES or not bursts.is_impulse[group].all()]
    return [_train(candidate, bursts, group, len(groups) == 1) for group in groups]


def _never_rests(candidate: Candidate) -> bool:
    inner = candidate.loudness[1:-1]
    return len(inner) >= _LONG_FRAMES and bool(inner.min() > _RESTING_SHARE * candidate.usual_loudness)


def _frames_to_search(candidate: Candidate, neighbours: list[Candidate]) -> slice:
    """The strongest of rare bursts set the candidate's ends.

    Fainter ones may lie anywhere in a patch that it has to itself.
    """
    start, stop, patch = candidate.start, candidate.stop, candidate.patch
    if candidate.is_sparse and not any(o is not candidate and o.edges.gap_to(candidate.edges) < 0 for o in neighbours):
        start, stop = min(start, patch.first_slot * SLOT_FRAMES), max(stop, patch.stop_slot * SLOT_FRAMES)
    # A frame more at each end, since a burst may hide under the taper.
    return slice(max(start - 1, candidate.history.first_frame), min(stop + 1, candidate.history.settled_frame))


def _holes(candidate: Candidate, neighbours: list[Candidate]) -> list[Span]:
    within = (other for other in neighbours if other.overlap(candidate) > 0 and other.edges.gap_to(candidate.edges) < 0)
    return [other.edges for other in within if other.width < candidate.width / 4]


def _as_one(candidate: Candidate, is_one_burst: bool) -> Train:
    starts, stops = np.array([0]), np.array([candidate.frame_count])
    if not is_one_burst and candidate.density > _BURST_SIGMAS:
        loudness = candidate.loudness
        pause = int(_PAUSE_CYCLES / max(candidate.lobe.top.width, 1))
        bursts = runs(loudness > _BURST_SHARE * loudness.max(), pause)
        if len(bursts[0]) > 1:
            starts, stops = bursts
            starts[0], stops[-1] = 0, candidate.frame_count
    bins = candidate.history.grid.bins
    ends = (candidate.start + starts) * bins, (candidate.start + stops) * bins
    return Train(candidate, candidate.edges, *ends, candidate.strength, _NO_BURSTS, candidate.continues)


@lru_cache(maxsize=8)
def _window(size: int, bins: int) -> np.ndarray:
    """With the grid's scale, and turning so that each short bin is whole bins of the grid."""
    window = hann(size) ** 0.5
    turns = np.exp(2j * np.pi * (0.5 + 0.5 / bins - 0.5 / size) * np.arange(size))
    return (window * turns * (size / bins) ** 0.5 / np.linalg.norm(window)).astype(np.complex64)


def _quiet_floor(history: History, start: int, stop: int) -> np.ndarray:
    """Bursts that fill the band lift the floor's level in their own slots."""
    first = max(start // SLOT_FRAMES - 3, history.first_slot)
    levels = history.levels(np.arange(first, min(stop // SLOT_FRAMES + 3, history.settled_slot)))
    return history.floors[first + int(levels.argsort()[len(levels) // 4])]


def _short_spectra(candidate: Candidate, start: int, stop: int, size: int, columns: slice) -> np.ndarray:
    """(short frame, short bin) power above the floor, between these frames of the grid."""
    history, bins = candidate.history, candidate.history.grid.bins
    gains = 1 / block_means(_quiet_floor(history, start, stop), bins // size)[columns]
    dc = history.dc_offset(candidate.start)
    excess, step = np.empty(((stop - start) * bins // size, len(gains)), np.float32), max(_CHUNK_SAMPLES // bins, 1)
    for frame in range(start, stop, step):
        powers = frame_powers(history.samples.get(frame, min(frame + step, stop)), _window(size, bins), size, dc=dc)
        np.multiply(powers[:, columns], gains, out=excess[(frame - start) * bins // size :][: len(powers)])
    excess -= 1
    return excess


def _fine_bursts(candidate: Candidate, frames: slice, holes: list[Span]) -> _Bursts | None:
    """None if it never pauses. `holes` are the bands of narrow signals within its own."""
    bins = candidate.history.grid.bins
    size = min(max(2 ** round(np.log2(_BINS_ACROSS * bins / candidate.width)), _LEAST_BINS), bins)
    bin_width = bins // size
    columns = Span(candidate.edges.low / bin_width, candidate.edges.high / bin_width).bins
    middles = (np.arange(columns.start, columns.stop) + 0.5) * bin_width
    weights = np.ones(len(middles), np.float32)
    for hole in holes:
        weights[np.abs(middles - hole.middle) < hole.width / 2 + _HOLE_MARGIN_BINS * bin_width] = 0
    if not weights.any():
        return None
    excess = _short_spectra(candidate, frames.start, frames.stop, size, columns)
    bin_count = float(weights.sum()) / _NOISE_BINS
    level = excess @ (weights / weights.sum())
    firsts, lasts = _burst_ends(level, bin_count)
    if not len(firsts) or lasts[0] - firsts[0] > _STEADY_SHARE * len(level):
        return None
    bounds = np.minimum(np.column_stack([firsts, lasts]).ravel(), len(excess) - 1)
    sums = np.add.reduceat(excess, bounds)[::2] * weights
    energies = sums.sum(axis=1) / weights.sum()
    is_real = energies > _REAL_SIGMAS * ((lasts - firsts) / bin_count) ** 0.5
    is_impulse = np.maximum.reduceat(level + np.roll(level, -1), bounds)[::2] > _IMPULSE_SHARE * energies
    ends = (frames.start * bins + each[is_real] * size for each in (firsts, lasts))
    spectra = (sums / (lasts - firsts)[:, None])[is_real]
    return _Bursts(next(ends), next(ends), spectra, is_impulse[is_real], columns.start * bin_width, bin_width)


def _burst_ends(level: np.ndarray, bin_count: float) -> tuple[np.ndarray, np.ndarray]:
    """`level` is the mean of so many independent bins in each short frame."""
    pause = max(round(_PAUSE_CYCLES / bin_count), 2) | 1
    smooth, least = moving_mean(level, pause), _BURST_SIGMAS * (bin_count * pause) ** -0.5
    firsts, _ = runs(smooth > least, pause // 2)
    if not len(firsts):
        return firsts, firsts
    # Within each, only what stands over a share of its own peak: a strong burst is not lengthened by its tails.
    peaks = np.maximum.reduceat(smooth, firsts).repeat(np.diff(firsts, append=len(smooth)))
    starts, stops = runs(smooth[firsts[0] :] > np.maximum(_BURST_SHARE**2 * peaks, least), pause // 2)
    return starts + firsts[0], stops + firsts[0]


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
        # How strong an impulse seems depends on where in a short frame it falls.
        is_step = (levels[alike][1:] > _LEVEL_STEP * levels[alike][:-1]) & ~bursts.is_impulse[alike[1:]]
        for group in np.split(alike, np.flatnonzero(is_step) + 1):
            group = np.sort(group)
            trains += np.split(
                group, np.flatnonzero(bursts.starts[group][1:] - bursts.stops[group][:-1] > PAUSE_S * rate_hz) + 1
            )
    return trains


def _is_scheduled(candidate: Candidate) -> bool:
    history, bins = candidate.history, candidate.history.grid.bins
    if candidate.lit_count < max(_SCHEDULED_DUTY * candidate.frame_count, _LONG_FRAMES):
        return False
    count = min(int(_SCHEDULED_SAMPLES / max(candidate.width, bins / 4)), candidate.frame_count)
    chosen = np.zeros(bins, bool)
    chosen[candidate.edges.bins] = True
    band = Stretch(history.iq(candidate.start, candidate.start + count), bins).band(chosen)
    return band.has_symbols_over(_SCHEDULED_SYMBOL_S * history.grid.rate_hz)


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
