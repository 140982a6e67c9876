"""The state of a site, as one report."""

from collections import Counter
from sqlite3 import Connection, Row

from llmaug_edge.core.events import iso_time
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store import examples, journal, models, pool
from llmaug_edge.store.activity import LISTENING, Activity, activity_by_label, listening_since_taught
from llmaug_edge.store.database import Database
from llmaug_edge.store.dismissals import dismissed_groups
from llmaug_edge.store.ignored_ranges import ignored_ranges
from llmaug_edge.store.migrations import latest_format
from llmaug_edge.store.notices import latest_notices


def _heard(heard: Activity, listening: Activity, taught_hz: list[float]) -> Report:
    """A class's frequency is where it was heard last, or else where it was taught."""
    middle_hz = taught_hz[len(taught_hz) // 2] if taught_hz else None
    if heard.lower_hz is not None and heard.upper_hz is not None:
        middle_hz = round((heard.lower_hz + heard.upper_hz) / 2, 1)
    return {
        "heard": heard.heard_count,
        "heard_per_hour": round(heard.heard_count / listening.seconds * 3600, 1) if listening.seconds else None,
        "band_share": float(f"{heard.hertz_seconds / listening.hertz_seconds:.3g}") if listening.seconds else None,
        "last_heard": iso_time(heard.last_heard_s) if heard.last_heard_s else None,
        "freq_hz": middle_hz,
    }


def _judged(db: Connection, fitted: models.Record) -> Report:
    strays = examples.examples_with(db, fitted.get("strays", []))
    return {
        "unit": fitted.get("unit", False),
        "warnings": fitted.get("warnings", []),
        "strays": [{"id": row["id"], "source": row["source"]} for row in strays],
    }


def _step(action: Row | None) -> Report | None:
    return {"action": action["id"], "description": action["description"]} if action else None


def status(database: Database, notice_count: int = 10) -> Report:
    with database.reading() as db:
        counts, activity, force = examples.class_counts(db), activity_by_label(db), models.in_force(db)
        fitted, taught_hz = models.fitted_classes(db, force), examples.taught_frequencies_hz(db)
        rendered = Counter(row["class_name"] for row in examples.rendered_rows(db))
        since_taught = listening_since_taught(db)
        aside = Counter(row["aside_from"] for row in examples.set_aside(db))
        listening = activity.get(LISTENING, Activity())

        def described(name: str) -> Report:
            return {
                "name": name,
                "examples": counts.get(name, 0),
                "rendered": rendered[name],
                "held_out_f1": fitted.get(name, {}).get("held_out_f1"),
                **_heard(activity.get(name, Activity()), since_taught.get(name, listening), taught_hz.get(name, [])),
                "waiting": counts.get(name, 0) - len(force.roster.digests.get(name, ())),
                **_judged(db, fitted.get(name, {})),
            }

        return {
            "site": str(database.site),
            "exists": database.path.exists(),
            "format": latest_format(),
            "model": force.version,
            "examples": sum(counts.values()),
            "needs_retrain": bool(force.waiting or (counts and not force.version)),
            "listened_s": round(listening.seconds, 1),
            "pool_signals": sum(group["kept"] for group in pool.groups(db)),
            "undo": _step(journal.next_undo(db)),
            "redo": _step(journal.next_redo(db)),
            "classes": [described(name) for name in sorted(counts)],
            "unknown": described(UNKNOWN),
            "set_aside": [{"name": name, "examples": count} for name, count in sorted(aside.items())],
            "models": [
                {"model": version, "active": version == force.version} | record
                for version, record in models.model_records(db).items()
            ],
            "ignored": [each._asdict() for each in ignored_ranges(db)],
            "ignored_groups": dismissed_groups(db),
            "notices": latest_notices(db, notice_count),
        }
