"""`describe`, and a site's own kinds, as a user meets them."""

import csv
import json

import numpy as np
import pytest

from llmaug_edge import Site
from llmaug_edge.recipes.files import load_kinds, parse_recipes
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.synth.transmitter import Transmitter
from tests.support import RATE_HZ, band, hiss, of_type, place, refusal, run, run_json, save

MODEM = {"family": "fsk", "symbol_rate_hz": 7200, "levels": 4, "deviation_hz": 3000, "pulse_shape": "rrc"}


def recording(path, recipe, seed=0, seconds=0.5):
    rng = np.random.default_rng(seed)
    iq = Transmitter.of(recipe, rng).transmit(RATE_HZ, seconds, rng)
    return save(path, place(hiss(seconds + 0.3, seed=seed), iq, 0.15, 40e3, 12))


@pytest.fixture
def dmr(tmp_path):
    return recording(tmp_path / "call_250k.cf32", next(each for each in load_kinds() if each.name == "dmr"))


def test_it_gives_the_measurements_the_evidence_and_the_near_misses(dmr, tmp_path):
    text = " ".join(run("describe", dmr, "--site", tmp_path).stdout.split())
    for part in ("kind dmr (DMR", "evidence its sync word", "symbol rate 4.8 kBd", "p25: its sync word was not found"):
        assert part in text
    (report,) = Site(tmp_path).describe(dmr)
    assert run_json("describe", dmr, "--site", tmp_path) == [report]
    (row,) = csv.DictReader(run("describe", dmr, "--site", tmp_path, "--format", "csv").stdout.splitlines())
    assert json.loads(row["measurements"]) == report["measurements"]


def test_the_longest_heading_stands_apart_from_its_value(tmp_path):
    (recipe,) = parse_recipes("{family: psk, symbol_rate_hz: 9000, levels: 2, pulse_shape: rrc}")
    path = recording(tmp_path / "modem_250k.cf32", recipe)
    assert "constellation order 2" in run("describe", path, "--site", tmp_path).stdout


def test_replay_shows_the_kind_and_annotates_it_once(dmr, tmp_path):
    for _ in range(2):
        assert "kind dmr  4.8 kBd" in run("replay", dmr, "--site", tmp_path, "--annotate", tmp_path / "out").stdout
    (annotation,) = json.loads((tmp_path / "out/call_250k.sigmf-meta").read_text())["annotations"]
    assert annotation["llmaug:kind"] == "dmr"
    assert "kind dmr" in annotation["core:comment"]


@pytest.mark.parametrize("is_packet", [False, True])
def test_a_printed_recipe_is_a_kind_that_names_other_captures(tmp_path, dmr, is_packet):
    paths = [tmp_path / f"captures/{seed}_250k.cf32" for seed in range(2)]
    for seed, path in enumerate(paths):
        save(path, band(["thermometer"], seed).iq) if is_packet else recording(path, Recipe().updated(MODEM), seed)
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds/mine.yaml").write_text(run("describe", paths[0], "--recipe", "--site", tmp_path).stdout)
    # Enough files that workers are started.
    events = run_json("replay", *[paths[1]] * 40, dmr, "--jobs", 2, "--site", tmp_path)
    kinds = [event["kind"] for event in of_type(events, "signal")]
    assert set(kinds[:-1]) == {"mine"}
    assert kinds[-1] == "dmr"


def test_a_long_transmission_is_described_once(tmp_path):
    path = recording(tmp_path / "long_250k.cf32", Recipe().updated(MODEM), seconds=3.5)
    assert len(list(Site(tmp_path).describe(path))) > 1
    assert run("describe", path, "--site", tmp_path).stdout.count("long_250k") == 1


def test_mistakes_are_named(tmp_path, dmr):
    (tmp_path / "config.yaml").touch()
    empty = save(tmp_path / "empty_250k.cf32", hiss(0.5))
    assert "no signal was found" in refusal("describe", empty, "--recipe", "--site", tmp_path)
    assert (
        "kind" in run("describe", dmr, save(tmp_path / "no-rate.cf32", hiss(0.1)), "--site", tmp_path, status=1).stdout
    )
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds/mine.yaml").write_text("symbol_rate: 4800")
    for command in ("describe", "replay"):
        line = refusal(command, dmr, "--site", tmp_path)
        assert "mine.yaml" in line
        assert "symbol_rate_hz" in line
