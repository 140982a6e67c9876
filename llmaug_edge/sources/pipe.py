"""Receive live samples on standard input."""

import logging
import math
import os
import select
import sys
import threading
import time
from collections.abc import Iterator

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.sample_types import sample_type
from llmaug_edge.sources.byte_stream import BREAK_S, POLL_S, READ_BYTES, ByteStream

log = logging.getLogger(__name__)


class PipeStream:
    """It ends when the pipe closes."""

    source, counts_losses = "-", False

    def __init__(self, options: ReadOptions) -> None:
        name = "standard input"
        if not options.sample_type:
            raise InputError(f"{name} does not say its sample type; give it with --sample-type cu8, cs8, cs16 or cf32")
        if sys.stdin.isatty():
            raise InputError("nothing is piped in; write it like `rtl_sdr -f 433.92M -s 250k - | llmaug-edge listen -`")
        kind = sample_type(options.sample_type, name)
        self._bytes = ByteStream(name, kind, options.tuning(name, None, None, kind.step))

    def is_behind(self) -> bool:
        return self._bytes.is_behind()

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]:
        log.info("listening to standard input")
        pipe, deadline_s, heard_s = sys.stdin.fileno(), math.inf, math.inf
        self._bytes.note_idle()
        while not stop.is_set() and time.monotonic() < deadline_s:
            was_awaited = not select.select([pipe], [], [], 0)[0]
            is_ready = not was_awaited or select.select([pipe], [], [], POLL_S)[0]
            if was_awaited:
                self._bytes.note_idle()
            if is_ready and not (data := os.read(pipe, READ_BYTES)):
                break
            if is_ready:
                deadline_s = min(deadline_s, time.monotonic() + (duration_s or math.inf))
                yield from filter(None, [self._bytes.block(data, was_awaited)])
                heard_s = time.monotonic()
            elif time.monotonic() - heard_s > BREAK_S:
                heard_s = math.inf
                yield self._bytes.interrupt()
