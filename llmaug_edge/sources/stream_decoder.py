"""Follow a GNU Radio stream's item count and tags, and turn its messages into blocks and gaps."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import replace

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap, Tuning
from llmaug_edge.core.units import MAX_RATE_HZ, MIN_RATE_HZ
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.sample_types import Cleaner, sample_type
from llmaug_edge.formats.zmq_message import StreamMessage, Tag, parse_message

log = logging.getLogger(__name__)

# Samples are held for this long, and up to this many, in case a tag is about to give their rate.
_RATE_WAIT_S, _RATE_WAIT_SAMPLES = 2.0, 2**23
_LAST_TIME_S = 2**36


class StreamDecoder:
    """Options give the first rate and frequency; `rx_rate` and `rx_freq` tags take over from them."""

    def __init__(self, source: str, options: ReadOptions) -> None:
        self._source, self._clean = source, Cleaner(source)
        self._type = sample_type(options.sample_type or "cf32", source)
        centre_hz = options.default_centre_hz if options.centre_hz is None else options.centre_hz
        self._tuning = Tuning(options.rate_hz or options.default_rate_hz or 0.0, centre_hz, self._type.step)
        # The header counts items. Their size shows in how fast it advances, and this is the least it can be.
        self._item_bytes = self._type.part.itemsize if self._type.step else self._type.byte_count
        self._previous: tuple[int, int] | None = None
        self._partial = b""
        self._clock: tuple[int, float] | None = None
        self._radio_clock = self.lacks_tags = False
        self._keys_from_radio: set[str] = set()
        self._held: list[Block | Gap] = []
        self._hold_until_s = math.inf
        self.position = 0

    @property
    def rate_hz(self) -> float:
        """0 until it is known."""
        return self._tuning.rate_hz

    def decode(self, data: bytes | memoryview) -> Iterator[Block | Gap]:
        try:
            message = parse_message(data)
        except ValueError as error:
            raise InputError(
                f"{self._source}: {error}; check that it is a ZMQ stream sink, not a message sink"
            ) from error
        for item in self._items(message):
            self._held.append(item)
            if self._tuning.rate_hz:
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
        if not self._radio_clock:
            self._clock = None
        return Gap(self.position, 0)

    def _with_rate(self, item: Block | Gap) -> Block | Gap:
        return replace(item, tuning=self._tuning) if isinstance(item, Block) and not item.tuning.rate_hz else item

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
        iq, done = self._type.decode(payload[: whole * size]), 0
        iq = iq if self._type.step else self._clean(iq)
        first_byte = None if message.first_item is None else message.first_item * self._item_bytes
        for tag in [*message.tags, None]:
            at = whole if tag is None else ((tag.item - (message.first_item or 0)) * self._item_bytes + lead) // size
            if (at := min(at, whole)) > done:
                index = None if first_byte is None else (first_byte - lead) // size + done
                yield Block(iq[done:at], self.position, self._tuning, self._time_s(), index)
                self.position, done = self.position + at - done, at
            if tag and (gap := self._follow_tag(tag)):
                yield gap

    def _check_bare(self, byte_count: int) -> None:
        if not self.lacks_tags and byte_count:
            self.lacks_tags = True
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
            self._radio_clock = False
            self._keys_from_radio.clear()
            return self.interrupt()
        return self._lose(math.ceil(missing_bytes / self._type.byte_count))

    def _lose(self, sample_count: int) -> Gap:
        self.position += sample_count
        return Gap(self.position - sample_count, sample_count)

    def _time_s(self) -> float | None:
        """The time of the next sample: the radio's if it gave one, else this machine's."""
        if not self._tuning.rate_hz:
            return None
        now_s = time.time()
        sample, anchor_s = self._clock = self._clock or (self.position, now_s)
        time_s = anchor_s + (self.position - sample) / self._tuning.rate_hz
        if not self._radio_clock and abs(time_s - now_s) > 5:  # The stream is not running in real time.
            self._clock, time_s = (self.position, now_s), now_s
        return time_s

    def _follow_tag(self, tag: Tag) -> Gap | None:
        if not isinstance(tag.key, str):
            return None
        # The Companion block repeats the rate and frequency asked for; a radio reports what it really did.
        if str(tag.sender).startswith("tags_strobe"):
            if tag.key in self._keys_from_radio:
                return None
        elif tag.key in ("rx_rate", "rx_freq"):
            self._keys_from_radio.add(tag.key)
        match tag.key, tag.value:
            case "rx_rate", float() | int() as rate_hz if MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
                if time_s := self._time_s():
                    self._clock = (self.position, time_s)
                self._tuning = replace(self._tuning, rate_hz=float(rate_hz))
            case "rx_freq", float() | int() as centre_hz if math.isfinite(centre_hz):
                self._tuning = replace(self._tuning, centre_hz=float(centre_hz))
            case "rx_time", (int() as seconds, float() as fraction) if 0 <= seconds + fraction < _LAST_TIME_S:
                # When a radio overflows, the item count runs on and only its clock jumps.
                expected_s = self._time_s() if self._radio_clock else None
                late_s = 0.0 if expected_s is None else seconds - expected_s + fraction
                lost = round(late_s * self._tuning.rate_hz)
                gap = self._lose(lost) if lost > 1 and late_s > 2e-6 else None
                self._clock, self._radio_clock = (self.position, seconds + fraction), True
                return gap
        return None
