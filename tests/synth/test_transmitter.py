import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from llmaug_edge.core.dsp import power, runs
from llmaug_edge.core.errors import InputError
from llmaug_edge.recipes.files import format_recipes, load_kinds, parse_recipes
from llmaug_edge.recipes.recipe import KEYS, Recipe
from llmaug_edge.recipes.symbols import sync_symbols
from llmaug_edge.synth.recordings import record
from llmaug_edge.synth.transmitter import Transmitter

KINDS = {f"{recipe.name} {recipe.form}".strip(): recipe for recipe in load_kinds()}


def sent(recipe, rate_hz, duration_s, seed=0):
    rng = np.random.default_rng(seed)
    return Transmitter.of(recipe, rng).transmit(rate_hz, duration_s, rng)


def test_the_catalogue_is_whole_and_can_be_written_back():
    assert len({recipe.name for recipe in KINDS.values()}) >= 35
    assert all(recipe.title and recipe.source and recipe.family and recipe.freq_hz for recipe in KINDS.values())
    assert all(parse_recipes(format_recipes([recipe])) == [recipe] for recipe in KINDS.values())


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_keeps_to_its_width(name):
    rng = np.random.default_rng(0)
    transmitter = Transmitter.of(KINDS[name], rng)
    rate_hz = 5 * transmitter.width_hz
    iq = transmitter.transmit(rate_hz, 40_000 / rate_hz, rng)
    spectrum, hertz = power(np.fft.fft(iq)), np.fft.fftfreq(len(iq), 1 / rate_hz)
    assert iq.dtype == np.complex64 and 0.5 < power(iq).max() < 300
    assert spectrum[np.abs(hertz) < 0.6 * transmitter.width_hz].sum() > 0.9 * spectrum.sum()


def test_a_dmr_handset_fills_every_other_slot_with_sync_in_the_middle():
    handset, sps = KINDS["dmr handset"], 10
    iq = sent(handset, 4800 * sps, 0.3)
    starts, stops = runs(np.abs(iq) > 0.5)
    assert set(np.diff(starts)) == {2880} and set(stops - starts) == {1320}
    hertz = np.angle(iq[1:] * iq[:-1].conj())[54 * sps + sps // 2 :: sps][:24] * 4800 * sps / (2 * np.pi)
    assert any(np.array_equal(hertz > 0, sync_symbols(handset, word, 4) > 1) for word in handset.sync)
    assert np.abs(hertz).mean() == pytest.approx(1944, rel=0.15)


def test_tetra_steps_its_phase_by_its_training_sequence():
    base = KINDS["tetra base"]
    symbols = sent(base, 18e3 * 9, 0.02)[4::9]
    levels = np.rint((np.angle(symbols[1:] * symbols[:-1].conj()) / (np.pi / 4) + 3) / 2)
    assert any(np.array_equal(levels[121:132], sync_symbols(base, word, 4)[:11]) for word in base.sync)


@pytest.mark.parametrize(("name", "spacing_hz"), [("dab mode I", 1e3), ("lte", 15e3), ("drm B", 46.875)])
def test_ofdm_repeats_its_prefix_at_any_rate(name, spacing_hz):
    iq = sent(KINDS[name], 1777 * spacing_hz, 40 / spacing_hz)
    likeness = [abs(np.vdot(iq[:-lag], iq[lag:])) for lag in range(1700, 1850)]
    assert 1700 + np.argmax(likeness) == 1777


def test_a_light_load_leaves_most_of_the_band_idle():
    def idle_share(load):
        iq = sent(KINDS["lte"].updated({"load": load, "subcarriers": 300}), 7.68e6, 0.02)
        cells = power(np.fft.fft(iq.reshape(-1, 512) * np.hanning(512)))[:, 40:140]
        return np.mean(cells < 0.01 * cells.mean())

    assert idle_share(0.05) > 0.3 > 0.1 > idle_share(1)


def test_stereo_has_its_pilot_and_speech_its_pauses():
    iq = sent(KINDS["fm-broadcast stereo"], 400e3, 0.1)
    assert 1600 + power(np.fft.rfft(np.angle(iq[1:] * iq[:-1].conj()), 40_000))[1600:].argmax() == 1900
    loudness = power(sent(KINDS["ssb"], 8e3, 10)).reshape(-1, 800).mean(axis=1)
    assert np.quantile(loudness, 0.9) > 30 * np.quantile(loudness, 0.05)


def test_what_is_unsaid_varies_and_what_is_said_does_not():
    (said,) = parse_recipes("{short_us: 500, long_us: 1000, bits: 24}")
    units = [Transmitter.of(said, np.random.default_rng(seed)).recipe for seed in range(20)]
    assert {(unit.family, unit.short_us, unit.bits) for unit in units} == {(("ook",), said.short_us, said.bits)}
    assert {unit.line_code for unit in units} == {("pwm",), ("ppm",)} and len({unit.repeats for unit in units}) > 3


def test_a_recording_has_the_snr_and_the_place_that_it_says():
    rng = np.random.default_rng(1)
    transmitter = Transmitter.of(KINDS["meteor-lrpt"], rng)
    heard = record(transmitter, rng, 1e6, snr_db=10, max_samples=50_000)
    signal, noise = heard.iq[heard.sample_start : heard.sample_stop], heard.iq[: heard.sample_start]
    assert (signal.var() / noise.var() - 1) * 1e6 / transmitter.width_hz == pytest.approx(10, rel=0.7)  # It may fade.
    spectrum = power(np.fft.fft(signal[: 64 * 700].reshape(-1, 64))).mean(axis=0)
    assert abs(np.fft.fftfreq(64, 1e-6)[spectrum.argmax()] - heard.offset_hz) < transmitter.width_hz / 2


def test_too_many_samples_are_refused():
    with pytest.raises(InputError, match="over 16,777,216 samples"):
        sent(KINDS["dvb-t 8K"], 48e3, 60)


def values_for(name):
    key = KEYS[name]
    if key.holds in ("words", "bits"):
        return st.sampled_from(key.words or ["0b1", "0x2dd4"])
    middle = (max(key.low, 0.3) * key.high) ** 0.5
    return st.sampled_from([key.low, key.high, round(middle) if key.holds == "counts" else middle])


@settings(max_examples=100, deadline=None)
@given(st.data(), st.lists(st.sampled_from([name for name, key in KEYS.items() if key.holds != "text"]), max_size=4))
def test_any_recipe_that_is_accepted_renders(data, names):
    try:
        recipe = Recipe().updated({name: data.draw(values_for(name), label=name) for name in names})
    except InputError:
        assume(False)
    rng = np.random.default_rng(data.draw(st.integers(0, 50)))
    iq = record(Transmitter.of(recipe, rng), rng, max_samples=2000).iq
    assert np.isfinite(iq).all() and len(iq) < 20_000
