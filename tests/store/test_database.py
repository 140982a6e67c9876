import pytest

from llmaug_edge import LlmaugError
from llmaug_edge.demo.simulation import Simulation
from llmaug_edge.synth.band import Conditions
from tests.site.probes import counts, execute, labels, released_site
from tests.support import band, save, snapshot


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


def test_a_site_of_format_1_opens_whole(tmp_path):
    site = released_site(tmp_path)
    status = site.status()
    assert counts(site) == {"rain gauge": 2, "tyre sensor": 2}
    assert (status["model"], status["pool_signals"], len(status["ignored"])) == (1, 1, 1)
    assert labels(site, ["tyre sensor", "doorbell"]) == ["tyre sensor", "unknown"]
    assert site.groups()[0]["kept"] == 1
    assert site.undo()["done"] == "undid: forgot 1 examples"


def test_captures_that_an_earlier_release_was_taught_still_count_once(tmp_path):
    # The first two are the fixture's own, and the third is new.
    Simulation(site := released_site(tmp_path), 0).teach(["rain gauge"], 3, Conditions())
    assert counts(site) == {"rain gauge": 3, "tyre sensor": 2}
