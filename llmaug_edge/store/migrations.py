"""The site's schema, as the ordered steps that make it. A new site takes them all, and an old one those that it lacks.

To change the schema, add a step at the end of `STEPS`; never edit one that a release has run. A step is SQL, or a
function of the connection where SQL will not do. It runs in one transaction, and its number is the site's format.
"""

from collections.abc import Callable
from sqlite3 import Connection

APPLICATION_ID = int.from_bytes(b"LLMA")

_FIRST_TABLES = """
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    class_name TEXT, -- NULL once forgotten, for as long as that can be undone
    source TEXT NOT NULL,
    sample_start INTEGER NOT NULL,
    added_s REAL NOT NULL
);
CREATE INDEX examples_by_class ON examples (class_name);
CREATE TABLE cutouts (
    digest TEXT PRIMARY KEY,
    rate_hz REAL,
    passband REAL NOT NULL,
    noise_power REAL NOT NULL,
    iq BLOB NOT NULL
);
CREATE TABLE cached_rows (key TEXT PRIMARY KEY, row_count INTEGER NOT NULL, rows BLOB NOT NULL);
CREATE TABLE models (
    version INTEGER PRIMARY KEY AUTOINCREMENT,
    active INTEGER NOT NULL,
    record TEXT NOT NULL,
    arrays BLOB NOT NULL
);
CREATE TABLE edits (id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL, earlier_names TEXT NOT NULL);
CREATE TABLE pool_groups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    encoder TEXT NOT NULL,
    centre BLOB NOT NULL,
    heard_count INTEGER NOT NULL,
    last_heard_s REAL NOT NULL
);
CREATE TABLE pool_signals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    group_id INTEGER NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    byte_count INTEGER NOT NULL,
    event TEXT NOT NULL
);
CREATE INDEX pool_signals_by_group ON pool_signals (group_id);
CREATE TABLE ignored (id INTEGER PRIMARY KEY AUTOINCREMENT, lower_hz REAL NOT NULL, upper_hz REAL NOT NULL);
CREATE TABLE activity (
    hour INTEGER NOT NULL,
    label TEXT NOT NULL, -- empty for the listening itself
    heard_count INTEGER NOT NULL,
    seconds REAL NOT NULL,
    hertz_seconds REAL NOT NULL,
    last_heard_s REAL NOT NULL,
    PRIMARY KEY (hour, label)
);
CREATE TABLE notices (id INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT NOT NULL);
"""

# One history for every action, examples that a rollback set aside, and figures that follow a class through a rename.
_ONE_HISTORY = """
CREATE TABLE actions (id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL, undone INTEGER NOT NULL);
CREATE TABLE changes (
    action_id INTEGER NOT NULL,
    table_name TEXT NOT NULL,
    column_name TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    value,
    PRIMARY KEY (action_id, table_name, column_name, row_id)
) WITHOUT ROWID;
CREATE INDEX changes_by_table ON changes (table_name, row_id);
INSERT INTO actions SELECT id, description, 0 FROM edits;
INSERT INTO changes SELECT edits.id, 'examples', 'class_name', key, value FROM edits, json_each(earlier_names);
DROP TABLE edits;

CREATE TABLE state (
    id INTEGER PRIMARY KEY,
    model INTEGER,
    rollback INTEGER NOT NULL, -- the action that rolled back last
    stamp INTEGER NOT NULL
);
INSERT INTO state SELECT 1, MAX(version), 0, 0 FROM models WHERE active;
ALTER TABLE models DROP COLUMN active;
ALTER TABLE models ADD COLUMN through INTEGER NOT NULL DEFAULT 0;
ALTER TABLE models ADD COLUMN names TEXT NOT NULL DEFAULT '[]';
UPDATE models SET names = (SELECT json_group_array(json_extract(value, '$.name')) FROM json_each(record, '$.classes'));
CREATE TABLE revisions (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, record TEXT NOT NULL, arrays BLOB NOT NULL);

ALTER TABLE examples ADD COLUMN added_by INTEGER NOT NULL DEFAULT 1;
ALTER TABLE examples ADD COLUMN aside_from TEXT;
ALTER TABLE examples ADD COLUMN unit INTEGER NOT NULL DEFAULT 0;
ALTER TABLE examples ADD COLUMN confirmed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE examples ADD COLUMN about TEXT NOT NULL DEFAULT '{}';

ALTER TABLE ignored ADD COLUMN active INTEGER NOT NULL DEFAULT 1;
CREATE TABLE dismissed (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    group_id INTEGER NOT NULL,
    about TEXT NOT NULL,
    active INTEGER NOT NULL
);
CREATE TABLE dismissed_signals (kind_id INTEGER NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (digest, kind_id));

ALTER TABLE pool_groups ADD COLUMN outline TEXT NOT NULL DEFAULT '';
ALTER TABLE pool_groups ADD COLUMN latest TEXT NOT NULL DEFAULT '{}';
ALTER TABLE pool_groups ADD COLUMN latest_embedding BLOB;
UPDATE pool_groups SET latest = event
    FROM (SELECT group_id, MAX(id), event FROM pool_signals GROUP BY group_id) WHERE group_id = pool_groups.id;

CREATE TEMP TABLE anchors AS SELECT class_name AS label, MIN(id) AS anchor FROM examples
    WHERE class_name NOT NULL GROUP BY 1 UNION VALUES ('', 0), ('unknown', -1);
INSERT INTO anchors SELECT value, MIN(row_id) FROM changes WHERE value NOT IN (SELECT label FROM anchors) GROUP BY 1;
ALTER TABLE activity RENAME TO old_activity;
CREATE TABLE activity (
    anchor INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    heard_count INTEGER NOT NULL,
    seconds REAL NOT NULL,
    hertz_seconds REAL NOT NULL,
    last_heard_s REAL NOT NULL,
    lower_hz REAL,
    upper_hz REAL
);
CREATE INDEX activity_by_anchor ON activity (anchor, hour);
INSERT INTO activity SELECT anchor, hour, heard_count, seconds, hertz_seconds, last_heard_s, NULL, NULL
    FROM old_activity JOIN anchors USING (label);
DROP TABLE old_activity;
ALTER TABLE notices ADD COLUMN anchor INTEGER;
ALTER TABLE notices ADD COLUMN ended INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notices ADD COLUMN dismissed INTEGER NOT NULL DEFAULT 0;
UPDATE notices SET ended = 1, anchor = (SELECT anchor FROM anchors WHERE label = json_extract(event, '$.label'));
DROP TABLE anchors;
"""

type Step = str | Callable[[Connection], None]
STEPS: list[Step] = [
    _FIRST_TABLES,
    _ONE_HISTORY,
    "ALTER TABLE pool_groups ADD COLUMN later_pieces INTEGER NOT NULL DEFAULT 0",
]


def latest_format() -> int:
    return len(STEPS)


def take_step(db: Connection, steps: list[Step], site_format: int) -> None:
    """From `site_format` to the next, inside the caller's transaction."""
    if callable(step := steps[site_format]):
        step(db)
    else:
        # One by one, because executescript would commit the open transaction.
        for statement in step.split(";"):
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {site_format + 1}")
