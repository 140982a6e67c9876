"""Turn pulses into rows of bits. Polarity and row ends follow rtl_433, so that a code means the same in both."""

import re
from typing import NamedTuple

import numpy as np

from llmaug_edge.bits.line_codes import in_units
from llmaug_edge.bits.pulses import Pulses
from llmaug_edge.core.packet import MANCHESTER, NRZ, PPM, PWM, RZ, Coding

_ZERO, _ONE, _END = b"01 "
_ROW = re.compile("[01]+")
_MOST_RUN_BITS = 256


class Row(NamedTuple):
    """Its bits come from the pulses numbered `first` to `last`."""

    bits: str
    first: int
    last: int


def slice_rows(pulses: Pulses, coding: Coding) -> list[Row]:
    """`coding` is in samples."""
    letters, counts = _SLICERS[coding.line_code](pulses, coding)
    text, stops = letters.ravel().repeat(counts.ravel()).tobytes().decode(), counts.sum(axis=1).cumsum()
    spans = [match.span() for match in _ROW.finditer(text)]
    numbers = stops.searchsorted(np.array(spans).reshape(-1, 2) - [0, 1], "right").tolist()
    return [Row(text[start:stop], *pair) for (start, stop), pair in zip(spans, numbers, strict=True)]


def _letters(count: int, *columns: np.ndarray | int, dtype: type = np.uint8) -> np.ndarray:
    table: np.ndarray = np.empty((count, len(columns)), dtype)
    for index, column in enumerate(columns):
        table[:, index] = column
    return table


def _pulse_width(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """Each slicer gives, for every pulse, a few letters and how often each is written."""
    meanings = {coding.short.mark_s: _ONE, coding.long.mark_s: _ZERO} | ({coding.sync_s: _END} if coding.sync_s else {})
    widths = np.array(sorted(meanings))
    letters = np.array([meanings[width] for width in widths])[
        ((widths[1:] + widths[:-1]) / 2).searchsorted(pulses.marks)
    ]
    count = len(letters)
    return _letters(count, letters, _END), _letters(count, 1, pulses.spaces > coding.gap_s, dtype=int)


def _pulse_position(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    limits = np.array([(coding.short.space_s + coding.long.space_s) / 2, coding.gap_s])
    letters = np.frombuffer(b"01 ", np.uint8)[limits.searchsorted(pulses.spaces)]
    return letters[:, None], np.ones((len(letters), 1), int)


def _manchester(pulses: Pulses, coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """A rise in mid-bit is a 0 and a fall is a 1. A long element ends in mid-bit, and so does a row's first rise."""
    is_end = pulses.spaces > coding.gap_s
    is_long = np.append(True, in_units(pulses, coding.short)[:-1] > 1.5)
    places = np.arange(len(is_long))
    is_bit = (places - np.maximum.accumulate(places * is_long)) % 2 == 0
    count = len(is_end)
    return _letters(count, _ZERO, _ONE, _END), _letters(count, is_bit[::2], is_bit[1::2], is_end, dtype=int)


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
