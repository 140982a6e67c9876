"""Reach a GNU Radio ZMQ sink of any kind, also after it has been replaced by another kind."""

import math
import struct
import time

import zmq
from zmq.utils.monitor import recv_monitor_message

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.zmq_address import connect_address

MAX_MESSAGE_BYTES = 64 * 2**20
QUEUED_MESSAGES = 1000
# A sink that can be made to wait needs few, and would fill them all.
_PATIENT_MESSAGES = 32
_KINDS = (zmq.SUB, zmq.PULL, zmq.DEALER)
_REQUEST = [b"", struct.pack("<I", 2**16)]
_RETRY_S = 1.0


class SinkSockets:
    """Connects as each kind of peer at once. Only the right kind completes a handshake, and the others give up for
    good, so they are made anew whenever no sink is joined.
    """

    def __init__(self, context: zmq.Context, address: str) -> None:
        self._context, self._address = context, address
        self._monitors: dict[zmq.Socket, zmq.Socket] = {}
        self._joined: zmq.Socket | None = None
        self._asked_s, self._opened_count = -math.inf, 0
        # The socket that delivered last, and its kind.
        self.current: zmq.Socket | None = None
        self.kind: int | None = None
        self._open_all()

    def _open_all(self) -> None:
        self._close_all_but(None)
        self._opened_s, self._has_left = time.monotonic(), False
        for kind in _KINDS:
            socket, self._opened_count = self._context.socket(kind), self._opened_count + 1
            events = zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED
            self._monitors[socket] = socket.get_monitor_socket(events, f"inproc://monitor-{self._opened_count}")
            socket.maxmsgsize, socket.reconnect_ivl = MAX_MESSAGE_BYTES, 20
            socket.rcvhwm = QUEUED_MESSAGES if kind == zmq.SUB else _PATIENT_MESSAGES
            socket.immediate = kind == zmq.DEALER
            if kind == zmq.SUB:
                socket.subscribe(b"")
            try:
                socket.connect(connect_address(self._address))
            except zmq.ZMQError as error:
                raise InputError(
                    f"{self._address!r} is not a ZMQ address; write it like tcp://127.0.0.1:5555"
                ) from error

    def _close_all_but(self, kept: zmq.Socket | None) -> None:
        for socket in [each for each in self._monitors if each is not kept]:
            socket.disable_monitor()
            self._monitors.pop(socket).close(linger=0)
            socket.close(linger=0)
        self._joined, self.current = kept, kept if self.current is kept else None

    def ask(self, was_answered: bool) -> None:
        """A REP sink sends only when it is asked."""
        socket, now_s = self._joined, time.monotonic()
        is_due = was_answered or now_s - self._asked_s > _RETRY_S
        if is_due and socket is not None and socket.type == zmq.DEALER and socket.poll(0, zmq.POLLOUT):
            socket.send_multipart(_REQUEST)
            self._asked_s = now_s

    def wait(self, timeout_s: float) -> bool:
        """Whether `current` has a message."""
        ready = zmq.select([*self._monitors, *self._monitors.values()], [], [], timeout_s)[0]
        if delivering := [socket for socket in self._monitors if socket in ready]:
            self._close_all_but(delivering[0])
            self.current, self.kind = delivering[0], int(delivering[0].type)
            return True
        for socket, monitor in list(self._monitors.items()):
            if monitor in ready and socket in self._monitors:
                self._note(socket, recv_monitor_message(monitor)["event"])
        is_overdue = self._joined is None and not ready and time.monotonic() - self._opened_s > _RETRY_S
        # A sink that has left may have sent more before it did.
        if is_overdue or (self._has_left and not zmq.select(list(self._monitors), [], [], 0)[0]):
            self._open_all()
        return False

    def _note(self, socket: zmq.Socket, event: int) -> None:
        if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
            self._close_all_but(socket)
            self._asked_s, self._has_left = -math.inf, False
        elif socket is self._joined:
            self._has_left = True


def waiting_message(socket: zmq.Socket) -> memoryview | None:
    """Its last part, uncopied: a key or an envelope may come first."""
    try:
        part = socket.recv(zmq.NOBLOCK, copy=False)
    except zmq.Again:
        return None
    while part.more:
        part = socket.recv(copy=False)
    return part.buffer
