"""Work through the user's files, so that one bad file does not stop the rest."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.progress import progress
from llmaug_edge.core.wording import counted
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Dataset, Recording
from llmaug_edge.sources.files import Input, open_file

log = logging.getLogger(__name__)


class MissingLabelsError(InputError):
    """One forgotten option gives it for every file of a folder, so it is reported once."""


@dataclass(eq=False)
class OpenFile:
    """An `error` met while reading ahead waits here for the file's turn."""

    given: Input
    sources: Sequence[Recording | Dataset]
    error: InputError | OSError | None = None

    @property
    def path(self) -> Path:
        return self.given if isinstance(self.given, Path) else Path(self.given.source)


class Inputs:
    """A bad file among several is logged and noted in `failed`. If it is the only file, its error is raised."""

    def __init__(self, files: Sequence[Input], options: ReadOptions) -> None:
        self.files, self.options = files, options
        self.failed: list[str] = []
        self.failed_sources: list[str] = []
        self._unlabelled: list[InputError] = []

    def each[T](self, work: Callable[[Input, Recording | Dataset], Iterable[T]]) -> Iterator[T]:
        def of(file: OpenFile) -> Iterator[T]:
            for source in file.sources:
                yield from work(file.given, source)

        return self.attempt((file, of(file)) for file in self.opened())

    def opened(self) -> Iterator[OpenFile]:
        for given in self.files:
            try:
                yield OpenFile(given, open_file(given, self.options) if isinstance(given, Path) else [given])
            except (InputError, OSError) as error:
                yield OpenFile(given, (), error)

    def attempt[T](self, work: Iterable[tuple[OpenFile, Iterable[T]]]) -> Iterator[T]:
        """The results of each file in turn, as far as they go."""
        with progress("files", len(self.files), " files", shown=len(self.files) > 1) as advance:
            for file, results in work:
                try:
                    yield from results
                    if file.error:
                        raise file.error
                except OSError as error:
                    self._fail(file, InputError(f"cannot read {file.path}: {error.strerror or error}; check the file"))
                except InputError as error:
                    self._fail(file, error)
                advance(1)
        if self._unlabelled:
            self._report_unlabelled()

    def _fail(self, file: OpenFile, error: InputError) -> None:
        if len(self.files) == 1:
            raise error
        if isinstance(error, MissingLabelsError):
            self._unlabelled.append(error)
        else:
            log.error("%s", error)
        self.failed.append(str(file.path))
        self.failed_sources += [source.source for source in file.sources]

    def _report_unlabelled(self) -> None:
        first, *others = self._unlabelled
        message = f"{first} (the same goes for {counted(len(others), 'more file')})" if others else str(first)
        if len(self._unlabelled) == len(self.files):
            raise MissingLabelsError(message)
        log.error("%s", message)
