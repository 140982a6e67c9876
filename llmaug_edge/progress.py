"""Progress bars, shown only on a terminal and only once the work has taken a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(title: str, total: float | None, unit: str, shown: bool = True) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each amount of work done."""
    if not shown or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=total, unit=unit, unit_scale=unit == "S", delay=1, leave=False) as bar:
        yield bar.update
