"""Say when each signal was on the air, and whether the site has counted it before."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from llmaug_edge.core.events import Event, Internal, Signal, Tick
from llmaug_edge.formats.recording import ENDLESS, Recording
from llmaug_edge.survey.recordings import Progress


@dataclass(slots=True)
class Opening(Internal):
    """The events that follow are this recording's. Its file was last written at `written_s`."""

    recording: Recording
    written_s: float


class Calendar:
    """A recording that does not give its time is taken to have ended when its file was last written."""

    def __init__(self, progress_of: Callable[[Recording, float], Progress | None] = lambda *_: None) -> None:
        self._progress_of = progress_of
        self.progress: Progress | None = None
        self._origin_s: float | None = None
        self._counted_stop = 0

    def date(self, batch: list[Event]) -> None:
        for event in batch:
            if isinstance(event, Opening):
                self._open(event)
            elif isinstance(event, Tick):
                self._date_tick(event)
            elif isinstance(event, Signal):
                began_s = event.sample_start / event.rate_hz if event.rate_hz else 0.0
                event.heard_s = datetime.fromisoformat(event.time).timestamp() if event.time else self._guess_s(began_s)
                event.is_counted = bool(event.rate_hz) and event.sample_stop <= self._counted_stop

    def _date_tick(self, tick: Tick) -> None:
        tick.is_counted = tick.sample_stop <= self._counted_stop
        if self.progress and not tick.is_counted:
            tick.seconds = min(tick.seconds, (tick.sample_stop - self._counted_stop) / tick.rate_hz)
            self.progress.counted_stop = tick.sample_stop
        began_s = tick.sample_stop / tick.rate_hz - tick.seconds
        tick.heard_s = self._guess_s(began_s) if tick.origin_s is None else tick.origin_s + began_s

    def _open(self, opening: Opening) -> None:
        last = opening.recording.segments[-1]
        is_pipe = last.sample_stop >= ENDLESS
        self._origin_s = time.time() if is_pipe else opening.written_s - last.sample_stop / last.tuning.rate_hz
        self.progress = None if is_pipe else self._progress_of(opening.recording, self._origin_s)
        self._origin_s = self.progress.origin_s if self.progress else self._origin_s
        self._counted_stop = self.progress.counted_stop if self.progress else 0

    def _guess_s(self, clock_s: float) -> float:
        """A pipe may run faster than the clock."""
        return time.time() if self._origin_s is None else min(self._origin_s + clock_s, time.time())
