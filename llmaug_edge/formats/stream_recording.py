"""A live stream as a SigMF recording that is true at every moment, so that a kill or a full disk loses nothing."""

import json
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path

from llmaug_edge.core.errors import InputError, writing_to
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.formats import sigmf_meta
from llmaug_edge.formats.sigmf import DATA, META
from llmaug_edge.formats.sigmf_writer import capture_fields, new_document

_SAMPLE_BYTES = 8
# The captures come last in the metadata, so that one is added by writing over this.
_ENDING = b"\n]}\n"


def is_taken(stem: Path) -> bool:
    return Path(f"{stem}{DATA}").exists() or Path(f"{stem}{META}").exists()


class StreamRecording:
    """Each retune or break begins a capture, which is on disk before any of its samples."""

    def __init__(self, stem: Path) -> None:
        if is_taken(stem):
            raise InputError(f"the recording {stem} exists; choose a new name, so that nothing is overwritten")
        with writing_to(stem.parent):
            stem.parent.mkdir(parents=True, exist_ok=True)
        self._data_path, self._meta_path = Path(f"{stem}{DATA}"), Path(f"{stem}{META}")
        self._files = ExitStack()
        self._tuning: Tuning | None = None
        self._rate_hz: float | None = None
        self._written = self._meta_bytes = 0

    def can_take(self, block: Block) -> bool:
        """SigMF has one rate to a recording. Half of the metadata that can be read is left for annotations."""
        is_full = self._meta_bytes > sigmf_meta.MAX_METADATA_BYTES // 2 and block.tuning != self._tuning
        return self._rate_hz in (None, block.tuning.rate_hz) and not is_full

    def note_break(self) -> None:
        self._tuning = None

    def write(self, block: Block) -> None:
        with writing_to(self._data_path):
            if self._rate_hz is None:
                self._begin(block.tuning.rate_hz)
            if block.tuning != self._tuning:
                self._add_capture(block)
            _write_all(self._data, block.iq.astype("<c8", copy=False).view("u1").data)
        self._written += len(block.iq)

    def _begin(self, rate_hz: float) -> None:
        self._data = self._files.enter_context(FileIO(self._data_path, "x"))
        self._files.callback(self._tidy)
        self._meta = self._files.enter_context(FileIO(self._meta_path, "x"))
        opening = json.dumps(new_document(rate_hz)).encode().removesuffix(b"]}")
        _write_all(self._meta, opening + _ENDING)
        self._rate_hz, self._meta_bytes = rate_hz, len(opening)

    def _add_capture(self, block: Block) -> None:
        capture = capture_fields(self._written, block.sample_start, block.tuning.centre_hz, block.time_s)
        line = b"," * bool(self._written) + b"\n  " + json.dumps(capture).encode()
        # Spaces claim the room first: if the disk fills among them, the metadata is still whole.
        _write_all(self._meta, b" " * len(line))
        self._meta.seek(self._meta_bytes)
        _write_all(self._meta, line + _ENDING)
        self._tuning, self._meta_bytes = block.tuning, self._meta_bytes + len(line)

    def _tidy(self) -> None:
        """A full disk may have left part of a sample, or none at all."""
        with suppress(OSError):
            if not self._data.truncate(self._data.tell() // _SAMPLE_BYTES * _SAMPLE_BYTES):
                self._data_path.unlink()
                self._meta_path.unlink()

    def close(self) -> None:
        self._files.close()


def _write_all(file: FileIO, content: bytes | memoryview) -> None:
    while len(content):
        content = content[file.write(content) :]
