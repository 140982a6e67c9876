"""What the packets of one model have in common, whichever unit sends them and whatever they say."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from llmaug_edge.bits.strings import changes, preamble_length
from llmaug_edge.core.packet import DIFFERENTIAL, MANCHESTER, NRZ, PPM, PWM, RZ, Packet

# Two outlines are of one model up to the first of these, and of two beyond the second.
SAME, DIFFERENT = 1.0, 2.0
# What an accident can change never counts for more than this, which proves nothing either way.
_DOUBTFUL = 1.2
_CAPS = np.array([*[np.inf] * 5, *[_DOUBTFUL] * 3, np.inf, np.inf, 1], np.float32)
_LINE_CODES = (PWM, PPM, MANCHESTER, NRZ, RZ)
# For each of those: how far units' clocks lie apart, and how many bits come and go at a message's ends.
# PWM is what chips with an RC oscillator send.
_CLOCK_TOLERANCES, _SPARE_BITS = (0.22, 0.1, 0.15, 0.06, 0.1), (1.4, 0.75, 2.2, 8, 6)
_SPARE_SHARE = 0.015
# Many makers' remote controls use the same few chips, with short PWM messages, and differ in nothing but the clock.
MOST_CHIP_BITS, _CHIP_CLOCK_TOLERANCE = 34, 0.05
_SHAPE_TOLERANCE, _PAUSE_TOLERANCE, _SPACING_TOLERANCE = 0.05, 0.45, 0.6
# A receiver stretches marks by up to a share of the clock and a fixed time.
_STRETCH_SHARE, _STRETCH_MS = 0.1, 0.15
# Faster links have a length field, so that the length of a message says nothing of its sender.
_LEAST_FIXED_UNIT_S = 20e-6


class Outline(NamedTuple):
    """Times are in clocks, a clock being the mean of the short and the long pulse's period.

    `bits` of either Manchester code are differential, since those do not depend on which it is.
    """

    line_code: float
    is_fsk: float
    is_firm: float
    repeats: float
    log_clock_ms: float
    period_step: float
    mark_step: float
    short_mark: float
    log_pause: float
    log_spacing_khz: float
    length: float
    preamble: float
    opening: float
    bits: str

    @classmethod
    def of(cls, packet: Packet) -> Self:
        coding, short, long = packet.coding, packet.coding.short, packet.coding.long
        bits = changes(packet.message) if coding.line_code == MANCHESTER else packet.message
        clock_s, preamble = (short.period_s + long.period_s) / 2, preamble_length(bits)
        return cls(
            line_code=_LINE_CODES.index(MANCHESTER if coding.line_code == DIFFERENTIAL else coding.line_code),
            is_fsk=packet.family == "fsk",
            is_firm=packet.is_firm and coding.unit_s >= _LEAST_FIXED_UNIT_S,
            repeats=packet.repeats,
            log_clock_ms=math.log(clock_s * 1e3),
            period_step=(long.period_s - short.period_s) / clock_s,
            mark_step=(long.mark_s - short.mark_s) / clock_s,
            short_mark=short.mark_s / clock_s,
            log_pause=math.log(max(packet.pause_s / clock_s, 0) + 1) if packet.pause_s else math.nan,
            log_spacing_khz=math.log(packet.tone_spacing_hz / 1e3) if packet.tone_spacing_hz else math.nan,
            length=len(bits),
            preamble=preamble,
            opening=int("0" + bits[preamble : preamble + 8], 2),
            bits=bits,
        )

    @property
    def code_name(self) -> str:
        return _LINE_CODES[int(self.line_code)]

    @property
    def is_any_length(self) -> bool:
        return math.isnan(self.preamble)

    def of_any_length(self) -> Self:
        """For a packet whose length is made up, so that only its timing is compared."""
        return self._replace(preamble=math.nan)

    def row(self) -> np.ndarray:
        """As numbers that half precision can hold: the figures, then the bits as bytes."""
        return np.concatenate([self[:-1], np.packbits(np.frombuffer(self.bits.encode(), np.uint8) & 1)])

    @classmethod
    def from_row(cls, row: np.ndarray) -> Self:
        figures = row[: len(cls._fields) - 1].tolist()
        bits = np.unpackbits(row[len(figures) :].astype(np.uint8), count=int(figures[cls._fields.index("length")]))
        return cls._make([*figures, (bits + ord("0")).tobytes().decode()])


class Unlikeness(NamedTuple):
    """Matrices on the scale of SAME and DIFFERENT, with some outlines as rows and others as columns.

    `whole` holds for a model with one length of message, and `kin` for one whose messages at least open alike.
    """

    whole: np.ndarray
    kin: np.ndarray
    timing: np.ndarray


class Outlines:
    """Many at once, for comparing."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        rows = np.array([_compared(each) for each in outlines], np.float32).reshape(-1, len(_CAPS), 2)
        self._figures, self._scales = rows[..., 0], 1 / rows[..., 1]

    def unlikeness(self, others: Outlines) -> Unlikeness:
        steps = np.abs(self._figures[:, None] - others._figures) * self._scales[:, None]
        # A figure that either lacks counts for nothing.
        squares = np.square(np.fmax(np.minimum(steps, _CAPS), 0))
        timing, (length, body, opening) = squares[..., :-3].sum(axis=2), np.moveaxis(squares[..., -3:], 2, 0)
        # The start of a preamble is often lost.
        length = np.minimum(length, (np.sqrt(body) + 2 * self._scales[:, None, -2]) ** 2)
        return Unlikeness(*np.sqrt([timing + length, timing + length * opening, timing]))


def _compared(outline: Outline) -> list[tuple[float, float]]:
    """Its figures, in the order of _CAPS, each with the difference that one model may show."""
    code, length = int(outline.line_code), outline.length
    is_chip = outline.code_name == PWM and length <= MOST_CHIP_BITS
    spare_bits = max(_SPARE_BITS[code] * (1 + outline.is_fsk / 2), _SPARE_SHARE * length)
    return [
        (2 * code + outline.is_fsk, 0.01),
        (outline.log_clock_ms, _CLOCK_TOLERANCES[code]),
        (outline.period_step, _SHAPE_TOLERANCE),
        (outline.mark_step, _SHAPE_TOLERANCE),
        (outline.short_mark, _STRETCH_SHARE + _STRETCH_MS / math.exp(outline.log_clock_ms)),
        (outline.log_clock_ms, _CHIP_CLOCK_TOLERANCE if is_chip else math.inf),
        (outline.log_pause, _PAUSE_TOLERANCE),
        (outline.log_spacing_khz, _SPACING_TOLERANCE),
        (math.nan if outline.is_any_length else length, spare_bits),
        (length - outline.preamble, spare_bits),
        (outline.opening, 1),
    ]


def outlines_of(packets: Iterable[Packet | None]) -> list[Outline | None]:
    return [Outline.of(packet) if packet else None for packet in packets]


def are_one_model(outlines: Sequence[Outline | None], other: Outline, limit: float = DIFFERENT) -> np.ndarray:
    """For each: it is a packet, and no more unlike the other than the limit."""
    flags = np.array([bool(each) for each in outlines], bool)
    flags[flags.copy()] = (
        Outlines([each for each in outlines if each]).unlikeness(Outlines([other])).whole[:, 0] <= limit
    )
    return flags
