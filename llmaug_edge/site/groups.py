"""Review the pool: list its groups, and name or dismiss one."""

import json
import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import compress
from sqlite3 import Connection, Row

import numpy as np

from llmaug_edge.core.errors import InputError, SiteError
from llmaug_edge.core.events import iso_time
from llmaug_edge.core.names import UNKNOWN, class_name
from llmaug_edge.core.wording import counted
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.site.figures import figures_of
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store import dismissals, examples, journal, pool
from llmaug_edge.store.cache import from_blob
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.ignored_ranges import ignored_ranges, is_ignored
from llmaug_edge.stream.dismissal import embed_dismissed
from llmaug_edge.stream.model import load_or_revise

# A class with more examples than this is not outvoted by one group, so none of them is moved.
_MOST_CORRECTED = 200
_SHORT_LIST = 12
# A group is no more useful for having more signals kept, or stronger ones, than these.
_ENOUGH_KEPT, _AMPLE_SNR_DB = 5, 20
_MEMBERS_EXAMINED = 3
# Clicks and the faint edges of other signals all look alike, so a group of them proves less.
_FAINT_SNR_DB, _BLIP_S = 10.0, 0.05
_LEAST_READ_HEARD, _LEAST_HEARD, _LEAST_BLIPS_HEARD = 3, 5, 50


def _examined(db: Connection, rows: Sequence[Row]) -> Specimens:
    """Pool signals, or examples."""
    return Specimens.of([load_cutout(db, row["digest"]) for row in rows])


def latest_specimens(database: Database, groups: Sequence[Row]) -> Specimens:
    """A signal for each. Groups from another encoder are examined again, and saved if the site can be written."""
    fresh = {}
    for group in groups:
        if group["encoder"] != encoder_id() or group["latest_embedding"] is None:
            with database.reading() as db:
                fresh[group["id"]] = _examined(db, pool.members(db, group["id"])[:_MEMBERS_EXAMINED])
    if fresh:
        with suppress(SiteError), database.writing() as db:
            for number, members in fresh.items():
                pool.set_embeddings(db, number, members.embeddings, members.outline, encoder_id())
    rows = [fresh[g["id"]].embeddings[0] if g["id"] in fresh else from_blob(g["latest_embedding"]) for g in groups]
    outlines = [fresh[g["id"]].outline if g["id"] in fresh else pool.group_outline(g) for g in groups]
    return Specimens(np.array(rows, np.float32), outlines)


def list_groups(database: Database) -> list[Report]:
    """Unknown groups come first, the most useful at the top: often heard, strong, and with enough to teach.

    Scraps come last: groups that are too slight to earn a place, unless the list is short.
    """
    with database.reading() as db:
        ranges, hidden = ignored_ranges(db), {each["group"] for each in dismissals.dismissed_groups(db)}
        rows = [row for row in pool.groups(db) if not is_ignored(json.loads(row["latest"]), ranges)]
    if not rows:
        return []
    latest = latest_specimens(database, rows)
    verdicts = load_or_revise(database).verdicts(latest.embeddings, latest.outlines)
    covered = embed_dismissed(database).covers(latest)
    reports = [
        _group_report(row, label, nearest)
        for row, (label, nearest), is_dismissed in zip(rows, verdicts, covered, strict=True)
        if label != UNKNOWN or not (is_dismissed or row["id"] in hidden)
    ]
    reports.sort(key=lambda group: (_is_slight(group), -_usefulness(group)))
    marked = [group | {"scrap": place >= _SHORT_LIST and _is_slight(group)} for place, group in enumerate(reports)]
    return sorted(marked, key=lambda group: (group["scrap"], group["label"] != UNKNOWN))


def _is_slight(group: Report) -> bool:
    if group["code"] or group["kind"]:
        return group["signals"] < _LEAST_READ_HEARD
    is_blip = group["snr_db"] < _FAINT_SNR_DB and group["duration_s"] < _BLIP_S
    return group["signals"] < (_LEAST_BLIPS_HEARD if is_blip else _LEAST_HEARD)


def _group_report(row: Row, label: str, nearest: str | None) -> Report:
    event = json.loads(row["latest"])
    return {
        "group": row["id"],
        "label": label,
        "nearest": nearest,
        "heard": max(row["heard_count"] - row["later_pieces"], 1),
        "signals": row["heard_count"],
        "kept": row["kept"],
        **figures_of(event),
        "source": event["source"],
        "last_heard": iso_time(row["last_heard_s"]),
        "newest_signal": row["newest"],
    }


