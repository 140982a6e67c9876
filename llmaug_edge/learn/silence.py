"""Notice that a class which talks regularly has stopped."""

from collections import defaultdict, deque
from collections.abc import Mapping
from statistics import median
from typing import Any

from llmaug_edge.core.events import Silence, Tick

_INTERVALS_NEEDED, _INTERVALS_KEPT = 6, 30
# Signals closer together than this are one turn, and a turn's length is not an interval.
_TURN_S = 0.5
_LEAST_SILENCE_S = 5.0


class SilenceMonitor:
    """It runs on the stream's own clock, which stands still while no samples arrive."""

    def __init__(self) -> None:
        self._now_s = 0.0
        self._last_heard_s: dict[str, float] = {}
        self._turn_began_s: dict[str, float] = {}
        self._intervals_s: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_INTERVALS_KEPT))

    def heard(self, label: str) -> None:
        last_s = self._last_heard_s.get(label)
        if (
            last_s is None
            or self._now_s - last_s > _TURN_S
            or self._now_s - self._turn_began_s[label] > _LEAST_SILENCE_S
        ):
            if last_s is not None:
                self._intervals_s[label].append(self._now_s - last_s)
            self._turn_began_s[label] = self._now_s
        self._last_heard_s[label] = self._now_s

    def keep_only(self, new_names: Mapping[str, str]) -> None:
        """Watch these classes under their new names, and no others."""
        for by_label in (self._last_heard_s, self._turn_began_s, self._intervals_s):
            renamed: dict[str, Any] = {new_names[label]: by_label[label] for label in by_label if label in new_names}
            by_label.clear()
            by_label.update(renamed)

    def advance(self, tick: Tick) -> list[Silence]:
        self._now_s += tick.seconds
        silent = []
        for label, last_s in list(self._last_heard_s.items()):
            intervals_s, quiet_s = self._intervals_s[label], self._now_s - last_s
            if len(intervals_s) < _INTERVALS_NEEDED or quiet_s < max(_LEAST_SILENCE_S, 2.5 * max(intervals_s)):
                continue
            # A doorbell has intervals too; only a timer keeps most of them near their median.
            usual_s = median(intervals_s)
            steady = sum(abs(each - usual_s) <= 0.2 * usual_s + _TURN_S for each in intervals_s)
            if steady >= 0.7 * len(intervals_s) and quiet_s > 4.5 * usual_s:
                detail = f"not heard for {quiet_s:.0f} s; it usually pauses for {usual_s:.2g} s"
                silent.append(Silence(tick.source, tick.sample_stop, label, detail))
                del self._last_heard_s[label]
        return silent
