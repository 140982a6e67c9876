"""Save a live stream as SigMF."""

import logging
import threading
from collections.abc import Iterator
from pathlib import Path

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Loss, Summary
from llmaug_edge.core.samples import Gap
from llmaug_edge.formats.sigmf_writer import StreamRecording, recording_stem
from llmaug_edge.sources.zmq_stream import ZmqStream

log = logging.getLogger(__name__)


def record(stream: ZmqStream, out: Path, stop: threading.Event, duration_s: float | None) -> Iterator[Event]:
    """SigMF has one rate to a recording, so a change of rate begins OUT-2, OUT-3 and so on."""
    stem, summary = recording_stem(out), Summary()
    recording, count = StreamRecording(stem), 1
    try:
        for item in stream.read(stop, duration_s):
            if isinstance(item, Gap):
                recording.note_break()
                summary.samples_lost += item.sample_count
                if item.sample_count:
                    yield Loss(stream.source, item.sample_start, item.sample_count)
                continue
            if recording.rate_hz not in (None, item.tuning.rate_hz):
                recording.close()
                recording, count = StreamRecording(Path(f"{stem}-{count + 1}")), count + 1
                log.info("the sample rate changed; now writing %s-%d", stem, count)
            recording.write(item)
            summary.samples += len(item.iq)
    finally:
        recording.close()
    if not summary.samples:
        raise InputError(f"no samples came from {stream.source}, so nothing was saved; check the flowgraph")
    summary.loss_counted = stream.counts_losses
    yield summary
