"""Keep a site's survey while a stream runs."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from sqlite3 import Connection

from llmaug_edge.core.errors import InputError, SiteError
from llmaug_edge.core.events import Drift, DriftEnd, Event, Signal, Summary
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.formats.recording import Recording
from llmaug_edge.store.settings import Settings
from llmaug_edge.stream.calendar import Calendar
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.loop import Consumer
from llmaug_edge.stream.model import Model
from llmaug_edge.stream.namer import SiteChange
from llmaug_edge.survey import recordings, specimens, trimming
from llmaug_edge.survey.census import Census
from llmaug_edge.survey.coverage import listened_by_band
from llmaug_edge.survey.database import SurveyDatabase
from llmaug_edge.survey.ledger import Ledger, load_emitter, today
from llmaug_edge.survey.register import MAX_EMITTERS

log = logging.getLogger(__name__)

# A quiet band is not worth a write so often: sensors often run from an SD card.
_SAVE_S, _QUIET_SAVE_S = 2.0, 60.0
# Numbers are taken from the database ahead of need, since several streams may share it and none may wait for it.
_SPARE_NUMBERS = 200


class _Following(Consumer):
    def __init__(self, learn_s: float) -> None:
        self._census = Census(learn_s)

    def _count(self, batch: list[Event]) -> list[Event]:
        for event in batch:
            if isinstance(event, SiteChange):
                for emitter in self._census.register:
                    emitter.label = event.successors.get(emitter.label or "")
        last = self._census.release() if any(isinstance(event, Summary) for event in batch) else []
        return last + self._census.take(batch)


class Onlooker(_Following):
    """For a stream that is not kept. It follows emitters only to notice slow drift, and tells nobody their numbers."""

    def __init__(self) -> None:
        super().__init__(learn_s=math.inf)
        self._calendar = Calendar()
        self._census.numbers.extend(range(1, MAX_EMITTERS + 1))

    def take(self, batch: list[Event]) -> list[Event]:
        self._calendar.date(batch)
        batch, self._census.ledger = self._count(batch), Ledger()
        for event in batch:
            if isinstance(event, Signal | Drift | DriftEnd):
                event.emitter = None
        return batch


class Surveyor(_Following):
    """It saves in the background. A live stream never waits for the disk; a replay does, and so loses nothing."""

    def __init__(self, database: SurveyDatabase, settings: Settings, is_live: bool, model: Callable[[], Model]) -> None:
        super().__init__(settings.learn_s)
        self._database, self._settings, self._is_live, self._model = database, settings, is_live, model
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._calendar, self._recordings = Calendar(self._progress_of), dict[str, list[recordings.Progress]]()
        self._is_open, self._saved_s, self._trimmed_day = False, time.monotonic(), 0
        self._stored: set[int] = set()

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._save_if_due, _SAVE_S, last=lambda: self.save(is_last=True))

    def take(self, batch: list[Event]) -> list[Event]:
        if not self._is_open:
            self._open()
        signal_count = sum(isinstance(event, Signal) for event in batch)
        if not self._is_live and (self._census.ledger.is_full or len(self._census.numbers) < signal_count):
            self.save(numbers_wanted=signal_count)
        with self._lock:
            self._calendar.date(batch)
            batch = self._count(batch)
            if progress := self._calendar.progress:
                self._census.ledger.progress[progress.digest] = progress
        if not self._is_live and batch and isinstance(batch[-1], Summary):
            self.save(is_last=True)
        return batch

    def _progress_of(self, recording: Recording, origin_s: float) -> recordings.Progress | None:
        with suppress(InputError, OSError):  # The search will come to the same fault, and report it.
            return recordings.progress_of(recording, origin_s, self._recordings)
        return None

    def _open(self) -> None:
        """Only with the first batch: a second `listen` gets none until the first has ended."""
        try:
            self.save(is_first=True)
        except SiteError as error:
            if not self._is_live:
                raise
            log.warning("%s", error)
        with suppress(SiteError), self._database.reading() as db, self._lock:
            self._census.listened_s |= listened_by_band(db)
            self._recordings = {} if self._is_live else recordings.known_recordings(db)
            for number, label in specimens.labels_of(
                specimens.stored_looks(db, encoder_id()), self._model().verdicts
            ).items():
                if emitter := self._census.register.get(number):
                    emitter.label = label
        self._is_open = True

    def _save_if_due(self) -> None:
        if self._census.ledger.entries or time.monotonic() - self._saved_s > _QUIET_SAVE_S:
            self.save()

    def save(self, *, numbers_wanted: int = 0, is_first: bool = False, is_last: bool = False) -> None:
        """What cannot be written now waits for the next try."""
        if not self._is_open and not is_first:
            return
        census = self._census
        with self._saving:
            with self._lock:
                taken, census.ledger = census.ledger, Ledger()
                taken.close(census.changed, encoder_id())
                census.changed.clear()
            try:
                with self._database.writing() as db:
                    row_ids = taken.save(db, encoder_id())
                    self._trim(db)
                    numbers = self._give_back(db) if is_last else self._reserve(db, numbers_wanted)
                    self._share(db, set(taken.emitters))
            except BaseException:
                with self._lock:
                    taken.absorb(census.ledger)
                    census.ledger = taken
                raise
            for entry, row_id in zip(taken.entries, row_ids, strict=True):
                entry.row_id = row_id
            census.numbers.extend(numbers)
            self._saved_s = time.monotonic()

    def _trim(self, db: Connection) -> None:
        if self._trimmed_day != today():
            trimming.trim_by_age(db, self._settings.survey_days)
            self._trimmed_day = today()
        trimming.trim_by_size(db, self._settings.survey_mb * 1e6)

    def _reserve(self, db: Connection, wanted: int) -> range:
        if len(self._census.numbers) >= max(_SPARE_NUMBERS // 2, wanted):
            return range(0)
        count = max(_SPARE_NUMBERS, wanted)
        (stop,) = db.execute(
            "UPDATE numbering SET next_number = next_number + ? RETURNING next_number", (count,)
        ).fetchone()
        return range(stop - count, stop)

    def _give_back(self, db: Connection) -> range:
        """So that the next run goes on from the last number used, unless another stream has taken some since."""
        if spare := self._census.numbers:
            if spare[-1] - spare[0] == len(spare) - 1:
                db.execute("UPDATE numbering SET next_number = ? WHERE next_number = ?", (spare[0], spare[-1] + 1))
            spare.clear()
        return range(0)

    def _share(self, db: Connection, saved: set[int]) -> None:
        """Take up the emitters that other streams have found, and drop those that the database has given up."""
        stored, register = {number for (number,) in db.execute("SELECT id FROM emitters")}, self._census.register
        query = "SELECT *, (SELECT COUNT(*) FROM specimens WHERE emitter = e.id) AS kept FROM emitters e WHERE id = ?"
        rows = [db.execute(query, (number,)).fetchone() for number in sorted(stored - self._stored - saved)]
        with self._lock:
            for row in (row for row in rows if not register.get(row["id"])):
                register.add(emitter := load_emitter(row, encoder_id()))
                emitter.specimen_count = row["kept"]
            for dropped in filter(None, map(register.get, (self._stored | saved) - stored)):
                if dropped not in self._census.changed:
                    register.remove(dropped)
        self._stored = stored
