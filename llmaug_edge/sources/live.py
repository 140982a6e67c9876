"""What `listen` and `record` need of a live input, and which input an address means."""

import threading
from collections.abc import Iterator
from typing import Protocol

from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions


class LiveSource(Protocol):
    """`source` names it in events. It connects only when it is read."""

    source: str

    @property
    def counts_losses(self) -> bool:
        """Whether every lost sample shows as a `Gap`."""

    def is_behind(self) -> bool:
        """Whether samples are piling up, so that signals had better be skipped."""

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]:
        """Until `stop` is set, or for `duration_s` by the clock from the first sample."""


def live_source(address: str, options: ReadOptions) -> LiveSource:
    from llmaug_edge.sources.zmq_stream import ZmqStream

    return ZmqStream(address, options)
