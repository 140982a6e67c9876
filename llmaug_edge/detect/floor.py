"""The noise floor, as a shape across frequency times a level that follows the receiver's gain."""

from functools import cache

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import block_means, is_clipped, mean, neighbourhoods, power, quantile, runs, without_peaks
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History
from llmaug_edge.detect.level import BURST_RATIO, Level, slot_levels
from llmaug_edge.detect.plateaus import HUMP_RATIO, gentle_curve, noise_ceiling, without_lines
from llmaug_edge.detect.spurs import Spurs
from llmaug_edge.detect.structure import Stretch

# Single precision and the window's leakage hide what lies further below a slot's strongest bin, or below its DC.
_DYNAMIC_RANGE, _DC_RANGE = 1e-7, 1e-12
# Each tile moves the shape by this share, and raises it by at most this factor. A deeper fall is taken at once.
_TRACKING_SHARE, _RISE_PER_TILE, _SUDDEN_FALL = 0.2, 1.25, 0.6
# Fewer slots than this give too rough a spectrum to learn from.
_LEAST_SLOTS = 8
# A steady spectrum is fitted only once in this many tiles, and its plateaus judged once in that many.
_TILES_PER_FIT, _TILES_PER_SURVEY = 8, 64
# Noise alone seldom moves any bin of a tile's spectrum by this factor.
_STEADY_RATIO = 1.5
# After the level has moved by this factor, the receiver may have another filter too.
_NEW_RECEIVER_RATIO = 6.0
# The passband is what lies within this ratio of the floor's highest tenth; the stopband is taken to be no deeper
# than that.
_PASSBAND_RATIO, _STOPBAND_RATIO = 10.0, 300.0
# Beside a filter's wall, the window leaks into so many bins at once, which makes them look like a burst.
# The floor is kept at this share of the wall there.
_WALL_BINS, _WALL_SHARE = 3, np.float32(0.5)
# A signal that fills the band has at least this share of the band's power outside narrow peaks.
_LEAST_BROAD_SHARE = 0.25
# Noise that spans fewer of the converter's levels than this has an even envelope, as clipped noise has.
_LEAST_LEVELS = 24
# A line with this share of the band's power may be such a signal's carrier.
_CARRIER_SHARE = 0.1
# Where no pause or edge shows the noise under such a signal, it is taken to be this share of it.
_UNSEEN_NOISE_SHARE, _LEAST_NOISE_SHARE, _PAUSE_SAMPLES = 0.25, 0.003, 64
# Enough to show a weak prefix, and no more than a tile at 2.4 MS/s.
_MOST_TESTED_FRAMES, _MOST_TESTED_SAMPLES = 192, 2**18


