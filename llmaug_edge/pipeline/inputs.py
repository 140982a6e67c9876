"""Work through the user's files, so that one bad file does not stop the rest."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from llmaug_edge.errors import InputError
from llmaug_edge.progress import progress
from llmaug_edge.sources.files import open_file
from llmaug_edge.sources.options import ReadOptions
from llmaug_edge.sources.recording import Dataset, Recording

log = logging.getLogger(__name__)

T = TypeVar("T")


class Inputs:
    """A bad file among several is logged and noted in `failed`. If it is the only file, its error is raised."""

    def __init__(self, files: Sequence[Path], options: ReadOptions) -> None:
        self.files, self.options = files, options
        self.failed: list[str] = []
        self.failed_sources: list[str] = []

    def each(self, work: Callable[[Path, Recording | Dataset], Iterable[T]]) -> Iterator[T]:
        with progress("files", len(self.files), " files", shown=len(self.files) > 1) as advance:
            for path in self.files:
                yield from self._one(path, work)
                advance(1)

    def _one(self, path: Path, work: Callable[[Path, Recording | Dataset], Iterable[T]]) -> Iterator[T]:
        sources: Sequence[Recording | Dataset] = []
        try:
            try:
                for source in (sources := open_file(path, self.options)):
                    yield from work(path, source)
            except OSError as error:
                raise InputError(f"cannot read {path}: {error.strerror or error}; check the file") from error
        except InputError as error:
            if len(self.files) == 1:
                raise
            log.error("%s", error)
            self.failed.append(str(path))
            self.failed_sources += [source.source for source in sources]
