"""Classify files."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from llmaug_edge.errors import InputError
from llmaug_edge.events import Event, Loss, Signal, Summary, Tick
from llmaug_edge.names import printable
from llmaug_edge.pipeline.inputs import Inputs, OpenFile
from llmaug_edge.pipeline.keeping import Keeper
from llmaug_edge.pipeline.naming import Namer
from llmaug_edge.pipeline.pieces import Batch, Piece, joined, pieces_of
from llmaug_edge.pipeline.spreading import Spreading
from llmaug_edge.progress import progress
from llmaug_edge.sinks.annotations import Annotator
from llmaug_edge.sources.recording import ENDLESS, Dataset, Recording
from llmaug_edge.store.database import Database

Origin = tuple[OpenFile, Recording | Dataset | None]


def _steps(inputs: Inputs, window_s: float | None) -> Iterator[tuple[Origin, Piece | None]]:
    """A file that fails ends in a step with no piece."""
    for file in inputs.opened():
        try:
            for source in file.sources:
                yield from (((file, source), piece) for piece in pieces_of(source, window_s))
        except (InputError, OSError) as error:
            file.error = error
        if file.error:
            yield (file, None), None


def replay(
    database: Database,
    inputs: Inputs,
    window_s: float | None,
    spreading: Spreading,
    keeper: Keeper | None,
    annotator: Annotator | None,
) -> Iterator[Event]:
    summary = Summary(failed=inputs.failed)
    name = Namer(database, summary)

    def of_file(path: Path, steps: Iterable[tuple[Origin, Piece | None, Iterable[Batch]]]) -> Iterator[Event]:
        for source, own in groupby(steps, lambda step: step[0][1]):
            if source:
                yield from of_source(path, source, joined((piece, batches) for _, piece, batches in own if piece))

    def of_source(path: Path, source: Recording | Dataset, batches: Iterable[Batch]) -> Iterator[Event]:
        notes = annotator.begin(source) if annotator else None
        total = source.sample_count if source.sample_count < ENDLESS else None
        with progress(printable(path.name)[:30], total, "S") as advance:
            for events, sample_count in batches:
                advance(sample_count)
                summary.samples += sample_count
                for event in name(events):
                    if keeper:
                        keeper.add([event])
                        if keeper.is_full:
                            keeper.flush()
                    if notes and isinstance(event, Signal):
                        notes.add(event)
                    if isinstance(event, Loss):
                        summary.samples_lost += event.sample_count
                    if not isinstance(event, Tick):
                        yield event
        if notes:
            notes.save()

    by_file = groupby(spreading.search(_steps(inputs, window_s)), lambda step: step[0][0])
    try:
        yield from inputs.attempt((file, of_file(file.path, steps)) for file, steps in by_file)
    finally:  # A pipe from a radio ends only with Ctrl-C.
        if keeper:
            keeper.flush()
    yield summary
