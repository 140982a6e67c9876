import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.samples import Cutout, Tuning
from llmaug_edge.detect.detector import detect
from llmaug_edge.encoder import version
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.encoder.kinds import KIND_REACH, add_kind, has_kind, without_kind
from llmaug_edge.encoder.version import GOLDEN, WEIGHTS
from llmaug_edge.learn.classifier import fit_classifier
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.recipes.files import load_kinds, parse_recipes
from llmaug_edge.synth.band import TALKERS
from llmaug_edge.synth.transmitter import Transmitter
from llmaug_edge.synth.waveforms import Waveform
from tests.support import hiss, place
from tools.golden import golden_embeddings


def heard(render, rate_hz=250e3, offset_hz=20e3, gain=1.0):
    snr_db = 20 - 10 * np.log10(rate_hz / 250e3)
    iq = place(hiss(0.5, rate_hz), render(rate_hz, np.random.default_rng(0)), 0.1, offset_hz, snr_db, rate_hz)
    return max(detect(iq * np.complex64(gain), Tuning(rate_hz)), key=lambda d: d.energy).cutout


def burst(kind, shape=0.5, index=0.6):
    return lambda rate_hz, rng: Waveform(kind, 25e3, shape, index).render(rate_hz, round(0.2 * rate_hz), rng)


@pytest.mark.parametrize("name", TALKERS)
def test_the_receiver_changes_little_and_the_device_much(name):
    render = TALKERS[name].protocol.render
    changes = [
        {},
        {"gain": 1e-3j},
        {"gain": 3e4},
        {"offset_hz": -61e3},
        {"rate_hz": 1.024e6},
        {"rate_hz": 2.4e6, "offset_hz": 7e5},
    ]
    same = encode([heard(render, **change) for change in changes]).embeddings
    others = encode([heard(talker.protocol.render) for other, talker in TALKERS.items() if other != name]).embeddings
    assert (same @ same[0]).min() > 0.88
    assert (same[:3] @ same[0]).min() > 0.999
    assert (others @ same[0]).max() < 0.7


@pytest.mark.parametrize(
    "kind", ["bpsk", "qpsk", "16qam", "4pam", "2fsk", "gfsk", "ook", "am", "fm", "ofdm", "lora", "tone"]
)
def test_built_in_families(kind):
    assert encode([heard(burst(kind, index=0.8))]).families == [Waveform(kind, 1).family]


def test_gain_and_phase_do_not_move_a_frame():
    frame = Waveform("qpsk", 1 / 8).render(1, 128, np.random.default_rng(0)) + hiss(128, 1)
    rows = encode([Cutout(frame * np.complex64(gain)) for gain in (1, 1e-9j, 3e8 * np.exp(0.7j))]).embeddings
    np.testing.assert_allclose(rows @ rows[0], 1, atol=1e-4)


def test_a_batch_gives_what_its_members_give_alone():
    cutouts = [
        heard(burst("qpsk")),
        Cutout(hiss(1024, 1)),
        heard(TALKERS["doorbell"].protocol.render),
        Cutout(hiss(50, 1)),
    ]
    alone = [encode([cutout]).embeddings[0] for cutout in cutouts]
    np.testing.assert_allclose(encode(cutouts).embeddings, alone, atol=1e-5)


@given(
    st.integers(1, 3000),
    st.sampled_from([None, 100.0, 1e6, 1e10]),
    st.sampled_from([0, 1e-12, 1, 1e9]),
    st.floats(0, 1),
    st.floats(0.01, 1),
    st.booleans(),
)
def test_any_cutout_gives_a_unit_embedding(count, rate_hz, level, share_on, passband, is_steady):
    iq = (
        (np.ones(count, np.complex64) if is_steady else hiss(count, 1))
        * (np.arange(count) < share_on * count)
        * np.float32(level)
    )
    assert np.linalg.norm(encode([Cutout(iq, rate_hz, passband, 1e-4 * level**2)]).embeddings) == pytest.approx(
        1, abs=1e-3
    )


def test_the_weights_are_small_and_hold_no_paths():
    weights = b"".join(path.read_bytes() for path in WEIGHTS.iterdir())
    assert len(weights) < 5e6
    assert b".py" not in weights


def test_the_views_still_give_the_golden_embeddings():
    """If a change is meant to move them, run `python -m tools.golden`. Sites then embed their examples again."""
    rows = golden_embeddings()
    assert has_kind(rows).any()
    assert np.einsum("ij,ij->i", rows, np.load(GOLDEN)).min() > 0.997


