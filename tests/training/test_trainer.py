import os

from llmaug_edge import Site
from llmaug_edge.stream.adapter import Adapter
from llmaug_edge.stream.model import load_or_revise
from tests.site.probes import execute, labels
from tests.support import KNOWN, captures, wait_until


def test_a_seed_gives_the_same_model_with_or_without_the_cache(taught):
    def coefficients(seed):
        taught.retrain(seed=seed)
        return load_or_revise(taught.database).classifier.ridge.coefficients.tolist()

    cached = coefficients(5)
    execute(taught, "DELETE FROM cached_rows")
    assert coefficients(5) == cached != coefficients(6)


def test_a_site_from_another_encoder_is_embedded_again_once(taught, caplog):
    caplog.set_level("INFO")
    execute(taught, "UPDATE models SET record = json_set(record, '$.encoder', 'old')")
    execute(taught, "UPDATE cached_rows SET key = key || 'old', rows = zeroblob(length(rows))")
    assert labels(Site(taught.folder)) == labels(Site(taught.folder)) == list(KNOWN)
    assert caplog.text.count("another encoder") == 1
    assert taught.retrain()["examples"] == 15
    assert execute(taught, "SELECT COUNT(*) FROM cached_rows WHERE key LIKE '%old'") == [(0,)]
    assert (taught.rollback()["model"], labels(taught)) == (1, list(KNOWN))


def test_a_background_retrain_that_crashes_says_why(taught, tmp_path, monkeypatch, caplog):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['numpy'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    taught.label(captures(tmp_path / "more", ["rain gauge"], 1), by_folder=True)
    with Adapter(taught.database, taught.settings).running():
        wait_until(lambda: "retraining failed" in caplog.text)
    assert "numpy" in caplog.text
