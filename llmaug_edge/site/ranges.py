"""Ignore a range of frequencies, knowing what that hides."""

from sqlite3 import Connection

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import format_hz
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store import examples, ignored_ranges, journal
from llmaug_edge.store.activity import Activity, activity_by_label
from llmaug_edge.store.database import Database

# Any band's figure in megahertz is under this; and a range that is narrower than the other holds no signal.
_MOST_MEGAHERTZ, _LEAST_WIDTH_HZ = 1e4, 100.0


def _check(lower_hz: float, upper_hz: float) -> None:
    bare = [edge for edge in (lower_hz, upper_hz) if 0 < edge < _MOST_MEGAHERTZ]
    lacks_one = len(bare) == 1 and max(lower_hz, upper_hz) >= 1e6
    if lacks_one or (len(bare) == 2 and 0 < upper_hz - lower_hz < _LEAST_WIDTH_HZ):
        raise InputError(f"{bare[0]:.9g} is in hertz; for megahertz, write each edge like {bare[0]:.9g}M")
    if not lower_hz < upper_hz:
        raise InputError(f"cannot ignore {_span(lower_hz, upper_hz)}; go from the lower frequency to the higher")


def _hidden_classes(db: Connection, span: ignored_ranges.IgnoredRange) -> list[str]:
    """By where each class was heard last, and where it was taught."""
    activity, taught_hz = activity_by_label(db), examples.taught_frequencies_hz(db)

    def is_hidden(name: str) -> bool:
        heard = activity.get(name, Activity())
        if heard.lower_hz is not None and heard.upper_hz is not None and span.covers(heard.lower_hz, heard.upper_hz):
            return True
        return any(span.lower_hz < hertz < span.upper_hz for hertz in taught_hz.get(name, ()))

    return list(filter(is_hidden, examples.class_counts(db)))


def preview(database: Database, lower_hz: float, upper_hz: float) -> Report:
    _check(lower_hz, upper_hz)
    with database.reading() as db:
        hides = _hidden_classes(db, ignored_ranges.IgnoredRange(0, lower_hz, upper_hz))
    return {"lower_hz": lower_hz, "upper_hz": upper_hz, "hides": hides}


def _span(lower_hz: float, upper_hz: float) -> str:
    return f"{format_hz(lower_hz, 9)} to {format_hz(upper_hz, 9)}"


def ignore(database: Database, lower_hz: float, upper_hz: float) -> Report:
    hides, span = preview(database, lower_hz, upper_hz)["hides"], _span(lower_hz, upper_hz)
    with database.writing() as db, journal.acting(db, f"ignored {span}") as action:
        ignored_ranges.ignore(action, lower_hz, upper_hz)
    warning = f"; this hides {', '.join(hides)}, until you `undo` it" if hides else ""
    return {"done": f"ignoring {span}{warning}", "hides": hides}


def stop_ignoring(database: Database, number: int) -> Report:
    with database.amending() as db, journal.acting(db, "") as action:
        span = _span(*ignored_ranges.stop_ignoring(action, number)[1:])
        action.description = f"stopped ignoring {span}"
    return {"done": f"no longer ignoring {span}"}
