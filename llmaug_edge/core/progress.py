"""Progress of long work: a bar on a terminal once it has taken a second, or calls to a watcher."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# If set, it is given the title, the amount done and the total, in place of a bar.
watcher: ContextVar[Callable[[str, int, float | None], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def progress(title: str, total: float | None, unit: str, shown: bool = True) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each amount of work done."""
    if shown and not watcher.get() and sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(desc=title, total=total, unit=unit, unit_scale=unit == "S", delay=1, leave=False) as bar:
            yield bar.update
        return
    done, watch = 0, watcher.get()

    def advance(amount: int) -> None:
        nonlocal done
        done += amount
        if watch:
            watch(title, done, total)

    advance(0)
    yield advance
