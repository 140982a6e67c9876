"""Work that repeats in the background while a stream runs."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from llmaug_edge.core.errors import LlmaugError

log = logging.getLogger(__name__)


@contextmanager
def repeating(
    chore: Callable[[], object], period_s: float, last: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """A failure is logged once and the chore is tried again: a full disk must not stop the listening."""
    done, complaints = threading.Event(), set()

    def attempt(work: Callable[[], object]) -> None:
        try:
            work()
        except (LlmaugError, OSError) as error:
            if str(error) not in complaints:
                complaints.add(str(error))
                log.warning("%s", error)

    def run() -> None:
        while not done.wait(period_s):
            attempt(chore)
        attempt(last)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
