import numpy as np

from llmaug_edge import Signal, Site
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.core.samples import Cutout
from llmaug_edge.store import pool
from tests.site.probes import execute
from tests.support import hiss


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
