"""Save chosen signals, each as a small SigMF recording in a folder named after its label."""

import logging
import re
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePath

from llmaug_edge.core.errors import OutputError, writing_to
from llmaug_edge.core.events import Event, Signal
from llmaug_edge.core.names import file_stem
from llmaug_edge.formats.sigmf import DATA
from llmaug_edge.formats.sigmf_writer import CutoutRecording, guess_fields
from llmaug_edge.formats.stream_recording import is_taken

log = logging.getLogger(__name__)

DEFAULT_LIMIT_MB = 1000.0
# Left free on the disk, so that the site can go on being written.
_RESERVE_BYTES = 50e6
# A small file takes this much of most disks.
_CLUSTER_BYTES = 4096
# While saving is paused, this is how often it looks whether room has been made.
_RETRY_S = 60.0
# What some system forbids in a folder's name, hides, or trims from its end.
_UNSAFE = re.compile(r'[<>:"/\\|?*]|^\.|[. ]$')
_MAX_NAME_BYTES = 255


def _folder_name(label: str) -> str:
    return file_stem(label) if _UNSAFE.search(label) or len(label.encode()) > _MAX_NAME_BYTES else label


class SnippetSink:
    """Nothing is ever deleted: at the limit, or on a full disk, saving pauses with a warning and the stream goes on."""

    def __init__(self, folder: Path, labels: Collection[str] = (), limit_mb: float = DEFAULT_LIMIT_MB) -> None:
        """With no `labels`, every signal is saved."""
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._labels, self._limit_mb = folder, labels, limit_mb
        self._used_bytes, self._unsaved = self._measure(), 0
        self._paused_s: float | None = None

    def _measure(self) -> int:
        used_bytes = 0
        for data in self._folder.glob(f"*/*{DATA}"):
            with suppress(OSError):
                used_bytes += data.stat().st_size + _CLUSTER_BYTES
        return used_bytes

    def write(self, event: Event) -> None:
        if not isinstance(event, Signal) or (self._labels and event.label not in self._labels):
            return
        if self._paused_s is not None:
            if time.monotonic() - self._paused_s < _RETRY_S:
                self._unsaved += 1
                return
            self._used_bytes = self._measure()
        try:
            self._save(event)
            self._paused_s = None
        except OutputError as error:
            if self._paused_s is None:
                log.warning("signals are not being saved: %s", error)
            self._paused_s, self._unsaved = time.monotonic(), self._unsaved + 1

    def _save(self, signal: Signal) -> None:
        folder, size = self._folder / _folder_name(signal.label), signal.cutout.iq.nbytes + _CLUSTER_BYTES
        if self._used_bytes + size > self._limit_mb * 1e6:
            raise OutputError(f"{self._folder} holds {self._limit_mb:g} MB; move some away, or raise --save-mb")
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            if shutil.disk_usage(folder).free < _RESERVE_BYTES + size:
                raise OutputError(f"the disk that holds {self._folder} is nearly full; free some space")
        origin = signal.time[:19].replace(":", "") if signal.time else file_stem(PurePath(signal.source).stem)
        stems = (folder / f"{origin}-{signal.sample_start}{f'-{number}' * (number > 1)}" for number in count(1))
        recording = CutoutRecording(next(s for s in stems if not is_taken(s)))
        # A signal that needed the whole band was left where it lay; any other was tuned to zero.
        centre_hz = signal.middle_hz if signal.cutout.passband != 1 else signal.centre_hz or 0.0
        capture = {"core:frequency": centre_hz} | ({"core:datetime": signal.time} if signal.time else {})
        try:
            recording.add(signal.cutout, guess_fields(signal), capture)
            recording.save()
        except OutputError, KeyboardInterrupt:
            with suppress(OSError):
                recording.data_path.unlink()
            raise
        self._used_bytes += size

    def close(self) -> None:
        if self._unsaved:
            log.warning("%d signals were not saved in %s", self._unsaved, self._folder)
