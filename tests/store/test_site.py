import gzip
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import sigmf

from llmaug_edge import LlmaugError, Signal, Site
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.core.samples import Cutout
from llmaug_edge.demo.simulation import Simulation
from llmaug_edge.store import pool
from llmaug_edge.stream.model import active_model
from llmaug_edge.synth.band import Conditions
from tests.support import KNOWN, RATE_HZ, ROOT, band, captures, hiss, save, snapshot


def counts(site):
    return {each["name"]: each["examples"] for each in site.status()["classes"]}


def labels(site, names=KNOWN):
    return [signal.label for signal in site.classify(band(names, seed=77).iq, RATE_HZ)]


def execute(site, statement):
    with closing(sqlite3.connect(site.database.path)) as db, db:
        return db.execute(statement).fetchall()


def test_the_same_example_counts_once_under_its_last_name(taught, tmp_path):
    path = save(tmp_path / "x_250k.cf32", band(["rain gauge"]).iq)
    outcomes = [taught.label(path, name) for name in ("雨", "雨", "rain")]
    assert [(each["added"], each["already_there"], each["relabelled"]) for each in outcomes] == [
        (1, 0, 0),
        (0, 1, 0),
        (0, 0, 1),
    ]
    assert counts(taught) == dict.fromkeys(KNOWN, 5) | {"rain": 1}


def test_each_edit_can_be_undone(taught):
    states = [counts(taught)]
    taught.forget(examples=[taught.examples("doorbell")[0]["id"]])
    states.append(counts(taught))
    taught.rename("doorbell", "x'); DROP TABLE examples;--")
    states.append(counts(taught))
    taught.rename("thermometer", "power meter")
    states.append(counts(taught))
    taught.forget("power meter")
    assert counts(taught) == {"x'); DROP TABLE examples;--": 4}
    assert states[-1]["power meter"] == 10
    for state in reversed(states):
        taught.undo()
        assert counts(taught) == state
    assert not taught.status()["needs_retrain"]
    for state in states[1:]:
        taught.redo()
        assert counts(taught) == state


def test_forgotten_samples_are_deleted_once_undo_cannot_reach_them(taught):
    taught.forget("doorbell")
    for number in range(50):
        taught.rename("thermometer" if number == 0 else f"t{number - 1}", f"t{number}")
    assert execute(taught, "SELECT COUNT(*) FROM cutouts") == [(10,)]


def test_rollback_to_any_kept_model(taught):
    taught.forget("doorbell")
    assert taught.retrain()["model"] == 2
    assert labels(taught)[0] == "unknown"
    assert taught.rollback()["model"] == 1
    assert labels(taught) == list(KNOWN)
    assert taught.rollback(2)["model"] == 2
    with pytest.raises(LlmaugError, match="kept ones are 1, 2"):
        taught.rollback(9)


def test_a_seed_gives_the_same_model_with_or_without_the_cache(taught):
    def coefficients(seed):
        taught.retrain(seed=seed)
        return active_model(taught.database).classifier.ridge.coefficients.tolist()

    cached = coefficients(5)
    execute(taught, "DELETE FROM cached_rows")
    assert coefficients(5) == cached != coefficients(6)


def test_a_newer_format_is_refused_untouched(taught, tmp_path):
    execute(taught, "PRAGMA user_version = 99")
    before, path = snapshot(taught.folder), save(tmp_path / "x_250k.cf32", band(["doorbell"]).iq)
    for action in (
        taught.status,
        taught.retrain,
        taught.undo,
        lambda: taught.label(path, "a"),
        lambda: list(taught.replay(path)),
    ):
        with pytest.raises(LlmaugError, match="upgrade"):
            action()
    assert snapshot(taught.folder) == before


def test_a_damaged_database_is_named(taught):
    taught.database.path.write_bytes(b"not a database" * 100)
    with pytest.raises(LlmaugError, match="restore it"):
        taught.status()


def test_a_site_from_another_encoder_is_embedded_again_once(taught, caplog):
    caplog.set_level("INFO")
    execute(taught, "UPDATE models SET record = json_set(record, '$.encoder', 'old')")
    execute(taught, "UPDATE cached_rows SET key = key || 'old', rows = zeroblob(length(rows))")
    assert labels(Site(taught.folder)) == labels(Site(taught.folder)) == list(KNOWN)
    assert caplog.text.count("another encoder") == 1
    assert taught.retrain()["examples"] == 15
    assert execute(taught, "SELECT COUNT(*) FROM cached_rows WHERE key LIKE '%old'") == [(0,)]
    assert (taught.rollback()["model"], labels(taught)) == (1, list(KNOWN))


