"""What two candidates on the air together have to do with each other: the evidence that the rules weigh."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.dsp import TINY, mean, on_level
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Span
from llmaug_edge.detect.parts.zoom import Zoom
from llmaug_edge.detect.rules.waves import Waves, waves_of

# A keyed signal is off while it has less than this share of its usual power.
_OFF_SHARE = 0.05
# Two together are on while they have this share of theirs.
_ON_SHARE = 0.2


def correlation(one: np.ndarray, other: np.ndarray) -> float:
    one, other = one - mean(one), other - mean(other)
    return float(one @ other) / max((float(one @ one) * float(other @ other)) ** 0.5, TINY)


@dataclass(frozen=True)
class Pair:
    """`strong` has the more energy. They overlap in time."""

    strong: Candidate
    weak: Candidate
    zoom: Zoom

    @cached_property
    def frames(self) -> slice:
        """Those that they share."""
        return slice(max(self.strong.start, self.weak.start), min(self.strong.stop, self.weak.stop))

    @cached_property
    def overlap(self) -> int:
        return self.frames.stop - self.frames.start

    @cached_property
    def gap(self) -> float:
        """In bins."""
        return self.strong.edges.gap_to(self.weak.edges)

    @cached_property
    def share(self) -> float:
        """The weak one's power over the strong one's."""
        return self.weak.strength / self.strong.strength * self._floor_ratio

    @cached_property
    def density_share(self) -> float:
        return self.weak.density / self.strong.density * self._floor_ratio

    @cached_property
    def _floor_ratio(self) -> float:
        """Each is measured against its own floor, which falls towards the band's edges."""
        floor = self.weak.history.floor(self.weak.start)
        return float(floor[int(self.weak.lobe.peak_place)] / floor[int(self.strong.lobe.peak_place)])

    @property
    def in_one_patch(self) -> bool:
        return self.strong.patch is self.weak.patch

    def covers(self, candidate: Candidate, share: float) -> bool:
        """They overlap for this share of the candidate's time, give or take a frame at each end."""
        return self.overlap >= share * candidate.frame_count - 2

    def during(self, candidate: Candidate, values: np.ndarray) -> np.ndarray:
        return values[self.frames.start - candidate.start : self.frames.stop - candidate.start]

    @cached_property
    def lead(self) -> np.ndarray:
        """The strong one's power in the frames that they share."""
        return self.during(self.strong, self.strong.loudness)

    @cached_property
    def follow(self) -> np.ndarray:
        return self.during(self.weak, self.weak.keying)

    @cached_property
    def is_off(self) -> np.ndarray:
        """For each of those frames, whether the strong one is."""
        return self.lead < _OFF_SHARE * self.strong.usual_loudness + 1

    @cached_property
    def is_keyed(self) -> bool:
        return 3 <= int(np.count_nonzero(self.is_off)) <= self.overlap - 3

    @cached_property
    def mirror_share(self) -> float:
        """The power on the far side of the strong one, where the weak one's twin would lie, over the weak one's."""
        middle, edges = self.strong.lobe.top.middle, self.weak.edges
        twin = self.weak.excess_in(Span(2 * middle - edges.high, 2 * middle - edges.low))
        return 1.0 if twin is None else twin / max(self.weak.excess_in(edges) or 0, TINY)

    def lies_at(self, multiple: int) -> bool:
        """Whether the weak one's frequency is `multiple` times the strong one's, after aliasing."""
        bins = self.strong.history.grid.bins
        offset = self.strong.edges.middle - 0.5 - bins / 2
        miss = (self.weak.edges.middle - 0.5 - multiple * offset) % bins - bins / 2
        return abs(miss) <= (abs(multiple) * self.strong.width + self.weak.width) / 2

    @cached_property
    def powers(self) -> tuple[np.ndarray, np.ndarray]:
        """Each one's whole power, in the frames that they share."""
        return self.lead * self.strong.width, self.during(self.weak, self.weak.loudness) * self.weak.width

    @cached_property
    def total_unevenness(self) -> float:
        """How their joint power varies from frame to frame while it is on, beyond noise: variance over squared mean."""
        total = np.add(*self.powers, dtype=np.float64)
        is_on = total > _ON_SHARE * on_level(total)
        # The frames in which a burst starts and stops are only partly filled.
        inner = total[1:-1][is_on[:-2] & is_on[1:-1] & is_on[2:]]
        if not len(inner):
            return 0.0
        usual = float(mean(inner))
        return (float(inner.var()) - 2 * usual - self.strong.width - self.weak.width) / usual**2

    @cached_property
    def waves(self) -> Waves:
        # Tones far apart may take turns faster than their own widths show.
        reach = min(max(self.gap, 0) / 4, 2 * max(self.strong.width, self.weak.width))
        bands = [Span(each.edges.low - reach, each.edges.high + reach) for each in (self.strong, self.weak)]
        return waves_of(self.zoom, bands, self.frames.start, np.array(self.powers))
