import os
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from llmaug_edge import LlmaugError, Site
from llmaug_edge.store import database, migrations
from tests.site.probes import execute, released_site
from tests.support import RATE_HZ, ROOT, band, snapshot

# A step that fails if it is taken twice, and one that counts how often it was.
MORE_STEPS = ["CREATE TABLE takes (n)", "INSERT INTO takes VALUES (1)"]


@pytest.fixture
def released(tmp_path):
    return released_site(tmp_path)


@pytest.fixture
def more_steps(monkeypatch):
    monkeypatch.setattr(migrations, "STEPS", migrations.STEPS + MORE_STEPS)


def test_a_migrated_site_has_the_schema_of_a_new_one(released, tmp_path):
    new = Site(tmp_path / "new")
    new.ignore(1e6, 2e6)
    assert released.status()["examples"] == 4
    for statement in ("SELECT sql FROM sqlite_master ORDER BY name", "PRAGMA user_version"):
        assert execute(released, statement) == execute(new, statement)


@pytest.mark.parametrize("fixture", sorted(ROOT.glob("tests/fixtures/site-format-*")), ids=lambda path: path.name)
def test_a_site_of_every_stored_format_opens_whole(fixture, tmp_path):
    site = released_site(tmp_path, fixture.name.removeprefix("site-format-").removesuffix(".db.gz"))
    assert [len(site.examples(name)) for name in ("rain gauge", "tyre sensor")] == [2, 2]
    signals = site.classify(band(["tyre sensor"], 7).iq, rate_hz=RATE_HZ)
    assert {signal.label for signal in signals} == {"tyre sensor"}


def test_many_at_once_take_each_step_once(released, more_steps):
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(lambda _: Site(released.folder).status()["examples"], range(8))) == {4}
    assert execute(released, "SELECT * FROM takes") == [(1,)]


def test_a_step_that_is_killed_leaves_the_format_before_it(released, more_steps):
    script = f"""
import os, sys
from llmaug_edge import Site
from llmaug_edge.store import migrations

def die(db):
    db.execute("PRAGMA cache_size = 1")  # So that the changes reach the file.
    db.execute("DELETE FROM examples")
    db.execute("UPDATE cutouts SET iq = zeroblob(length(iq))")
    os.kill(os.getpid(), {signal.SIGKILL})

migrations.STEPS += [{MORE_STEPS[0]!r}, die]
Site(sys.argv[1]).status()
"""
    samples = execute(released, "SELECT iq FROM cutouts")
    assert subprocess.run([sys.executable, "-c", script, released.folder]).returncode == -signal.SIGKILL
    assert (released.folder / "site.db-journal").exists()
    assert execute(released, "PRAGMA user_version") == [(migrations.latest_format() - 1,)]
    assert released.status()["examples"] == 4
    assert execute(released, "SELECT iq FROM cutouts") == samples


def test_an_older_process_stops_writing_once_the_site_has_moved_on(released, monkeypatch):
    released.status()
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", migrations.STEPS + MORE_STEPS)
        Site(released.folder).status()
    before = snapshot(released.folder)
    with pytest.raises(LlmaugError, match="upgrade llmaug-edge"):
        released.ignore(1e6, 2e6)
    assert snapshot(released.folder) == before


def test_an_old_site_that_cannot_be_written_is_read_through_one_copy(released, more_steps, monkeypatch):
    connect, opened = sqlite3.connect, set()

    def read_only(path, *arguments, **options):
        opened.add(path)
        mode = "ro" if path == released.database.path else "rwc"
        return connect(f"file:{path}?mode={mode}", *arguments, uri=True, **options)

    monkeypatch.setattr(database.sqlite3, "connect", read_only)
    before = snapshot(released.folder)
    assert [released.status()["examples"] for _ in range(3)] == [4] * 3
    assert (len(opened), snapshot(released.folder)) == (2, before)
    with pytest.raises(LlmaugError, match="writable"):
        released.ignore(1e6, 2e6)
    os.utime(released.database.path)
    assert (released.status()["examples"], len(opened)) == (4, 3)


def test_an_old_sqlite_is_named(released, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(LlmaugError, match=r"needs 3\.35 or later"):
        released.status()
