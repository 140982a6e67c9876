"""The chunks of a WAV file, whose sizes recorders often leave wrong.

A size is 32 bits, so it wraps at 4 GiB; and it is written last, so a recorder that is killed leaves it zero or stale.
"""

import logging
import re
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from llmaug_edge.core.errors import InputError

log = logging.getLogger(__name__)

_FORMS = {b"RIFF": "<", b"RF64": "<", b"BW64": "<", b"RIFX": ">"}
_UNKNOWN_SIZE = 2**32 - 1
# What programs put after the samples: chunks, and the tags that music players append.
_FOLLOWERS = re.compile(rb"kiwi|data|auxi|LIST|JUNK|id3 |ID3[ \x02-\x04]|cue |bext|iXML|PEAK")
_OLD_TAG, _OLD_TAG_BYTES = b"TAG", 128
_NAME = re.compile(rb"[\w ]{4}")
_TRAILER_BYTES = 2**16


class Chunk(NamedTuple):
    name: bytes
    start: int
    size: int


class Riff:
    """`order` is the byte order, as `struct` writes it."""

    def __init__(self, file: IO[bytes], source: str) -> None:
        self._file, self._source, self._end = file, source, file.seek(0, 2)
        head = self._read(0, 12)
        if head[:4] not in _FORMS or head[8:] != b"WAVE":
            raise InputError(f"{source} is not a readable WAV file (it has no WAV header); save it again")
        self.order = _FORMS[head[:4]]

    def body(self, chunk: Chunk) -> bytes:
        return self._read(chunk.start, min(chunk.size, _TRAILER_BYTES))

    def chunks(self) -> Iterator[Chunk]:
        """The size of a data chunk is its true one."""
        position, long_size = 12, _UNKNOWN_SIZE
        while chunk := self._chunk_at(position):
            if chunk.name == b"ds64":
                long_size = int.from_bytes(self.body(chunk)[8:16], "little")
            elif chunk.name == b"data":
                chunk = self._mended(chunk._replace(size=long_size) if chunk.size == _UNKNOWN_SIZE else chunk)
            yield chunk
            position = _after(chunk)

    def _read(self, position: int, count: int) -> bytes:
        self._file.seek(position)
        return self._file.read(count)

    def _chunk_at(self, position: int) -> Chunk | None:
        if position + 8 > self._end or not (head := self._read(position, 8))[:4].strip(b"\0"):
            return None
        return Chunk(head[:4], position + 8, struct.unpack(f"{self.order}I", head[4:])[0])

    def _mended(self, data: Chunk) -> Chunk:
        if data.start + data.size <= self._end and self._ends_samples(_after(data)):
            return data
        size = self._trailer_start(data.start) - data.start
        if data.size not in (0, _UNKNOWN_SIZE, size % 2**32):
            fault = "is cut short" if size < data.size else "holds more than its header says"
            log.warning("%s %s; all that is there is read", self._source, fault)
        return data._replace(size=size)

    def _ends_samples(self, position: int) -> bool:
        name = self._read(position, 4)
        is_old_tag = name.startswith(_OLD_TAG) and self._end - position == _OLD_TAG_BYTES
        return self._end - position < 8 or is_old_tag or bool(_FOLLOWERS.match(name)) or self._chunks_fill(position)

    def _chunks_fill(self, position: int) -> bool:
        """Whether chunks lead from here exactly to the end of the file, which samples never do."""
        while (chunk := self._chunk_at(position)) and _NAME.match(chunk.name):
            if self._end in (chunk.start + chunk.size, position := _after(chunk)):
                return True
        return False

    def _trailer_start(self, earliest: int) -> int:
        first = max(earliest, self._end - _TRAILER_BYTES)
        places = (first + match.start() for match in _FOLLOWERS.finditer(self._read(first, _TRAILER_BYTES)))
        return next(filter(self._chunks_fill, places), self._end)


def _after(chunk: Chunk) -> int:
    return chunk.start + chunk.size + chunk.size % 2
