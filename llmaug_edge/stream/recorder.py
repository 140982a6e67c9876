"""Save a live stream as SigMF."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Loss, Summary
from llmaug_edge.core.samples import Gap
from llmaug_edge.core.times import format_seconds
from llmaug_edge.formats.sigmf import DATA
from llmaug_edge.formats.sigmf_writer import recording_stem
from llmaug_edge.formats.stream_recording import StreamRecording, is_taken
from llmaug_edge.sources.live import LiveSource

log = logging.getLogger(__name__)


def record(stream: LiveSource, out: Path, stop: threading.Event, duration_s: float | None) -> Iterator[Event]:
    """What one recording cannot take continues in OUT-2, OUT-3 and so on."""
    stem = first_stem = recording_stem(out)
    summary = Summary()
    recording, later_stems = StreamRecording(stem), (Path(f"{first_stem}-{number}") for number in count(2))
    saved_s: dict[Path, float] = defaultdict(float)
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
                stem = next(each for each in later_stems if not is_taken(each))
                recording = StreamRecording(stem)
                log.info("the rate has changed or the metadata is full; now writing %s", stem)
            recording.write(item)
            summary.samples += len(item.iq)
            saved_s[stem] += len(item.iq) / item.tuning.rate_hz
    finally:
        recording.close()
    if not summary.samples:
        raise InputError(f"no samples came from {stream.source}, so nothing was saved; check that it is running")
    for stem, seconds in saved_s.items():
        log.info("saved %s as %s%s", format_seconds(seconds), stem, DATA)
    summary.loss_counted = stream.counts_losses
    yield summary
