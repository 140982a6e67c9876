"""`listen --adapt` follows the site's history, and never works against it."""

import time

from tests.stream.flowgraph import listening, publishing
from tests.support import band, captures, wait_until


def test_an_undo_and_a_rollback_last(taught, tmp_path):
    with (
        publishing(band(["rain gauge"] * 10, 4).iq, speed=1) as address,
        listening(address, taught, "--rate", "250k", "--adapt", "--augmenter", "gaussian") as listener,
    ):

        def hears(label, model):
            first = len(listener.signals)
            wait_until(lambda: (label, model) in [(s["label"], s["model"]) for s in listener.signals[first:]], 90)

        taught.label(captures(tmp_path / "gauge", ["rain gauge"], 3), "rain")
        hears("rain", 2)
        taught.undo()
        hears("unknown", 2)
        taught.redo()
        hears("rain", 2)
        taught.rollback()
        hears("unknown", 1)
        taught.label(captures(tmp_path / "tyre", ["tyre sensor"], 3), "tyre")
        hears("unknown", 3)
        time.sleep(1.5)
        listener.finish()
    assert sum("retraining" in line for line in listener.log) == 2
    assert taught.status()["set_aside"] == [{"name": "rain", "examples": 3}]
