"""Ways to see what a site holds and what it says."""

import gzip
import sqlite3
from contextlib import closing

from llmaug_edge import Site
from tests.support import KNOWN, RATE_HZ, ROOT, band


def counts(site):
    return {each["name"]: each["examples"] for each in site.status()["classes"]}


def labels(site, names=KNOWN):
    return [signal.label for signal in site.classify(band(names, seed=77).iq, RATE_HZ)]


def execute(site, statement):
    with closing(sqlite3.connect(site.database.path)) as db, db:
        return db.execute(statement).fetchall()


def released_site(folder, site_format=1):
    """Format 1 is what 0.2.0 stored."""
    fixture = ROOT / f"tests/fixtures/site-format-{site_format}.db.gz"
    (folder / "site.db").write_bytes(gzip.decompress(fixture.read_bytes()))
    return Site(folder)
