"""Search many short captures on several cores, ahead of their turn."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from llmaug_edge.batch.workers import Submit, local_workers, worker_errors
from llmaug_edge.core.errors import InputError
from llmaug_edge.detect.finders import Method
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import ENDLESS, Dataset, Recording
from llmaug_edge.site.choice import Candidates
from llmaug_edge.sources.files import Input
from llmaug_edge.sources.inputs import Inputs, OpenFile
from llmaug_edge.store.ignored_ranges import IgnoredRange, is_ignored
from llmaug_edge.stream.rehearsal import rehearse_compiled
from llmaug_edge.stream.search import signals_in

# Fewer files than this are done before workers would have started.
_LEAST_FILES, _FILES_AHEAD_PER_WORKER = 24, 8


@dataclass(frozen=True)
class _Search:
    recording: Recording
    method: Method
    ignored: list[IgnoredRange]


def _candidates(search: _Search) -> Candidates | InputError | OSError:
    recording = search.recording
    signals = signals_in(recording.source, recording.read(), search.method)
    try:
        return Candidates.of(
            (s for s in signals if not is_ignored(s.as_dict(), search.ignored)), recording.sample_count
        )
    except (InputError, OSError) as error:
        return error


class Captures(Inputs):
    """`is_capture` says which recordings `candidates` will be asked for."""

    def __init__(
        self,
        files: Sequence[Input],
        options: ReadOptions,
        method: Method,
        ignored: list[IgnoredRange],
        is_capture: Callable[[Input, Recording | Dataset], bool],
    ) -> None:
        super().__init__(files, options)
        self._method, self._ignored, self._is_capture = method, ignored, is_capture
        self._submit: Submit | None = None
        self._ahead_count = 0
        self._awaited: dict[Recording, Callable[[], Candidates | InputError | OSError]] = {}

    @contextmanager
    def shared_by(self, jobs: int) -> Iterator[None]:
        if jobs < 2 or len(self.files) < _LEAST_FILES or self._method.takes_everything:
            yield
            return
        rehearse_compiled()  # Forked workers inherit the compiled code.
        with local_workers(jobs) as (self._submit, count):
            self._ahead_count = _FILES_AHEAD_PER_WORKER * count
            yield

    def opened(self) -> Iterator[OpenFile]:
        ahead: deque[OpenFile] = deque()
        for file in super().opened():
            for source in file.sources:
                is_wanted = source.sample_count < ENDLESS and self._is_capture(file.given, source)
                if self._submit and is_wanted and isinstance(source, Recording):
                    self._awaited[source] = self._submit(_candidates, _Search(source, self._method, self._ignored))
            ahead.append(file)
            if len(ahead) > self._ahead_count:
                yield ahead.popleft()
        yield from ahead

    def candidates(self, recording: Recording) -> Candidates:
        if awaited := self._awaited.pop(recording, None):
            with worker_errors():
                found = awaited()
        else:
            found = _candidates(_Search(recording, self._method, self._ignored))
        if isinstance(found, Exception):
            raise found
        return found
