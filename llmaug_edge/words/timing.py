"""The likeliest readings of a text's times that make a signal which could exist."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from llmaug_edge.core.errors import InputError
from llmaug_edge.words.quantities import Quantity
from llmaug_edge.words.roles import Odds

type Keys = dict[str, Any]
_WIDTH_ROLES = ("pulse", "gap", "bit", "half")
_WIDTHS_TRIED = 10
# Two widths within this ratio are one, written twice. No code has a long width of over the other ratio.
_SAME_RATIO, _MOST_RATIO = 1.2, 10.0
# All scores are log odds. A time gains this if the reading accounts for it, and loses the other if it can be nothing.
_EXPLAINED_GAIN, _STRAY_COST = 1.0, 3.0
# It gains this for each of its short and long widths that the text calls so.
_ADJECTIVE_GAIN = 0.8
# A reading with no pulse or gap in it gives no class, unless the text has a rate.
_PACE_GAIN = 6.0
# Few devices go beyond these, and a reading loses this much for each such oddity.
_USUAL_MOST_RATIO, _USUAL_MOST_PPM_PULSE_US, _USUAL_MOST_WIDTH_US, _ODDITY_COST = 4.2, 1200.0, 7000.0, 2.0
# What a line code costs when the text names none, for OOK and for FSK; and when it names another.
_UNNAMED_COSTS = {"pwm": (0, 2), "ppm": (0, 3), "manchester": (3, 1), "nrz": (4, 0)}
_MISNAMED_COST = 7.0
# A code's shortest width lies within this ratio of one period of its rate.
_MOST_RATE_RATIO = 6
# A message lasts at least so many of its longest widths.
_LEAST_MESSAGE_WIDTHS = 6
# A time of this many microseconds or more is, if in doubt, the wait between transmissions.
LEAST_INTERVAL_US = 1e6
# Readings this near to the best are kept beside it.
_DOUBT, _MOST_READINGS = 2.0, 3


@dataclass(frozen=True)
class _Scheme:
    """`cast` gives a role to the times that fill its keys, and `widths` all that it would send in each role."""

    keys: Keys
    cast: list[tuple[Quantity, tuple[str, ...]]] = field(default_factory=list)
    widths: dict[str, list[float]] = field(default_factory=dict)
    cost: float = 0.0


def timing_keys(odds: dict[Quantity, Odds], line_code: str | None, is_fsk: bool, rates_hz: list[float]) -> list[Keys]:
    """The best first. A time in them is a `Quantity`, unless it was worked out from others."""
    times = sorted(odds, key=lambda time: -max(odds[time][role] for role in _WIDTH_ROLES))[:_WIDTHS_TRIED]
    times.sort(key=lambda time: time.value)
    is_paced = bool(rates_hz) and line_code not in ("pwm", "ppm")
    scored = [_scored(_Scheme({}, cost=_PACE_GAIN * (not is_paced)), odds)]
    for scheme in (*_pwm(times), *_ppm(times), *_clocked(times, line_code)):
        units = [_us(scheme.keys["short_us"]) * 1e-6 * rate_hz for rate_hz in rates_hz]
        score, keys = _scored(scheme, odds)
        if units and not any(1 / _MOST_RATE_RATIO <= each <= _MOST_RATE_RATIO for each in units):
            score -= _STRAY_COST
        score += _ADJECTIVE_GAIN * sum(_adjective(keys.get(f"{word}_us")) == word for word in ("short", "long"))
        scored.append((score - _code_cost(keys["line_code"], line_code, is_fsk) - _oddity_cost(keys), keys))
    scored.sort(key=lambda each: -each[0])
    kept = [scored[0][1]]
    for score, keys in scored[1:]:
        if score >= scored[0][0] - _DOUBT and "short_us" in keys and not any(_are_alike(keys, each) for each in kept):
            kept.append(keys)
    _check_adjectives(kept[0])
    if line_code is None and len(odds) == 1 and odds[times[0]]["half"] < odds[times[0]]["pulse"] and not rates_hz:
        return [{"short_us": times[0]}] if "short_us" in kept[0] else kept[:1]  # One width says nothing of the code.
    return kept[:_MOST_READINGS]


def _us(time: Quantity | float) -> float:
    return time.value if isinstance(time, Quantity) else time


def _are_same(one: float, other: float) -> bool:
    return max(one, other) <= _SAME_RATIO * min(one, other)


def _are_alike(one: Keys, other: Keys) -> bool:
    shared = one.keys() & other.keys() & {"short_us", "long_us"}
    is_one_code = one.get("line_code") == other.get("line_code")
    return is_one_code and all(_are_same(_us(one[key]), _us(other[key])) for key in shared)


def _pairs(times: Sequence[Quantity]) -> Iterator[tuple[Quantity, Quantity]]:
    return (pair for pair in combinations(times, 2) if _SAME_RATIO < pair[1].value / pair[0].value <= _MOST_RATIO)


def _pwm(times: Sequence[Quantity]) -> Iterator[_Scheme]:
    """A 1 and a 0 differ in the length of their pulse. Either the gaps are all alike, or the bits are."""
    for short, long in _pairs(times):
        keys: Keys = {"line_code": "pwm", "short_us": short, "long_us": long}
        cast: list[tuple[Quantity, tuple[str, ...]]] = [(short, ("pulse",)), (long, ("pulse",))]
        pulses = [short.value, long.value]
        yield _Scheme(keys, cast, {"pulse": pulses})
        for time in (each for each in times if each not in (short, long)):
            # With one more key it accounts for one more time, which is no evidence in itself.
            if time.value <= 2 * long.value:
                widths = {"pulse": pulses, "gap": [time.value], "bit": [each + time.value for each in pulses]}
                yield _Scheme(keys | {"gap_us": time}, [*cast, (time, ("gap",))], widths, _EXPLAINED_GAIN / 2)
            for bit, role in ((time, "bit"), (long.value + time.value, "gap")):
                widths = {"pulse": pulses, "gap": [_us(bit) - each for each in pulses], "bit": [_us(bit)]}
                if long.value < _us(bit) <= 2 * long.value:
                    yield _Scheme(keys | {"bit_us": bit}, [*cast, (time, (role,))], widths, _EXPLAINED_GAIN * 0.6)


def _ppm(times: Sequence[Quantity]) -> Iterator[_Scheme]:
    """A 1 and a 0 differ in the length of their gap, which some measure from the start of the pulse."""
    for short, long in _pairs(times):
        keys: Keys = {"line_code": "ppm", "short_us": short, "long_us": long}
        cast: list[tuple[Quantity, tuple[str, ...]]] = [(short, ("gap",)), (long, ("gap",))]
        gaps = [short.value, long.value]
        yield _Scheme(keys, cast, {"gap": gaps})
        for pulse in (each for each in times if each not in (short, long) and each.value < long.value):
            widths = {"pulse": [pulse.value], "gap": gaps, "bit": [each + pulse.value for each in gaps]}
            yield _Scheme(keys | {"pulse_us": pulse}, [*cast, (pulse, ("pulse",))], widths)
            if _SAME_RATIO * pulse.value < short.value:
                less = {"short_us": short.value - pulse.value, "long_us": long.value - pulse.value}
                yield _Scheme(
                    keys | {"pulse_us": pulse} | less,
                    [(short, ("bit",)), (long, ("bit",)), (pulse, ("pulse",))],
                    {"pulse": [pulse.value], "gap": list(less.values()), "bit": gaps},
                    _EXPLAINED_GAIN,
                )


def _clocked(times: Sequence[Quantity], named: str | None) -> Iterator[_Scheme]:
    """Every width is a whole number of one unit."""
    for code in ("manchester", "nrz") if named in (None, "pwm", "ppm") else (str(named),):
        for time in times:
            one, two = [time.value], [time.value, 2 * time.value]
            keys: Keys = {"line_code": code, "short_us": time}
            if code == "nrz":
                yield _Scheme(keys, [(time, _WIDTH_ROLES)], {"pulse": two, "gap": two, "bit": one, "half": one})
                continue
            widths = {"pulse": two, "gap": two, "half": one, "bit": two[1:]}
            yield _Scheme(keys, [(time, ("pulse", "gap", "half"))], widths)
            # Some call each half a bit.
            yield _Scheme(keys, [(time, ("bit",))], widths, _EXPLAINED_GAIN)
            halved = {role: [each / 2 for each in own] for role, own in widths.items()}
            yield _Scheme(keys | {"short_us": time.value / 2, "bit_us": time}, [(time, ("bit",))], halved)


def _scored(scheme: _Scheme, odds: dict[Quantity, Odds]) -> tuple[float, Keys]:
    """Each time that it does not cast takes the likeliest role that is left for it."""
    cast, roles, score = dict(scheme.cast), {}, -scheme.cost
    longest_gap_us = max(scheme.widths.get("gap") or scheme.widths.get("pulse") or [0])
    longest_us = max((each for own in scheme.widths.values() for each in own), default=0)
    for time, own in odds.items():
        sent = [role for role, widths in scheme.widths.items() if any(_are_same(time.value, each) for each in widths)]
        choices = {role: own[role] + _EXPLAINED_GAIN for role in cast.get(time, sent)}
        if time not in cast:
            choices |= {"stray": -_STRAY_COST, "other": own["other"], "sync": own["sync"]}
            if time.value > _SAME_RATIO * longest_gap_us:
                choices["pause"] = max(own["pause"], own["gap"] - _EXPLAINED_GAIN)
            if time.value > _LEAST_MESSAGE_WIDTHS * longest_us:
                choices |= {role: own[role] for role in ("total", "interval")}
        roles[time] = max(choices, key=choices.__getitem__)
        score += choices[roles[time]]
    return score, scheme.keys | _framing(roles, is_packet=bool(scheme.keys))


def _framing(roles: dict[Quantity, str], is_packet: bool) -> Keys:
    keys: Keys = {}
    last_role = ""
    for time, role in roles.items():
        if role == "total" and not is_packet:
            keys.setdefault("burst_s", time)
        elif role == "interval" and "burst_s" in keys and time.value > keys["burst_s"].value:
            keys["period_s"] = time
        elif role == "sync" and is_packet and time.value < LEAST_INTERVAL_US:
            keys.setdefault("sync_gap_us" if last_role == "sync" else "sync_pulse_us", time)
        elif role == "pause" and time.value < LEAST_INTERVAL_US:
            keys.setdefault(
                "sync_gap_us" if last_role == "sync" and "sync_gap_us" not in keys else "repeat_gap_us", time
            )
        last_role = role
    return keys


def _code_cost(code: str, named: str | None, is_fsk: bool) -> float:
    return _UNNAMED_COSTS[code][is_fsk] if named is None else _MISNAMED_COST * (code != named)


def _oddity_cost(keys: Keys) -> float:
    short_us, long_us, pulse_us = (_us(keys.get(key, 0)) for key in ("short_us", "long_us", "pulse_us"))
    oddities = (
        long_us > _USUAL_MOST_RATIO * short_us,
        _us(keys.get("gap_us", 0)) > _SAME_RATIO * long_us,
        max(short_us, long_us) > _USUAL_MOST_WIDTH_US,
        pulse_us > _USUAL_MOST_PPM_PULSE_US,
        pulse_us > _SAME_RATIO * short_us,
    )
    return _ODDITY_COST * sum(oddities)


def _adjective(time: Quantity | float | None) -> str:
    """The last of "short" and "long" that stands before it, with no other number between."""
    found = isinstance(time, Quantity) and re.search(r".*\b(short|long)(?:er)?\b\D*$", time.before.lower())
    return found[1] if found else ""


def _check_adjectives(keys: Keys) -> None:
    if [_adjective(keys.get(key)) for key in ("short_us", "long_us")] == ["long", "short"]:
        short, long = keys["short_us"].written, keys["long_us"].written
        raise InputError(f"the text contradicts itself: it calls {long} short and {short} long")
