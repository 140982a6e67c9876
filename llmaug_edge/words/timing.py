"""The likeliest reading of a text's times that makes a signal which could exist."""

import heapq
import math
import re
from collections.abc import Sequence
from typing import Any

from llmaug_edge.core.errors import InputError
from llmaug_edge.words.quantities import Quantity
from llmaug_edge.words.roles import Odds

Keys = dict[str, Any]
_READINGS_TRIED = 3000
# Two widths within this ratio are one, written twice. No code has a long width of over the other ratio.
_SAME_RATIO, _MOST_RATIO = 1.2, 10.0
# What a reading gains in log odds for these keys. A sync pulse loses, or any spare figure would become one.
_GAINS = {"short_us": 2.5, "long_us": 1.5, "pulse_us": 0.7, "gap_us": 0.7, "sync_pulse_us": -0.5}
# Few devices go beyond these, and a reading loses this much for each such oddity.
_USUAL_MOST_RATIO, _USUAL_MOST_PPM_PULSE_US, _ODDITY_COST = 3.5, 1200.0, 3.0
# A time of this many microseconds or more is, if in doubt, the wait between transmissions.
_LEAST_INTERVAL_US = 1e6


def timing_keys(times: Sequence[Quantity], odds: Sequence[Odds], line_code: str | None, has_rate: bool) -> Keys:
    """A time in it is a `Quantity`, unless it was worked out from others."""
    readings: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for each in odds:
        longer = ((total + p, (*roles, role)) for total, roles in readings for role, p in each.items())
        readings = heapq.nlargest(_READINGS_TRIED, longer)
    best: Keys = {}
    best_total = -math.inf
    for total, roles in readings:
        if total + sum(map(abs, _GAINS.values())) < best_total:
            break
        keys = _read(times, roles, line_code)
        if keys is not None and (total := total + _merit(keys, line_code, has_rate)) > best_total:
            best, best_total = keys, total
    _check_adjectives(best)
    return best


def _merit(keys: Keys, named_code: str | None, has_rate: bool) -> float:
    """What it explains, less what is unusual about it."""
    us: Keys = {key: getattr(value, "value", value) for key, value in keys.items() if key.endswith("_us")}
    oddities = (
        keys.get("line_code") == "nrz" and not named_code,
        us.get("long_us", 0) > _USUAL_MOST_RATIO * us.get("short_us", 0),
        us.get("pulse_us", 0) > _USUAL_MOST_PPM_PULSE_US,
        us.get("pulse_us", 0) > _SAME_RATIO * us.get("short_us", 0),
        us.get("repeat_gap_us", math.inf) < us.get("long_us", 0),
        us.get("bit_us", 0) > 2 * us.get("long_us", math.inf),
        us.get("gap_us", 0) > 2 * us.get("long_us", 0),
    )
    gain = sum(_GAINS.get(key, 0) for key in keys) - _GAINS["short_us"] * (has_rate and "short_us" in keys)
    if "long_us" in keys and "bit_us" in keys:  # It stands for one gap, or was worked out from two.
        gain += _GAINS["gap_us"] * (1 if isinstance(keys["bit_us"], Quantity) else 3)
    return gain - _ODDITY_COST * sum(oddities)


def _check_adjectives(keys: Keys) -> None:
    def adjective(quantity: Quantity) -> list[str]:
        return re.findall(r"\b(short|long)(?:er)?(?:\b|_)\D*$", quantity.before.lower())

    short, long = keys.get("short_us"), keys.get("long_us")
    if short and long and adjective(short) == ["long"] and adjective(long) == ["short"]:
        raise InputError(f"the text contradicts itself: it calls {long.written} short and {short.written} long")


def _are_same(one: float, other: float) -> bool:
    return max(one, other) <= _SAME_RATIO * min(one, other)


