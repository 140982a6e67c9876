"""Notice that a drift is over: what moved has come back."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import fmean, median

from llmaug_edge.core.events import Drift, Signal
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.learn.drift import EMBEDDING_MOVED, FLOOR_ROSE, FREQUENCY_MOVED, SNR_FELL, UNKNOWNS_COMMON, floor_db

_MEASURES: dict[str, Callable[[Signal], float]] = {
    FLOOR_ROSE: floor_db,
    SNR_FELL: lambda signal: signal.snr_db,
    FREQUENCY_MOVED: lambda signal: signal.middle_hz,
    EMBEDDING_MOVED: lambda signal: signal.distance,
}
# For each class, the values that are kept; the last few of those show the drift, as an alarm needs at least as many.
_KEPT, _DRIFTED = 100, 3
# It is over once this many signals in a row have been judged, and this share of them were as before.
_JUDGED, _BACK_SHARE = 20, 0.85


@dataclass
class _Watch:
    """`levels` has the value before and during the drift, by class."""

    cause: str
    label: str | None
    levels: dict[str, tuple[float, float]]
    are_back: deque[bool] = field(default_factory=lambda: deque(maxlen=_JUDGED))

    def is_ended_by(self, label: str, values: Mapping[str, float]) -> bool:
        if label in self.levels:
            before, during = self.levels[label]
            self.are_back.append((values[self.cause] - (before + during) / 2) * (before - during) > 0)
        return len(self.are_back) == _JUDGED and fmean(self.are_back) >= _BACK_SHARE


class RecoveryMonitor:
    """Give it every signal, and every alarm just after its signal."""

    def __init__(self) -> None:
        self._past: dict[str, deque[dict[str, float]]] = {}
        self._were_unknown: deque[bool] = deque(maxlen=10 * _JUDGED)
        self._watches: list[_Watch] = []
        self._usual_unknown_share: float | None = None
        self._count_since_unknowns = 0

    def watch(self, drift: Drift) -> None:
        """A second alarm of a kind is measured against the time before the first."""
        if drift.cause == UNKNOWNS_COMMON:
            flags = list(self._were_unknown)
            halfway = (fmean(flags[: len(flags) // 2 + 1]) + fmean(flags[-_JUDGED // 2 :])) / 2
            self._usual_unknown_share, self._count_since_unknowns = self._usual_unknown_share or halfway, 0
        elif all((each.cause, each.label) != (drift.cause, drift.label) for each in self._watches):
            levels = {}
            for label, past in self._past.items():
                if len(values := [each[drift.cause] for each in past]) >= 2 * _DRIFTED and drift.label in (None, label):
                    levels[label] = median(values[: len(values) // 2]), median(values[-_DRIFTED:])
            self._watches.append(_Watch(drift.cause, drift.label, levels))

    def observe(self, signal: Signal) -> list[tuple[str, str | None]]:
        """The cause and label of each drift that this signal ends."""
        values = {cause: measure(signal) for cause, measure in _MEASURES.items()}
        if signal.label not in self._past:
            self._past[signal.label] = deque(maxlen=_KEPT)
        self._past[signal.label].append(values)
        over = []
        for watch in self._watches.copy():
            if watch.is_ended_by(signal.label, values):
                self._watches.remove(watch)
                over.append((watch.cause, watch.label))
        if self._unknowns_are_rare(signal):
            over.append((UNKNOWNS_COMMON, None))
        return over

    def _unknowns_are_rare(self, signal: Signal) -> bool:
        self._were_unknown.append(signal.label == UNKNOWN)
        self._count_since_unknowns += 1
        if self._usual_unknown_share is None or self._count_since_unknowns < _JUDGED:
            return False
        if are_rare := fmean(list(self._were_unknown)[-_JUDGED:]) < self._usual_unknown_share / 2:
            self._usual_unknown_share = None
        return are_rare

    def rename(self, new_names: Mapping[str, str]) -> None:
        self._past = {new_names.get(label, label): past for label, past in self._past.items()}
        for each in self._watches:
            each.label = each.label and new_names.get(each.label, each.label)
            each.levels = {new_names.get(label, label): levels for label, levels in each.levels.items()}
