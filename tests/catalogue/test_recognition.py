"""The catalogue's own kinds, a user's, ties, and real recordings."""

import json

import numpy as np
import pytest

from llmaug_edge import ReadOptions, Site
from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import Findings
from llmaug_edge.catalogue.recognition import recognise
from llmaug_edge.core.events import Signal
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.recipes.files import load_kinds, parse_recipes
from llmaug_edge.synth.transmitter import Transmitter
from tests.catalogue.standards import heard
from tests.support import shared

WITH_WORDS = [form.recipe for form in catalogue_with().shipped.with_words if form.family != "am"]
BEACON = "family: fsk\nsymbol_rate_hz: 9600\nlevels: 2\ndeviation_hz: 4k\npreamble_symbols: 32\nburst_s: 50 ms\n"
SPEECH = Findings(Measurements("am", 6e3, carrier="am", content="speech"))


def rendered(recipe, **options):
    rng = np.random.default_rng(0)
    unit = Transmitter.of(recipe, rng)
    iq = unit.transmit(rate_hz := 4 * unit.width_hz, min(8000 / unit.width_hz, 0.8), rng)
    return heard(iq, rate_hz, unit.width_hz, rng, 25, **options)


@pytest.mark.parametrize("recipe", WITH_WORDS, ids=lambda recipe: f"{recipe.name} {recipe.form}")
def test_each_kind_is_told_from_its_look_alikes_by_its_sync_word(recipe):
    assert rendered(recipe).kind == recipe.name


def test_data_on_an_am_carrier_is_named_by_its_sync_word(tmp_path):
    rng = np.random.default_rng(0)
    iq = Transmitter.of(next(each for each in load_kinds() if each.name == "acars"), rng).transmit(48e3, 0.1, rng)
    assert Site(tmp_path, window=0.1).classify(iq * np.exp(0.5j * np.arange(len(iq))), 48e3)[0].kind == "acars"


def test_an_own_kind_with_a_sync_word_needs_that_word():
    mine, other = (parse_recipes(f"{BEACON}sync: {word}", "beacon")[0] for word in ("0x2dd4", "0xd391"))
    assert rendered(mine, own_kinds=(mine,)).kind == "beacon"
    assert rendered(other, own_kinds=(mine,)).kind is None


def test_an_own_kind_replaces_the_shipped_one_of_its_name():
    dmr = next(recipe for recipe in load_kinds() if recipe.name == "dmr")
    signal = rendered(dmr, own_kinds=tuple(parse_recipes(BEACON, "dmr")))
    assert signal.kind is None
    np.testing.assert_array_equal(signal.embedding, rendered(dmr).embedding)


@pytest.mark.parametrize(("freq_hz", "kind"), [(None, None), (125e6, "airband"), (1e6, "am-broadcast"), (2.4e9, None)])
def test_frequency_breaks_a_tie(freq_hz, kind):
    assert recognise(SPEECH, catalogue_with(), freq_hz=freq_hz).kind == kind


def test_frequency_neither_names_a_signal_nor_overrules_it():
    ble = Measurements("fsk", 1e6, 1e6, 2, 250e3)
    assert recognise(Findings(ble), catalogue_with(), freq_hz=433e6).kind == "ble"
    assert recognise(Findings(Measurements("fsk", 1e6)), catalogue_with(), freq_hz=2402e6).kind is None


def signals_of(path, site, **options):
    return [each for each in Site(site).replay(path, options=ReadOptions(**options)) if isinstance(each, Signal)]


def test_real_recordings_are_named(tmp_path):
    for truth in map(json.loads, shared("data/wild/truth.jsonl").read_text().splitlines()):
        signals = signals_of(shared("data/wild") / truth["file"], tmp_path, rate_hz=truth["rate_hz"])
        own = [each for each in signals if abs(each.middle_hz - truth["offsets_hz"][0]) < truth["width_hz"] / 2]
        strongest = max(own, key=lambda each: each.energy)
        assert strongest.kind == (truth["kind"] or {"meteor": "meteor-lrpt"}.get(truth["type"])), truth["file"]


def test_remotes_and_sensors_are_not_taken_for_other_kinds(tmp_path):
    signals = signals_of(shared("data/ism"), tmp_path)
    assert sum(each.kind not in (None, "ev1527") for each in signals) < 0.01 * len(signals)
