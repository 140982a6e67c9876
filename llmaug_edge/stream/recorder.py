"""Save a live stream as SigMF."""

import logging
import threading
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Loss, Summary
from llmaug_edge.core.samples import Gap
from llmaug_edge.formats.sigmf_writer import recording_stem
from llmaug_edge.formats.stream_recording import StreamRecording, is_taken
from llmaug_edge.sources.live import LiveSource

log = logging.getLogger(__name__)


def record(stream: LiveSource, out: Path, stop: threading.Event, duration_s: float | None) -> Iterator[Event]:
    """What one recording cannot take continues in OUT-2, OUT-3 and so on."""
    stem, summary = recording_stem(out), Summary()
    recording, later_stems = StreamRecording(stem), (Path(f"{stem}-{number}") for number in count(2))
    try:
        for item in stream.read(stop, duration_s):
            if isinstance(item, Gap):
                recording.note_break()
                summary.samples_lost += item.sample_count
                if item.sample_count:
                    yield Loss(stream.source, item.sample_start, item.sample_count)
                continue
            if not recording.can_take(item):
                recording.close()
                recording = StreamRecording(later := next(each for each in later_stems if not is_taken(each)))
                log.info("the rate has changed or the metadata is full; now writing %s", later)
            recording.write(item)
            summary.samples += len(item.iq)
    finally:
        recording.close()
    if not summary.samples:
        raise InputError(f"no samples came from {stream.source}, so nothing was saved; check that it is running")
    summary.loss_counted = stream.counts_losses
    yield summary
