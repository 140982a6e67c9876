"""Strings of bits: compare them, find their preamble, and vote among them."""

import numpy as np

_LEAST_PREAMBLE_BITS = 10
_PROBE_BITS, _LEAST_PERIOD = 16, 24
# Rows that differ in more of their bits than this are different messages, and not one with errors.
_MOST_ERROR_SHARE = 0.15


def differing_bits(one: str, other: str) -> int:
    """Both have one length."""
    return (int(one, 2) ^ int(other, 2)).bit_count()


def changes(bits: str) -> str:
    """A 1 wherever a bit equals the one before it."""
    return f"{~(int(bits[1:], 2) ^ int(bits[:-1], 2)) & (1 << len(bits) - 1) - 1:0{len(bits) - 1}b}"


def is_preamble(bits: str) -> bool:
    """All alike or alternating, apart from its ends."""
    return bits[1:-3] == bits[3:-1] if len(bits) >= _LEAST_PREAMBLE_BITS else len(set(bits[1:])) < 2


def preamble_length(bits: str) -> int:
    """Of the run of like or alternating bits that opens a message; 0 if it is short enough to be chance."""
    # A receiver's gain is still settling in the first two.
    unlike = int(bits[4:], 2) ^ int(bits[2:-2], 2)
    length = len(bits) - unlike.bit_length()
    return length if length >= _LEAST_PREAMBLE_BITS else 0


def unrolled(bits: str) -> list[str]:
    """The repeats in a row that sends its message several times with no pause; else the row alone."""
    start = preamble_length(bits)
    period = bits.find(bits[start : start + _PROBE_BITS], start + _LEAST_PERIOD) - start
    if not _LEAST_PERIOD <= period <= len(bits) // 2 + 2:
        return [bits]
    # Counted against the changes of bit, since long runs agree with anything.
    if differing_bits(bits[period:], bits[:-period]) > _MOST_ERROR_SHARE * changes(bits[period:]).count("0"):
        return [bits]
    return [bits[first : first + period] for first in range(0, len(bits) - period + 1, period)]


def vote(rows: list[str]) -> tuple[str, int]:
    """The majority of each bit over the rows that are near the most typical one, and how many those are."""
    commonest = max(dict.fromkeys(rows), key=rows.count) if len(rows) < 64 else rows[len(rows) // 2]
    if rows.count(commonest) == len(rows):
        return commonest, len(rows)
    table = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1) - 48.5
    typical = table[(table @ table.sum(axis=0)).argmax()]
    near = table[(table != typical).mean(axis=1) <= _MOST_ERROR_SHARE]
    return ((near.sum(axis=0) + typical / 2 > 0) + np.uint8(48)).tobytes().decode(), len(near)
