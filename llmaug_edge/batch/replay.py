"""Files as batches of events."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby, islice
from pathlib import Path

from llmaug_edge.batch.dispatch import Dispatcher
from llmaug_edge.batch.shards import Batch, Shard, joined, shards_of
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Loss, Signal, Summary
from llmaug_edge.core.names import printable
from llmaug_edge.core.progress import progress
from llmaug_edge.detect.finders import Method
from llmaug_edge.formats.recording import ENDLESS, Dataset, Recording
from llmaug_edge.sinks.annotations import Annotations, Annotator
from llmaug_edge.sources.inputs import Inputs, OpenFile
from llmaug_edge.stream.calendar import Opening
from llmaug_edge.stream.loop import Batches, Consumer

type Origin = tuple[OpenFile, Recording | Dataset | None]
type Searched = tuple[Origin, Shard | None, Iterable[Batch]]


class Annotating(Consumer):
    """Gives named signals to the annotations of the recording that is being read, if there is an `annotator`."""

    def __init__(self, annotator: Annotator | None) -> None:
        self._annotator = annotator
        self._notes: Annotations | None = None

    @contextmanager
    def reading(self, source: Recording | Dataset) -> Iterator[None]:
        self._notes = self._annotator.begin(source) if self._annotator else None
        yield
        if self._notes:
            self._notes.save()

    def take(self, batch: list[Event]) -> list[Event]:
        if self._notes:
            for event in batch:
                if isinstance(event, Signal):
                    self._notes.add(event)
        return batch


def _steps(inputs: Inputs, method: Method) -> Iterator[tuple[Origin, Shard | None]]:
    """A file that fails ends in a step with no shard."""
    for file in inputs.opened():
        try:
            for source in file.sources:
                yield from (((file, source), shard) for shard in shards_of(source, method))
        except (InputError, OSError) as error:
            file.error = error
        if file.error:
            yield (file, None), None


@contextmanager
def file_batches(
    inputs: Inputs, method: Method, dispatcher: Dispatcher, annotating: Annotating, summary: Summary
) -> Iterator[Batches]:
    """Any workers are forked on entry, before a consumer can start a thread whose locks they would inherit."""

    def of_all(steps: Iterable[Searched]) -> Batches:
        by_file = groupby(steps, lambda step: step[0][0])
        yield from inputs.attempt((file, of_file(file.path, own)) for file, own in by_file)
        summary.failed = inputs.failed
        yield [summary]

    def of_file(path: Path, steps: Iterable[Searched]) -> Batches:
        for source, own in groupby(steps, lambda step: step[0][1]):
            if source:
                yield from of_source(path, source, joined((shard, batches) for _, shard, batches in own if shard))

    def of_source(path: Path, source: Recording | Dataset, batches: Iterable[Batch]) -> Batches:
        total = source.sample_count if source.sample_count < ENDLESS else None
        if isinstance(source, Recording):
            file = source.as_sigmf[0] if source.as_sigmf else path
            yield [Opening(source, file.stat().st_mtime if file.exists() else time.time())]
        with annotating.reading(source), progress(printable(path.name)[:30], total, "S") as advance:
            for events, sample_count in batches:
                advance(sample_count)
                summary.samples += sample_count
                summary.samples_lost += sum(event.sample_count for event in events if isinstance(event, Loss))
                yield events

    with closing(dispatcher.search(_steps(inputs, method))) as steps:
        yield of_all(chain(list(islice(steps, 1)), steps))
