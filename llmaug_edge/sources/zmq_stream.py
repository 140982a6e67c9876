"""Receive from a GNU Radio ZMQ PUB, PUSH or REP sink."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice

import zmq

from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.pace import Pace
from llmaug_edge.sources.stream_decoder import StreamDecoder
from llmaug_edge.sources.zmq_sockets import MAX_MESSAGE_BYTES, QUEUED_MESSAGES, SinkSockets, waiting_message

log = logging.getLogger(__name__)

# ZMQ limits its queue by count alone, so it is emptied often into one that is limited by size.
_QUEUED_MESSAGES, _LEAST_QUEUED_BYTES, _MOST_QUEUED_BYTES = 100_000, 96 * 2**20, 512 * 2**20
# Within those bounds it holds this long of complex floats, which outlasts the work on a tile full of signals.
_QUEUED_S = 1.0
_POLL_S = 0.05
# The Companion block speaks twenty times a second, but not at its first sample.
_FORESIGHT_S, _FORESIGHT_POLL_MS = 0.25, 5
# After this long a silence, signals in progress are reported; after the longer one, the user is told.
_BREAK_S, _SILENCE_WARNING_S = 0.7, 5.0


class ZmqStream:
    def __init__(self, address: str, options: ReadOptions) -> None:
        self.source = address
        self._decoder, self._pace = StreamDecoder(address, options), Pace(address)
        self._queue: deque[memoryview] = deque()
        self._queued_bytes = 0
        self._kind: int | None = None
        self._socket: zmq.Socket | None = None
        self.was_awaited = False

    @property
    def rate_hz(self) -> float:
        return self._decoder.rate_hz

    @property
    def counts_losses(self) -> bool:
        return self._decoder.counts_losses

    @property
    def _drops_when_full(self) -> bool:
        return self._kind == zmq.SUB

    @property
    def _room_bytes(self) -> float:
        return min(max(8 * self.rate_hz * _QUEUED_S, _LEAST_QUEUED_BYTES), _MOST_QUEUED_BYTES)

    def is_behind(self) -> bool:
        is_filling = self._queued_bytes > self._room_bytes / 2 and self._drops_when_full
        return is_filling or self._pace.is_behind(self._decoder.position, self.rate_hz, _QUEUED_S / 2)

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]:
        """Until `stop` is set, or for `duration_s` by the clock from the first sample."""
        context = zmq.Context()
        try:
            sockets = SinkSockets(context, self.source)
            log.info("listening to %s", self.source)
            yield from self._read(sockets, stop, duration_s)
        finally:
            context.destroy(linger=0)
        self._decoder.require_rate()

    def _read(self, sockets: SinkSockets, stop: threading.Event, duration_s: float | None) -> Iterator[Block | Gap]:
        deadline_s, heard_s, payload = math.inf, time.monotonic(), None
        flowing = warned = False
        while not stop.is_set() and time.monotonic() < deadline_s:
            sockets.ask(was_answered=payload is not None)
            payload = self._receive(sockets)
            now_s = time.monotonic()
            if payload is not None:
                deadline_s = min(deadline_s, now_s + (duration_s or math.inf))
                flowing, warned = True, False
                yield from self._decoded(payload, sockets)
                heard_s = time.monotonic()
            elif flowing and now_s - heard_s > _BREAK_S:
                flowing = False
                self._decoder.require_rate()
                self._pace.note_break()
                yield self._decoder.interrupt()
            elif not warned and now_s - heard_s > _SILENCE_WARNING_S:
                warned = True
                log.warning(
                    "nothing is arriving from %s; check that the flowgraph runs and that its ZMQ PUB, "
                    "PUSH or REP stream sink has this address and sends messages under %d MiB",
                    self.source,
                    MAX_MESSAGE_BYTES >> 20,
                )

    def _decoded(self, payload: memoryview, sockets: SinkSockets) -> Iterator[Block | Gap]:
        earlier, self._kind = self._kind, sockets.kind
        if earlier not in (None, self._kind):
            yield self._decoder.restart()
        if self._socket is not sockets.current and sockets.current is not None and self._kind == zmq.SUB:
            self._look_ahead(payload, sockets.current)
        self._socket = sockets.current
        items = list(self._decoder.decode(payload))
        self._pace.note_arrival(self._decoder.position, self.rate_hz, self.was_awaited)
        yield from items

    def _look_ahead(self, first: memoryview, socket: zmq.Socket) -> None:
        """Until the block has spoken, a radio's tags or the defaults would give the first samples a wrong rate."""
        began_s, seen, later = time.monotonic(), 0, [first]
        while not any(self._decoder.foresee(each, time.monotonic() - began_s) for each in later):
            if time.monotonic() - began_s > _FORESIGHT_S:
                break
            socket.poll(_FORESIGHT_POLL_MS)
            self._drain(socket)
            later, seen = list(islice(self._queue, seen, None)), len(self._queue)
        self.was_awaited = False
        self._pace.note_idle(self._decoder.position)

    def _receive(self, sockets: SinkSockets) -> memoryview | None:
        if sockets.current is not None:
            self._drain(sockets.current)
        self.was_awaited = not self._queue
        if self._queue:
            self._queued_bytes -= len(self._queue[0])
            return self._queue.popleft()
        has_message = sockets.wait(_POLL_S)
        self._pace.note_idle(self._decoder.position)
        return waiting_message(sockets.current) if has_message and sockets.current is not None else None

    def _drain(self, socket: zmq.Socket) -> None:
        """When the queue is full, PUSH and REP sinks are made to wait; from PUB, it is thrown away."""
        for _ in range(QUEUED_MESSAGES):
            is_full = self._queued_bytes > self._room_bytes or len(self._queue) > _QUEUED_MESSAGES
            if (is_full and not self._drops_when_full) or (message := waiting_message(socket)) is None:
                return
            self._queue.append(message)
            self._queued_bytes += len(message)
            if is_full:  # One long gap spoils fewer signals than many short ones.
                self._queue.clear()
                self._queued_bytes = 0
