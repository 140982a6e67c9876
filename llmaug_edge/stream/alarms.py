"""Add drift and silence events to a stream of named signals. Each tuning is watched apart from the others."""

from dataclasses import dataclass, field, replace

from llmaug_edge.core.events import Drift, DriftEnd, Event, Signal, Tick
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.learn.drift import END_DETAILS, FLOOR_ROSE, SNR_FELL, DriftMonitor, drift_end_at
from llmaug_edge.learn.recovery import RecoveryMonitor
from llmaug_edge.learn.silence import SilenceMonitor
from llmaug_edge.store.ignored_ranges import is_ignored
from llmaug_edge.stream.loop import Consumer
from llmaug_edge.stream.namer import SiteChange

# Alarms of the quick and of the slow watch that come within this long of each other are about one change.
_ONE_CHANGE_S = 900.0
_MOST_TUNINGS, _MOST_CHANGES = 2000, 100


@dataclass(eq=False)
class _Change:
    """An alarm that was reported."""

    drift: Drift
    is_slow: bool
    time_s: float
    is_over: bool = False

    def covers(self, event: Drift | DriftEnd) -> bool:
        causes, labels = {self.drift.cause, event.cause}, {self.drift.label, event.label}
        return (len(causes) == 1 or causes == {FLOOR_ROSE, SNR_FELL}) and (len(labels) == 1 or None in labels)


@dataclass
class _Watch:
    drift: DriftMonitor = field(default_factory=DriftMonitor)
    recovery: RecoveryMonitor = field(default_factory=RecoveryMonitor)
    silence: SilenceMonitor = field(default_factory=SilenceMonitor)
    changes: list[_Change] = field(default_factory=list)

    def reported(self, event: Drift | DriftEnd, is_slow: bool, time_s: float) -> list[Event]:
        """Nothing, if the other watch has said as much."""
        if isinstance(event, DriftEnd):
            return self._ended(event)
        others = (each for each in self.changes if each.is_slow != is_slow and not each.is_over)
        if any(each.covers(event) and abs(time_s - each.time_s) < _ONE_CHANGE_S for each in others):
            return []
        self.changes = [*self.changes[-_MOST_CHANGES:], _Change(event, is_slow, time_s)]
        return [event]

    def _ended(self, end: DriftEnd) -> list[Event]:
        """One that is not known here began before a restart."""
        known = [each for each in self.changes if each.covers(end) and end.label in (None, each.drift.label)]
        ending = [each for each in known if not each.is_over]
        for each in ending:
            each.is_over = True
        if not any(each.covers(end) for each in self.changes):
            return [end]
        names = dict.fromkeys((each.drift.cause, each.drift.label) for each in ending)
        return [replace(end, cause=cause, label=label, detail=END_DETAILS[cause]) for cause, label in names]


class Alarms(Consumer):
    """Drift events that reach it are the survey's, which come right after their signal."""

    def __init__(self) -> None:
        self._watches: dict[tuple[float | None, float | None], _Watch] = {}
        self._watch, self._time_s = _Watch(), 0.0
        self._latest: dict[str, Signal] = {}

    def take(self, batch: list[Event]) -> list[Event]:
        events: list[Event] = []
        for event in batch:
            if isinstance(event, Drift | DriftEnd):
                events += self._watch.reported(event, True, self._time_s)
                continue
            events.append(event)
            if isinstance(event, Tick):
                events += self._advance(event)
            elif isinstance(event, SiteChange):
                self._follow(event)
            elif isinstance(event, Signal) and event.rate_hz:
                events += self._observe(event)
        return events

    def _tune(self, event: Signal | Tick) -> _Watch:
        tuning = (event.centre_hz, event.rate_hz)
        if tuning not in self._watches:
            self._watches[tuning] = _Watch()
            if len(self._watches) > _MOST_TUNINGS:
                del self._watches[next(iter(self._watches))]
        if self._watches[tuning] is not self._watch:
            self._watch.silence.leave()
        self._watch, self._time_s = self._watches[tuning], event.heard_s
        return self._watch

    def _advance(self, tick: Tick) -> list[Event]:
        silences = self._tune(tick).silence.advance(tick)
        for silence in silences:
            for watch in self._watches.values():  # Two steps of a scan may both have heard it.
                watch.silence.stop_watching(silence.label)
        return [*silences]

    def _observe(self, signal: Signal) -> list[Event]:
        watch = self._tune(signal)
        if signal.label != UNKNOWN:
            earlier, self._latest[signal.label] = self._latest.get(signal.label), signal
            goes_on = earlier is not None and earlier.continues and earlier.transmission == signal.transmission
            watch.silence.heard(signal.label, goes_on)
        found: list[Drift | DriftEnd] = [drift_end_at(signal, *ended) for ended in watch.recovery.observe(signal)]
        if drift := watch.drift.observe(signal):
            watch.recovery.watch(drift)
            found.append(drift)
        return [event for each in found for event in watch.reported(each, False, self._time_s)]

    def _follow(self, change: SiteChange) -> None:
        """What the user did to the site is no news about the band."""
        audible = {
            name: change.successors[name]
            for name, signal in self._latest.items()
            if name in change.successors and not is_ignored(signal.as_dict(), change.ranges)
        }
        self._latest = {new: self._latest[name] for name, new in audible.items()}
        for watch in self._watches.values():
            watch.silence.keep_only(audible)
            watch.recovery.rename(change.successors)
            for each in watch.changes:
                each.drift = replace(each.drift, label=change.successors.get(each.drift.label or "", each.drift.label))
            if change.names_anew:
                watch.drift = DriftMonitor()
