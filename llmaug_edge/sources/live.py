"""What `listen` and `record` need of a live input, and which input an address means."""

import threading
from collections.abc import Iterator
from typing import Protocol

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.pipe import PipeStream
from llmaug_edge.sources.rtl_tcp import RtlTcpStream
from llmaug_edge.sources.scan import Scan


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
    # A replay has no use for ZeroMQ, which is slow to load.
    from llmaug_edge.sources.flowgraph_tuner import TunedFlowgraph
    from llmaug_edge.sources.zmq_stream import ZmqStream

    is_rtl_tcp = address.lower().startswith("rtl_tcp:")
    _check_options(address, options, is_rtl_tcp)
    if address == "-":
        return PipeStream(options)
    if not options.scan:
        return RtlTcpStream(address, options) if is_rtl_tcp else ZmqStream(address, options)
    radio = RtlTcpStream(address, options) if is_rtl_tcp else TunedFlowgraph(address, options)
    return Scan(radio, options.scan, options.dwell_s)


def _check_options(address: str, options: ReadOptions, is_rtl_tcp: bool) -> None:
    """An option that would do nothing is refused."""
    if options.gain_db is not None and not is_rtl_tcp:
        raise InputError("--gain is for rtl_tcp; set it in the program that drives the radio")
    if options.scan and address == "-":
        raise InputError("a pipe cannot be retuned; scan through rtl_tcp or a flowgraph")
    if options.scan and options.centre_hz is not None:
        raise InputError("--freq and --scan both say where to listen; give only one")
    if not options.scan and (options.dwell_s is not None or options.tuner):
        raise InputError("--dwell and --tuner belong to a scan; give --scan too")
