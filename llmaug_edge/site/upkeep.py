"""Look after a site: its state, its models, its examples and its review pool."""

import json
import math
from collections.abc import Collection
from sqlite3 import Row
from typing import Any

import numpy as np

from llmaug_edge.core.errors import InputError, SiteError
from llmaug_edge.core.events import iso_time
from llmaug_edge.core.names import UNKNOWN, class_name
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.store import examples, history, models, pool
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.ignored import ignored_ranges, is_ignored
from llmaug_edge.store.migrations import latest_format

Report = dict[str, Any]


def status(database: Database, notice_count: int = 10) -> Report:
    with database.reading() as db:
        counts, activity, edit = examples.class_counts(db), history.activity_by_label(db), examples.last_edit(db)
        records, active = models.model_records(db), models.active_version(db)
        fingerprint = examples.fingerprint(examples.digests_by_class(db))
        pooled, ranges, notices = pool.groups(db), ignored_ranges(db), history.latest_notices(db, notice_count)
    record, listening = records.get(active or 0, {}), activity.get(history.LISTENING, history.Activity())
    f1s = {each["name"]: each["held_out_f1"] for each in record.get("classes", [])}

    def described(name: str) -> Report:
        heard = activity.get(name, history.Activity())
        return {
            "name": name,
            "examples": counts.get(name, 0),
            "held_out_f1": f1s.get(name),
            "heard": heard.heard_count,
            "heard_per_hour": round(heard.heard_count / listening.seconds * 3600, 1) if listening.seconds else None,
            "band_share": float(f"{heard.hertz_seconds / listening.hertz_seconds:.3g}") if listening.seconds else None,
            "last_heard": iso_time(heard.last_heard_s) if heard.heard_count else None,
        }

    return {
        "site": str(database.site),
        "format": latest_format(),
        "model": active,
        "examples": sum(counts.values()),
        "needs_retrain": bool(counts) and record.get("examples_digest") != fingerprint,
        "listened_s": round(listening.seconds, 1),
        "pool_signals": sum(group["kept"] for group in pooled),
        "last_edit": edit and edit["description"],
        "classes": [described(name) for name in sorted(counts)],
        "unknown": described(UNKNOWN),
        "models": [{"model": version, "active": version == active} | record for version, record in records.items()],
        "ignored": [each._asdict() for each in ranges],
        "notices": notices,
    }


def rollback(database: Database, version: int | None) -> Report:
    """To `version`, or else to the newest earlier model that was not refused."""
    with database.amending() as db:
        records, active = models.model_records(db), models.active_version(db)
        if version is None:
            version = max((v for v in records if v < (active or 0) and "refused" not in records[v]), default=None)
        if version is None or version not in records:
            kept = f"the kept ones are {', '.join(map(str, records))}" if records else "run `llmaug-edge retrain` first"
            raise SiteError(f"there is no {'earlier model' if version is None else f'model {version}'}; {kept}")
        if records[version]["encoder"] != encoder_id():
            raise SiteError(f"model {version} is from another encoder and cannot run; use `llmaug-edge retrain`")
        models.activate(db, version)
    return {"model": version, "done": f"model {version} is active in place of model {active}"}


def list_examples(database: Database, name: str) -> list[Report]:
    with database.reading() as db:
        rows = examples.examples_of(db, class_name(name))
    return [
        {
            "id": row["id"],
            "source": row["source"],
            "sample_start": row["sample_start"],
            "added": iso_time(row["added_s"]),
        }
        for row in rows
    ]


def reassign(database: Database, name: str | None, numbers: Collection[int], new_name: str | None) -> Report:
    """Move a class, or numbered examples, to `new_name`; None forgets them. An existing name merges."""
    if (name is None) == (not numbers):
        raise InputError("name either one class, or examples by --example NUMBER")
    name, new_name = (None if each is None else class_name(each) for each in (name, new_name))
    with database.amending() as db:
        rows = examples.examples_of(db, name) if name else [examples.example_numbered(db, n) for n in set(numbers)]
        subject = f"{len(rows)} examples" + (f" of {name}" if name else "")
        description = f"forgot {subject}" if new_name is None else f"moved {subject} to {new_name}"
        with examples.editing(db, description) as edit:
            for row in rows:
                edit.set_name(row, new_name)
    return {"done": description}


