"""Gather what a site keeps of a stream: the review pool, the history and the notices."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from llmaug_edge.core.events import Drift, Event, Signal, Silence, Summary, Tick, iso_time
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.store import history, pool
from llmaug_edge.store.database import Database
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.loop import Consumer

_MAX_WAITING_BYTES, _MAX_WAITING_SIGNALS = 32 * 2**20, 1000
_FLUSH_S, _QUIET_FLUSH_S = 1.0, 60.0


class Collector(Consumer):
    """It saves in the background. A live stream never waits for the disk; a replay does, and so loses nothing."""

    def __init__(self, database: Database, pool_mb: float, is_live: bool) -> None:
        self._database, self._pool_bytes, self._is_live = database, pool_mb * 1e6, is_live
        self._lock = threading.Lock()
        self._clear()

    def running(self) -> AbstractContextManager[object]:
        return repeating(self.flush_if_due if self._is_live else lambda: None, _FLUSH_S, last=self.flush)

    def take(self, batch: list[Event]) -> list[Event]:
        for event in batch:
            self.add([event])
            if not self._is_live and (self.is_full or isinstance(event, Summary)):
                self.flush()
        return batch

    def _clear(self) -> None:
        self._signals: list[Signal] = []
        self._notices: list[dict[str, Any]] = []
        self._activity: dict[str, history.Activity] = defaultdict(history.Activity)
        self._byte_count = 0

    @property
    def is_full(self) -> bool:
        """Until the next flush, further signals are counted but not offered to the pool."""
        return self._byte_count > _MAX_WAITING_BYTES or len(self._signals) >= _MAX_WAITING_SIGNALS

    def add(self, events: Iterable[Event]) -> None:
        with self._lock:
            for event in events:
                if isinstance(event, Tick):
                    self._count(history.LISTENING, event.seconds, event.rate_hz)
                elif isinstance(event, Drift | Silence):
                    self._notices.append({"time": iso_time(time.time())} | event.as_dict())
                elif isinstance(event, Signal):
                    self._count(event.label, event.duration_s, event.bandwidth_hz)
                    if self._pool_bytes and not self.is_full:
                        self._signals.append(event)
                        self._byte_count += event.cutout.iq.nbytes

    def _count(self, label: str, seconds: float, bandwidth_hz: float) -> None:
        activity = self._activity[label]
        activity.heard_count += 1
        activity.seconds += seconds
        activity.hertz_seconds += seconds * bandwidth_hz
        activity.last_heard_s = time.time()

    def flush(self) -> None:
        with self._lock:
            signals, notices, activity = self._signals, self._notices, self._activity
            self._clear()
        if notices or any(each.heard_count for each in activity.values()):
            with self._database.writing() as db:
                if signals:
                    pool.collect(db, signals, encoder_id(), self._pool_bytes)
                history.add_activity(db, activity)
                history.add_notices(db, notices)

    def flush_if_due(self) -> None:
        """A quiet band is not worth a write each second: sensors often run from an SD card."""
        with self._lock:
            is_due = self._notices or any(
                label != history.LISTENING or each.seconds > _QUIET_FLUSH_S for label, each in self._activity.items()
            )
        if is_due:
            self.flush()
