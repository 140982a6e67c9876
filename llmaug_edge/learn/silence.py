"""Notice that a class which talks regularly has stopped."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping
from statistics import median
from typing import Any

from llmaug_edge.core.events import Silence, Tick

_INTERVALS_NEEDED, _INTERVALS_KEPT = 6, 30
# Signals closer together than this are one turn, and a turn's length is not an interval.
_TURN_S = 0.5
_LEAST_SILENCE_S = 5.0
# A silence outlasts the longest interval, and the usual one, by these factors.
_OVER_LONGEST, _OVER_USUAL = 2.5, 4.5
# A doorbell has intervals too; only a timer keeps this share of them within the other of their median.
_STEADY_SHARE, _JITTER_SHARE = 0.7, 0.2


class SilenceMonitor:
    """It runs on the clock of one tuning, which stands still while no samples arrive there."""

    def __init__(self) -> None:
        self._now_s, self._left_s = 0.0, -math.inf
        self._last_heard_s: dict[str, float] = {}
        self._turn_began_s: dict[str, float] = {}
        self._intervals_s: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_INTERVALS_KEPT))

    def heard(self, label: str, goes_on: bool = False) -> None:
        """With `goes_on`, it is a later piece of the same transmission."""
        pause_s = self._now_s - self._last_heard_s.get(label, self._now_s)
        turn_s = self._now_s - self._turn_began_s.setdefault(label, self._now_s)
        if (pause_s > _TURN_S and not goes_on) or turn_s > _LEAST_SILENCE_S:
            if self._last_heard_s.get(label, -math.inf) > self._left_s:
                self._intervals_s[label].append(pause_s)
            self._turn_began_s[label] = self._now_s
        self._last_heard_s[label] = self._now_s

    def leave(self) -> None:
        """The radio goes elsewhere. A pause that spans its absence is no interval: turns may have been missed."""
        self._left_s = self._now_s

    def stop_watching(self, label: str) -> None:
        """Until it is heard again."""
        self._last_heard_s.pop(label, None)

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
            if (quiet_s := self._now_s - last_s) < _LEAST_SILENCE_S:
                continue
            intervals_s = self._intervals_s[label]
            if len(intervals_s) < _INTERVALS_NEEDED or quiet_s < _OVER_LONGEST * max(intervals_s):
                continue
            usual_s = median(intervals_s)
            steady = sum(abs(each - usual_s) <= _JITTER_SHARE * usual_s + _TURN_S for each in intervals_s)
            if steady >= _STEADY_SHARE * len(intervals_s) and quiet_s > _OVER_USUAL * usual_s:
                detail = f"not heard for {quiet_s:.0f} s; it usually pauses for {usual_s:.2g} s"
                silent.append(Silence(tick.source, tick.sample_stop, label, detail))
                self.stop_watching(label)
        return silent