def undo(database: Database) -> Report:
    with database.amending() as db:
        return {"done": f"undid: {examples.undo(db)}"}


def list_groups(database: Database) -> list[Report]:
    """Unknown groups come first, the most useful at the top: often heard, strong, and with enough to teach."""
    from llmaug_edge.stream.model import active_model

    with database.reading() as db:
        rows, ranges = pool.groups(db), ignored_ranges(db)
    rows = [row for row in rows if not is_ignored(json.loads(row["event"]), ranges)] if ranges else rows
    labels = [row["label"] for row in rows]
    nearest: list[str | None] = [None] * len(rows)
    current = [index for index, row in enumerate(rows) if row["encoder"] == encoder_id()]
    if current and (model := active_model(database)).classifier:
        guess = model.classifier.predict(np.array([pool.group_centre(rows[index]) for index in current], np.float32))
        for index, label, name in zip(current, guess.labels, guess.nearest, strict=True):
            # A group's centre is nearer to a class than its members are, so only a newer model may name it.
            is_newer = json.loads(rows[index]["event"])["model"] != model.version
            labels[index], nearest[index] = label if is_newer else labels[index], name
    reports = [_group_report(*each) for each in zip(rows, labels, nearest, strict=True)]
    return sorted(reports, key=lambda group: (group["label"] != UNKNOWN, -_usefulness(group)))


def _group_report(row: Row, label: str, nearest: str | None) -> Report:
    event = json.loads(row["event"])
    return {
        "group": row["id"],
        "label": label,
        "nearest": nearest,
        "heard": row["heard_count"],
        "kept": row["kept"],
        "modulation": event["modulation"],
        "freq_hz": (event["freq_lower_hz"] + event["freq_upper_hz"]) / 2,
        "bandwidth_hz": round(event["freq_upper_hz"] - event["freq_lower_hz"], 1),
        "duration_s": round(event["duration_s"], 6),
        "snr_db": event["snr_db"],
        "last_heard": iso_time(row["last_heard_s"]),
        "newest_signal": row["newest"],
    }


def _usefulness(group: Report) -> float:
    return math.log2(1 + group["heard"]) * min(group["kept"], 5) * min(max(group["snr_db"], 1), 20)


def group_members(database: Database, group: int) -> list[Report]:
    with database.reading() as db:
        return [{"id": row["id"]} | json.loads(row["event"]) for row in pool.members(db, group)]


def name_group(
    database: Database,
    group: int,
    name: str,
    leave_out: Collection[int] = (),
    only: Collection[int] | None = None,
) -> Report:
    """`only` limits it to the signals that the operator was shown; more may have joined since."""
    name = class_name(name)
    strangers = set(leave_out) - {member["id"] for member in group_members(database, group)} - set(only or ())
    if strangers:
        raise InputError(f"signal {min(strangers)} is not in group {group}; `llmaug-edge groups {group}` lists them")
    with database.writing() as db, examples.editing(db, f"named group {group} {name}") as edit:
        members = pool.members(db, group)
        chosen = [row for row in members if row["id"] not in leave_out and (only is None or row["id"] in only)]
        if not chosen:
            raise InputError(f"that leaves no signal of group {group} to name")
        for row in chosen:
            event = json.loads(row["event"])
            edit.add(examples.Example(name, load_cutout(db, row["digest"]), event["source"], event["sample_start"]))
        pool.remove(db, [row["id"] for row in members if row["id"] in leave_out])
    return {"done": f"added {len(chosen)} examples of {name}"}
