"""Which consumers a site's streams pass through, and in what order.

What only `listen` and `--collect` use is imported when they run: a short replay is mostly start-up.
"""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from llmaug_edge.batch.dispatch import Dispatcher
from llmaug_edge.batch.replay import Annotating, file_batches
from llmaug_edge.core.events import Event, Summary
from llmaug_edge.detect.finders import method_for
from llmaug_edge.sinks.annotations import Annotator
from llmaug_edge.sources.inputs import Inputs
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings
from llmaug_edge.stream.alarms import Alarms
from llmaug_edge.stream.lasting_kinds import LastingKinds
from llmaug_edge.stream.loop import Consumer, consume
from llmaug_edge.stream.namer import Namer
from llmaug_edge.stream.outlet import Outlet, SinkMaker
from llmaug_edge.stream.surveyor import Onlooker, Surveyor
from llmaug_edge.stream.transmissions import Transmissions
from llmaug_edge.survey.database import SurveyDatabase

if TYPE_CHECKING:
    from llmaug_edge.sources.live import LiveSource


class Stream:
    """One run of `listen` or `replay`. With `collect`, the site keeps what is heard."""

    def __init__(self, database: Database, settings: Settings, sinks: Sequence[SinkMaker], collect: bool) -> None:
        self._database, self._settings, self._sinks, self._collect = database, settings, sinks, collect
        self._method, self._summary = method_for(settings.window), Summary()

    def listen(
        self, source: LiveSource, stop: threading.Event, duration_s: float | None, adapt: bool
    ) -> Iterator[Event]:
        from llmaug_edge.stream.adapter import Adapter
        from llmaug_edge.stream.following import Follower
        from llmaug_edge.stream.listener import live_batches
        from llmaug_edge.stream.post import Post
        from llmaug_edge.stream.waterfall import Waterfall

        namer = Namer(self._database, self._summary, follows_site=True, follower=Follower())
        site, alarms = self._database.site, Alarms()
        post = Post(site, source.source, self._keepers(namer, alarms, is_live=True), [Onlooker(), alarms])
        waterfall = Waterfall(site, source.source, lambda: post.is_second)
        adapters = [Adapter(self._database, self._settings)] if adapt else []
        batches = live_batches(source, self._method, waterfall, self._summary, stop, duration_s)
        yield from consume(batches, self._consumers(namer, post, waterfall, *adapters))

    def replay(
        self, inputs: Inputs, dispatcher: Dispatcher, annotator: Annotator | None, last: Sequence[Consumer]
    ) -> Iterator[Event]:
        namer, annotating = Namer(self._database, self._summary, follows_site=False), Annotating(annotator)
        watchers = self._keepers(namer, Alarms(), is_live=False) if self._collect else [Onlooker(), Alarms()]
        yield from self._replay(inputs, dispatcher, annotating, self._consumers(namer, *watchers, annotating, *last))

    def survey(self, inputs: Inputs, dispatcher: Dispatcher, into: SurveyDatabase) -> Summary:
        """The site names the signals, and is left as it is."""
        namer = Namer(self._database, self._summary, follows_site=False)
        surveyor = Surveyor(into, self._settings, False, namer.model)
        deque(self._replay(inputs, dispatcher, Annotating(None), self._consumers(namer, surveyor)), maxlen=0)
        return self._summary

    def _replay(
        self, inputs: Inputs, dispatcher: Dispatcher, annotating: Annotating, consumers: list[Consumer]
    ) -> Iterator[Event]:
        with file_batches(inputs, self._method, dispatcher, annotating, self._summary) as batches:
            yield from consume(batches, consumers)

    def _consumers(self, namer: Namer, *between: Consumer) -> list[Consumer]:
        return [Transmissions(), namer, LastingKinds(), *between, Outlet(self._sinks)]

    def _keepers(self, namer: Namer, alarms: Alarms, is_live: bool) -> list[Consumer]:
        """The consumers that write what is heard into the site. Alarms weigh the one's drift, and go to the other."""
        from llmaug_edge.stream.collector import Collector

        surveyor = Surveyor(SurveyDatabase(self._database.site), self._settings, is_live, namer.model)
        return [surveyor, alarms, Collector(self._database, self._settings.pool_mb, is_live, namer.model)]
