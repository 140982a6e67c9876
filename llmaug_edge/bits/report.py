"""A packet as `describe` shows it, and as the keys of a recipe."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from llmaug_edge.bits.flex import flex_spec
from llmaug_edge.bits.strings import preamble_length
from llmaug_edge.core.packet import PPM, PWM, RZ, Packet, Pulse, as_code

_MOST_ROWS_SHOWN = 12
# Two widths that differ by less than this share are meant to be the same.
_SAME_WIDTH_SHARE = 0.12


def _us(seconds: float) -> float:
    return float(f"{seconds * 1e6:.4g}")


def _pulse_us(pulse: Pulse) -> list[float]:
    return [_us(pulse.mark_s), _us(pulse.space_s)]


def packet_report(packet: Packet) -> dict[str, Any]:
    """A pulse is given as its mark and its space."""
    return {
        "line_code": packet.coding.line_code,
        "code": packet.code,
        "repeats": packet.repeats,
        "short_us": _pulse_us(packet.coding.short),
        "long_us": _pulse_us(packet.coding.long),
        "sync_us": [_pulse_us(pulse) for pulse in packet.lead],
        "preamble_bits": preamble_length(packet.message),
        "pause_us": packet.pause_s and _us(packet.pause_s),
        "rows": [as_code(row) for row in packet.rows],
        "rtl_433": flex_spec(packet),
    }


def packet_lines(report: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Headings and their text."""

    def pulses(*pairs: list[float]) -> str:
        return ", ".join(f"{mark:g}/{space:g}" for mark, space in pairs) + " us"

    repeats = f", {report['repeats']} times" * (report["repeats"] > 1)
    repeats += f", {report['pause_us']:g} us apart" if report["pause_us"] else ""
    yield "code", f"{report['line_code']} {report['code']}{repeats}"
    yield "mark/space", f"short {pulses(report['short_us'])}, long {pulses(report['long_us'])}"
    if report["sync_us"]:
        yield "sync", pulses(*report["sync_us"])
    if report["preamble_bits"]:
        yield "preamble", f"the first {report['preamble_bits']} bits"
    rows = [row + (f" x{count}" if (count := len(list(run))) > 1 else "") for row, run in groupby(report["rows"])]
    more = f", and {len(rows) - _MOST_ROWS_SHOWN} more" * (len(rows) > _MOST_ROWS_SHOWN)
    yield "rows", ", ".join(rows[:_MOST_ROWS_SHOWN]) + more
    if report["rtl_433"]:
        yield "decode with", f"rtl_433 -R 0 -X '{report['rtl_433']}'"


def _are_same(one: float, other: float) -> bool:
    return abs(one - other) < _SAME_WIDTH_SHARE * max(one, other)


def recipe_keys(packet: Packet) -> dict[str, object]:
    """Of the model, so with the message's length and none of its bits."""
    coding, (short, long) = packet.coding, (packet.coding.short, packet.coding.long)
    keys: dict[str, object] = {"family": packet.family, "line_code": coding.line_code, "bits": len(packet.message)}
    times_s = {"short_us": coding.unit_s}
    if coding.line_code == PWM:
        rest = {"gap_us": short.space_s} if short.space_s == long.space_s else {"bit_us": long.period_s}
        times_s = {"short_us": short.mark_s, "long_us": long.mark_s} | rest
    elif coding.line_code == PPM:
        times_s = {"pulse_us": short.mark_s, "short_us": short.space_s, "long_us": long.space_s}
    elif coding.line_code == RZ:
        times_s = {"short_us": short.period_s / 2}
    pause_s = packet.pause_s or (0.0 if packet.repeats > 1 else None)
    if syncs := _syncs(packet):
        keys["sync_pulses"] = len(syncs)
        times_s |= {"sync_pulse_us": syncs[0].mark_s, "sync_gap_us": syncs[0].space_s}
        pause_s = pause_s and max(pause_s - len(syncs) * syncs[0].period_s, 0)
    if pause_s is not None:
        keys["repeats"], times_s["repeat_gap_us"] = packet.repeats, pause_s
    if packet.tone_spacing_hz:
        keys["deviation_hz"] = round(packet.tone_spacing_hz / 2)
    return keys | {key: _us(seconds) for key, seconds in times_s.items()}


def _syncs(packet: Packet) -> list[Pulse]:
    """The like pulses that come just before the message."""
    last = packet.lead[-1:]
    return [pulse for pulse in packet.lead if all(map(_are_same, pulse, last[0], strict=True))]
