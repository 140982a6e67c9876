"""The long-run level of one measurement, which a slow change cannot carry along.

Values join it only when the level has come back to where it was. A fade never does, however slow it is; a dip does,
and widens what counts as usual. A change must be larger than the level's wander, and longer than chance makes a run.
"""

import math
from dataclasses import dataclass, field
from statistics import fmean, median

_RECENT, _SHORTEST_RUN = 5, 3
# The level is back when it is within this share of the least change that counts.
_BACK_SHARE = 0.1
# A value is out, and adds to a run, beyond this share of the least change and this many standard deviations.
_OUT_SHARE, _OUT_SIGMAS = 0.25, 1.5
# The scatter of single values follows about this many of them.
_SCATTER_MEMORY = 100
# The share of the scatter's variance that a median of three keeps. One of five keeps less; what exceeds it is wander.
_SCATTER_KEPT = 0.45
# A change counts at this many standard deviations of the level, which wander reaches once in ten million values.
_SIGMAS = 5.75
# Wander is slow, so a young baseline has seen little of it, and its mean is off. Its least change is larger by a share,
# and its wander's variance by a factor. Both have halved at this many levels.
_YOUNG_SHARE, _YOUNG_FACTOR, _YOUNG_COUNT = 0.15, 10.0, 100
# Youth may raise the limit to this multiple of the least change, and no further.
_MOST_CAUTION = 1.5


@dataclass
class Baseline:
    """`kept` and `doubted` are the count, sum and sum of squares of levels, taken from the first `origin`.

    `moment` is the sum of the doubted levels, each times its place among them. `run` counts the latest values that are
    out on one side, and has that side's sign. `strays` counts the values of runs that went far and then stopped, as
    those of ghosts and other senders do.
    """

    origin: float = 0.0
    scatter: float = 0.0
    level: float = 0.0
    recent: list[float] = field(default_factory=list)
    kept: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    doubted: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    moment: float = 0.0
    run: int = 0
    strays: int = 0

    @property
    def is_ready(self) -> bool:
        return self.kept[0] > 0

    @property
    def usual(self) -> float:
        return self.origin + self.kept[1] / self.kept[0]

    @property
    def value_count(self) -> float:
        """Of the values that the usual level rests on."""
        return self.kept[0] + _RECENT - 1

    def add(self, value: float, least_change: float, is_learning: bool = True) -> None:
        if self.recent and is_learning and abs(self.run) < _SHORTEST_RUN - 1:
            self._learn_scatter(min(abs(value - self.recent[-1]), least_change))
        before, self.recent = self.level, [*self.recent[1 - _RECENT :], value]
        self.level = sorted(self.recent)[len(self.recent) // 2]
        if len(self.recent) == _RECENT and is_learning:
            self._learn_level(before, least_change)
        else:
            self.doubted, self.moment = [0.0, 0.0, 0.0], 0.0
        if self.is_ready:
            self._count_run(value - self.usual, least_change, is_learning)

    def _learn_scatter(self, step: float) -> None:
        """From steps between values, to which a slow change adds next to nothing."""
        count = min(self.kept[0] + self.doubted[0] + len(self.recent), _SCATTER_MEMORY)
        self.scatter = math.sqrt(self.scatter**2 + (step**2 / 2 - self.scatter**2) / count)

    def _learn_level(self, before: float, least_change: float) -> None:
        if not self.is_ready:
            self.origin = self.level
        offset, (count, total, squares) = self.level - self.origin, self.doubted
        self.doubted, self.moment = [count + 1, total + offset, squares + offset**2], self.moment + count * offset
        usual = self.usual if self.is_ready else self.level
        if abs(self.level - usual) <= _BACK_SHARE * least_change or (self.level - usual) * (before - usual) < 0:
            self.kept = [ours + theirs for ours, theirs in zip(self.kept, self.doubted, strict=True)]
            self.doubted, self.moment = [0.0, 0.0, 0.0], 0.0

    def _count_run(self, shift: float, least_change: float, is_learning: bool) -> None:
        spread = math.sqrt(_squares_about_mean(*self.kept) / self.kept[0] + self.scatter**2)
        is_out = abs(shift) > max(_OUT_SHARE * least_change, _OUT_SIGMAS * spread)
        if not is_out or shift * self.run < 0:
            if is_learning and abs(self.recent[-2] - self.usual) > least_change:
                self.strays += abs(self.run)
            self.run = 0
        if is_out:
            self.run += 1 if shift > 0 else -1

    @property
    def shift(self) -> float:
        """How far it stands from the usual now, or 0 if it is in no run. One wild value does not move it."""
        if abs(self.run) < _SHORTEST_RUN:
            return 0.0
        shifts = [abs(each - self.usual) for each in self.recent[-_SHORTEST_RUN:]]
        # These lag by one value, which is one part of a steady slide. At the bottom of a dip, the latest has turned.
        caught_up = min(fmean(shifts), median(shifts)) * (1 + 1 / abs(self.run))
        return math.copysign(min(caught_up, shifts[-1]), self.run)

    @property
    def surprise(self) -> float:
        """The log of the odds against such a run, by Laplace's rule of succession. It assumes no distribution.

        Values that each went further than the last are less likely still: that is one of all their orders.
        """
        count, length = self.value_count, abs(self.run)
        lasting = _log_rising(count + 1, length) - _log_rising(min(self.strays, count) + 1, length)
        is_sliding = length >= _SHORTEST_RUN and self.recent == sorted(set(self.recent), reverse=self.run < 0)
        return lasting + is_sliding * _log_rising(1, _RECENT)

    @property
    def wander(self) -> float:
        """The variance of the level that the scatter of single values does not explain.

        While the level is away it is taken about a straight line, which a fade keeps to and wander does not.
        """
        count, total, _ = self.doubted
        line = 12 * (self.moment - total * (count - 1) / 2) ** 2 / (count**3 - count) if count > 1 else 0.0
        away = max(_squares_about_mean(*self.doubted) - line, 0)
        variance = (_squares_about_mean(*self.kept) + away) / (self.kept[0] + count)
        return max(variance - _SCATTER_KEPT * self.scatter**2, 0)

    def limit(self, least_change: float, likely_wander: float = 0.0) -> float:
        """How far it must move from the usual to have changed. `likely_wander` is that of others like it."""
        youth, wander = _YOUNG_COUNT / (_YOUNG_COUNT + self.kept[0]), self.wander
        variance = wander + _SCATTER_KEPT * self.scatter**2
        cautious = _SIGMAS * math.sqrt(variance + _YOUNG_FACTOR * youth * max(wander, likely_wander))
        least = least_change * (1 + _YOUNG_SHARE * youth)
        return max(least, _SIGMAS * math.sqrt(variance), min(cautious, _MOST_CAUTION * least_change))


def _squares_about_mean(count: float, total: float, squares: float) -> float:
    return max(squares - total**2 / count, 0) if count else 0.0


def _log_rising(first: float, count: int) -> float:
    """Of first * (first + 1) * ..., with so many factors."""
    return math.lgamma(first + count) - math.lgamma(first)
