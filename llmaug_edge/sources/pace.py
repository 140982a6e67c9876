"""A live stream against this machine's clock."""

import logging
import time

from llmaug_edge.core.units import format_hz

log = logging.getLogger(__name__)

# A stream whose times stray this far from the clock is not running in real time.
_STRAY_S = 5.0
# Over this long, buffers move the apparent rate by less than this factor.
_MEASURING_S, _RATE_TOLERANCE = 2.0, 1.4


def rate_text(rate_hz: float) -> str:
    return format_hz(rate_hz).replace("Hz", "S/s")


class Pace:
    """Positions count samples, lost ones included. A rate of 0 is not yet known."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._caught_up = (time.monotonic(), 0)
        self._measuring: tuple[float, int, float] | None = None
        self._doubted_hz = 0.0

    def is_behind(self, position: int, rate_hz: float, allowed_s: float) -> bool:
        """Since nothing was waiting, more time has passed than the samples read account for."""
        since_s, then = self._caught_up
        return bool(rate_hz) and time.monotonic() - since_s - (position - then) / rate_hz > allowed_s

    def note_idle(self, position: int) -> None:
        """Nothing is waiting to be read."""
        self._caught_up = (time.monotonic(), position)

    def note_break(self) -> None:
        self._measuring = None

    def note_arrival(self, position: int, rate_hz: float, was_awaited: bool) -> None:
        """Point out a stream that comes at another rate than it claims.

        Only samples that were awaited show when they arrived; others may have lain in a queue.
        """
        now_s = time.monotonic()
        if self._measuring is None or self._measuring[2] != rate_hz:
            self._measuring = (now_s, position, rate_hz) if was_awaited else None
            return
        since_s, then, _ = self._measuring
        if now_s - since_s < _MEASURING_S or rate_hz in (0, self._doubted_hz):
            return
        share = (position - then) / (now_s - since_s) / rate_hz
        if share > _RATE_TOLERANCE or (was_awaited and share < 1 / _RATE_TOLERANCE):
            self._doubted_hz = rate_hz
            log.warning(
                "%s arrives at about %s, not %s; if it is live, every timing is wrong: give the true rate with --rate",
                *(self._source, rate_text(float(f"{share * rate_hz:.2g}")), rate_text(rate_hz)),
            )
        if was_awaited:
            self._measuring = (now_s, position, rate_hz)


class SampleClock:
    """The time of each sample: counted from a radio's date if it gave one, else from this machine's."""

    def __init__(self) -> None:
        self._anchor: tuple[int, float, float] | None = None
        self.is_radios = False

    def set(self, position: int, date_s: float, rate_hz: float) -> None:
        self._anchor, self.is_radios = (position, date_s, rate_hz), True

    def note_break(self, has_restarted: bool = False) -> None:
        if has_restarted or not self.is_radios:
            self._anchor, self.is_radios = None, False

    def time_s(self, position: int, rate_hz: float, age_s: float = 0.0) -> float:
        """The sample at `position` was taken `age_s` before it could be read."""
        now_s = time.time() - age_s
        then, anchor_s, earlier_hz = self._anchor or (position, now_s, 0.0)
        time_s = anchor_s + (position - then) / (earlier_hz or rate_hz)
        if not self.is_radios and abs(time_s - now_s) > _STRAY_S:
            time_s, earlier_hz = now_s, 0.0
        if earlier_hz != rate_hz:
            self._anchor = (position, time_s, rate_hz)
        return time_s
