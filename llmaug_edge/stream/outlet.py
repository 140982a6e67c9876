"""The last consumer: it hands events to the sinks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from llmaug_edge.core.events import Event, Internal
from llmaug_edge.sinks import Sink
from llmaug_edge.sinks.printers import LinePrinter
from llmaug_edge.stream.loop import Consumer

type SinkMaker = Callable[[], Sink]


class Outlet(Consumer):
    """Sinks are made only when the loop starts: some start threads, and a replay's workers must be forked first."""

    def __init__(self, makers: Sequence[SinkMaker]) -> None:
        self._makers = makers
        self._sinks: list[Sink] = []

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            self._sinks = [stack.enter_context(closing(make())) for make in self._makers]
            yield

    def take(self, batch: list[Event]) -> list[Event]:
        if events := [event for event in batch if not isinstance(event, Internal)]:
            for sink in self._sinks:
                _write(events, sink)
        return batch


def _write(events: list[Event], sink: Sink) -> None:
    if isinstance(sink, LinePrinter):
        sink.write_all(events)
    else:
        for event in events:
            sink.write(event)
