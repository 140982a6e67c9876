"""Follow a GNU Radio stream's item count and tags, and turn its messages into blocks and gaps."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.formats.binary import warn_of_wrong_type
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.radio_clock import read_stamp
from llmaug_edge.formats.sample_types import Cleaner, sample_type
from llmaug_edge.formats.zmq_message import StreamMessage, Tag, parse_message
from llmaug_edge.sources.overflows import Overflows
from llmaug_edge.sources.pace import SampleClock
from llmaug_edge.sources.tagged_tuning import TaggedTuning

log = logging.getLogger(__name__)

# Samples are held for this long, and up to this many, in case a tag is about to give their rate.
_RATE_WAIT_S, _RATE_WAIT_SAMPLES = 2.0, 2**23
# Of tags on one sample, the rate is needed to make sense of the others.
_TAG_ORDER = {"rx_rate": 0, "rx_freq": 1, "rx_time": 2}


def _is_from_block(tag: Tag) -> bool:
    return str(tag.sender).startswith("tags_strobe")


class StreamDecoder:
    def __init__(self, source: str, options: ReadOptions) -> None:
        self._source, self._clean = source, Cleaner(source)
        self._type = sample_type(options.sample_type or "cf32", source)
        self._tags = TaggedTuning(source, options, self._type.step)
        self._clock, self._overflows = SampleClock(), Overflows(source)
        self._lacks_tags = False
        self._held: list[Block | Gap] = []
        self._hold_until_s = math.inf
        self._foreseen: list[Tag] = []
        self._age_s = 0.0
        self.position = 0
        self.restart()

    @property
    def rate_hz(self) -> float:
        """0 until it is known."""
        return self._tags.tuning.rate_hz

    @property
    def counts_losses(self) -> bool:
        """ZMQ's losses show in the item count, and the radio's only in its time stamps."""
        return not self._lacks_tags and self._overflows.are_counted

    def restart(self) -> Gap:
        """Note that another flowgraph is sending."""
        # The header counts items. Their size shows in how fast it advances, and this is the least it can be.
        self._item_bytes = self._type.part.itemsize if self._type.step else self._type.byte_count
        self._previous: tuple[int, int] | None = None
        self._partial, self._began = b"", self.position
        self._tags.restart()
        self._overflows.restart()
        self._clock.note_break(has_restarted=True)
        return Gap(self.position, 0)

    def foresee(self, data: memoryview, age_s: float) -> bool:
        """Whether this later message holds the Companion block's word, which then stands from the next one on.

        The next message has waited `age_s` for this.
        """
        with suppress(ValueError):  # It is reported when its turn comes.
            self._foreseen = [tag for tag in parse_message(data).tags if _is_from_block(tag)]
        self._age_s = age_s
        return bool(self._foreseen)

    def decode(self, data: bytes | memoryview) -> Iterator[Block | Gap]:
        try:
            message = parse_message(data)
        except ValueError as error:
            raise InputError(
                f"{self._source}: {error}; check that it is a ZMQ stream sink, not a message sink"
            ) from error
        for item in self._items(message):
            self._held.append(item)
            if self.rate_hz:
                held, self._held = self._held, []
                yield from (self._with_rate(each) for each in held)
        if self._held:
            self._hold_until_s = min(self._hold_until_s, time.monotonic() + _RATE_WAIT_S)
            if time.monotonic() > self._hold_until_s or self.position > _RATE_WAIT_SAMPLES:
                self.require_rate()

    def require_rate(self) -> None:
        if self._held:
            raise InputError(f"{self._source} sends no rx_rate tag; give the sample rate with --rate")

    def interrupt(self) -> Gap:
        """Note a silence: whatever comes next does not continue the samples before it."""
        self._clock.note_break()
        return Gap(self.position, 0)

    def _with_rate(self, item: Block | Gap) -> Block | Gap:
        return replace(item, tuning=self._tags.tuning) if isinstance(item, Block) and not item.tuning.rate_hz else item

    def _items(self, message: StreamMessage) -> Iterator[Block | Gap]:
        payload, size, skipped = message.payload, self._type.byte_count, 0
        if message.first_item is None:
            self._check_bare(len(payload))
        else:
            if gap := self._follow_count(message.first_item, len(payload)):
                yield gap
            if not self._partial:  # An integer stream may be joined between an I and its Q.
                skipped = -message.first_item * self._item_bytes % size
        if len(message.payload) % self._type.part.itemsize or (not self._type.step and len(payload) % size):
            raise InputError(
                f"{self._source} sent {len(payload)} bytes, which is not a whole number of samples; "
                "make the sink's type complex, or name its type with --sample-type"
            )
        lead = len(self._partial) - skipped
        payload = memoryview(self._partial + payload) if self._partial else payload[skipped:]
        whole = len(payload) // size
        self._partial = bytes(payload[whole * size :])
        if not self.position:
            warn_of_wrong_type(self._source, payload, self._type)
        iq, done = self._clean.decode(self._type, payload[: whole * size]), 0
        first_byte = None if message.first_item is None else message.first_item * self._item_bytes
        early, self._foreseen = [replace(tag, item=message.first_item or 0) for tag in self._foreseen], []
        tags = [tag for tag in (*early, *message.tags) if isinstance(tag.key, str) and tag.key in _TAG_ORDER]
        tags.sort(key=lambda tag: (tag.item, _TAG_ORDER[str(tag.key)], not _is_from_block(tag)))
        for tag in [*tags, None]:
            at = whole if tag is None else ((tag.item - (message.first_item or 0)) * self._item_bytes + lead) // size
            if (at := min(at, whole)) > done:
                index = None if first_byte is None else (first_byte - lead) // size + done
                time_s = self._clock.time_s(self.position, self.rate_hz, self._age_s) if self.rate_hz else None
                self._age_s = 0.0
                yield Block(iq[done:at], self.position, self._tags.tuning, time_s, index)
                self._advance(at - done)
                done = at
            if tag and (gap := self._follow_tag(tag)):
                yield gap

    def _advance(self, sample_count: int) -> None:
        self.position += sample_count
        self._overflows.advance(sample_count / self.rate_hz if self.rate_hz else 0.0)

    def _check_bare(self, byte_count: int) -> None:
        if not self._lacks_tags and byte_count:
            self._lacks_tags = True
            log.warning(
                "%s passes no tags, so lost samples cannot be counted; set Pass Tags on the sink",
                self._source,
            )

    def _follow_count(self, first_item: int, byte_count: int) -> Gap | None:
        previous, self._previous = self._previous, (first_item, byte_count)
        if previous is None:
            return None
        advance, sent_bytes = first_item - previous[0], previous[1]
        if advance > 0 and sent_bytes % advance == 0:
            self._item_bytes = max(self._item_bytes, sent_bytes // advance)
        missing_bytes = advance * self._item_bytes - sent_bytes
        if not missing_bytes:
            return None
        missing_bytes, self._partial = missing_bytes + len(self._partial), b""
        if missing_bytes < 0:
            log.info("the flowgraph at %s has started again", self._source)
            gap, self._previous = self.restart(), (first_item, byte_count)
            return gap
        gap = Gap(self.position, math.ceil(missing_bytes / self._type.byte_count))
        self._advance(gap.sample_count)
        return gap

    def _follow_tag(self, tag: Tag) -> Gap | None:
        sample = tag.item * self._item_bytes // self._type.byte_count
        flowgraph_s = sample / self.rate_hz if self.rate_hz else 0.0
        is_at_start = self.position == self._began
        if tag.key != "rx_time" and isinstance(tag.value, float | int):
            self._tags.follow(str(tag.key), float(tag.value), _is_from_block(tag), is_at_start)
        if tag.key != "rx_time" or not (stamp := read_stamp(tag.value)):
            return None
        lost = self._overflows.follow(stamp, self.rate_hz, flowgraph_s, is_at_start, str(tag.sender))
        gap = None if lost is None else Gap(self.position, lost)
        self.position += lost or 0
        if stamp.date_s:
            self._clock.set(self.position, stamp.date_s, self.rate_hz)
        elif self._clock.is_radios:  # It has been set back to zero.
            self._clock.note_break(has_restarted=True)
        return gap
