"""The survey's table: a row for each emitter, with what is new or gone."""

from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import Any

import numpy as np

from llmaug_edge.core.events import iso_time
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.survey.coverage import Band, Coverage
from llmaug_edge.survey.emitter import Emitter, News
from llmaug_edge.survey.tally import Tally, tally

type Row = dict[str, Any]

NEW, GONE = "new", "gone"
# Before any recording, and so "since the beginning".
BEGINNING_S = 0.0
# It is gone when the listening since it was last heard would have held this many of its transmissions: few if it has
# missed the whole span, and many if it stopped within it, since a pause may be only that.
_MISSED_IN_SPAN, _MISSED_OF_LATE, _LEAST_LATE_S = 3, 20, 600.0
# Only a timer, or a transmitter that is mostly on, can be said to have stopped of late.
_STEADY_SHARE, _INTERVAL_SLACK, _LEAST_INTERVALS, _MOSTLY_ON = 0.7, 0.2, 6, 0.8


def list_emitters(
    db: Connection, emitters: Iterable[Emitter], labels: Mapping[int, str], coverage: Coverage, since_s: float
) -> list[Row]:
    """By frequency. After the beginning, only those that were heard since, or that are gone."""
    tallies, rows = tally(db, since_s), []
    for emitter in sorted(emitters, key=lambda each: (each.profile.axis, each.profile.channels_hz)):
        bands, heard = coverage.hearing(emitter.profile), tallies.get(emitter.number, Tally())
        listened_s = coverage.seconds_after(bands, since_s)
        change = None if since_s == BEGINNING_S else _change(emitter, coverage, bands, since_s)
        if heard.transmissions or heard.airtime_s or change or since_s == BEGINNING_S:
            rows.append(_row(emitter, labels.get(emitter.number, UNKNOWN), heard, listened_s, change))
    return rows


def _change(emitter: Emitter, coverage: Coverage, bands: list[Band], since_s: float) -> str | None:
    """Nothing is new on a frequency that was not known before, and nothing gone from one that is not listened to."""
    ever_s, from_since_s = (coverage.seconds_after(bands, time_s) for time_s in (BEGINNING_S, since_s))
    if emitter.first_s >= since_s:
        return NEW if ever_s > from_since_s or emitter.profile.news != News.NONE else None
    if not emitter.profile.is_confirmed:
        return None
    from_first_s, quiet_s = (coverage.seconds_after(bands, time_s) for time_s in (emitter.first_s, emitter.last_s))
    # A few transmissions close together may be one passer-by's, so their spacing is taken over all the listening.
    active_s = (from_first_s if _is_on_a_timer(emitter) else ever_s) - quiet_s
    spacing_s = active_s / emitter.transmissions
    is_mostly_on = emitter.profile.airtime_s >= _MOSTLY_ON * min(
        ever_s - quiet_s, max(from_first_s - quiet_s, _LEAST_LATE_S)
    )
    usual_s = 0.0 if is_mostly_on else max(spacing_s, emitter.profile.interval_s or 0)
    if emitter.last_s < since_s:
        return GONE if from_since_s > _MISSED_IN_SPAN * usual_s else None
    has_stopped = quiet_s > max(_MISSED_OF_LATE * usual_s, _LEAST_LATE_S)
    return GONE if has_stopped and (is_mostly_on or _is_on_a_timer(emitter)) else None


def _is_on_a_timer(emitter: Emitter) -> bool:
    usual_s = emitter.profile.interval_s or 0
    pauses_s = np.array([each for each in emitter.profile.intervals_s if each > _INTERVAL_SLACK * usual_s])
    is_usual = np.abs(pauses_s - usual_s) <= _INTERVAL_SLACK * usual_s
    return len(pauses_s) >= _LEAST_INTERVALS and bool(is_usual.mean() >= _STEADY_SHARE)


def _digits(value: float | None, count: int = 4) -> float | None:
    return value and float(f"{value:.{count}g}")


def _row(emitter: Emitter, label: str, heard: Tally, listened_s: float, change: str | None) -> Row:
    profile = emitter.profile
    return {
        "emitter": emitter.number,
        "freq_lower_hz": round(profile.lower_hz, 1),
        "freq_upper_hz": round(profile.upper_hz, 1),
        "label": label,
        "kind": profile.kind,
        "transmissions": heard.transmissions,
        "occupancy": _digits(min(heard.airtime_s / listened_s, 1.0)) if listened_s else 0.0,
        "first_seen": iso_time(emitter.first_s),
        "last_seen": iso_time(emitter.last_s),
        "change": change,
        "confirmed": profile.is_confirmed,
        "airtime_s": round(heard.airtime_s, 6),
        "listened_s": round(listened_s, 6),
        "interval_s": _digits(profile.interval_s),
        "snr_db": round(profile.snr_db, 1),
        "power_dbfs": round(profile.power_dbfs, 1),
        "modulation": profile.modulation,
        "symbol_rate_hz": profile.symbol_rate_hz,
        "line_code": profile.line_code,
        "code": profile.code,
        "source": profile.source,
        "tuned": not profile.axis,
        "bandwidth_hz": round(profile.width_hz, 1),
        "channels_hz": [round(each, 1) for each in profile.channels_hz],
        "transmissions_by_hour": heard.by_hour,
        "measurements": profile.measurements,
    }
