"""The survey's own database. It lies beside the site's, so that neither ever waits for the other."""

from llmaug_edge.store.database import Database
from llmaug_edge.store.migrations import Step

# `axis` is 0 where frequencies are absolute. For input with no centre it is the sample rate, and they are offsets.
# `added_day` is this machine's date, by which rows age: an old recording's rows are as new as any.
_FIRST_TABLES = """
CREATE TABLE emitters (
    id INTEGER PRIMARY KEY,
    first_s REAL NOT NULL,
    last_s REAL NOT NULL,
    added_day INTEGER NOT NULL,
    transmissions INTEGER NOT NULL,
    profile TEXT NOT NULL,
    encoder TEXT NOT NULL,
    centre BLOB NOT NULL
);
CREATE TABLE merged (id INTEGER PRIMARY KEY, emitter INTEGER NOT NULL);
CREATE TABLE numbering (id INTEGER PRIMARY KEY, next_number INTEGER NOT NULL);
INSERT INTO numbering VALUES (1, 1);
CREATE TABLE specimens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    emitter INTEGER NOT NULL,
    event TEXT NOT NULL,
    encoder TEXT NOT NULL,
    outline TEXT NOT NULL,
    embedding BLOB NOT NULL
);
CREATE INDEX specimens_by_emitter ON specimens (emitter);
CREATE TABLE specimen_cutouts (
    id INTEGER PRIMARY KEY,
    rate_hz REAL,
    passband REAL NOT NULL,
    noise_power REAL NOT NULL,
    iq BLOB NOT NULL
);
CREATE TABLE hours (
    emitter INTEGER NOT NULL,
    hour INTEGER NOT NULL,
    transmissions INTEGER NOT NULL,
    airtime_s REAL NOT NULL,
    added_day INTEGER NOT NULL,
    PRIMARY KEY (hour, emitter)
) WITHOUT ROWID;
CREATE TABLE listening (
    visit INTEGER PRIMARY KEY,
    axis REAL NOT NULL,
    lower_hz REAL NOT NULL,
    upper_hz REAL NOT NULL,
    first_s REAL NOT NULL,
    last_s REAL NOT NULL,
    seconds REAL NOT NULL,
    added_day INTEGER NOT NULL
);
CREATE TABLE sources (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    start_s REAL NOT NULL,
    duration_s REAL NOT NULL,
    airtime_s REAL NOT NULL,
    emitter INTEGER,
    lower_hz INTEGER NOT NULL,
    upper_hz INTEGER NOT NULL,
    snr_tenth_db INTEGER NOT NULL,
    power_tenth_dbfs INTEGER NOT NULL,
    kind TEXT,
    code TEXT,
    source INTEGER NOT NULL,
    sample_start INTEGER NOT NULL,
    added_day INTEGER NOT NULL
);
CREATE INDEX log_by_start ON log (start_s);
CREATE INDEX long_in_log ON log (start_s) WHERE duration_s > 60;
CREATE TABLE recordings (
    head TEXT NOT NULL,
    digest TEXT NOT NULL,
    sample_count INTEGER NOT NULL,
    origin_s REAL NOT NULL,
    counted_stop INTEGER NOT NULL,
    added_day INTEGER NOT NULL,
    PRIMARY KEY (head, digest)
) WITHOUT ROWID
"""
# The index `long_in_log` holds the transmissions that last longer than this.
LONG_S = 60
HOUR_S, DAY_S = 3600, 86_400


class SurveyDatabase(Database):
    file_name = "survey.db"

    def steps(self) -> list[Step]:
        return [_FIRST_TABLES]