def _distinct(quantities: list[Quantity]) -> list[Quantity]:
    kept: list[Quantity] = []
    for each in sorted(quantities, key=lambda quantity: quantity.value):
        if not kept or not _are_same(kept[-1].value, each.value):
            kept.append(each)
    return kept


def _read(times: Sequence[Quantity], roles: Sequence[str], line_code: str | None) -> Keys | None:
    """None if no signal has these times in these roles."""
    pulses, gaps, bits, halves, syncs, totals, intervals = (
        _distinct([time for time, own in zip(times, roles, strict=True) if own == role])
        for role in ("pulse", "gap", "bit", "half", "sync", "total", "interval")
    )
    if not (widths := pulses + gaps + bits + halves):
        if line_code not in (None, "nrz"):  # Its pace is given as a rate.
            return {"repeat_gap_us": times[roles.index("pause")]} if "pause" in roles else {}
        bursts = {"burst_s": totals[0]} if totals else {}
        return bursts | ({"period_s": intervals[-1]} if bursts and intervals else {})
    longest_us = max(each.value for each in widths)
    if len(bits) > 1 or len(halves) > 1 or longest_us > 2 * _MOST_RATIO * min(each.value for each in widths):
        return None
    if line_code in (None, "pwm", "ppm") and not halves and (line_code or pulses or gaps):
        keys = _by_length(pulses, gaps, bits, line_code)
    else:
        keys = _by_clock(_distinct(pulses + gaps + halves), bits, line_code or ("manchester" if halves else None))
    pauses = [(place, times[place]) for place, role in enumerate(roles) if role == "pause"]
    longest_gap_us = max((each.value for each in gaps), default=0)
    if keys is None or len(syncs) > 1 or any(each.value < longest_us * 4 for each in totals + intervals):
        return None
    for place, pause in pauses:
        if pause.value <= longest_gap_us:
            return None
        if pause.value < _LEAST_INTERVAL_US:
            follows_sync = place > 0 and roles[place - 1] == "sync" and "sync_gap_us" not in keys
            keys["sync_gap_us" if follows_sync else "repeat_gap_us"] = pause
    return keys | ({"sync_pulse_us": syncs[0]} if syncs and syncs[0].value < _LEAST_INTERVAL_US else {})


def _by_length(
    pulses: list[Quantity], gaps: list[Quantity], bits: list[Quantity], line_code: str | None
) -> Keys | None:
    """The codes in which a 1 and a 0 differ in the length of their pulse, or of their gap."""
    if len(pulses) == 2 and len(gaps) <= 2 and line_code != "ppm":
        short, long = pulses
        keys: Keys = {"line_code": "pwm", "short_us": short, "long_us": long}
        if bits and bits[0].value <= long.value:
            return None
        if len(gaps) == 2:
            is_even = _are_same(short.value + gaps[1].value, long.value + gaps[0].value)
            return keys | {"bit_us": long.value + gaps[0].value} if is_even else None
        return keys | ({"bit_us": bits[0]} if bits else {"gap_us": gaps[0]} if gaps else {})
    if len(gaps) == 2 and len(pulses) <= 1 and not bits and line_code != "pwm":
        return {"line_code": "ppm", "short_us": gaps[0], "long_us": gaps[1]} | (
            {"pulse_us": pulses[0]} if pulses else {}
        )
    return None


def _by_clock(parts: list[Quantity], bits: list[Quantity], line_code: str | None) -> Keys | None:
    """The codes in which every width is a whole number of one unit."""
    if line_code in ("pwm", "ppm"):
        return None
    per_bit = 1 if line_code in (None, "nrz") else 2
    unit_us = parts[0].value if parts else bits[0].value / per_bit
    if bits and not _are_same(bits[0].value, per_bit * unit_us):
        return None
    if not all(_are_same(each.value, per_bit * unit_us) for each in parts[1:]):
        return None
    keys: Keys = {"line_code": line_code or "nrz", "short_us": parts[0] if parts else unit_us}
    return keys | ({"bit_us": bits[0]} if bits else {})
