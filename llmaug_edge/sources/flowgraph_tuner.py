"""Retune the radio of a flowgraph, through the Companion block that passes commands to it."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

import zmq

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.pmt import serialise_dict
from llmaug_edge.formats.zmq_address import bind_address
from llmaug_edge.sources.zmq_stream import ZmqStream

log = logging.getLogger(__name__)

_DEFAULT_TUNER = "5557"
# Time for the block to poll, the radio to tune, and the buffers between it and here to empty.
_TUNING_S, _BUFFER_SAMPLES = 0.3, 2**17
_LONGEST_BACKLOG_S = 10.0
_MISSING_WARNING_S = 3.0


class TunedFlowgraph:
    """Not every radio tags a retune, so samples are given the frequency that was asked for, once it has settled.

    While no Tuner block is connected, that cannot be trusted, and they are dropped.
    """

    def __init__(self, address: str, options: ReadOptions) -> None:
        self.source, self._stream = address, ZmqStream(address, options)
        self._address = bind_address(options.tuner or _DEFAULT_TUNER)
        self._centre_hz, self._is_asked, self._is_connected = 0.0, False, False
        self._tuned_s = self._unsettled = math.inf
        self._missing_since_s: float | None = None
        self._dropped = 0

    @property
    def rate_hz(self) -> float:
        return self._stream.rate_hz

    @property
    def counts_losses(self) -> bool:
        return self._stream.counts_losses

    def is_behind(self) -> bool:
        return self._stream.is_behind()

    def check_centre(self, centre_hz: float) -> None:
        """Only the radio knows its range."""

    def tune(self, centre_hz: float) -> None:
        self._centre_hz, self._is_asked = centre_hz, False

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]:
        with zmq.Context() as context, context.socket(zmq.XPUB) as tuner:
            tuner.linger, tuner.xpub_verbose = 0, True
            try:
                tuner.bind(self._address)
            except zmq.ZMQError as error:
                cause = zmq.strerror(error.errno or 0)
                raise InputError(f"cannot retune through {self._address}: {cause}; give --tuner a free port") from error
            for item in self._stream.read(stop, duration_s):
                self._command(tuner)
                if not self._is_settled(item):
                    self._dropped += len(item.iq) if isinstance(item, Block) else item.sample_count
                elif isinstance(item, Block):
                    tuning = replace(item.tuning, centre_hz=self._centre_hz)
                    yield replace(item, sample_start=item.sample_start - self._dropped, tuning=tuning)
                else:
                    yield Gap(item.sample_start - self._dropped, item.sample_count)

    def _command(self, tuner: zmq.Socket) -> None:
        while tuner.poll(0):  # A subscription begins with 1, and its end with 0.
            self._is_connected, self._is_asked = tuner.recv()[:1] == b"\1", False
        now_s = time.monotonic()
        if self._is_connected and not self._is_asked:
            tuner.send(serialise_dict({"freq": float(self._centre_hz)}))
            self._is_asked, self._tuned_s, self._unsettled = True, now_s + _TUNING_S, math.inf
        self._missing_since_s = None if self._is_connected else self._missing_since_s or now_s
        if self._missing_since_s and now_s - self._missing_since_s > _MISSING_WARNING_S:
            self._missing_since_s = math.inf
            log.warning("the scan waits for an llmaug-edge Tuner block on %s, wired to the radio", self._address)

    def _is_settled(self, item: Block | Gap) -> bool:
        waited_s = time.monotonic() - self._tuned_s
        if self._unsettled == math.inf and waited_s > (0 if self._stream.was_awaited else _LONGEST_BACKLOG_S):
            self._unsettled = _BUFFER_SAMPLES
        if self._unsettled <= 0:
            return self._is_asked
        self._unsettled -= len(item.iq) if isinstance(item, Block) else item.sample_count
        return False
