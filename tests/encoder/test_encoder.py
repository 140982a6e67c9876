import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.samples import Cutout, Tuning
from llmaug_edge.detect.detector import detect
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.encoder.version import WEIGHTS
from llmaug_edge.synth.band import TALKERS
from llmaug_edge.synth.waveforms import Waveform
from tests.support import hiss, place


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
