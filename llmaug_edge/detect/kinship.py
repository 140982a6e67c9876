"""Decide which candidates are one transmission: the tones of FSK, and the by-products of a strong signal."""

import numpy as np

from llmaug_edge.core.dsp import TINY, hann, mean, moving_mean, oscillator, power, quantile
from llmaug_edge.core.fourier import fft, ifft
from llmaug_edge.detect.candidates import Candidate
from llmaug_edge.detect.grid import SLOT_FRAMES

_MAX_TONE_SPACING_HZ = 260e3
_TONE_TEST_FRAMES = 48
# Of all that overlap a candidate in time, only so many of the strongest are tried as its parent.
_PARENTS_TRIED = 6
# Clipping I and Q turns frequency f into these multiples of it.
_HARMONICS = (-3, 5, -7, 9, 3, -5)
# A steady carrier is no wider than this.
_LINE_BINS = 8
_FAINTEST_LOBE = 0.02


def fold(candidates: list[Candidate], ongoing: list[Candidate]) -> list[Candidate]:
    """The true signals among `candidates`. Those `ongoing` may be parents, but are not returned."""
    signals: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda c: -c.energy):
        concurrent = [other for other in signals if other.overlap(candidate) > 0]
        nearest = sorted(concurrent, key=lambda other: abs(other.peak_bin - candidate.peak_bin))[:2]
        twin = next((other for other in nearest if _are_one(other, candidate)), None)
        if twin:
            if candidate.density > _FAINTEST_LOBE * twin.density:
                twin.absorb(candidate)
            continue
        parents = concurrent[:_PARENTS_TRIED] + nearest + ongoing
        parent = next((other for other in dict.fromkeys(parents) if _is_by_product(candidate, other)), None)
        if parent is None:
            signals.append(candidate)
        elif _is_lobe(candidate, parent):
            parent.absorb(candidate)
    return signals


def _is_lobe(child: Candidate, parent: Candidate) -> bool:
    """Strong and close enough to lie within its parent's own edges."""
    is_close = _gap_bins(parent, child) < 2 * max(parent.width, child.width)
    return is_close and parent.patch is child.patch and child.density > 0.1 * parent.density


def _gap_bins(one: Candidate, other: Candidate) -> int:
    return max(one.bins.start - other.bins.stop, other.bins.start - one.bins.stop)


def _are_one(strong: Candidate, weak: Candidate) -> bool:
    return _tones_alternate(strong, weak) or _steady_together(strong, weak)


def _steady_together(strong: Candidate, weak: Candidate) -> bool:
    """Two lobes of one frequency-modulated signal have a steadier envelope together than strangers would."""
    first, stop = max(strong.start, weak.start) + 1, min(strong.stop, weak.stop) - 1
    if (
        strong.patch is not weak.patch
        or weak.strength < _FAINTEST_LOBE * strong.strength
        or stop - first < max(0.7 * (max(strong.stop, weak.stop) - min(strong.start, weak.start)) - 2, 2)
        or not 0 <= _gap_bins(strong, weak) <= 2 * max(strong.width, weak.width, _LINE_BINS)
    ):
        return False
    frame_count = 2 ** min(int(np.log2(stop - first)), 3)
    start = (first + stop - frame_count) // 2
    spectrum = np.fft.fftshift(fft(strong.history.samples.get(start, start + frame_count).ravel()))
    low, high = min(strong.bins.start, weak.bins.start), max(strong.bins.stop, weak.bins.stop)
    lobes = np.zeros((2, 2 * (high - low), frame_count), np.complex64)
    for lobe, bins in zip(lobes, (strong.bins, weak.bins), strict=True):
        lobe[bins.start - low : bins.stop - low] = spectrum.reshape(-1, frame_count)[bins]
    one, other = ifft(lobes.reshape(2, -1) / max(float(np.abs(lobes).max()), TINY))
    apart = power(one).var() + power(other).var() + 2 * power(one).mean() * power(other).mean()
    together = power(one + other)
    return bool(together.var() < min(0.6 * apart, 0.4 * together.mean() ** 2))


