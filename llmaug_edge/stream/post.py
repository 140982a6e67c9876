"""Only one `listen` keeps a stream's signals in a site, so that a second does not count them again."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from llmaug_edge.core.events import Event
from llmaug_edge.core.hosts import is_loopback
from llmaug_edge.core.names import file_stem
from llmaug_edge.stream.loop import Consumer

log = logging.getLogger(__name__)

LIVE_FOLDER = "live"
_RETRY_S = 1.0


def stream_stem(site: Path, address: str) -> Path:
    """Where the files about a stream go: the same however its address is spelt. Each pipe is a stream of its own."""
    host, _, port = address.rpartition("://")[2].rpartition(":")
    is_here = host in ("", "*", "0.0.0.0") or is_loopback(host)
    name = f"pipe-{os.getpid()}" if address == "-" else port if is_here else f"{host.lower()}:{port}"
    return site / LIVE_FOLDER / file_stem(name)


class Post(Consumer):
    """Its `keepers` see events only while this process holds the post. It takes over when the holder ends.

    Until then the `onlookers` see them.

    The lock is SQLite's, which works on every system and goes with the process.
    """

    def __init__(self, site: Path, address: str, keepers: Sequence[Consumer], onlookers: Sequence[Consumer]) -> None:
        self._path, self._address, self._keepers = stream_stem(site, address).with_suffix(".lock"), address, keepers
        self._onlookers, self._stack = onlookers, ExitStack()
        self._is_held, self._tried_s = False, -_RETRY_S
        self.is_second = False

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._stack:
            for keeper in self._keepers:
                self._stack.enter_context(keeper.running())
            yield

    def take(self, batch: list[Event]) -> list[Event]:
        if not self._is_held and time.monotonic() - self._tried_s >= _RETRY_S:
            self._tried_s, self._is_held = time.monotonic(), self._lock()
            if self.is_second == self._is_held:
                self.is_second = not self._is_held
                said = "another `listen` keeps the signals of %s in this site, so this one only reports them"
                log.warning(said if self.is_second else "now keeping the signals of %s", self._address)
        for consumer in self._keepers if self._is_held else self._onlookers:
            batch = consumer.take(batch)
        return batch

    def _lock(self) -> bool:
        """False only if another holds it: on a site that cannot be written, it is for the keepers to say so."""
        with ExitStack() as attempt:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                db = sqlite3.connect(self._path, timeout=0.05, isolation_level=None, check_same_thread=False)
                attempt.callback(db.close)
                db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except (OSError, sqlite3.Error) as error:
                return getattr(error, "sqlite_errorname", "") != "SQLITE_BUSY"
            self._stack.push(attempt.pop_all())
        return True
