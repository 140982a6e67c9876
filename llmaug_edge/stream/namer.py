"""The first consumer: it drops what the site ignores, and names the rest with the active model."""

import logging
from contextlib import AbstractContextManager, nullcontext

from llmaug_edge.core.events import Event, Signal, Summary
from llmaug_edge.store.database import Database
from llmaug_edge.store.ignored import ignored_ranges, is_ignored
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.loop import Consumer
from llmaug_edge.stream.model import Model, active_model

log = logging.getLogger(__name__)

_FOLLOW_S = 0.25


class Namer(Consumer):
    """`summary` counts the signals. With `follows_site`, changes to the site are taken up while it runs."""

    def __init__(self, database: Database, summary: Summary, follows_site: bool) -> None:
        self._database, self._summary, self._follows_site = database, summary, follows_site
        self._model = Model()
        self._load()

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._follow, _FOLLOW_S) if self._follows_site else nullcontext()

    def _load(self) -> None:
        with self._database.reading() as db:
            self._ignored = ignored_ranges(db)
        self._model = active_model(self._database, self._model)

    def _follow(self) -> None:
        before = self._model.version
        self._load()
        if self._model.version != before:
            log.info("now using model %s", self._model.version)

    def take(self, batch: list[Event]) -> list[Event]:
        kept = [event for event in batch if not is_ignored(event.as_dict(), self._ignored)] if self._ignored else batch
        signals = [event for event in kept if isinstance(event, Signal)]
        self._summary.signals_ignored += len(batch) - len(kept)
        self._summary.signals += len(signals)
        self._model.name(signals)
        return kept
