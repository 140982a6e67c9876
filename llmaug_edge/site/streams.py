"""Which consumers a site's streams pass through, and in what order."""

import threading
from collections.abc import Iterator, Sequence

from llmaug_edge.batch.dispatch import Dispatcher
from llmaug_edge.batch.replay import Annotating, file_batches
from llmaug_edge.core.events import Event, Summary
from llmaug_edge.detect.finders import method_for
from llmaug_edge.sinks.annotations import Annotator
from llmaug_edge.sources.inputs import Inputs
from llmaug_edge.sources.live import LiveSource
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings
from llmaug_edge.stream.adapter import Adapter
from llmaug_edge.stream.alarms import Alarms
from llmaug_edge.stream.collector import Collector
from llmaug_edge.stream.listener import live_batches
from llmaug_edge.stream.loop import Consumer, consume
from llmaug_edge.stream.namer import Namer
from llmaug_edge.stream.outlet import Outlet, SinkMaker
from llmaug_edge.stream.waterfall import Waterfall


class Stream:
    """One run of `listen` or `replay`. With `collect`, the site keeps what is heard."""

    def __init__(self, database: Database, settings: Settings, sinks: Sequence[SinkMaker], collect: bool) -> None:
        self._database, self._settings, self._sinks, self._collect = database, settings, sinks, collect
        self._method, self._summary = method_for(settings.window), Summary()

    def listen(
        self, source: LiveSource, stop: threading.Event, duration_s: float | None, adapt: bool
    ) -> Iterator[Event]:
        waterfall = Waterfall(self._database.site)
        extras = [waterfall, Adapter(self._database, self._settings)] if adapt else [waterfall]
        consumers = self._consumers(extras, is_live=True)
        yield from consume(live_batches(source, self._method, waterfall, self._summary, stop, duration_s), consumers)

    def replay(self, inputs: Inputs, dispatcher: Dispatcher, annotator: Annotator | None) -> Iterator[Event]:
        annotating = Annotating(annotator)
        consumers = self._consumers([annotating], is_live=False)
        with file_batches(inputs, self._method, dispatcher, annotating, self._summary) as batches:
            yield from consume(batches, consumers)

    def _consumers(self, extras: Sequence[Consumer], is_live: bool) -> list[Consumer]:
        namer = Namer(self._database, self._summary, is_live)
        keepers = [Collector(self._database, self._settings.pool_mb, is_live, namer.model)] if self._collect else []
        return [namer, Alarms(), *keepers, *extras, Outlet(self._sinks)]
