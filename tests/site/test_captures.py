import numpy as np

from llmaug_edge import Site
from tests.support import KNOWN, captures, hiss, save


def test_workers_teach_and_score_as_one_process_does(tmp_path):
    folder = captures(tmp_path / "captures", KNOWN, 9)
    (empty := folder / KNOWN[0] / "empty_250k.cf32").touch()
    save(folder / KNOWN[1] / "silent_250k.cf32", hiss(0.3))
    save(spoilt := folder / KNOWN[2] / "spoilt_250k.cf32", np.concatenate([hiss(0.5), np.full(100_000, 1e20)]))
    alone, shared = (Site(tmp_path / name, augmenter="none") for name in ("alone", "shared"))
    report = alone.label(folder, by_folder=True)
    assert (report["added"], report["without_signal"], set(report["failed"])) == (27, 1, {str(empty), str(spoilt)})
    assert shared.label(folder, by_folder=True, jobs=2) == report
    alone.retrain()
    assert alone.evaluate(folder, by_folder=True, jobs=2) == alone.evaluate(folder, by_folder=True)
