"""Classify a live stream, while the site is kept up to date and new models are taken up."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack

from llmaug_edge.core.events import Event, Summary, Tick
from llmaug_edge.encoder.encoder import warm_up
from llmaug_edge.sources.zmq_stream import ZmqStream
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.collector import Collector
from llmaug_edge.stream.handoff import Handoff
from llmaug_edge.stream.namer import Namer
from llmaug_edge.stream.search import find_signals
from llmaug_edge.stream.waterfall import Waterfall
from llmaug_edge.training.adapter import Adapter

log = logging.getLogger(__name__)


def listen(
    database: Database,
    settings: Settings,
    stream: ZmqStream,
    stop: threading.Event,
    duration_s: float | None,
    adapt: bool,
) -> Iterator[Event]:
    summary = Summary()
    name, collector, waterfall = (
        Namer(database, summary),
        Collector(database, settings.pool_mb),
        Waterfall(database.site),
    )
    adapter = Adapter(database, settings) if adapt else None
    warm_up()

    def follow_site() -> None:
        before = name.model.version
        name.refresh()
        if name.model.version != before:
            log.info("now using model %s", name.model.version)

    with ExitStack() as chores:
        chores.enter_context(repeating(follow_site, 0.25))
        chores.enter_context(repeating(collector.flush_if_due, 1.0, last=collector.flush))
        chores.enter_context(repeating(waterfall.publish, 0.25))
        if adapter:
            chores.enter_context(repeating(adapter.step, 0.5, last=adapter.close))
        blocks = waterfall.tap(stream.read(stop, duration_s))
        found = find_signals(stream.source, blocks, settings.window, summary, stream.is_behind)
        for batch in map(name, Handoff(found, stop, summary)):
            yield from (event for event in batch if not isinstance(event, Tick))
            collector.add(batch)
            waterfall.add(batch)
            if adapter:
                adapter.add(batch)
    summary.loss_counted = stream.counts_losses
    yield summary
