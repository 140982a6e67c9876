"""GNU Radio's serialised polymorphic types (PMTs), as far as stream tags and result messages need."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

MAX_DEPTH = 32
MAX_VALUES = 100_000
# GNU Radio discards a message that holds a longer symbol.
MAX_SYMBOL_BYTES = 1024

_CONSTANTS = {0x00: True, 0x01: False, 0x06: None}
_NUMBERS = {0x03: ">i", 0x0D: ">q", 0x0B: ">Q", 0x04: ">d"}
_VECTOR_TYPES = ("u1", "i1", ">u2", ">i2", ">u4", ">i4", ">u8", ">i8", ">f4", ">f8", ">c8", ">c16")


@dataclass(frozen=True)
class Pair:
    car: object
    cdr: object


class PmtReader:
    """Reads consecutive PMTs. Raises ValueError for anything malformed, cut short or past the limits."""

    def __init__(self, data: bytes | memoryview, position: int = 0) -> None:
        self._data, self.position, self._values_left = data, position, MAX_VALUES

    def take(self, count: int) -> bytes:
        if self.position + count > len(self._data):
            raise ValueError("a PMT is cut short")
        self.position += count
        return bytes(self._data[self.position - count : self.position])

    def number(self, layout: str) -> int:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))[0]

    def value(self, depth: int = 0) -> object:
        self._values_left -= 1
        if depth > MAX_DEPTH or self._values_left < 0:
            raise ValueError(f"a PMT is nested over {MAX_DEPTH} deep or holds over {MAX_VALUES} values")
        kind = self.number("B")
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind in _NUMBERS:
            return self.number(_NUMBERS[kind])
        match kind:
            case 0x02:
                return self.take(self.number(">H")).decode(errors="replace")
            case 0x05:
                return complex(self.number(">d"), self.number(">d"))
            case 0x07:
                return Pair(self.value(depth + 1), self.value(depth + 1))
            case 0x08 | 0x0C:
                items = [self.value(depth + 1) for _ in range(self.number(">I"))]
                return items if kind == 0x08 else tuple(items)
            case 0x09:
                return self._dict(depth)
            case 0x0A if (subtype := self.number("B")) < len(_VECTOR_TYPES):
                dtype, count = np.dtype(_VECTOR_TYPES[subtype]), self.number(">I")
                self.take(self.number("B"))
                return np.frombuffer(self.take(count * dtype.itemsize), dtype)
        raise ValueError(f"a PMT has the unknown type {kind:#04x}")

    def _dict(self, depth: int) -> dict[str, object]:
        entries, marker = {}, 0x09
        while marker == 0x09 and isinstance(entry := self.value(depth + 1), Pair):
            entries[str(entry.car)] = entry.cdr
            marker = self.number("B")
        if marker != 0x06:
            raise ValueError("a PMT dictionary is malformed")
        return entries


def _serialise(value: object) -> bytes:
    match value:
        case bool():
            return b"\x00" if value else b"\x01"
        case int():
            return struct.pack(">Bi", 0x03, value) if abs(value) < 2**31 else struct.pack(">Bq", 0x0D, value)
        case float():
            return struct.pack(">Bd", 0x04, value)
    text = str(value).encode(errors="replace")
    if len(text) > MAX_SYMBOL_BYTES:
        return struct.pack(">BBIBx", 0x0A, 0, len(text), 1) + text
    return struct.pack(">BH", 0x02, len(text)) + text


def serialise_dict(fields: Mapping[str, object]) -> bytes:
    """A PMT dictionary of the fields that are not None. Text too long for a symbol becomes a u8 vector."""
    entries = (_serialise(key) + _serialise(value) for key, value in fields.items() if value is not None)
    return b"".join(b"\x09\x07" + entry for entry in entries) + b"\x06"
