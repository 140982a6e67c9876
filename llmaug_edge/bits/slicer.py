"""Read a signal's packet: its pulses, then their line code, the rows, and the message that those repeat."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from llmaug_edge.bits.line_codes import codings, shortest_common
from llmaug_edge.bits.pulses import MIN_PULSES, Pulses, amplitude_pulses, frequency_pulses
from llmaug_edge.bits.rows import Row, slice_rows
from llmaug_edge.bits.strings import changes, is_preamble, unrolled, vote
from llmaug_edge.bits.widths import Widths, sort_widths
from llmaug_edge.core.packet import DIFFERENTIAL, MANCHESTER, PPM, Coding, Packet, Pulse
from llmaug_edge.measure.keying import Keyed

NEVER_KEYED = ("ofdm", "psk", "qam", "chirp", "ssb", "noise")
# A longer row is a stream, and no packet.
MIN_BITS, MAX_BITS = 12, 2048
# Of the shortest common width. Anything shorter is noise.
_GLITCH_SHARE = 0.45
_LEAD_PULSES = 4
# Of the pulses, for a message that is sent once; and of the bits, that lie in full rows.
_LONE_FIT, _ORDERLY_SHARE = 0.8, 0.6
# One row alone is trusted only if this share of the pulses fit the code, and the signal is this far over the noise.
_CLEAN_FIT, _CLEAN_SNR = 0.85, 15.0


def read_packet(keyed: Keyed) -> Packet | None:
    for find in (amplitude_pulses, frequency_pulses):
        if (pulses := find(keyed)) and (packet := _read(pulses, keyed)):
            return packet
    return None


def _cleaned(pulses: Pulses) -> tuple[Pulses, Widths, Widths] | None:
    marks, spaces = sort_widths(pulses.marks), sort_widths(pulses.spaces)
    if not spaces.centres:
        return None
    least_mark, least_space = _GLITCH_SHARE * shortest_common(marks), _GLITCH_SHARE * shortest_common(spaces)
    least = min(least_mark, least_space)
    if pulses.marks.min() >= least_mark and pulses.spaces.min() >= least:
        return pulses, marks, spaces
    pulses = pulses.without_glitches(least_mark, least)
    marks, spaces = sort_widths(pulses.marks), sort_widths(pulses.spaces)
    return (pulses, marks, spaces) if len(pulses.marks) >= MIN_PULSES and spaces.centres else None


def _read(pulses: Pulses, keyed: Keyed) -> Packet | None:
    if cleaned := _cleaned(pulses):
        for share, coding in codings(*cleaned):
            rows = slice_rows(cleaned[0], coding)
            if (alike := _fellows(rows)) and len(alike[0].bits) <= MAX_BITS and _are_orderly(rows, alike):
                is_whole = share >= _CLEAN_FIT and _is_whole(cleaned[0], alike[0], keyed)
                packet = _packet(cleaned[0], coding, rows, alike, keyed.rate_hz, len(alike) > 1 or is_whole)
                # Chance can fit a few pulses loosely, but it does not repeat itself.
                if packet.repeats > 1 or (share >= _LONE_FIT and len(cleaned[0].marks) >= MIN_BITS):
                    return packet
    return None


def _fellows(rows: list[Row]) -> list[Row]:
    """The rows of the length that carries the most bits. A length that recurs beats any that does not."""
    by_length = defaultdict(list)
    for row in rows:
        if len(row.bits) >= MIN_BITS and not is_preamble(row.bits):
            by_length[len(row.bits)].append(row)
    return max(by_length.values(), key=lambda group: len(group) ** 2 * len(group[0].bits), default=[])


def _are_orderly(rows: list[Row], alike: list[Row]) -> bool:
    """A wrong code breaks a message into scraps. A preamble's rows are short too, but plain.

    If the message recurs, so would its scraps: any that do not are repeats that were spoilt.
    """
    counts = Counter(row.bits for row in rows)
    least_count = min(counts[alike[-1].bits], 2)
    kept = [(len(bits), count) for bits, count in counts.items() if count >= least_count and not is_preamble(bits)]
    least_length = max(len(alike[0].bits) / 2, MIN_BITS)
    return sum(length * count * ((length >= least_length) - _ORDERLY_SHARE) for length, count in kept) > 0


def _packet(pulses: Pulses, coding: Coding, rows: list[Row], alike: list[Row], rate_hz: float, is_firm: bool) -> Packet:
    if coding.line_code == MANCHESTER and _is_differential(alike[0].bits):
        coding = replace(coding, line_code=DIFFERENTIAL)
        rows, alike = ([_differential(row) for row in each] for each in (rows, alike))
    message, repeats = vote([row.bits for row in alike] if len(alike) > 1 else unrolled(alike[0].bits))
    return Packet(
        family=pulses.family,
        coding=_in_seconds(coding, rate_hz),
        rows=tuple(row.bits for row in rows if row.bits),
        message=message,
        repeats=repeats,
        lead=tuple(Pulse(mark / rate_hz, space / rate_hz) for mark, space in _lead(pulses, rows, alike[-1])),
        pause_s=_pause(pulses, coding, alike) / rate_hz if len(alike) > 1 else None,
        is_firm=is_firm or repeats > 1,
        tone_spacing_hz=pulses.tone_spacing * rate_hz,
    )


def _is_differential(bits: str) -> bool:
    """The two Manchester codes make the same waveform, so only the content can tell them apart.

    Messages are rich in zeros, which the differential code sends as long elements, and the plain one as short.
    """
    same = changes(bits).lstrip("1").lstrip("0")
    is_doubled = "1" not in same[::2] or "1" not in same[1::2]
    return not is_doubled and same.count("0") - same.count("1") > 2.3 * len(same) ** 0.5


def _differential(row: Row) -> Row:
    """A last short mark that began in mid-bit by the plain code is the first half of a 1."""
    bits = changes(row.bits) if len(row.bits) > 1 else ""
    return row._replace(bits=bits + "1" * row.bits.endswith("0"))


def _in_seconds(coding: Coding, rate_hz: float) -> Coding:
    short, long = (Pulse(pulse.mark_s / rate_hz, pulse.space_s / rate_hz) for pulse in (coding.short, coding.long))
    return Coding(coding.line_code, short, long, coding.gap_s / rate_hz, coding.sync_s / rate_hz)


def _lead(pulses: Pulses, rows: list[Row], row: Row) -> list[tuple[float, float]]:
    earlier = [other.last + 1 for other in rows if other.last < row.first and len(other.bits) > len(row.bits) // 2]
    span = slice(max(row.first - _LEAD_PULSES, *earlier[-1:], 0), row.first)
    pairs = zip(pulses.marks[span].tolist(), pulses.spaces[span].tolist(), strict=True)
    return [(mark, space) for mark, space in pairs if np.isfinite(space)]


def _pause(pulses: Pulses, coding: Coding, rows: list[Row]) -> float:
    """The shortest, since a row that was lost makes a longer one. A row of PPM ends with the next mark."""
    lasts = [row.last + (coding.line_code == PPM) for row in rows[:-1]]
    return float((pulses.rises[[row.first for row in rows[1:]]] - pulses.rises[lasts] - pulses.marks[lasts]).min())


def _is_whole(pulses: Pulses, row: Row, keyed: Keyed) -> bool:
    """It holds most of the pulses, the cutout did not begin or end inside it, and no pulse was lost in the noise."""
    margin = min(pulses.rises[row.first], len(keyed.iq) - pulses.rises[row.last] - pulses.marks[row.last])
    return row.last - row.first > 0.6 * len(pulses.marks) and bool(margin > 2) and keyed.snr > _CLEAN_SNR
