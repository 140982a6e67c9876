"""Give the pieces of each transmission one number."""

from itertools import count

from llmaug_edge.core.events import Event, Signal
from llmaug_edge.stream.loop import Consumer

# The next piece starts within this long of the end of one that continues: a pause, or a sliver dropped at a seam.
_LONGEST_BREAK_S = 0.25
# A piece that nothing follows is forgotten once another starts this much later.
_WAIT_S = 30.0


class Transmissions(Consumer):
    """Numbers count from 1 in each run. It goes by the events alone, so shards and workers change nothing."""

    def __init__(self) -> None:
        self._numbers = count(1)
        self._open: list[Signal] = []

    def take(self, batch: list[Event]) -> list[Event]:
        for signal in [event for event in batch if isinstance(event, Signal)]:
            earlier = self._take_earlier(signal) if self._open else None
            signal.transmission = earlier.transmission if earlier else next(self._numbers)
            if signal.continues and signal.rate_hz:
                oldest = signal.sample_start - _WAIT_S * signal.rate_hz
                while self._open and (self._open[0].source != signal.source or self._open[0].sample_stop <= oldest):
                    del self._open[0]
                self._open.append(signal)
        return batch

    def _take_earlier(self, signal: Signal) -> Signal | None:
        """The piece that it follows, which is then open no longer."""
        lower_hz, upper_hz = signal.freq_lower_hz, signal.freq_upper_hz
        near = [each for each in self._open if each.freq_lower_hz < upper_hz and lower_hz < each.freq_upper_hz]
        earlier = max(near, key=lambda other: _shared_band(other, signal), default=None)
        if not earlier or not _shared_band(earlier, signal):
            return None
        self._open = [other for other in self._open if other is not earlier]
        return earlier


def _shared_band(earlier: Signal, later: Signal) -> float:
    """The share of their joint band that both use, or zero if `later` cannot be the next piece."""
    shared_hz = earlier.shared_hz(later.freq_lower_hz, later.freq_upper_hz)
    if shared_hz < min(earlier.bandwidth_hz, later.bandwidth_hz) / 2 or earlier.source != later.source:
        return 0.0
    break_s = (later.sample_start - earlier.sample_stop) / (later.rate_hz or 1)
    is_next = abs(break_s) < _LONGEST_BREAK_S and later.sample_stop > earlier.sample_stop
    return is_next * shared_hz / (earlier.bandwidth_hz + later.bandwidth_hz - shared_hz)
