"""The noise floor, as a shape across frequency times a level that follows the receiver's gain."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import mean, quantile, runs
from llmaug_edge.core.statistics import at_share, count_over, highest, running_extreme
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History
from llmaug_edge.detect.noise.filling import is_broad, is_filled, noise_share
from llmaug_edge.detect.noise.level import BURST_RATIO, Level, slot_levels
from llmaug_edge.detect.noise.plateaus import noise_ceiling
from llmaug_edge.detect.noise.shape import gentle_curve, noise_of, quiet_spectrum, without_lines
from llmaug_edge.detect.noise.spurs import Lines, Spurs
from llmaug_edge.detect.noise.structure import stretch_of, tested_frames

# Single precision and the window's leakage hide what lies further below a slot's strongest bin, or below its DC.
_DYNAMIC_RANGE, _DC_RANGE = 1e-7, 1e-12
# Each tile moves the shape by this share, and raises it by at most this factor. A deeper fall is taken at once.
_TRACKING_SHARE, _RISE_PER_TILE, _SUDDEN_FALL = 0.2, 1.25, 0.6
# Fewer slots than this give too rough a spectrum to learn from.
_LEAST_SLOTS = 8
# A steady spectrum is fitted only once in this many tiles, and its plateaus judged once in that many.
_TILES_PER_FIT, _TILES_PER_SURVEY = 8, 128
# Noise alone seldom moves any bin of a tile's spectrum by this factor.
_STEADY_RATIO = 1.5
# After the level has moved by this factor, the receiver may have another filter too.
_NEW_RECEIVER_RATIO = 6.0
# The passband is what lies within this ratio of the floor's highest tenth.
# The stopband is taken to be no deeper than that.
_PASSBAND_RATIO, _STOPBAND_RATIO = 10.0, 300.0
# Beside a filter's wall, the window leaks into so many bins at once, which makes them look like a burst.
# The floor is kept at this share of the wall there.
_WALL_BINS, _WALL_SHARE = 3, np.float32(0.5)


@dataclass(frozen=True)
class KnownFloor:
    """What is worth keeping of one tuning's floor, for when the receiver returns to it."""

    shape: np.ndarray
    ceiling: np.ndarray
    level: float
    lines: Lines


