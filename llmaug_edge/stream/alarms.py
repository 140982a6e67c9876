"""Add drift and silence events to a stream of named signals."""

from dataclasses import dataclass

from llmaug_edge.core.events import Event, Internal, Signal, Tick
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.learn.drift import DriftMonitor
from llmaug_edge.learn.recovery import RecoveryMonitor
from llmaug_edge.learn.silence import SilenceMonitor
from llmaug_edge.store.ignored import is_ignored
from llmaug_edge.stream.loop import Consumer
from llmaug_edge.stream.namer import SiteChange


@dataclass(slots=True)
class Recovery(Internal):
    """The drift with this cause and label is over."""

    cause: str
    label: str | None


class Alarms(Consumer):
    def __init__(self) -> None:
        self._drift, self._recovery, self._silence = DriftMonitor(), RecoveryMonitor(), SilenceMonitor()
        self._latest: dict[str, Signal] = {}

    def take(self, batch: list[Event]) -> list[Event]:
        events: list[Event] = []
        for event in batch:
            events.append(event)
            if isinstance(event, Tick):
                events += self._silence.advance(event)
            elif isinstance(event, SiteChange):
                self._follow(event)
            elif isinstance(event, Signal) and event.rate_hz:
                events += self._observe(event)
        return events

    def _observe(self, signal: Signal) -> list[Event]:
        if signal.label != UNKNOWN:
            self._silence.heard(signal.label)
            self._latest[signal.label] = signal
        events: list[Event] = [Recovery(*ended) for ended in self._recovery.observe(signal)]
        if drift := self._drift.observe(signal):
            self._recovery.watch(drift)
            events.append(drift)
        return events

    def _follow(self, change: SiteChange) -> None:
        """What the user did to the site is no news about the band."""
        audible = {
            name: change.successors[name]
            for name, signal in self._latest.items()
            if name in change.successors and not is_ignored(signal.as_dict(), change.ranges)
        }
        self._latest = {new: self._latest[name] for name, new in audible.items()}
        self._silence.keep_only(audible)
        self._recovery.rename(change.successors)
        if change.names_anew:
            self._drift = DriftMonitor()