def _tones_alternate(strong: Candidate, weak: Candidate) -> bool:
    """Both are equally loud when on, and they take turns many times."""
    history, grid = strong.history, strong.history.grid
    spacing_bins = abs(strong.peak_bin - weak.peak_bin)
    if (
        not 3 <= spacing_bins <= _MAX_TONE_SPACING_HZ / grid.bin_hz
        or weak.strength < _FAINTEST_LOBE * strong.strength
        or strong.overlap(weak) < 0.7 * min(strong.stop - strong.start, weak.stop - weak.start)
    ):
        return False
    first, stop = max(strong.start, weak.start), min(strong.stop, weak.stop)
    # A window of two beats has its null on the other tone.
    width = max(round(2 * grid.bins / spacing_bins), 4)
    probes = np.array([oscillator(0.5 - c.peak_bin / grid.bins, width) for c in (strong, weak)]) * hann(width)
    for frame_count in (_TONE_TEST_FRAMES, 8 * _TONE_TEST_FRAMES):
        start = max(first, (first + stop - frame_count) // 2)
        iq = history.samples.get(start, min(start + frame_count, stop)).ravel()
        tones = power(probes @ iq[: len(iq) // width * width].reshape(-1, width).T)
        if tones.shape[1] < 16:
            return False
        # Weak tones need smoothing before their turns show.
        for smoothing in (1, 4, 16):
            one, other = (moving_mean(tone, smoothing) for tone in tones)
            leads = one > other
            turns = np.count_nonzero(leads[1:] != leads[:-1])
            if turns < 8:
                break
            balance = mean(other[~leads]) / mean(one[leads])
            if 0.12 < balance < 8 and _correlation(np.sqrt(one), np.sqrt(other)) < -0.3 - 1 / turns**0.5:
                return True
        # Slow keying needs a longer look; anything else has had its chance.
        if turns >= 8 or stop - first <= frame_count:
            break
    return False


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    one, other = one - mean(one), other - mean(other)
    return float(one @ other) / max((float(one @ one) * float(other @ other)) ** 0.5, TINY)


def _is_by_product(child: Candidate, parent: Candidate) -> bool:
    """Whether `child` is a harmonic, image, sidelobe or splatter of `parent`."""
    overlap, frame_count = parent.overlap(child), child.stop - child.start
    if overlap <= 0:
        return False
    first, stop = max(parent.start, child.start), min(parent.stop, child.stop)
    lead = parent.loudness[first - parent.start : stop - parent.start]
    follow = child.keying[first - child.start : stop - child.start]
    if follow.sum() < 0.65 * child.keying.sum() and overlap < frame_count - 2:
        return False
    share, much_fainter = child.strength / parent.strength, child.density < 0.1 * parent.density
    throughout = overlap >= 0.9 * (parent.stop - parent.start) - 2
    if _gap_bins(parent, child) < -min(child.width, parent.width) / 2:
        return True  # The skirts of the parent itself.
    is_shadow = overlap >= 0.6 * (parent.stop - parent.start) and parent.has_edge
    if share < 0.02 and child.density < (15 if is_shadow else 4):
        return True  # A strong signal disturbs the floor itself by this much.
    if share < 0.2 and child.density < 8 and much_fainter and child.patch is parent.patch:
        return True  # A ripple in its skirts.
    if parent.clipped and much_fainter and throughout and (parent.has_edge or child.width > _LINE_BINS):
        return True
    off = lead < 0.05 * quantile(parent.loudness, 0.9) + 1
    if 3 <= np.count_nonzero(off) <= len(off) - 3:
        # The parent is keyed: a by-product falls silent with it, and a neighbour does not.
        if mean(follow[off]) > 0.35 * mean(follow[~off]) + 0.5:
            return False
        # Two keyed neighbours pause together now and then by chance, so the weaker it is, the less proof is needed.
        return share < 0.01 or _correlation(lead, follow) > (0.7 if share > 0.1 else min(3 / len(off) ** 0.5, 0.4))
    if not much_fainter:
        return False
    if parent.clipped and (share < 0.03 or any(_lies_at(child, parent, order) for order in _HARMONICS)):
        return True
    if share < 0.03 and _lies_at(child, parent, -1):
        return True
    if child.patch is not parent.patch:
        return False
    at_edge = child.start <= parent.start + 1 or child.stop >= parent.stop - 1
    key_click = at_edge and frame_count <= SLOT_FRAMES and child.width > _LINE_BINS
    sidelobe = share < 0.03 and throughout and _gap_bins(parent, child) < 2 * parent.width
    splatter = child.density < 0.003 * parent.density and throughout and parent.has_edge
    return key_click or sidelobe or splatter


def _lies_at(child: Candidate, parent: Candidate, multiple: int) -> bool:
    """Whether the child's frequency is `multiple` times the parent's, after aliasing."""
    bins = parent.history.grid.bins
    miss = (child.centre_bin - multiple * (parent.centre_bin - bins / 2)) % bins - bins / 2
    return abs(miss) <= (abs(multiple) * parent.width + child.width) / 2
