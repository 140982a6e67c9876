"""Bare samples that arrive live through a pipe or a socket, with no count and no tags."""

from llmaug_edge.core.samples import Block, Gap, Tuning
from llmaug_edge.formats.binary import warn_of_wrong_type
from llmaug_edge.formats.sample_types import Cleaner, SampleType
from llmaug_edge.sources.pace import Pace, SampleClock

READ_BYTES = 2**18
POLL_S = 0.05
# After this long a silence, signals in progress are reported. An RTL-SDR at its lowest rate sends every 0.6 s.
BREAK_S = 1.5
# Any later, and a radio's own buffers may soon overflow.
_BEHIND_S = 0.3


class ByteStream:
    """Makes blocks of the bytes, and dates them by this machine's clock."""

    def __init__(self, source: str, kind: SampleType, tuning: Tuning) -> None:
        self._source, self._type, self.tuning = source, kind, tuning
        self._clean, self._clock, self._pace = Cleaner(source), SampleClock(), Pace(source)
        self._partial = b""
        self._position = self._arrived = 0

    def is_behind(self) -> bool:
        return self._pace.is_behind(self._arrived, self.tuning.rate_hz, _BEHIND_S)

    def note_idle(self) -> None:
        self._pace.note_idle(self._arrived)

    def interrupt(self, has_restarted: bool = False) -> Gap:
        self._clock.note_break()
        self._pace.note_break()
        self._partial = b"" if has_restarted else self._partial
        return Gap(self._position, 0)

    def block(self, data: bytes, was_awaited: bool, unwanted: int = 0) -> Block | None:
        """The first `unwanted` samples are dropped, and take no numbers."""
        size, rate_hz, data = self._type.byte_count, self.tuning.rate_hz, self._partial + data
        whole = len(data) // size
        self._partial, self._arrived = data[whole * size :], self._arrived + whole
        self._pace.note_arrival(self._arrived, rate_hz, was_awaited)
        if whole <= unwanted:
            return None
        wanted = memoryview(data)[unwanted * size : whole * size]
        if not self._position:
            warn_of_wrong_type(self._source, wanted, self._type)
        iq, start = self._clean.decode(self._type, wanted), self._position
        self._position += len(iq)
        time_s = self._clock.time_s(start, rate_hz, age_s=len(iq) / rate_hz)
        return Block(iq, start, self.tuning, time_s)
