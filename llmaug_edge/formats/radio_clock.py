"""GNU Radio's `rx_time`, and the losses that show in it."""

from typing import NamedTuple

# A radio's clock counts from zero until someone sets it. No radio has been on for this long: it is the year 2001.
_FIRST_DATE_S = 10**9
_LAST_DATE_S = 2**36
# A longer jump than this is someone setting the clock, not an overflow.
LONGEST_LOSS_S = 600.0
# Stamps are rounded to the radio's ticks.
_JITTER_S, _JITTER_SAMPLES = 2e-6, 1


class Stamp(NamedTuple):
    """In two parts, since one float cannot hold a date to the sample."""

    seconds: int
    fraction: float

    @property
    def date_s(self) -> float | None:
        """The Unix time, if the clock has been set to that."""
        return self.seconds + self.fraction if self.seconds >= _FIRST_DATE_S else None

    def since(self, earlier: Stamp) -> float:
        return self.seconds - earlier.seconds + self.fraction - earlier.fraction

    def after(self, seconds: float) -> Stamp:
        return Stamp(self.seconds, self.fraction + seconds)


def read_stamp(value: object) -> Stamp | None:
    match value:
        case (int() as seconds, float() as fraction) if 0 <= seconds + fraction < _LAST_DATE_S:
            return Stamp(seconds, fraction)
    return None


def samples_late(stamp: Stamp, expected: Stamp, rate_hz: float) -> int:
    """Negative if the stamp is early."""
    late_s = stamp.since(expected)
    return round(late_s * rate_hz) if abs(late_s) > max(_JITTER_S, 1.5 * _JITTER_SAMPLES / rate_hz) else 0
