"""Work ahead in threads. Compiled loops, NumPy and the networks all let go of Python's lock."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor


def prefetched[Item](items: Iterator[Item], count: int) -> Iterator[Item]:
    """The same items, none of which is None, made in another thread up to `count` ahead."""
    thread = ThreadPoolExecutor(1)
    try:
        coming = deque(thread.submit(next, items, None) for _ in range(count))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item
    finally:
        thread.shutdown(cancel_futures=True)
