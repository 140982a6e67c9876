"""Correct a site's classes, and walk its history. Each change is one action, and takes effect at once."""

import json
from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import Any

from llmaug_edge.core.errors import InputError, SiteError
from llmaug_edge.core.events import iso_time
from llmaug_edge.core.names import class_name
from llmaug_edge.core.wording import counted
from llmaug_edge.site.figures import FIGURES
from llmaug_edge.store import examples, journal, models, notices
from llmaug_edge.store.database import Database

type Report = dict[str, Any]


def list_examples(database: Database, name: str) -> list[Report]:
    with database.reading() as db:
        rows = examples.examples_of(db, name := class_name(name))
        strays = models.fitted_classes(db, models.in_force(db)).get(name, {}).get("strays", ())
    return [
        {
            "id": row["id"],
            "source": row["source"],
            "sample_start": row["sample_start"],
            "added": iso_time(row["added_s"]),
            "stray": row["digest"] in strays,
            "rendered": "recipe" in about,
        }
        | {key: about.get(key) for key in (*FIGURES, "recipe")}
        for row, about in ((row, json.loads(row["about"])) for row in rows)
    ]


def reassign(database: Database, name: str | None, numbers: Collection[int], new_name: str | None) -> Report:
    """Move a class, or numbered examples, to `new_name`; None forgets them. An existing name merges."""
    if (name is None) == (not numbers):
        raise InputError("name either one class, or examples by --example NUMBER")
    name, new_name = (None if each is None else class_name(each) for each in (name, new_name))
    with database.amending() as db:
        rows = examples.examples_of(db, name) if name else [examples.example_numbered(db, n) for n in set(numbers)]
        if name and name == new_name:
            return {"done": f"{name} has that name already"}
        is_merge, subject = new_name in examples.class_counts(db), counted(len(rows), "example")
        if new_name is None:
            description = f"forgot {name} and its {subject}" if name else f"forgot {subject}"
        elif name:
            description = f"merged {name} into {new_name}" if is_merge else f"renamed {name} to {new_name}"
        else:
            description = f"moved {subject} to {new_name}"
        with examples.editing(db, description) as edit:
            for row in rows:
                edit.set_name(row, new_name)
            for row in examples.set_aside(db, name) if name else ():
                edit.mark(row, aside_from=new_name)
            if name and new_name and not is_merge:
                models.rename_class(edit.action, name, new_name)
    return {"done": description}


def confirm(database: Database, numbers: Collection[int]) -> Report:
    description = f"confirmed {counted(len(set(numbers)), 'example')}"
    with database.amending() as db, examples.editing(db, description) as edit:
        for number in set(numbers):
            edit.mark(examples.example_numbered(db, number), confirmed=True)
    return {"done": description}


def _rollback_target(db: Connection, version: int | None) -> int:
    records, active = models.model_records(db), models.active_version(db)
    if version is None:
        # The LLM's model and the one that it followed are one step.
        followed = {record.get("follows") for record in records.values()}
        earlier = (v for v in records.keys() - followed if v < (active or 0) and "refused" not in records[v])
        version = max(earlier, default=None)
    if version is None or version not in records:
        kept = f"the kept ones are {', '.join(map(str, records))}" if records else "run `llmaug-edge retrain` first"
        raise SiteError(f"there is no {'earlier model' if version is None else f'model {version}'}; {kept}")
    return version


def rollback(database: Database, version: int | None) -> Report:
    """To `version`, or else to the newest earlier model that was not refused.

    The examples go back to the classes that they had in it. Those in use that it lacks are set aside.
    """
    with database.amending() as db:
        version, force = _rollback_target(db, version), models.in_force(db)
        wanted, aside, moved = models.trained_roster(db, version), [], 0
        with journal.acting(db, f"rolled back to model {version}") as action:
            models.roll_back(action, version)
            edit, rows = examples.Edit(action, at_once=True), examples.every_example(db)
            for row in rows:
                if name := wanted.names.get(digest := row["digest"]):
                    moved += name != row["class_name"]
                    edit.set_name(row, name)
                    edit.mark(row, unit=digest in wanted.units, confirmed=digest in wanted.confirmed)
                elif digest in force.roster.names:
                    aside.append(row["class_name"])
                    edit.mark(row, class_name=None, aside_from=row["class_name"])
        lost = len(set(wanted.names) - {row["digest"] for row in rows})
    parts = [
        f"model {version} is active"
        + (f" in place of model {force.version}" if force.version not in (None, version) else ""),
        moved and f"{counted(moved, 'example')} went back to the class that it knew",
        aside and f"set aside {counted(len(aside), 'example')} of {_listed(aside)}, which `restore` brings back",
        lost and f"it does without {counted(lost, 'example')}, forgotten too long ago",
    ]
    return {"model": version, "set_aside": len(aside), "done": "; ".join(str(part) for part in parts if part)}


def _listed(names: Iterable[str], most: int = 5) -> str:
    distinct = sorted(set(names))
    return ", ".join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")


def restore(database: Database, name: str | None, discard: bool) -> Report:
    """Give back to their classes, or else forget, the examples that rollbacks set aside."""
    with database.amending() as db:
        if not (rows := examples.set_aside(db, name and class_name(name))):
            raise SiteError(
                f"nothing{f' of {name!r}' if name else ''} is set aside; `llmaug-edge status` shows what is"
            )
        subject = f"{counted(len(rows), 'example')} of {_listed(row['aside_from'] for row in rows)}"
        description = f"discarded {subject}" if discard else f"restored {subject}"
        with examples.editing(db, description, at_once=True) as edit:
            for row in rows:
                edit.set_name(row, None if discard else row["aside_from"])
    return {"done": description}


def dismiss_notices(database: Database, numbers: Collection[int]) -> Report:
    with database.amending() as db, journal.acting(db, f"dismissed {counted(len(numbers), 'notice')}") as action:
        notices.dismiss(action, numbers)
    return {"done": action.description}


def undo(database: Database, expected: int | None = None) -> Report:
    with database.amending() as db:
        return {"done": f"undid: {journal.reverse(db, 'undo', expected)}"}


def redo(database: Database, expected: int | None = None) -> Report:
    with database.amending() as db:
        return {"done": f"redid: {journal.reverse(db, 'redo', expected)}"}
