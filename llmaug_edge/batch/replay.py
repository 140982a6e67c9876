"""Classify files."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from llmaug_edge.batch.dispatch import Dispatcher
from llmaug_edge.batch.shards import Batch, Shard, joined, shards_of
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Loss, Signal, Summary, Tick
from llmaug_edge.core.names import printable
from llmaug_edge.core.progress import progress
from llmaug_edge.formats.recording import ENDLESS, Dataset, Recording
from llmaug_edge.sinks.annotations import Annotator
from llmaug_edge.sources.inputs import Inputs, OpenFile
from llmaug_edge.store.database import Database
from llmaug_edge.stream.collector import Collector
from llmaug_edge.stream.namer import Namer

Origin = tuple[OpenFile, Recording | Dataset | None]


def _steps(inputs: Inputs, window_s: float | None) -> Iterator[tuple[Origin, Shard | None]]:
    """A file that fails ends in a step with no shard."""
    for file in inputs.opened():
        try:
            for source in file.sources:
                yield from (((file, source), shard) for shard in shards_of(source, window_s))
        except (InputError, OSError) as error:
            file.error = error
        if file.error:
            yield (file, None), None


def replay(
    database: Database,
    inputs: Inputs,
    window_s: float | None,
    dispatcher: Dispatcher,
    collector: Collector | None,
    annotator: Annotator | None,
) -> Iterator[Event]:
    summary = Summary(failed=inputs.failed)
    name = Namer(database, summary)

    def of_file(path: Path, steps: Iterable[tuple[Origin, Shard | None, Iterable[Batch]]]) -> Iterator[Event]:
        for source, own in groupby(steps, lambda step: step[0][1]):
            if source:
                yield from of_source(path, source, joined((shard, batches) for _, shard, batches in own if shard))

    def of_source(path: Path, source: Recording | Dataset, batches: Iterable[Batch]) -> Iterator[Event]:
        notes = annotator.begin(source) if annotator else None
        total = source.sample_count if source.sample_count < ENDLESS else None
        with progress(printable(path.name)[:30], total, "S") as advance:
            for events, sample_count in batches:
                advance(sample_count)
                summary.samples += sample_count
                for event in name(events):
                    if collector:
                        collector.add([event])
                        if collector.is_full:
                            collector.flush()
                    if notes and isinstance(event, Signal):
                        notes.add(event)
                    if isinstance(event, Loss):
                        summary.samples_lost += event.sample_count
                    if not isinstance(event, Tick):
                        yield event
        if notes:
            notes.save()

    by_file = groupby(dispatcher.search(_steps(inputs, window_s)), lambda step: step[0][0])
    try:
        yield from inputs.attempt((file, of_file(file.path, steps)) for file, steps in by_file)
    finally:  # A pipe from a radio ends only with Ctrl-C.
        if collector:
            collector.flush()
    yield summary
