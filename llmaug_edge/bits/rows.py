"""Turn pulses into rows of bits. Polarity and row ends follow rtl_433, so that a code means the same in both."""

from typing import NamedTuple

import numpy as np

from llmaug_edge.bits.line_codes import in_units
from llmaug_edge.bits.pulses import Pulses
from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.packet import MANCHESTER, NRZ, PPM, PWM, RZ, Coding
from llmaug_edge.core.statistics import sum_of

_ZERO, _ONE, _END = b"01 "
_MOST_RUN_BITS = 256


class Row(NamedTuple):
    """Its bits come from the pulses numbered `first` to `last`."""

    bits: str
    first: int
    last: int


def slice_rows(pulses: Pulses, coding: Coding) -> list[Row]:
    """`coding` is in samples."""
    letters, bounds = _written(*_SLICERS[coding.line_code](pulses, coding))
    text = letters.tobytes().decode()
    return [Row(text[start:stop], first, last) for start, stop, first, last in bounds.tolist()]


@compiled
def _written(letters: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the bits; and for each row its bounds among them, and its first and last pulse."""
    bits = np.empty(int(sum_of(counts.reshape(-1))), np.uint8)
    bounds, done, count, is_open = np.empty((len(letters), 4), np.int64), 0, 0, False
    for pulse in range(len(letters)):
        for column in range(letters.shape[1]):
            for _ in range(counts[pulse, column]):
                if letters[pulse, column] != _END:
                    if not is_open:
                        bounds[count, 0], bounds[count, 2], count = done, pulse, count + 1
                    bits[done], done = letters[pulse, column], done + 1
                    bounds[count - 1, 1], bounds[count - 1, 3] = done, pulse
                is_open = letters[pulse, column] != _END
    return bits[:done], bounds[:count]


def _letters(count: int, *columns: np.ndarray | int, dtype: type = np.uint8) -> np.ndarray:
    table: np.ndarray = np.empty((count, len(columns)), dtype)
    for index, column in enumerate(columns):
        table[:, index] = column
    return table


def _pulse_width(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """Each slicer gives, for every pulse, a few letters and how often each is written."""
    meanings = {coding.short.mark_s: _ONE, coding.long.mark_s: _ZERO} | ({coding.sync_s: _END} if coding.sync_s else {})
    widths = np.array(sorted(meanings))
    nearest = ((widths[1:] + widths[:-1]) / 2).searchsorted(pulses.marks)
    letters = np.array([meanings[width] for width in widths])[nearest]
    count = len(letters)
    return _letters(count, letters, _END), _letters(count, 1, pulses.spaces > coding.gap_s, dtype=int)


def _pulse_position(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    limits = np.array([(coding.short.space_s + coding.long.space_s) / 2, coding.gap_s])
    letters = np.frombuffer(b"01 ", np.uint8)[limits.searchsorted(pulses.spaces)]
    return letters.reshape(-1, 1), np.ones((len(letters), 1), int)


def _manchester(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """A rise in mid-bit is a 0 and a fall is a 1. A long element ends in mid-bit, and so does a row's first rise."""
    counts = _mid_bit_edges(in_units(pulses, coding.short), pulses.spaces > coding.gap_s)
    return _letters(len(counts), _ZERO, _ONE, _END), counts


@compiled
def _mid_bit_edges(units: np.ndarray, is_end: np.ndarray) -> np.ndarray:
    """For each pulse, whether its rise is in mid-bit, whether its fall is, and `is_end`."""
    flags, is_middle = np.empty((len(is_end), 3), np.int64), False
    for edge in range(len(units)):
        is_middle = not is_middle or units[edge - 1] > 1.5
        flags[edge // 2, edge % 2], flags[edge // 2, 2] = is_middle, is_end[edge // 2]
    return flags


def _runs(pulses: Pulses, coding: Coding, ones: np.ndarray | int, zeros: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_end = pulses.spaces > coding.gap_s if pulses.tails is None else np.isinf(pulses.spaces)
    zeros[is_end] = 0 if pulses.tails is None else pulses.tails[is_end] / coding.unit_s + 0.3
    counts = _letters(len(is_end), ones, zeros, is_end, dtype=int)
    return _letters(len(is_end), _ONE, _ZERO, _END), counts.clip(0, _MOST_RUN_BITS)


def _non_return(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    counts = np.rint(in_units(pulses, coding.short))
    return _runs(pulses, coding, counts[::2], counts[1::2])


def _return_to_zero(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    letters, counts = _runs(pulses, coding, 1, np.rint((pulses.marks + pulses.spaces) / coding.short.period_s) - 1)
    letters[pulses.marks > coding.short.period_s] = _END  # A sync pulse.
    return letters, counts


_SLICERS = {PWM: _pulse_width, PPM: _pulse_position, MANCHESTER: _manchester, NRZ: _non_return, RZ: _return_to_zero}
