"""The streaming detector. It works in tiles of its own, so the size of the input blocks changes nothing."""

import numpy as np

from llmaug_edge.core.dsp import block_means
from llmaug_edge.core.samples import Detection, Tuning
from llmaug_edge.detect.activity import active_cells
from llmaug_edge.detect.figures import FLOOR_LEAD_SLOTS, measure
from llmaug_edge.detect.floor import NoiseFloor
from llmaug_edge.detect.grid import SLOT_FRAMES, TILE_FRAMES, Grid
from llmaug_edge.detect.history import History, Rows
from llmaug_edge.detect.reblock import Reblocker
from llmaug_edge.detect.spectrogram import spectrogram
from llmaug_edge.detect.spurs import Spurs
from llmaug_edge.detect.tracker import Tracker

# Slots examined again with the next tile, so that a burst across the seam is seen whole.
_SEAM_SLOTS = 2


class Detector:
    """Finds the signals in one unbroken stretch of samples: `feed` it blocks, then `finish`.

    While `skipping` is set, signals are only counted, in `skipped_count`, which saves cutting them out.
    """

    def __init__(self, tuning: Tuning, first_sample: int = 0) -> None:
        self._grid = Grid(tuning.rate_hz)
        self._first_sample = self._stop_sample = first_sample
        self._tiles = Reblocker(TILE_FRAMES * self._grid.bins)
        self._floor = NoiseFloor(self._grid, tuning.step)
        self._spurs = Spurs()
        self._history = History(self._grid)
        self._tracker = Tracker(self._history)
        self._slot_powers, self._shapes = Rows(), Rows()
        self.skipping, self.skipped_count = False, 0

    @property
    def settled_sample(self) -> int:
        """No signal that is still to come starts before this."""
        return self._first_sample + self._tracker.first_slot * SLOT_FRAMES * self._grid.bins

    def feed(self, iq: np.ndarray) -> list[Detection]:
        self._stop_sample += len(iq)
        found = []
        for tile in self._tiles.feed(iq):
            self._take(tile)
            found += self._settle(self._shapes.stop - self._floor.lookahead_slots, final=False)
        return found

    def finish(self) -> list[Detection]:
        rest, slot_samples = self._tiles.rest(), SLOT_FRAMES * self._grid.bins
        if len(rest) + self._history.samples.stop * self._grid.bins < self._grid.bins:
            return []
        if len(rest) >= self._grid.bins // 2:
            # Mirroring fills the last slot without a step in the floor or in a signal.
            padding = -len(rest) % slot_samples
            self._take(np.concatenate([rest, np.resize(np.append(rest[::-1].conj(), rest), padding)]))
        return self._settle(self._shapes.stop, final=True)

    def _take(self, tile: np.ndarray) -> None:
        frames = tile.reshape(-1, self._grid.bins)
        powers, dc = spectrogram(frames, self._grid)
        slot_powers = block_means(powers, SLOT_FRAMES)
        self._history.samples.append(frames)
        self._history.dc_offsets.append(np.full((len(slot_powers), 1), dc, np.complex64))
        self._history.ratios.append(powers)
        self._slot_powers.append(slot_powers)
        self._shapes.append(self._floor.update(slot_powers)[None].repeat(len(slot_powers), axis=0))

    def _normalise(self, first_slot: int, stop_slot: int) -> np.ndarray:
        """Turn these slots' powers into power over the floor; give their means."""
        levels = self._floor.levels(self._shapes.stop - first_slot)[: stop_slot - first_slot]
        floors = self._shapes.get(first_slot, stop_slot) * levels[:, None]
        gains, history = 1 / floors, self._history
        history.floors.append(floors)
        history.slot_ratios.append(slot_ratios := self._slot_powers.get(first_slot, stop_slot) * gains)
        for powers in history.ratios.parts(first_slot * SLOT_FRAMES, stop_slot * SLOT_FRAMES):
            by_slot = powers.reshape(-1, SLOT_FRAMES, self._grid.bins)
            by_slot *= gains[: len(by_slot), None]
            gains = gains[len(by_slot) :]
        self._slot_powers.forget_before(stop_slot)
        self._shapes.forget_before(stop_slot)
        return slot_ratios

    def _settle(self, stop_slot: int, final: bool) -> list[Detection]:
        """Judge the slots up to `stop_slot`, whose floor is now known."""
        history, first_slot = self._history, self._history.floors.stop
        if stop_slot <= first_slot:
            return []
        weights = self._spurs.update(self._normalise(first_slot, stop_slot), self._floor.is_steady)
        seam = max(first_slot - _SEAM_SLOTS, 0)
        ratios, done = np.empty(((stop_slot - seam) * SLOT_FRAMES, self._grid.bins), np.float32), 0
        for part in history.ratios.parts(seam * SLOT_FRAMES, stop_slot * SLOT_FRAMES):
            np.multiply(part, weights, out=ratios[done : (done := done + len(part))])
        self._tracker.add(seam, active_cells(ratios, history.slot_ratios.get(seam, stop_slot) * weights))
        signals, others = self._tracker.collect(final)
        if self.skipping:
            self.skipped_count, signals = self.skipped_count + len(signals), []
        signals.sort(key=lambda signal: (signal.start, signal.bins.start))
        found = measure(signals, others, self._first_sample, self._stop_sample)
        history.forget_before(self._tracker.first_slot - FLOOR_LEAD_SLOTS)
        return found


def detect(iq: np.ndarray, tuning: Tuning) -> list[Detection]:
    """Every signal in a whole recording."""
    detector = Detector(tuning)
    return detector.feed(iq) + detector.finish()