@pytest.mark.parametrize("name", ["frames.onnx", "signals.onnx", "golden.npy"])
def test_the_id_follows_each_shipped_file(name, tmp_path, monkeypatch):
    shipped = version.encoder_id()
    shutil.copytree(WEIGHTS, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(version, "WEIGHTS", tmp_path)
    monkeypatch.setattr(version, "GOLDEN", tmp_path / GOLDEN.name)
    assert version.encoder_id.__wrapped__() == shipped
    (tmp_path / name).write_bytes(b"other")
    assert version.encoder_id.__wrapped__() != shipped


@pytest.mark.parametrize("name", TALKERS)
@pytest.mark.parametrize("snr_db", [3, 9])
def test_a_slight_change_of_the_floor_moves_an_embedding_little(name, snr_db):
    clean = TALKERS[name].protocol.render(250e3, np.random.default_rng(0))
    found = detect(place(hiss(0.5), clean, 0.1, 20e3, snr_db), Tuning(250e3))
    cutout = max(found, key=lambda each: each.sample_count).cutout
    rows = encode([replace(cutout, noise_power=cutout.noise_power * 1.03**step) for step in range(-8, 9)]).embeddings
    assert np.einsum("ij,ij->i", rows[1:], rows[:-1]).min() > 0.95


def sent(recipe, rate_hz, seed, snr_db=22):
    rng = np.random.default_rng(seed)
    transmitter = Transmitter.of(recipe, rng)
    iq = transmitter.transmit(rate_hz, 60_000 / rate_hz, rng)
    snr_db += 10 * np.log10(transmitter.width_hz / rate_hz)
    found = detect(place(hiss(80_000, 1, seed), iq, 9000 / rate_hz, 0.1 * rate_hz, snr_db, rate_hz), Tuning(rate_hz))
    return max(found, key=lambda each: each.sample_count * (each.upper_hz - each.lower_hz)).cutout


def form(name, which=""):
    return next(recipe for recipe in load_kinds() if (recipe.name, recipe.form) == (name, which))


def taught_from_one_each(rows):
    return fit_classifier([Lesson(name, [row[None]], is_timed=True) for name, row in rows.items()]).classifier


def test_one_recording_teaches_a_kind_in_its_other_forms_but_not_its_look_alikes():
    dmr, p25 = encode([sent(form("dmr", "repeater"), 48e3, 0), sent(form("p25", "c4fm"), 48e3, 1)]).embeddings
    others = [form("dmr", "handset"), form("p25", "cqpsk"), form("ysf")]
    rows = encode([sent(recipe, 100e3, 2) for recipe in others]).embeddings
    assert taught_from_one_each({"dmr": dmr, "p25": p25}).predict(rows).labels == ["dmr", "p25", "unknown"]


def test_a_class_holds_whether_or_not_its_kind_is_recognised():
    rows = encode([sent(form("dmr", "repeater"), 48e3, seed) for seed in (0, 1)]).embeddings
    assert has_kind(rows).all()
    other = encode([sent(form("tetra", "base"), 100e3, 0)]).embeddings[0]
    for example, heard_later in ((rows[0], without_kind(rows[1:])), (without_kind(rows[0]), rows[1:])):
        assert taught_from_one_each({"mine": example, "other": other}).predict(heard_later).labels == ["mine"]


@pytest.mark.parametrize(
    "text",
    [
        "{family: fsk, levels: 2, symbol_rate_hz: 7000, deviation_hz: 3000}",
        "{family: psk, levels: 4, symbol_rate_hz: 3M}",
        "{family: ofdm, subcarrier_spacing_hz: 6000, subcarriers: 200}",
    ],
)
def test_one_recording_teaches_a_signal_that_is_in_no_catalogue(text):
    (recipe,) = parse_recipes(text)
    width_hz = Transmitter.of(recipe, np.random.default_rng(0)).width_hz
    takes = [sent(recipe, width_hz * ratio, seed, snr_db) for seed, ratio, snr_db in ((0, 3, 30), (1, 7.3, 15))]
    stranger = replace(takes[1], rate_hz=takes[1].rate_hz * 1.4)
    example, *later = encode([*takes, stranger]).embeddings
    assert taught_from_one_each({"mine": example}).predict(np.array(later)).labels == ["mine", "unknown"]


def test_no_two_shipped_kinds_are_within_reach_of_each_other():
    names = sorted({recipe.name for recipe in load_kinds()})
    rows = np.tile(np.eye(1, 496, dtype=np.float32), (len(names), 1))
    for row, name in zip(rows, names, strict=True):
        add_kind(row, name)
    assert (1 - rows @ rows.T + np.eye(len(names))).min() > 1.5 * KIND_REACH
