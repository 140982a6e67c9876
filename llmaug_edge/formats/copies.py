"""The copy of a recording's samples that goes beside its annotations: the same bytes where SigMF can describe them,
else cf32.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from llmaug_edge.core.errors import writing_to
from llmaug_edge.core.samples import Block
from llmaug_edge.formats.recording import Recording

_SAMPLE_BYTES = 8
_WINDOWS, _WINDOW_BYTES = 64, 2**17


def copy_bytes(recording: Recording) -> int:
    return recording.as_sigmf[0].stat().st_size if recording.as_sigmf else recording.sample_count * _SAMPLE_BYTES


def _content(recording: Recording, start: int, stop: int) -> Iterator[bytes]:
    if recording.as_sigmf:
        with recording.as_sigmf[0].open("rb") as file:
            file.seek(start)
            yield from (file.read(min(_WINDOW_BYTES, stop - at)) for at in range(start, stop, _WINDOW_BYTES))
        return
    first = recording.segments[0].sample_start
    items = recording.read(first + start // _SAMPLE_BYTES, first - (-stop // _SAMPLE_BYTES))
    yield from (item.iq.astype("<c8", copy=False).tobytes() for item in items if isinstance(item, Block))


def begins_copy(data: Path, recording: Recording) -> bool:
    """Whether `data` is the copy, or the start of it. Of a large one, only windows are compared."""
    size = data.stat().st_size
    if recording.as_sigmf and data.samefile(recording.as_sigmf[0]):
        return True
    if size > copy_bytes(recording):
        return False
    length = _WINDOW_BYTES * (1 if recording.can_seek else _WINDOWS)
    step = max(-(-size // length // _WINDOWS), 1) * length if recording.can_seek else size + 1
    with data.open("rb") as file:
        for start in range(0, size, step):
            file.seek(start)
            found = file.read(length)
            if not b"".join(_content(recording, start, start + len(found))).startswith(found):
                return False
    return True


def is_copy(data: Path, recording: Recording) -> bool:
    return data.is_file() and data.stat().st_size == copy_bytes(recording) and begins_copy(data, recording)


def write_copy(data: Path, recording: Recording) -> None:
    """It takes its name only when it is whole."""
    draft = data.with_name(f".{data.name[:200]}.part")
    with writing_to(data):
        draft.unlink(missing_ok=True)
    try:
        if recording.as_sigmf:
            with suppress(OSError):  # Another disk, or one without links.
                draft.hardlink_to(recording.as_sigmf[0].resolve())
        if not draft.exists():
            for part in _content(recording, 0, copy_bytes(recording)):
                with writing_to(data), draft.open("ab") as file:
                    file.write(part)
        with writing_to(data):
            draft.replace(data)
    finally:
        with suppress(OSError):
            draft.unlink()
