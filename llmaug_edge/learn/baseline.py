"""The long-run level of one measurement, which a slow change cannot carry along.

Values join it only when the level has come back to where it was. A fade never does, however slow it is; a dip does,
and widens what counts as usual.
"""

from dataclasses import dataclass, field
from statistics import median

_RECENT = 5
# The level is back when it is within this share of the least change that counts.
_BACK_SHARE = 0.1
# A change counts at this many standard deviations of the level.
_SIGMAS = 5.5
# Until there are about this many levels, the scatter of single values stands in for their wander.
_TRUSTED_COUNT = 30


@dataclass
class Baseline:
    """`kept` and `doubted` are the count, sum and sum of squares of levels, taken from the first `origin`."""

    origin: float = 0.0
    scatter: float = 0.0
    level: float = 0.0
    recent: list[float] = field(default_factory=list)
    kept: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    doubted: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])

    @property
    def is_ready(self) -> bool:
        return self.kept[0] > 0

    @property
    def usual(self) -> float:
        return self.origin + self.kept[1] / self.kept[0]

    def add(self, value: float, least_change: float, is_learning: bool = True) -> None:
        before, self.recent = self.level, [*self.recent[1 - _RECENT :], value]
        self.level = sorted(self.recent)[len(self.recent) // 2]
        if len(self.recent) < _RECENT or not is_learning:
            self.doubted = [0.0, 0.0, 0.0]
            return
        if not self.is_ready:
            self.origin, self.scatter = self.level, median(abs(each - self.level) for each in self.recent)
        offset, (count, total, squares) = self.level - self.origin, self.doubted
        self.doubted = [count + 1, total + offset, squares + offset**2]
        usual = self.usual if self.is_ready else self.level
        if abs(self.level - usual) <= _BACK_SHARE * least_change or (self.level - usual) * (before - usual) < 0:
            self.kept, self.doubted = [a + b for a, b in zip(self.kept, self.doubted, strict=True)], [0.0, 0.0, 0.0]

    def limit(self, least_change: float) -> float:
        """How far the level must move from the usual to have changed."""
        count, total, squares = self.kept
        spread = max(squares - total**2 / count, 0) + _TRUSTED_COUNT * self.scatter**2
        return max(least_change, _SIGMAS * (spread / (count + _TRUSTED_COUNT)) ** 0.5)
