"""What the slicer reads from one signal."""

from dataclasses import dataclass
from typing import NamedTuple

PWM, PPM, MANCHESTER, DIFFERENTIAL, NRZ, RZ = "pwm", "ppm", "manchester", "differential-manchester", "nrz", "rz"


class Pulse(NamedTuple):
    """A mark and the space after it. In FSK, the mark is the higher tone."""

    mark_s: float
    space_s: float

    @property
    def period_s(self) -> float:
        return self.mark_s + self.space_s


@dataclass(frozen=True, slots=True)
class Coding:
    """`short` and `long` are the two bits of PWM and PPM; for the other codes, pulses of one unit and of two.

    A space over `gap_s` ends a row. So does a PWM mark of about `sync_s`, unless that is 0.
    """

    line_code: str
    short: Pulse
    long: Pulse
    gap_s: float
    sync_s: float = 0.0

    @property
    def unit_s(self) -> float:
        """The shortest element, with the receiver's stretching of marks taken out where the code allows."""
        return min(*self.short, *self.long) if self.line_code in (PWM, PPM, RZ) else self.short.period_s / 2


@dataclass(frozen=True, slots=True)
class Packet:
    """Bits are strings of 0 and 1. `message` is the vote of the `repeats` rows that are most alike.

    `lead` holds the last few pulses that come before the message and are no part of it, and `pause_s` is the usual
    time from one repeat to the next. `is_firm` says that the message's length can be trusted.
    """

    family: str
    coding: Coding
    rows: tuple[str, ...]
    message: str
    repeats: int
    lead: tuple[Pulse, ...]
    pause_s: float | None
    is_firm: bool
    tone_spacing_hz: float = 0.0

    @property
    def code(self) -> str:
        return as_code(self.message)


def as_code(bits: str) -> str:
    """As rtl_433 writes a row: its length in braces, then hex, filled up with zeros on the right."""
    digits = -(-len(bits) // 4)
    return f"{{{len(bits)}}}{int(bits.ljust(4 * digits, '0'), 2):0{digits}x}"


def short_code(code: str) -> str:
    """For a line of text."""
    return code if len(code) <= 32 else code[:29] + "..."
