import pytest

from llmaug_edge import LlmaugError
from tests.site.probes import counts, execute, labels
from tests.support import KNOWN, band, save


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
