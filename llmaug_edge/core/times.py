"""Times and lengths of time as people write them."""

import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta

from llmaug_edge.core.errors import InputError

_UNITS_S = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600}
_UNITS_S |= {"d": 86_400, "day": 86_400, "w": 604_800, "week": 604_800}
_AGO = re.compile(rf"-?(\d{{1,9}}(?:\.\d+)?) ?({'|'.join(_UNITS_S)})s?(?<!ms)(?: ago)?")
# Case matters to the first: many programs write M for months, and m for minutes.
_CAPITAL_M = re.compile(r"-?([\d.]+) ?M(?i: ago)?")
_MONTHS_OR_YEARS = re.compile(r"-?[\d.]+ ?(?:mo|mon|month|y|yr|year)s?(?: ago)?", re.IGNORECASE)


def parse_time_s(value: str | datetime) -> float:
    """The Unix time of `2027-01-02T08:00Z`, `2027-01-02`, `08:00`, `24h` or `yesterday`. With no zone it is local.

    A time of day is the latest that has come.
    """
    written = " ".join(str(value).split())
    if unclear := _CAPITAL_M.fullmatch(written):
        raise InputError(f"{value!r:.60} may be minutes or months; write {unclear[1]:.20}min, or days such as 30d")
    if _MONTHS_OR_YEARS.fullmatch(written):
        raise InputError(f"{value!r:.60} is in months or years, whose lengths vary; write days such as 30d, or a date")
    text = written.lower()
    text = {"yesterday": "24h", "today": "00:00", "now": "0s"}.get(text, text).replace(" utc", "z")
    if ago := _AGO.fullmatch(text):
        return max(time.time() - float(ago[1]) * _UNITS_S[ago[2]], 0)
    with suppress(ValueError, OverflowError, OSError):
        is_time_of_day = re.match(r"\d\d?:", text)
        dated = f"{date.today()}T{'0' * (text[1] == ':')}{text}" if is_time_of_day else text
        moment = datetime.fromisoformat(dated.upper())
        is_to_come = is_time_of_day and moment.timestamp() > time.time()
        return (moment - timedelta(days=bool(is_to_come))).timestamp()
    raise InputError(f"{value!r:.60} is not a time; write it like 24h, yesterday, 2027-01-31 or 2027-01-31T08:00Z")


def format_seconds(seconds: float) -> str:
    units = (("d", 86_400, 2), ("h", 3600, 2), ("min", 60, 2), ("s", 1, 1), ("ms", 1e-3, 1))
    unit, scale = next(((unit, scale) for unit, scale, least in units if seconds >= least * scale), ("µs", 1e-6))
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}" if seconds else "0 s"
