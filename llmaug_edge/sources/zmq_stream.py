"""Receive from a GNU Radio ZMQ PUB, PUSH or REP sink."""

import logging
import math
import struct
import threading
import time
from collections import deque
from collections.abc import Iterator

import zmq

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.stream_decoder import StreamDecoder

log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 64 * 2**20
# ZMQ limits its queue by count alone, so it is emptied often into one that is limited by size.
_ZMQ_MESSAGES, _QUEUED_MESSAGES, _QUEUED_BYTES = 1000, 100_000, 96 * 2**20
# A sink that can be made to wait needs few, and would fill them all.
_ZMQ_PATIENT_MESSAGES = 32
_BEHIND_S = 0.3
_POLL_MS = 50
# After this long a silence, signals in progress are reported; after the longer one, the user is told.
_BREAK_S, _SILENCE_WARNING_S = 0.7, 5.0
_REQUEST = [b"", struct.pack("<I", 2**16)]


def full_address(address: str) -> str:
    """`5555` and `host:5555` stand for TCP addresses; a sink's `*` or `0.0.0.0` for this machine."""
    address = f"127.0.0.1:{address}" if address.isdigit() else address
    address = address if "://" in address else f"tcp://{address}"
    return address.replace("://*:", "://127.0.0.1:").replace("://0.0.0.0:", "://127.0.0.1:")


def _waiting_message(socket: zmq.Socket) -> memoryview | None:
    """Its last part, uncopied: a key or an envelope may come first."""
    try:
        part = socket.recv(zmq.NOBLOCK, copy=False)
    except zmq.Again:
        return None
    while part.more:
        part = socket.recv(copy=False)
    return part.buffer


class ZmqStream:
    """Connects as each kind of peer at once, since only the right kind completes a handshake."""

    def __init__(self, address: str, options: ReadOptions) -> None:
        self.source = address
        self._decoder = StreamDecoder(address, options)
        self._caught_up = (time.monotonic(), 0)
        self._queue: deque[memoryview] = deque()
        self._queued_bytes, self._drops_when_full = 0, False

    def is_behind(self) -> bool:
        """The queue is half full; or since it was empty, more time has passed than the samples read account for."""
        if self._queued_bytes > _QUEUED_BYTES / 2 and self._drops_when_full:
            return True
        since_s, position = self._caught_up
        rate_hz = self._decoder.rate_hz
        return bool(rate_hz) and time.monotonic() - since_s - (self._decoder.position - position) / rate_hz > _BEHIND_S

    @property
    def counts_losses(self) -> bool:
        return not self._decoder.lacks_tags

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]:
        """Until `stop` is set, or for `duration_s` by the clock from the first sample."""
        context = zmq.Context()
        try:
            yield from self._read(self._connect(context), stop, duration_s)
        finally:
            context.destroy(linger=0)
        self._decoder.require_rate()

    def _connect(self, context: zmq.Context) -> list[zmq.Socket]:
        sockets = [context.socket(kind) for kind in (zmq.SUB, zmq.PULL, zmq.DEALER)]
        sockets[0].subscribe(b"")
        sockets[2].immediate = 1
        for socket in sockets:
            socket.maxmsgsize, socket.reconnect_ivl = MAX_MESSAGE_BYTES, 20
            socket.rcvhwm = _ZMQ_MESSAGES if socket.type == zmq.SUB else _ZMQ_PATIENT_MESSAGES
            try:
                socket.connect(full_address(self.source))
            except zmq.ZMQError as error:
                raise InputError(f"{self.source!r} is not a ZMQ address; write it like tcp://127.0.0.1:5555") from error
        log.info("listening to %s", self.source)
        return sockets

    def _read(
        self, sockets: list[zmq.Socket], stop: threading.Event, duration_s: float | None
    ) -> Iterator[Block | Gap]:
        deadline_s, heard_s, asked_s = math.inf, time.monotonic(), -math.inf
        flowing = warned = False
        while not stop.is_set() and (now_s := time.monotonic()) < deadline_s:
            if now_s - asked_s > 1 and sockets[-1].type == zmq.DEALER and sockets[-1].poll(0, zmq.POLLOUT):
                sockets[-1].send_multipart(_REQUEST)
                asked_s = now_s
            payload = self._receive(sockets)
            now_s = time.monotonic()
            if payload is not None:
                deadline_s = min(deadline_s, now_s + (duration_s or math.inf))
                flowing, warned, asked_s = True, False, -math.inf
                yield from self._decoder.decode(payload)
                heard_s = time.monotonic()
            elif flowing and now_s - heard_s > _BREAK_S:
                flowing = False
                self._decoder.require_rate()
                yield self._decoder.interrupt()
            elif not warned and now_s - heard_s > _SILENCE_WARNING_S:
                warned = True
                log.warning(
                    "nothing is arriving from %s; check that the flowgraph runs and that its ZMQ PUB, "
                    "PUSH or REP stream sink has this address and sends messages under %d MiB",
                    self.source,
                    MAX_MESSAGE_BYTES >> 20,
                )

    def _receive(self, sockets: list[zmq.Socket]) -> memoryview | None:
        """The next message's samples. The first socket to deliver is the only one kept."""
        if len(sockets) == 1:
            self._drain(sockets[0])
        if not self._queue:
            ready = zmq.select(sockets, [], [], _POLL_MS / 1000)[0]
            self._caught_up = (time.monotonic(), self._decoder.position)
            if not ready:
                return None
            for other in (socket for socket in sockets if socket is not ready[0]):
                other.close(linger=0)
            sockets[:], self._drops_when_full = ready[:1], ready[0].type == zmq.SUB
            return _waiting_message(ready[0])
        self._queued_bytes -= len(self._queue[0])
        return self._queue.popleft()

    def _drain(self, socket: zmq.Socket) -> None:
        """When the queue is full, PUSH and REP sinks are made to wait; from PUB, it is thrown away."""
        for _ in range(_ZMQ_MESSAGES):
            is_full = self._queued_bytes > _QUEUED_BYTES or len(self._queue) > _QUEUED_MESSAGES
            if (is_full and not self._drops_when_full) or (message := _waiting_message(socket)) is None:
                return
            self._queue.append(message)
            self._queued_bytes += len(message)
            if is_full:  # One long gap spoils fewer signals than many short ones.
                self._queue.clear()
                self._queued_bytes = 0
