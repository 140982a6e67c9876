"""Classify a live stream, while the site is kept up to date and new models are taken up."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack

from llmaug_edge.encoder.encoder import warm_up
from llmaug_edge.events import Event, Summary, Tick
from llmaug_edge.pipeline.adapting import Adapter
from llmaug_edge.pipeline.chores import repeating
from llmaug_edge.pipeline.finding import find_signals
from llmaug_edge.pipeline.handoff import Handoff
from llmaug_edge.pipeline.keeping import Keeper
from llmaug_edge.pipeline.naming import Namer
from llmaug_edge.pipeline.waterfall import Waterfall
from llmaug_edge.sources.zmq_stream import ZmqStream
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings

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
    name, keeper, waterfall = Namer(database, summary), Keeper(database, settings.pool_mb), Waterfall(database.site)
    adapter = Adapter(database, settings) if adapt else None
    warm_up()

    def follow_site() -> None:
        before = name.model.version
        name.refresh()
        if name.model.version != before:
            log.info("now using model %s", name.model.version)

    with ExitStack() as chores:
        chores.enter_context(repeating(follow_site, 0.25))
        chores.enter_context(repeating(keeper.flush_if_due, 1.0, last=keeper.flush))
        chores.enter_context(repeating(waterfall.publish, 0.25))
        if adapter:
            chores.enter_context(repeating(adapter.step, 0.5, last=adapter.close))
        blocks = waterfall.tap(stream.read(stop, duration_s))
        found = find_signals(stream.source, blocks, settings.window, summary, stream.is_behind)
        for batch in map(name, Handoff(found, stop, summary)):
            yield from (event for event in batch if not isinstance(event, Tick))
            keeper.add(batch)
            waterfall.add(batch)
            if adapter:
                adapter.add(batch)
    summary.loss_counted = stream.counts_losses
    yield summary
