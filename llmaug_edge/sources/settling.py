"""Which samples of an rtl_tcp connection were surely taken after a retune. The server marks none."""

import math
import time

# The server reads the dongle in buffers of this many samples.
_BUFFER_SAMPLES = 2**17
# How long a command takes to reach the tuner and take effect. As much again is allowed for a busy server or slow link.
_TUNING_S = 0.08
# A reader that has not caught up this long after a retune never will.
_LONGEST_BACKLOG_S = 10.0
# The dongle's clock drifts and the server drops samples, so the stream's start is judged on the last two such spans.
_MEMORY_S = 5.0


class Settling:
    """Two bounds hold together. By the buffers: once nothing waits, only the one being filled can be mixed. By the
    clock: a backlog at the server, which an empty socket does not show, is all from before the retune.
    """

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz, self._received = rate_hz, 0.0
        # The server starts the dongle only on connecting, so nothing older is on its way.
        self._first_good, self._tuned_s = _TUNING_S * rate_hz, 0.0
        # When the stream would have started, by its promptest samples in the last span and in this one.
        self._starts_s, self._span_began_s = [math.inf, math.inf], time.monotonic()

    def note_retune(self) -> None:
        self._first_good, self._tuned_s = math.inf, time.monotonic() + _TUNING_S

    def note_looking(self, is_idle: bool) -> None:
        """Call it before each read."""
        if self._first_good == math.inf and time.monotonic() - self._tuned_s > (0 if is_idle else _LONGEST_BACKLOG_S):
            by_buffers = (math.ceil(self._received / _BUFFER_SAMPLES) + 1) * _BUFFER_SAMPLES
            by_clock = (self._tuned_s - min(self._starts_s)) * self._rate_hz
            self._first_good = max(by_buffers, by_clock) + _TUNING_S * self._rate_hz

    def unwanted(self, count: float) -> int:
        """How many of the next `count` samples, which have just arrived, are to be dropped."""
        unwanted = math.ceil(min(max(self._first_good - self._received, 0), count))
        now_s, self._received = time.monotonic(), self._received + count
        if now_s - self._span_began_s > _MEMORY_S and self._first_good < self._received:
            self._starts_s, self._span_began_s = [self._starts_s[1], math.inf], now_s
        self._starts_s[1] = min(self._starts_s[1], now_s - self._received / self._rate_hz)
        return unwanted
