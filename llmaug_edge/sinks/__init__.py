"""Where events go. A sink has `write(event)` and `close()`."""

from typing import Protocol

from llmaug_edge.core.events import Event


class Sink(Protocol):
    def write(self, event: Event) -> None: ...

    def close(self) -> None: ...
