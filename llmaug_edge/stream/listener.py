"""A live source as batches of events."""

import threading

from llmaug_edge.core.events import Summary
from llmaug_edge.detect.finders import Method
from llmaug_edge.sources.live import LiveSource
from llmaug_edge.stream.handoff import Handoff
from llmaug_edge.stream.loop import Batches
from llmaug_edge.stream.rehearsal import rehearse
from llmaug_edge.stream.search import find_signals
from llmaug_edge.stream.waterfall import Waterfall


def live_batches(
    source: LiveSource,
    method: Method,
    waterfall: Waterfall,
    summary: Summary,
    stop: threading.Event,
    duration_s: float | None,
) -> Batches:
    """Signals are found in a thread of their own, so that a slow consumer costs no samples."""
    rehearse()
    blocks = waterfall.tap(source.read(stop, duration_s))
    yield from Handoff(find_signals(source.source, blocks, method, summary, source.is_behind), stop, summary)
    summary.loss_counted = source.counts_losses
    yield [summary]