def _usefulness(group: Report) -> float:
    strength = min(max(group["snr_db"], 1), _AMPLE_SNR_DB)
    return math.log2(1 + group["signals"]) * min(group["kept"], _ENOUGH_KEPT) * strength


def group_members(database: Database, group: int) -> list[Report]:
    with database.reading() as db:
        return [{"id": row["id"]} | json.loads(row["event"]) for row in pool.members(db, group)]


def _label_now(database: Database, group: int) -> str:
    with database.reading() as db:
        pool.members(db, group)  # It refuses a group that does not exist.
        rows = [row for row in pool.groups(db) if row["id"] == group]
    latest = latest_specimens(database, rows)
    return load_or_revise(database).verdicts(latest.embeddings, latest.outlines)[0][0]


def correct_class(db: Connection, edit: examples.Edit, old_name: str, name: str, chosen: Specimens) -> str:
    """Move the examples that would go on claiming these signals for the old class, and say what happened."""
    rows = examples.examples_of(db, old_name)
    moved = []
    if len(rows) <= _MOST_CORRECTED:
        moved = list(compress(rows, chosen.are_inseparable_from(_examined(db, rows))))
    # What one recipe rendered moves as a whole, or not at all.
    rendered = [row for row in rows if "recipe" in json.loads(row["about"])]
    real = [row for row in moved if row not in rendered]
    are_most_moved = len(moved) - len(real) > len(rendered) / 2
    moved = real + rendered if are_most_moved else real
    for row in moved:
        edit.set_name(row, name)
    said = f", and moved {counted(len(moved), 'example')} like them from {old_name}" if moved else ""
    if left := len(rows) - len(moved):
        said += f"; {old_name} keeps {counted(left, 'example')}, so merge the two if they are one thing"
    return said


def name_group(
    database: Database,
    group: int,
    name: str,
    leave_out: Collection[int] = (),
    *,
    unit: bool = False,
    distinct: bool = False,
    at_once: bool = False,
) -> Report:
    """A recognised group that is given another name corrects the old class, unless it is `distinct` or a `unit`."""
    name, old_name = class_name(name), _label_now(database, group)
    with database.writing() as db, examples.editing(db, f"named group {group} {name}", at_once) as edit:
        members = pool.members(db, group)
        if strangers := set(leave_out) - {row["id"] for row in members}:
            raise InputError(
                f"signal {min(strangers)} is not in group {group}; `llmaug-edge groups {group}` lists them"
            )
        if not (chosen := [row for row in members if row["id"] not in leave_out]):
            raise InputError(f"that leaves no signal of group {group} to name")
        is_correction = old_name not in (UNKNOWN, name) and not (unit or distinct)
        correction = correct_class(db, edit, old_name, name, _examined(db, chosen)) if is_correction else ""
        for row in chosen:
            event, cutout = json.loads(row["event"]), load_cutout(db, row["digest"])
            about = figures_of(event) if cutout.rate_hz else {}
            edit.add(examples.Example(name, cutout, event["source"], event["sample_start"], unit, about))
        done = f"added {counted(len(chosen), 'example')} of {name}{correction}"
        if strays := [row for row in members if row["id"] in leave_out]:
            new_group = pool.split_off(edit.action, group, strays)
            left = _examined(db, strays)
            pool.set_embeddings(db, new_group, left.embeddings, left.outline, encoder_id())
            done += f"; the {len(strays)} left out went to group {new_group}"
    return {"done": done}


def dismiss_group(database: Database, group: int) -> Report:
    """Unknown signals of its kind are no longer reported or kept. A taught class is never affected."""
    if (label := _label_now(database, group)) != UNKNOWN:
        raise SiteError(f"group {group} is recognised as {label}; to hear no more of it, forget that class first")
    with database.writing() as db, journal.acting(db, f"ignored group {group}") as action:
        members = pool.members(db, group)
        if all(each["group"] != group for each in dismissals.dismissed_groups(db)):
            about = figures_of(json.loads(members[0]["event"]))
            dismissals.dismiss(action, group, [row["digest"] for row in members], about)
    return {"done": f"ignoring unknown signals like those of group {group}"}


def readmit_group(database: Database, group: int) -> Report:
    with database.amending() as db, journal.acting(db, f"stopped ignoring group {group}") as action:
        dismissals.readmit(action, group)
    return {"done": f"no longer ignoring group {group}"}
