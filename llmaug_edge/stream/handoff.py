"""Run the finding of signals in its own thread, ahead of their naming."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator

from llmaug_edge.core.events import Event, Signal, Summary

_MAX_BYTES, _MAX_EVENTS = 48 * 2**20, 20_000


def _byte_count(batch: list[Event]) -> int:
    return sum(event.cutout.iq.nbytes for event in batch if isinstance(event, Signal))


class Handoff:
    """A bounded queue. When it is full, the finder never waits: its signals are skipped and counted."""

    def __init__(self, batches: Iterable[list[Event]], stop: threading.Event, summary: Summary) -> None:
        self._batches, self._stop, self._summary = batches, stop, summary
        self._queue: deque[list[Event]] = deque()
        self._changed = threading.Condition()
        self._byte_count = self._event_count = 0
        self._finished = False
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[list[Event]]:
        finder = threading.Thread(target=self._fill, name="finder", daemon=True)
        finder.start()
        try:
            while batch := self._take():
                yield batch
        finally:
            self._stop.set()
            finder.join()
        if self._error:
            raise self._error

    def _take(self) -> list[Event]:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._finished)
            batch = self._queue.popleft() if self._queue else []
            self._byte_count -= _byte_count(batch)
            self._event_count -= len(batch)
            return batch

    def _fill(self) -> None:
        try:
            for batch in self._batches:
                self._offer(batch)
        except Exception as error:
            self._error = error
        finally:
            with self._changed:
                self._finished = True
                self._changed.notify()

    def _offer(self, batch: list[Event]) -> None:
        with self._changed:
            if self._byte_count > _MAX_BYTES or self._event_count > _MAX_EVENTS:
                kept = [event for event in batch if not isinstance(event, Signal)]
                self._summary.signals_skipped += len(batch) - len(kept)
                batch = kept if self._event_count < 2 * _MAX_EVENTS else []
            if batch:
                self._queue.append(batch)
                self._byte_count += _byte_count(batch)
                self._event_count += len(batch)
                self._changed.notify()