def test_a_site_of_format_1_opens_whole(tmp_path):
    (tmp_path / "site.db").write_bytes(gzip.decompress((ROOT / "tests/fixtures/site-format-1.db.gz").read_bytes()))
    site = Site(tmp_path)
    status = site.status()
    assert counts(site) == {"rain gauge": 2, "tyre sensor": 2}
    assert (status["model"], status["pool_signals"], len(status["ignored"])) == (1, 1, 1)
    assert labels(site, ["tyre sensor", "doorbell"]) == ["tyre sensor", "unknown"]
    assert site.groups()[0]["kept"] == 1
    assert site.undo()["done"] == "undid: forgot 1 examples"


def test_a_released_export_imports_whole(tmp_path):
    site = Site(tmp_path, augmenter="gaussian")
    site.import_classes(ROOT / "tests/fixtures/export-format-1.sigmf.gz")
    site.retrain()
    assert counts(site) == {"rain gauge": 2, "tyre sensor": 2}
    assert labels(site, ["tyre sensor", "rain gauge"]) == ["tyre sensor", "rain gauge"]


def test_captures_that_an_earlier_release_was_taught_still_count_once(tmp_path):
    (tmp_path / "site.db").write_bytes(gzip.decompress((ROOT / "tests/fixtures/site-format-1.db.gz").read_bytes()))
    # The first two are the fixture's own, and the third is new.
    Simulation(site := Site(tmp_path), 0).teach(["rain gauge"], 3, Conditions())
    assert counts(site) == {"rain gauge": 3, "tyre sensor": 2}


def test_the_pool_keeps_variety_within_its_cap_and_never_evicts_an_example(tmp_path):
    site, kinds = Site(tmp_path), unit_rows(np.random.default_rng(0).normal(size=(12, 496))).astype("f4")

    def collect(kind, seeds):
        signals = [
            Signal("s", n, 1, 0, 1, 9, 0, False, "unknown", cutout=Cutout(hiss(1000, 1, n), 1e5), embedding=kinds[kind])
            for n in seeds
        ]
        with site.database.writing() as db:
            pool.collect(db, signals, "encoder", max_bytes=20 * 8000)

    collect(0, range(3))
    site.name_group(site.groups()[0]["group"], "kept")
    for kind in range(1, 11):
        collect(kind, [100 + kind])
        collect(11, range(1000 * kind, 1000 * kind + 50))
    groups = site.groups()
    assert (len(groups), groups[0]["heard"]) == (11, 500)
    assert execute(site, "SELECT COUNT(*) FROM pool_signals") == [(20,)]
    assert site.retrain(augmenter="none")["examples"] == 3


@pytest.mark.parametrize("name", ["classes", "classes.sigmf"])
def test_export_and_import(taught, tmp_path, name):
    taught.rename("doorbell", "../door/bell")
    taught.export_classes(tmp_path / name)
    other = Site(tmp_path / "other")
    assert other.import_classes(tmp_path / name)["added"] == 15
    before = snapshot(other.folder)
    assert other.import_classes(tmp_path / name)["added"] == 0
    assert snapshot(other.folder) == before
    other.retrain(augmenter="none")
    assert labels(other) == ["../door/bell", *KNOWN[1:]]
    with pytest.raises(LlmaugError, match="exists"):
        taught.export_classes(tmp_path / name)
    for meta in tmp_path.glob("classes/*.sigmf-meta"):
        sigmf.fromfile(meta).validate()


def test_a_name_clash_is_reported_before_anything_is_imported(taught, tmp_path):
    other = Site(tmp_path / "other")
    other.label(captures(tmp_path / "more", ["rain gauge"], 1), "doorbell")
    taught.export_classes(tmp_path / "out")
    with pytest.raises(LlmaugError, match="'doorbell' is already"):
        other.import_classes(tmp_path / "out")
    assert counts(other) == {"doorbell": 1}
    assert other.import_classes(tmp_path / "out", merge=True)["clashes"]
    assert counts(other)["doorbell"] == 6
