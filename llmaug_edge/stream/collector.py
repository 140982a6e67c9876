"""Gather what a site keeps of a stream: the review pool, the counts and the notices."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from sqlite3 import Connection

import numpy as np

from llmaug_edge.bits.outline import outlines_of
from llmaug_edge.core.events import Drift, DriftEnd, Event, NewEmitter, Signal, Silence, Summary, Tick, iso_time
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.store import activity, notices, pool
from llmaug_edge.store.activity import LISTENING, Activity
from llmaug_edge.store.database import Database
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.loop import Consumer
from llmaug_edge.stream.model import Model

_MAX_WAITING_BYTES, _MAX_WAITING_SIGNALS = 32 * 2**20, 1000
# A quiet band is not worth a write each second: sensors often run from an SD card.
_SAVE_S, _QUIET_SAVE_S = 1.0, 60.0
# Far more than can be on the air at once; the rest never got their last piece.
_MOST_UNDER_WAY = 10_000


@dataclass
class _Unsaved:
    """Each notice has the time at which it came. `later_pieces` has places in `signals`."""

    signals: list[Signal] = field(default_factory=list)
    later_pieces: set[int] = field(default_factory=set)
    byte_count: int = 0
    heard: dict[str, Activity] = field(default_factory=lambda: defaultdict(Activity))
    notices: list[tuple[Drift | DriftEnd | Silence | NewEmitter, float]] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        """Until it is saved, further signals are counted but not offered to the pool."""
        return self.byte_count > _MAX_WAITING_BYTES or len(self.signals) >= _MAX_WAITING_SIGNALS

    @property
    def is_due(self) -> bool:
        return bool(self.notices) or any(k != LISTENING or v.seconds > _QUIET_SAVE_S for k, v in self.heard.items())

    def keep(self, signal: Signal, is_later_piece: bool) -> None:
        if not self.is_full:
            if is_later_piece:
                self.later_pieces.add(len(self.signals))
            self.signals.append(signal)
            self.byte_count += signal.cutout.iq.nbytes

    def absorb(self, later: _Unsaved) -> None:
        for place, signal in enumerate(later.signals):
            self.keep(signal, place in later.later_pieces)
        for label, heard in later.heard.items():
            self.heard[label].add(heard)
        self.notices = (self.notices + later.notices)[-notices.KEPT_NOTICES :]


class Collector(Consumer):
    """It saves in the background. A live stream never waits for the disk; a replay does, and so loses nothing."""

    def __init__(self, database: Database, pool_mb: float, is_live: bool, model: Callable[[], Model]) -> None:
        self._model = model
        self._grouped_by: Model | None = None
        self._database, self._pool_bytes, self._is_live = database, pool_mb * 1e6, is_live
        self._lock, self._saving, self._unsaved = threading.Lock(), threading.Lock(), _Unsaved()
        self._now_s, self._is_counted = 0.0, False
        self._under_way: dict[int | None, set[str]] = {}
        with database.reading() as db:
            self._anchors = activity.anchors(db)

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._save_if_due, _SAVE_S, last=self.save)

    def take(self, batch: list[Event]) -> list[Event]:
        for event in batch:
            with self._lock:
                self._add(event, self._unsaved)
            if not self._is_live and (self._unsaved.is_full or isinstance(event, Summary)):
                self.save()
        return batch

    def _add(self, event: Event, unsaved: _Unsaved) -> None:
        """What an earlier replay counted may still fill a place in the pool."""
        if isinstance(event, Tick | Signal):
            self._now_s, self._is_counted = event.heard_s, event.is_counted
        if self._is_counted:
            if isinstance(event, Signal) and self._pool_bytes:
                unsaved.keep(event, True)
        elif isinstance(event, Tick):
            unsaved.heard[LISTENING].add(Activity(1, event.seconds, event.seconds * event.rate_hz, self._now_s))
        elif isinstance(event, Drift | DriftEnd | Silence | NewEmitter):
            unsaved.notices.append((event, self._now_s))
        elif isinstance(event, Signal):
            seconds, edges = event.duration_s, (event.freq_lower_hz, event.freq_upper_hz) if event.rate_hz else ()
            is_new = self._is_new(event)
            unsaved.heard[event.label].add(Activity(is_new, seconds, seconds * event.bandwidth_hz, self._now_s, *edges))
            if self._pool_bytes:
                unsaved.keep(event, not is_new)

    def _is_new(self, signal: Signal) -> bool:
        """A transmission counts once under each label that its pieces get."""
        labels = self._under_way.pop(signal.transmission, set())
        if signal.continues:
            self._under_way[signal.transmission] = labels | {signal.label}
            if len(self._under_way) > _MOST_UNDER_WAY:
                del self._under_way[next(iter(self._under_way))]
        return signal.label not in labels

    def _save_if_due(self) -> None:
        with self._lock:
            is_due = self._unsaved.is_due
        if is_due:
            self.save()

    def save(self) -> None:
        """What cannot be written now waits for the next try."""
        with self._saving:
            with self._lock:
                taken, self._unsaved = self._unsaved, _Unsaved()
            try:
                if taken.heard or taken.notices or taken.signals:
                    with self._database.writing() as db:
                        self._write(db, taken)
            except BaseException:
                with self._lock:
                    taken.absorb(self._unsaved)
                    self._unsaved, self._grouped_by = taken, None
                raise

    def _pool(self, db: Connection, taken: _Unsaved) -> None:
        """Groups go by label, so after a change of model both they and the waiting signals take its labels."""
        signals, model = taken.signals, self._model()
        if model is not self._grouped_by:
            pool.relabel(db, encoder_id(), model.verdicts)
            verdicts = model.verdicts(np.array([s.embedding for s in signals]), outlines_of(s.packet for s in signals))
            signals = [replace(signal, label=label) for signal, (label, _) in zip(signals, verdicts, strict=True)]
        pool.collect(db, signals, encoder_id(), self._pool_bytes, taken.later_pieces)
        self._grouped_by = model

    def _write(self, db: Connection, taken: _Unsaved) -> None:
        # Old names stay known, for the signals that were named just before a rename.
        self._anchors |= activity.anchors(db)
        if taken.signals:
            self._pool(db, taken)
        heard = [(self._anchors[label], each) for label, each in taken.heard.items() if label in self._anchors]
        activity.add_activity(db, heard)
        notices.end_silences(db, [anchor for anchor, _ in heard])
        for event, time_s in taken.notices:
            anchor = self._anchors.get(event.label) if event.label else None
            if isinstance(event, DriftEnd):
                notices.end_drift(db, event.cause, anchor)
            elif isinstance(event, NewEmitter):  # It is news whatever becomes of the class.
                notices.add_notice(db, event.as_dict() | {"label": None}, None, False)
            else:
                is_over = isinstance(event, Silence) and taken.heard.get(event.label, Activity()).last_heard_s > time_s
                notices.add_notice(db, event.as_dict() | {"time": iso_time(time_s)}, anchor, is_over)
