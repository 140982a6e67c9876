"""Events as PMT dictionaries, for a stock ZMQ SUB Message Source."""

import zmq

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event
from llmaug_edge.formats.pmt import serialise_dict
from llmaug_edge.formats.zmq_address import bind_address

# A flowgraph that is already waiting retries every 100 ms; what is sent before it joins is lost.
_JOIN_WAIT_MS = 500
_QUEUED_MESSAGES = 10_000


class PmtSink:
    def __init__(self, address: str) -> None:
        """A bare port is on loopback."""
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.XPUB)
        self._socket.sndhwm = _QUEUED_MESSAGES
        try:
            self._socket.bind(bind_address(address))
        except zmq.ZMQError as error:
            self.close()
            raise InputError(
                f"cannot publish on {address}: {zmq.strerror(error.errno or 0)}; give --pmt a free port"
            ) from error
        self._socket.poll(_JOIN_WAIT_MS)

    def write(self, event: Event) -> None:
        fields = event.as_dict()
        fields.pop("failed", None)
        self._socket.send(serialise_dict(fields))

    def close(self) -> None:
        self._context.destroy(linger=1000)
