import pytest
import sigmf

from llmaug_edge import LlmaugError, Site
from tests.site.probes import counts, labels
from tests.support import KNOWN, ROOT, captures, snapshot


def test_a_released_export_imports_whole(tmp_path):
    site = Site(tmp_path, augmenter="gaussian")
    site.import_classes(ROOT / "tests/fixtures/export-format-1.sigmf.gz")
    site.retrain()
    assert counts(site) == {"rain gauge": 2, "tyre sensor": 2}
    assert labels(site, ["tyre sensor", "rain gauge"]) == ["tyre sensor", "rain gauge"]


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
