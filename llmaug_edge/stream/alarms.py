"""Add drift and silence events to a stream of named signals."""

from llmaug_edge.core.events import Event, Signal, Tick
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.learn.drift import DriftMonitor
from llmaug_edge.learn.silence import SilenceMonitor
from llmaug_edge.stream.loop import Consumer


class Alarms(Consumer):
    def __init__(self) -> None:
        self._drift, self._silence = DriftMonitor(), SilenceMonitor()

    def take(self, batch: list[Event]) -> list[Event]:
        events: list[Event] = []
        for event in batch:
            events.append(event)
            if isinstance(event, Tick):
                events += self._silence.advance(event)
            elif isinstance(event, Signal) and event.rate_hz:
                if event.label != UNKNOWN:
                    self._silence.heard(event.label)
                if drift := self._drift.observe(event):
                    events.append(drift)
        return events