class NoiseFloor:
    """Feed it every tile in order. The floor of a slot is the shape that `update` gave, times its `level`."""

    def __init__(self, history: History, known: KnownFloor | None = None) -> None:
        self._history, self._known = history, known
        self.level, self.spurs = Level(history.grid, partial(is_filled, history)), Spurs(history)
        self._least = max(history.step**2 / 6 / history.grid.bins, 1e-24)
        self._shape = self._ceiling = self._fitted = np.empty(0, np.float32)
        self._passband = np.arange(history.grid.bins)
        self._fit_age = self._survey_age = 0
        self._surveyed_level = 1.0

    @property
    def known(self) -> KnownFloor | None:
        if self.level.is_held or not len(self._shape):
            return None
        return KnownFloor(self._shape, self._ceiling, self._surveyed_level, self.spurs.lines)

    def update(self, first_slot: int, powers: np.ndarray) -> np.ndarray:
        """Take in (slot, bin) powers; return the shape that suits them."""
        least = max(self._least, _DC_RANGE * abs(self._history.dc_offset(first_slot * SLOT_FRAMES)) ** 2)
        if _is_too_deep(powers, least):
            powers = np.maximum(powers, np.maximum(powers.max(axis=1, keepdims=True) * _DYNAMIC_RANGE, least))
        if not first_slot and not self._recall(powers):
            self._begin(powers)
        self.level.add(levels := slot_levels(powers, self._shape, self._passband))
        self._fit_age, self._survey_age = self._fit_age + 1, self._survey_age + 1
        if first_slot and not self.level.is_held and len(powers) >= _LEAST_SLOTS:
            self._follow(first_slot, powers, levels)
        return self._shape

    def _recall(self, powers: np.ndarray) -> bool:
        """Take up the known floor, if the level is still near its own."""
        if not (known := self._known) or len(known.shape) != powers.shape[1]:
            return False
        self._adopt(known.shape)
        if (
            not 1 / BURST_RATIO
            < quantile(slot_levels(powers, self._shape, self._passband), 0.25) / known.level
            < BURST_RATIO
        ):
            return False
        self._ceiling, self._fitted, self._surveyed_level = known.ceiling, known.shape, known.level
        self.spurs.lines = known.lines
        return True

    def _begin(self, powers: np.ndarray) -> None:
        rough = without_lines(np.sort(powers, axis=0)[len(powers) // 3])
        levels = slot_levels(powers, rough, np.flatnonzero(rough >= quantile(rough, 0.9) / _STOPBAND_RATIO))
        self._shape = np.full(len(rough), np.inf, np.float32)
        self._survey(0, powers, levels, _slots_near(levels, quantile(levels, 0.15)))
        self._look_under(0, levels)

    def _follow(self, first_slot: int, powers: np.ndarray, levels: np.ndarray) -> None:
        lasting = self.level.lasting
        if self._survey_age >= _TILES_PER_SURVEY:
            self._survey(first_slot, powers, levels, _slots_near(levels, quantile(levels, 0.25)))
            self._look_under(first_slot, levels)
        elif not 1 / _NEW_RECEIVER_RATIO < lasting / self._surveyed_level < _NEW_RECEIVER_RATIO:
            slots = _slots_near(levels, lasting)
            # The splatter of a strong signal is not the floor's shape.
            if len(slots) >= _LEAST_SLOTS and (lasting < self._surveyed_level or is_broad(mean(powers[slots], 0))):
                self._survey(first_slot, powers, levels, slots)
        else:
            spectrum, has_moved = _compared(powers, levels, self._fitted)
            if self._fit_age >= _TILES_PER_FIT or has_moved:
                self._track(spectrum)

    def _track(self, spectrum: np.ndarray) -> None:
        shape, is_rising = _tracked(spectrum, self._shape, self._ceiling, BURST_RATIO)
        self._adopt(shape)
        self._note_fit(spectrum, age=_TILES_PER_FIT * is_rising)

    def _survey(self, first_slot: int, powers: np.ndarray, levels: np.ndarray, slots: np.ndarray) -> None:
        """Judge each hump of the spectrum in these slots afresh."""
        spectrum = quiet_spectrum(powers, levels, slots)
        smooth, (start, stop) = without_lines(spectrum), _longest_run(slots)
        if stop - start < _LEAST_SLOTS:
            start, stop = 0, len(powers)
        stretch = cache(partial(stretch_of, self._history, first_slot + start, first_slot + stop))
        curve, is_new = gentle_curve(spectrum, smooth), smooth > BURST_RATIO * self._shape
        frame_count = tested_frames(self._history.grid, stop - start)
        ceiling = noise_ceiling(smooth, curve, is_new, frame_count, frame_count / self._history.grid.bin_hz, stretch)
        self._ceiling = ceiling * (ceiling > curve)
        self._adopt(noise_of(smooth, ceiling))
        self._note_fit(spectrum, age=0)
        self._survey_age, self._surveyed_level = 0, quantile(levels[slots], 0.5)

    def _adopt(self, shape: np.ndarray) -> None:
        self._shape, self._passband = _with_stopband(shape)

    def _note_fit(self, spectrum: np.ndarray, age: int) -> None:
        self._fitted, self._fit_age = spectrum, age
        self.spurs.update(spectrum, self._shape)

    def _look_under(self, first_slot: int, levels: np.ndarray) -> None:
        """If what was taken for the floor is itself a signal, put a flat floor under it."""
        if is_filled(self._history, first_slot, first_slot + len(levels)):
            level = quantile(levels, 0.5)
            share = noise_share(self._history, first_slot, first_slot + len(levels), self._shape * level)
            self._shape = np.full_like(self._shape, quantile(self._shape, 0.75) * share)
            self.level.hold(level, level / share)


@compiled
def _tracked(
    spectrum: np.ndarray, shape: np.ndarray, ceiling: np.ndarray, burst_ratio: float
) -> tuple[np.ndarray, bool]:
    """The shape, moved toward the noise in this spectrum, and whether it has further to rise."""
    smooth = without_lines(spectrum)
    curve = gentle_curve(spectrum, smooth)
    for place in range(len(curve)):
        curve[place] = max(curve[place], ceiling[place])
    rises, moved, is_rising = noise_of(smooth, curve), np.empty_like(shape), False
    for place in range(len(rises)):
        rises[place] /= shape[place]
    # A signal that has just come must not lift the curve under itself.
    most = burst_ratio if count_over(rises, burst_ratio) > len(shape) // 4 else np.inf
    for place in range(len(rises)):
        rise = 1.0 if rises[place] > most else rises[place]
        step = rise if rise < _SUDDEN_FALL else min(1 + _TRACKING_SHARE * (rise - 1), _RISE_PER_TILE)
        moved[place], is_rising = shape[place] * step, is_rising | (rise > _STEADY_RATIO)
    return moved, is_rising


@compiled
def _with_stopband(shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shape, raised beside a filter's walls and beyond them; and the bins of the passband."""
    top, raised = at_share(shape, 0.9), running_extreme(shape, _WALL_BINS, 1.0)
    passband, count = np.empty(len(shape), np.int64), 0
    for place in range(len(shape)):
        wall = _WALL_SHARE * raised[place]
        passband[count], count = place, count + (shape[place] >= max(wall, top / _PASSBAND_RATIO))
        raised[place] = max(shape[place], wall, top / _STOPBAND_RATIO)
    return raised, passband[:count]


@compiled
def _is_too_deep(powers: np.ndarray, least: float) -> bool:
    flat, is_under = powers.reshape(-1), False
    limit = np.float32(max(highest(flat) * _DYNAMIC_RANGE, least))
    for index in range(len(flat)):
        is_under |= flat[index] < limit
    return is_under


@compiled
def _compared(powers: np.ndarray, levels: np.ndarray, fitted: np.ndarray) -> tuple[np.ndarray, bool]:
    """The spectrum of the quiet slots, and whether it has moved from the one that was last fitted."""
    spectrum, has_moved = quiet_spectrum(powers, levels, _slots_near(levels, at_share(levels, 0.25))), False
    for place in range(len(spectrum)):
        has_moved |= (spectrum[place] > _STEADY_RATIO * fitted[place]) | (
            _STEADY_RATIO * spectrum[place] < fitted[place]
        )
    return spectrum, has_moved


@compiled
def _slots_near(levels: np.ndarray, usual: float) -> np.ndarray:
    """Those near the `usual` level: in a burst, or at another gain, the spectrum has another shape."""
    slots, count = np.empty(len(levels), np.int64), 0
    for slot in range(len(levels)):
        slots[count], count = slot, count + (usual / 2 < levels[slot] < 2 * usual)
    return slots[:count]


def _longest_run(slots: np.ndarray) -> tuple[int, int]:
    starts, stops = runs(np.bincount(slots) > 0)
    longest = int((stops - starts).argmax())
    return int(starts[longest]), int(stops[longest])