@compiled
def _quiet_spectrum(powers: np.ndarray, levels: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """The mean of these slots over their levels, leaving out in each bin the quarters of them that a signal lifts."""
    part_count = 4 if len(slots) >= 12 else 1
    parts = np.zeros((part_count, powers.shape[1]), np.float32)
    for part in range(part_count):
        first, stop = part * len(slots) // part_count, (part + 1) * len(slots) // part_count
        for slot in slots[first:stop]:
            weight = np.float32(1 / (levels[slot] * (stop - first)))
            for place in range(powers.shape[1]):
                parts[part, place] += powers[slot, place] * weight
    # Noise seldom puts one quarter further over the lowest than this.
    spread, spectrum = 1 + 3.5 / len(slots) ** 0.5, np.empty(powers.shape[1], np.float32)
    for place in range(len(spectrum)):
        lowest, total, count = parts[0, place], np.float32(0), 0
        for part in range(part_count):
            lowest = min(lowest, parts[part, place])
        for part in range(part_count):
            if parts[part, place] <= spread * lowest:
                total, count = total + parts[part, place], count + 1
        spectrum[place] = total / max(count, 1)
    return spectrum


class NoiseFloor:
    """Feed it every tile in order. The floor of a slot is the shape that `update` gave, times its `level`."""

    def __init__(self, history: History) -> None:
        self._history, bins = history, history.grid.bins
        self.level, self.spurs = Level(history.grid, self._is_one_signal), Spurs(history)
        self._least = max(history.step**2 / 6 / bins, 1e-24)
        self._shape = self._ceiling = self._fitted = np.empty(0, np.float32)
        self._passband = np.arange(bins)
        self._fit_age = self._survey_age = 0
        self._surveyed_level = 1.0

    def update(self, first_slot: int, powers: np.ndarray) -> np.ndarray:
        """Take in (slot, bin) powers; return the shape that suits them."""
        least = max(self._least, _DC_RANGE * abs(self._history.dc_offset(first_slot * SLOT_FRAMES)) ** 2)
        if powers.min() < max(powers.max() * _DYNAMIC_RANGE, least):
            powers = np.maximum(powers, np.maximum(powers.max(axis=1, keepdims=True) * _DYNAMIC_RANGE, least))
        if not len(self._shape):
            self._begin(powers)
        self.level.add(levels := slot_levels(powers, self._shape, self._passband))
        self._fit_age, self._survey_age = self._fit_age + 1, self._survey_age + 1
        if first_slot and not self.level.is_held and len(powers) >= _LEAST_SLOTS:
            self._follow(first_slot, powers, levels)
        return self._shape

    def _begin(self, powers: np.ndarray) -> None:
        rough = without_lines(np.sort(powers, axis=0)[len(powers) // 3])
        levels = slot_levels(powers, rough, np.flatnonzero(rough >= quantile(rough, 0.9) / _STOPBAND_RATIO))
        self._shape = np.full(len(rough), np.inf, np.float32)
        self._survey(0, powers, levels, _quiet_slots(levels, quantile(levels, 0.15)))
        self._look_under_floor(0, powers, levels)

    def _follow(self, first_slot: int, powers: np.ndarray, levels: np.ndarray) -> None:
        usual, lasting = quantile(levels, 0.25), self.level.lasting
        has_moved = not 1 / _NEW_RECEIVER_RATIO < lasting / self._surveyed_level < _NEW_RECEIVER_RATIO
        is_due = self._survey_age >= _TILES_PER_SURVEY
        if has_moved and not is_due:
            slots = _quiet_slots(levels, lasting)
            # The splatter of a strong signal is not the floor's shape.
            if len(slots) >= _LEAST_SLOTS and (lasting < self._surveyed_level or _is_broad(mean(powers[slots], 0))):
                self._survey(first_slot, powers, levels, slots)
        elif is_due:
            self._survey(first_slot, powers, levels, _quiet_slots(levels, usual))
            self._look_under_floor(first_slot, powers, levels)
        else:
            spectrum = _quiet_spectrum(powers, levels, _quiet_slots(levels, usual))
            change = spectrum / self._fitted
            if self._fit_age >= _TILES_PER_FIT or change.max() > _STEADY_RATIO or change.min() < 1 / _STEADY_RATIO:
                self._track(spectrum)

    def _track(self, spectrum: np.ndarray) -> None:
        smooth, shape = without_lines(spectrum), self._shape
        target = _noise_of(smooth, np.maximum(gentle_curve(spectrum, smooth), self._ceiling))
        # A signal that has just come must not lift the curve under itself.
        if np.count_nonzero(target > BURST_RATIO * shape) > len(shape) // 4:
            target = np.where(target > BURST_RATIO * shape, shape, target)
        moved = np.minimum(shape + _TRACKING_SHARE * (target - shape), _RISE_PER_TILE * shape)
        self._adopt(np.where(target < _SUDDEN_FALL * shape, target, moved), spectrum)
        if (target > _STEADY_RATIO * self._shape).any():
            self._fit_age = _TILES_PER_FIT

    def _survey(self, first_slot: int, powers: np.ndarray, levels: np.ndarray, slots: np.ndarray) -> None:
        spectrum = _quiet_spectrum(powers, levels, slots)
        smooth, (start, stop) = without_lines(spectrum), _longest_run(slots)
        if stop - start < _LEAST_SLOTS:
            start, stop = 0, len(powers)
        stretch = cache(lambda: self._stretch(first_slot + start, first_slot + stop))
        curve, is_new = gentle_curve(spectrum, smooth), smooth > BURST_RATIO * self._shape
        frame_count = self._tested_frames(stop - start)
        ceiling = noise_ceiling(smooth, curve, is_new, frame_count, frame_count / self._history.grid.bin_hz, stretch)
        self._ceiling = np.where(ceiling > curve, ceiling, 0).astype(np.float32)
        self._adopt(_noise_of(smooth, ceiling), spectrum)
        self._survey_age, self._surveyed_level = 0, quantile(levels[slots], 0.5)

    def _adopt(self, shape: np.ndarray, spectrum: np.ndarray) -> None:
        top = quantile(shape, 0.9)
        walls = _WALL_SHARE * np.maximum.reduce(neighbourhoods(shape, _WALL_BINS, _WALL_BINS))
        self._passband = np.flatnonzero(shape >= np.maximum(walls, top / _PASSBAND_RATIO))
        self._shape = np.maximum(shape, np.maximum(walls, np.float32(top / _STOPBAND_RATIO)))
        self._fitted, self._fit_age = spectrum, 0
        self.spurs.update(spectrum / self._shape)

    def _look_under_floor(self, first_slot: int, powers: np.ndarray, levels: np.ndarray) -> None:
        """If what was taken for the floor is itself a signal, put a flat floor under it."""
        if not self._is_one_signal(first_slot, first_slot + len(powers)):
            return
        top, level = quantile(self._shape, 0.75), quantile(levels, 0.5)
        iq = self._history.iq(first_slot * SLOT_FRAMES, (first_slot + len(powers)) * SLOT_FRAMES)
        moments = block_means(power(iq[:_MOST_TESTED_SAMPLES]), _PAUSE_SAMPLES)
        pause_share = quantile(moments, 0.02) / max(float(mean(self._shape)) * len(self._shape) * level, 1e-30)
        share = min(_UNSEEN_NOISE_SHARE, 1.3 * pause_share, quantile(self._shape, 0.05) / top)
        self._shape = np.full_like(self._shape, top * max(share, _LEAST_NOISE_SHARE))
        self.level.hold(level, level / max(share, _LEAST_NOISE_SHARE))

    def _is_one_signal(self, first_slot: int, stop_slot: int) -> bool:
        """Whether, between these slots, the lowest part of the spectrum is modulated from edge to edge."""
        history, count = self._history, stop_slot - first_slot
        spectrum = history.slot_ratios.spectrum(first_slot, np.ones(count, bool), slice(0, history.grid.bins))
        spectrum += np.float32(self._least)
        smooth = without_lines(spectrum)
        curve = gentle_curve(spectrum, smooth)
        if not _is_broad(spectrum):
            return False
        tested = (smooth < BURST_RATIO * curve) & (smooth > quantile(curve, 0.75) / _PASSBAND_RATIO)
        if np.count_nonzero(tested) < len(tested) // 4 or smooth @ tested < _LEAST_BROAD_SHARE * smooth.sum():
            return False
        iq = history.samples.get(first_slot * SLOT_FRAMES, (first_slot + 1) * SLOT_FRAMES)
        is_distorted = is_clipped(iq) or len(np.unique(iq.real)) < _LEAST_LEVELS
        summit = int(spectrum.argmax())
        has_carrier = (spectrum - smooth)[max(summit - 2, 0) : summit + 3].sum() > _CARRIER_SHARE * spectrum.sum()
        carrier = summit / len(spectrum) - 0.5 if has_carrier else None
        return self._stretch(first_slot, stop_slot).band(tested).is_one_modulation(is_distorted, carrier)

    def _tested_frames(self, slot_count: int) -> int:
        return min(slot_count * SLOT_FRAMES, _MOST_TESTED_FRAMES, _MOST_TESTED_SAMPLES // self._history.grid.bins)

    def _stretch(self, first_slot: int, stop_slot: int) -> Stretch:
        start = first_slot * SLOT_FRAMES
        iq = self._history.iq(start, start + self._tested_frames(stop_slot - first_slot))
        return Stretch(iq, self._history.grid.bins)


def _noise_of(smooth: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """The spectrum itself, but for its humps."""
    return np.where(smooth > HUMP_RATIO * ceiling, ceiling, smooth)


def _is_broad(spectrum: np.ndarray) -> bool:
    """No narrow signal rules it."""
    bands = block_means(spectrum, len(spectrum) // 64)
    return bool(without_peaks(bands, len(bands) // 5).sum() >= _LEAST_BROAD_SHARE * bands.sum())


def _quiet_slots(levels: np.ndarray, usual: float) -> np.ndarray:
    """Those near the `usual` level: in a burst, or at another gain, the spectrum has another shape."""
    return np.flatnonzero((levels < 2 * usual) & (levels > usual / 2))


def _longest_run(slots: np.ndarray) -> tuple[int, int]:
    flags = np.zeros(slots[-1] + 1, bool)
    flags[slots] = True
    starts, stops = runs(flags)
    longest = int((stops - starts).argmax())
    return int(starts[longest]), int(stops[longest])
