"""The first consumer: it names signals with the active model, and drops those that the site ignores."""

import logging
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from llmaug_edge.bits.outline import outlines_of
from llmaug_edge.core.events import Event, Internal, Signal, Summary
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.recipes.files import load_own_kinds
from llmaug_edge.store import journal
from llmaug_edge.store.database import Database
from llmaug_edge.store.ignored_ranges import IgnoredRange, ignored_ranges, is_ignored
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.dismissal import Dismissal, embed_dismissed
from llmaug_edge.stream.loop import Consumer
from llmaug_edge.stream.model import Model, load_or_revise

if TYPE_CHECKING:
    from llmaug_edge.stream.following import Follower

log = logging.getLogger(__name__)

_FOLLOW_S = 0.2


@dataclass(slots=True)
class SiteChange(Internal):
    """The user has changed the site. `successors` has the new name of each class that is still whole."""

    successors: dict[str, str]
    ranges: list[IgnoredRange]
    names_anew: bool


@dataclass(frozen=True)
class _Rules:
    stamp: int
    ranges: list[IgnoredRange]
    dismissal: Dismissal
    model: Model


def _load_rules(database: Database, loaded: _Rules | None = None) -> _Rules:
    with database.reading() as db:
        stamp, ranges = journal.stamp(db), ignored_ranges(db)
    if loaded and loaded.stamp == stamp:
        return loaded
    return _Rules(stamp, ranges, embed_dismissed(database), load_or_revise(database, loaded.model if loaded else None))


class Namer(Consumer):
    """`summary` counts the signals. With `follows_site`, changes to the site are taken up while it runs.

    Signals that come unanalysed, as a live stream's do, are analysed here with the `follower`.
    """

    def __init__(
        self, database: Database, summary: Summary, follows_site: bool, follower: Follower | None = None
    ) -> None:
        self._database, self._summary, self._follows_site = database, summary, follows_site
        self._rules = self._latest = _load_rules(database)
        self._own_kinds, self._follower = load_own_kinds(database.site), follower

    def model(self) -> Model:
        return self._rules.model

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._follow, _FOLLOW_S) if self._follows_site else nullcontext()

    def _follow(self) -> None:
        before, self._latest = self._latest, _load_rules(self._database, self._latest)
        if (version := self._latest.model.version) != before.model.version:
            log.info("now using %s", f"model {version}" if version else "no model")

    def take(self, batch: list[Event]) -> list[Event]:
        changes = self._take_up(self._latest)
        ranges, count = self._rules.ranges, len(batch)
        batch = [event for event in batch if not is_ignored(event.as_dict(), ranges)] if ranges else batch
        signals = [event for event in batch if isinstance(event, Signal)]
        self._rules.model.name(signals, self._own_kinds, self._follower)
        kept = self._without_dismissed(batch) if self._rules.dismissal.kinds else batch
        self._summary.signals_ignored += count - len(kept)
        self._summary.signals += len(signals) - (len(batch) - len(kept))
        return changes + kept

    def _take_up(self, rules: _Rules) -> list[Event]:
        before, self._rules = self._rules, rules
        if rules is before:
            return []
        old, new = before.model.roster, rules.model.roster
        return [SiteChange(old.successors(new), rules.ranges, old.keys != new.keys)]

    def _without_dismissed(self, batch: list[Event]) -> list[Event]:
        unknown = [event for event in batch if isinstance(event, Signal) and event.label == UNKNOWN]
        if not unknown:
            return batch
        embeddings, outlines = np.array([each.embedding for each in unknown]), outlines_of(s.packet for s in unknown)
        covered = self._rules.dismissal.covers(Specimens(embeddings, outlines))
        dropped = {id(signal) for signal, is_covered in zip(unknown, covered, strict=True) if is_covered}
        return [event for event in batch if id(event) not in dropped]
