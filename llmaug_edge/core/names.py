"""Class names, which are users' own text."""

import re
import unicodedata
import zlib

from llmaug_edge.core.errors import InputError

UNKNOWN = "unknown"
MAX_NAME_LENGTH = 200
_UNPRINTABLE = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\ud800-\\udfff]")


def is_unknown(text: str) -> bool:
    return text.strip().casefold() == UNKNOWN


def class_name(text: str) -> str:
    """The name as stored: trimmed, and composed, so that it is the same from every keyboard and disk."""
    name = unicodedata.normalize("NFC", text).strip()
    if not name or len(name) > MAX_NAME_LENGTH or _UNPRINTABLE.search(name):
        raise InputError(f"{text!r:.60} cannot name a class; use 1 to {MAX_NAME_LENGTH} printable characters")
    if is_unknown(name):
        raise InputError(f'"{UNKNOWN}" is kept for signals of no taught class; choose another name')
    return name


def printable(text: object) -> str:
    """Text that stays on one line and cannot steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def file_stem(name: str) -> str:
    """A readable part of a file name that cannot be a path, on any system. Different names stay different."""
    stem = "".join(c if c.isalnum() or c in "-_" else "_" for c in name)[:40]
    return stem if stem == name else f"{stem}-{zlib.crc32(name.encode(errors='replace')):08x}"
