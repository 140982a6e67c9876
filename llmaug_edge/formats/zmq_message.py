"""One message from a GNU Radio ZMQ sink: bare items, or a header and tags before them."""

import struct
from dataclasses import dataclass

from llmaug_edge.formats.pmt import PmtReader

MAX_TAGS = 10_000
_HEADER = struct.Struct("<3sQQ")
_MAGIC = b"\xf0\x5f\x01"


@dataclass(frozen=True)
class Tag:
    item: int
    key: object
    value: object
    sender: object


@dataclass(frozen=True)
class StreamMessage:
    """`first_item` is None when the sink does not pass tags."""

    first_item: int | None
    tags: list[Tag]
    payload: memoryview


def parse_message(data: bytes | memoryview) -> StreamMessage:
    """Raises ValueError if a header is malformed."""
    data = memoryview(data)
    if len(data) < _HEADER.size:
        return StreamMessage(None, [], data)
    magic, first_item, tag_count = _HEADER.unpack_from(data)
    # Samples begin with the magic once in 16 million messages, but their next bytes are no count.
    if magic != _MAGIC or tag_count >= 2**32 or first_item >= 2**60:
        return StreamMessage(None, [], data)
    if tag_count > MAX_TAGS:
        raise ValueError(f"a message has {tag_count} tags, and the limit is {MAX_TAGS}")
    reader = PmtReader(data, _HEADER.size)
    tags = [Tag(reader.number("<Q"), reader.value(), reader.value(), reader.value()) for _ in range(tag_count)]
    return StreamMessage(first_item, sorted(tags, key=lambda tag: tag.item), data[reader.position :])
