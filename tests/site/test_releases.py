import tarfile

import pytest

from llmaug_edge import Site
from tests.site.probes import labels
from tests.support import ROOT


@pytest.fixture(params=sorted(ROOT.glob("tests/fixtures/release-*")), ids=lambda path: path.name)
def release(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def classes(site):
    return {each["name"]: (each["examples"], each["unit"]) for each in site.status()["classes"]}


def test_its_site_opens_whole(release):
    site = Site(release / "site")
    assert classes(site) == {"gate": (24, False), "rain gauge": (2, True), "tyre sensor": (2, False)}
    assert [(each["label"], each["transmissions"]) for each in site.survey()["emitters"]] == [("tyre sensor", 3)]
    assert len(list(site.transmissions())) == 3
    assert labels(site, ["tyre sensor"]) == ["tyre sensor"]
    site.undo()
    assert len(site.examples("tyre sensor")) == 3


def test_its_export_imports_whole(release):
    site = Site(release / "other", augmenter="gaussian")
    site.import_classes(release / "export.sigmf")
    site.retrain()
    assert classes(site) == classes(Site(release / "site"))
    assert labels(site, ["tyre sensor"]) == ["tyre sensor"]
