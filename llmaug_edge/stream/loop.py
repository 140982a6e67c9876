"""The one loop of `listen`, `replay` and `record`: each batch of events passes through a list of consumers."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext

from llmaug_edge.core.events import Event, Internal

type Batches = Generator[list[Event]]


class Consumer:
    """One step of the loop. It sees internal events too, and last of all a batch that holds the `Summary`."""

    def running(self) -> AbstractContextManager[object]:
        """What it holds open while the loop runs, such as sockets and background chores."""
        return nullcontext()

    def take(self, batch: list[Event]) -> list[Event]:
        """The batch for the next consumer: the same one, or one with events added or dropped."""
        return batch


def consume(batches: Batches, consumers: Sequence[Consumer]) -> Iterator[Event]:
    """The events that come out of the last consumer, without the internal ones."""
    with ExitStack() as stack:
        for consumer in consumers:
            stack.enter_context(consumer.running())
        for batch in stack.enter_context(closing(batches)):
            for consumer in consumers:
                batch = consumer.take(batch)
            yield from [event for event in batch if not isinstance(event, Internal)]
