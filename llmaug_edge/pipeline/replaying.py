"""Classify files."""

from collections.abc import Iterator
from pathlib import Path

from llmaug_edge.events import Event, Signal, Summary, Tick
from llmaug_edge.names import printable
from llmaug_edge.pipeline.finding import find_signals
from llmaug_edge.pipeline.inputs import Inputs
from llmaug_edge.pipeline.keeping import Keeper
from llmaug_edge.pipeline.naming import Namer
from llmaug_edge.progress import progress
from llmaug_edge.sinks.annotations import Annotator
from llmaug_edge.sources.raw import ENDLESS
from llmaug_edge.sources.recording import Dataset, Recording
from llmaug_edge.store.database import Database


def replay(
    database: Database,
    inputs: Inputs,
    window_s: float | None,
    keeper: Keeper | None,
    annotator: Annotator | None,
) -> Iterator[Event]:
    summary = Summary(failed=inputs.failed)
    name = Namer(database, summary)

    def events_of(path: Path, source: Recording | Dataset) -> Iterator[Event]:
        notes, counted = annotator.begin(source) if annotator else None, summary.samples
        with progress(
            printable(path.name)[:30], source.sample_count if source.sample_count < ENDLESS else None, "S"
        ) as advance:
            for batch in map(name, find_signals(source.source, source.read(), window_s, summary)):
                advance(summary.samples - counted)
                counted = summary.samples
                for event in batch:
                    if keeper:
                        keeper.add([event])
                        if keeper.is_full:
                            keeper.flush()
                    if notes and isinstance(event, Signal):
                        notes.add(event)
                    if not isinstance(event, Tick):
                        yield event
        if notes:
            notes.save()

    yield from inputs.each(events_of)
    if keeper:
        keeper.flush()
    yield summary
