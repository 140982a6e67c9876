"""What two candidates on the air together have to do with each other: the evidence that the rules weigh."""

from functools import cached_property

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY
from llmaug_edge.core.statistics import count_over, sum_of
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Span
from llmaug_edge.detect.parts.zoom import Zoom
from llmaug_edge.detect.rules.interplay import Interplay, interplay_of
from llmaug_edge.detect.rules.waves import Waves, waves_of

# A keyed signal is off while it has less than this share of its usual power.
_OFF_SHARE = 0.05


@compiled
def correlation(one: np.ndarray, other: np.ndarray) -> float:
    mean_one, mean_other = sum_of(one) / len(one), sum_of(other) / len(other)
    products = squares = other_squares = 0.0
    for index in range(len(one)):
        a, b = one[index] - mean_one, other[index] - mean_other
        products, squares, other_squares = products + a * b, squares + a * a, other_squares + b * b
    return products / max(np.sqrt(squares * other_squares), 1e-30)


@compiled
def _means_by_state(lead: np.ndarray, follow: np.ndarray, least: float) -> tuple[float, float]:
    """Of `follow`, where `lead` is no higher than `least` and where it is."""
    on_count, total, on_total = count_over(lead, least), 0.0, 0.0
    for index in range(len(lead)):
        total, on_total = total + follow[index], on_total + follow[index] * (lead[index] > np.float32(least))
    return (total - on_total) / (len(lead) - on_count), on_total / on_count


class Pair:
    """`strong` has the more energy. They share `overlap` `frames`, and lie `gap` bins apart.

    `share` is the weak one's power over the strong one's, and `density_share` the same of their peaks.
    """

    def __init__(self, strong: Candidate, weak: Candidate, zoom: Zoom) -> None:
        self.strong, self.weak, self.zoom = strong, weak, zoom
        start, stop = max(strong.start, weak.start), min(strong.stop, weak.stop)
        self.frames, self.overlap, self.gap = slice(start, stop), stop - start, strong.edges.gap_to(weak.edges)
        # Each is measured against its own floor, which falls towards the band's edges.
        floor = weak.history.floor(weak.start).item
        ratio = floor(int(weak.lobe.peak_place)) / floor(int(strong.lobe.peak_place))
        self.share, self.density_share = weak.strength / strong.strength * ratio, weak.density / strong.density * ratio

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

    @property
    def _off_level(self) -> float:
        return _OFF_SHARE * self.strong.usual_loudness + 1

    @cached_property
    def is_keyed(self) -> bool:
        """The strong one is both on and off in the frames that they share."""
        return 3 <= count_over(self.lead, self._off_level) <= self.overlap - 3

    @property
    def followed_levels(self) -> tuple[float, float]:
        """The weak one's mean power while a keyed strong one is off, and while it is on."""
        return _means_by_state(self.lead, self.follow, self._off_level)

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
    def interplay(self) -> Interplay:
        return Interplay(*interplay_of(*self.powers, float(self.strong.width), float(self.weak.width)))

    @cached_property
    def waves(self) -> Waves:
        # Tones far apart may take turns faster than their own widths show.
        reach = min(max(self.gap, 0) / 4, 2 * max(self.strong.width, self.weak.width))
        bands = [Span(each.edges.low - reach, each.edges.high + reach) for each in (self.strong, self.weak)]
        return waves_of(self.zoom, bands, self.frames.start, np.array(self.powers))
