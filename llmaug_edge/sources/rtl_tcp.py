"""Receive from an rtl_tcp server, and tune its dongle."""

import logging
import math
import select
import socket
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap, Tuning
from llmaug_edge.core.units import format_hz
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.sample_types import SampleType
from llmaug_edge.sources.byte_stream import BREAK_S, POLL_S, READ_BYTES, ByteStream
from llmaug_edge.sources.scan import LOWEST_CENTRE_HZ
from llmaug_edge.sources.settling import Settling

log = logging.getLogger(__name__)

_DEFAULT_PORT, _DEFAULT_RATE_HZ = 1234, 1.024e6
_TYPE = SampleType(np.dtype("u1"))
# The server's greeting is this, its tuner's type and its number of gains.
_MAGIC, _GREETING_BYTES = b"RTL0", 12
_SET_FREQUENCY, _SET_RATE, _SET_MANUAL_GAIN, _SET_GAIN_TENTHS = 1, 2, 3, 4
_CONNECT_S, _RETRY_S = 2.0, 0.5
# A server that vanishes with its machine never closes the connection.
_DEAD_S = 5.0


class RtlTcpStream:
    """It connects again, with the same settings, whenever the server goes away."""

    # The server drops buffers without a word when its client is slow.
    counts_losses = False

    def __init__(self, address: str, options: ReadOptions) -> None:
        self.source, self._place, self._gain_db = address, _host_and_port(address), options.gain_db
        if options.sample_type not in (None, "cu8"):
            raise InputError("rtl_tcp always sends cu8; leave out --sample-type")
        self.rate_hz = _sendable(options.rate_hz or options.default_rate_hz or _DEFAULT_RATE_HZ)
        self._bytes = ByteStream(address, _TYPE, Tuning(self.rate_hz, None, _TYPE.step))
        self._socket: socket.socket | None = None
        self._deadline_s, self._complaint = math.inf, ""
        self._settling = Settling(self.rate_hz)
        if not options.scan:
            if (centre_hz := options.centre_hz or options.default_centre_hz) is None:
                raise InputError(f"say where {address} is to listen, with --freq or --scan")
            if centre_hz < LOWEST_CENTRE_HZ:
                raise InputError(f"no dongle tunes to {format_hz(centre_hz)}; write it like 433.92M, with the M")
            self.tune(centre_hz)

    def is_behind(self) -> bool:
        return self._bytes.is_behind()

    def check_centre(self, centre_hz: float) -> None:
        _sendable(centre_hz)

    def tune(self, centre_hz: float) -> None:
        self._bytes.tuning = replace(self._bytes.tuning, centre_hz=_sendable(centre_hz))
        self._bytes.interrupt()
        if self._socket:
            self._settling.note_retune()
            with suppress(OSError):  # The next read finds that the server has gone.
                self._socket.sendall(_command(_SET_FREQUENCY, centre_hz))

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]:
        log.info("listening to %s", self.source)
        while not stop.is_set() and time.monotonic() < self._deadline_s:
            try:
                with socket.create_connection(self._place, _CONNECT_S) as self._socket:
                    self._greet(self._socket)
                    yield from self._samples(self._socket, stop, duration_s)
            except OSError as error:
                self._socket = None
                self._complain(error.strerror or str(error))
                yield self._bytes.interrupt(has_restarted=True)
                stop.wait(_RETRY_S)

    def _greet(self, server: socket.socket) -> None:
        gain = [(_SET_MANUAL_GAIN, 0.0)]
        if self._gain_db is not None:
            gain = [(_SET_MANUAL_GAIN, 1), (_SET_GAIN_TENTHS, 10 * self._gain_db)]
        greeting = b""
        while len(greeting) < _GREETING_BYTES:
            greeting += _received(server, _GREETING_BYTES - len(greeting))
            if not greeting.startswith(_MAGIC[: len(greeting)]):
                raise InputError(f"{self.source} is not an rtl_tcp server; check the port")
        commands = [(_SET_RATE, self.rate_hz), (_SET_FREQUENCY, self._bytes.tuning.centre_hz or 0), *gain]
        server.sendall(b"".join(_command(*each) for each in commands))
        self._settling = Settling(self.rate_hz)
        self._bytes.note_idle()

    def _samples(self, server: socket.socket, stop: threading.Event, duration_s: float | None) -> Iterator[Block | Gap]:
        heard_s, flowing = time.monotonic(), False
        while not stop.is_set() and time.monotonic() < self._deadline_s:
            was_awaited = not select.select([server], [], [], 0)[0]
            self._settling.note_looking(was_awaited)
            is_ready = not was_awaited or select.select([server], [], [], POLL_S)[0]
            if was_awaited:
                self._bytes.note_idle()
            if is_ready:
                self._deadline_s = min(self._deadline_s, time.monotonic() + (duration_s or math.inf))
                yield from filter(None, [self._block(_received(server, READ_BYTES), was_awaited)])
                heard_s, flowing = time.monotonic(), True
            elif time.monotonic() - heard_s > _DEAD_S:
                raise TimeoutError("it sends nothing")
            elif flowing and time.monotonic() - heard_s > BREAK_S:
                flowing = False
                yield self._bytes.interrupt()

    def _block(self, data: bytes, was_awaited: bool) -> Block | None:
        if self._complaint:
            log.info("%s is sending", self.source)
        self._complaint = ""
        return self._bytes.block(data, was_awaited, self._settling.unwanted(len(data) / _TYPE.byte_count))

    def _complain(self, cause: str) -> None:
        if not self._complaint:
            log.warning(
                "nothing is arriving from %s (%s); waiting for rtl_tcp, which serves one client at a time",
                *(self.source, cause),
            )
        self._complaint = cause


def _host_and_port(address: str) -> tuple[str, int]:
    """rtl_433 writes it without the slashes."""
    place = address.partition(":")[2].removeprefix("//")
    try:
        parts = urlsplit(f"//:{place}" if place.isdigit() else f"//{place}")
        (host := parts.hostname or "127.0.0.1").encode("idna")
        return host, _DEFAULT_PORT if parts.port is None else parts.port
    except ValueError as error:
        raise InputError(f"{address!r} is not an address; write it like rtl_tcp://127.0.0.1:1234") from error


def _sendable(hertz: float) -> float:
    if not 0 < round(hertz) < 2**32:
        raise InputError(f"rtl_tcp cannot be set to {format_hz(hertz)}; it takes up to 4.29 GHz")
    return float(round(hertz))


def _command(code: int, value: float) -> bytes:
    return struct.pack(">BI", code, round(value) % 2**32)


def _received(server: socket.socket, most: int) -> bytes:
    if not (data := server.recv(most)):
        raise ConnectionError("it closed the connection")
    return data
