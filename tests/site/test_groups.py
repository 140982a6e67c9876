"""Naming, correcting, splitting and ignoring what the pool holds."""

import pytest

from llmaug_edge import LlmaugError, Site
from llmaug_edge.site.groups import name_group
from tests.site.probes import counts
from tests.support import KNOWN, RATE_HZ, band, captures, save


def hear(site, tmp_path, names, seed=1):
    """The labels, and the number ignored."""
    *signals, summary = site.replay(save(tmp_path / "x_433.92M_250k.cf32", band(names, seed).iq), collect=True)
    return [each.label for each in signals], summary.signals_ignored


def test_naming_a_recognised_group_anew_moves_only_the_examples_like_it(taught, tmp_path):
    taught.rename("thermometer", "doorbell")
    hear(taught, tmp_path, ["thermometer"] * 6)
    group = taught.groups()[-1]
    assert "moved 5 examples" in taught.name_group(group["group"], "garden")["done"]
    assert counts(taught) == {"doorbell": 5, "garden": 11, "power meter": 5}
    assert [s.label for s in taught.classify(band(KNOWN, 9).iq, RATE_HZ)] == ["doorbell", "garden", "power meter"]
    taught.undo()
    assert (counts(taught)["doorbell"], taught.groups()[-1]) == (10, group)
    taught.name_group(group["group"], "next door", distinct=True)
    assert counts(taught) == {"doorbell": 10, "next door": 6, "power meter": 5}


def test_strays_stay_in_the_pool_as_a_group_of_their_own(tmp_path):
    hear(site := Site(tmp_path / "site"), tmp_path, ["rain gauge"] * 6)
    (group,) = site.groups()
    strays = [member["id"] for member in site.group(group["group"])[:2]]
    site.name_group(group["group"], "one", leave_out=strays)
    for _ in range(2):
        (rest,) = site.groups()
        assert [member["id"] for member in site.group(rest["group"])] == strays
        site.undo()
        assert [each["kept"] for each in site.groups()] == [6]
        site.redo()
    site.name_group(rest["group"], "two")
    assert counts(site) == {"one": 4, "two": 2}


def test_a_group_taught_at_once_needs_no_model(tmp_path):
    hear(site := Site(tmp_path / "site"), tmp_path, ["rain gauge"] * 4)
    name_group(site.database, site.groups()[0]["group"], "rain", at_once=True)
    assert hear(site, tmp_path, ["rain gauge", "doorbell"], 2)[0] == ["rain", "unknown"]
    assert (site.status()["model"], site.status()["needs_retrain"]) == (None, True)


def test_an_ignored_kind_stays_away_and_hides_nothing_else(taught, tmp_path):
    hear(taught, tmp_path, ["rain gauge"] * 3)
    (group,) = taught.groups()
    taught.ignore_group(group["group"])
    everything = [*KNOWN, "tyre sensor", *["rain gauge"] * 5]
    assert hear(taught, tmp_path, everything, 2) == ([*KNOWN, "unknown"], 5)
    assert sorted(each["label"] for each in taught.groups()) == sorted([*KNOWN, "unknown"])
    with pytest.raises(LlmaugError, match="recognised as"):
        taught.ignore_group(taught.groups()[-1]["group"])
    taught.undo()
    assert (counts(taught), hear(taught, tmp_path, everything, 3)[1]) == (dict.fromkeys(KNOWN, 5), 0)
    taught.redo()
    taught.label(captures(tmp_path / "more", ["rain gauge"]), by_folder=True)
    taught.retrain()
    assert hear(taught, tmp_path, ["rain gauge"], 4) == (["rain gauge"], 0)


def test_a_card_shows_the_latest_signal_even_when_its_group_is_full(tmp_path):
    site = Site(tmp_path / "site")
    for seed, centre in enumerate(("433M", "868M")):
        list(site.replay(save(tmp_path / f"x_{centre}_250k.cf32", band(["doorbell"] * 17, seed).iq), collect=True))
    assert (round(site.groups()[0]["freq_hz"] / 1e6), site.groups()[0]["source"][-14:]) == (868, "868M_250k.cf32")


def test_a_range_says_what_it_hides_and_a_forgotten_unit_is_caught(taught, tmp_path):
    hear(taught, tmp_path, KNOWN)
    assert taught.ignore(433.84e6, 433.86e6)["hides"] == ["doorbell"]
    for edges in ((433.84, 433.86), (433.84, 433.86e6), (433.84e6, 433.86), (88, 108)):
        with pytest.raises(LlmaugError, match=r"like [\d.]+M"):
            taught.ignore(*edges)
    for edges in ((-5e3, 5e3), (1e3, 3e3), (0, 30e6)):
        taught.ignore(*edges)
    assert len(taught.status()["ignored"]) == 4
