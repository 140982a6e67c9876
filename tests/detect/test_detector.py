import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmaug_edge.core.samples import Tuning
from llmaug_edge.detect.channel import Channel, tune
from llmaug_edge.detect.detector import Detector, detect
from llmaug_edge.detect.windows import Windower
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.synth import channel
from llmaug_edge.synth.band import TALKERS
from llmaug_edge.synth.packets import Protocol
from llmaug_edge.synth.waveforms import KINDS, Waveform
from tests.detect.scenes import found, middles_khz, packet, wave
from tests.support import RATE_HZ, band, hiss, place


@pytest.mark.parametrize("rate_hz", [48e3, 250e3, 2e6, 10e6])
def test_a_burst_is_placed_and_measured(rate_hz):
    (d,) = found(
        place(hiss(0.5, rate_hz), wave("qpsk", rate_hz / 10, 0.1, rate_hz), 0.2, rate_hz / 5, 10, rate_hz), rate_hz
    )
    assert (d.sample_start / rate_hz, d.sample_count / rate_hz) == pytest.approx((0.2, 0.1), abs=0.006)
    assert (d.lower_hz / rate_hz, d.upper_hz / rate_hz) == pytest.approx((0.135, 0.265), abs=0.012)
    in_band_db = 10 + 10 * np.log10(rate_hz / (d.upper_hz - d.lower_hz))
    assert (d.snr_db, d.power_dbfs) == pytest.approx((in_band_db, -30), abs=1)
    assert not d.clipped


@settings(max_examples=8)
@given(st.lists(st.integers(1, 200_000), min_size=1, max_size=6))
def test_block_size_changes_nothing(sizes):
    iq = band(TALKERS).iq
    detector, cut = Detector(Tuning(RATE_HZ)), []
    for block in np.split(iq, np.cumsum(sizes)):
        cut += detector.feed(block)
    whole, cut = detect(iq, Tuning(RATE_HZ)), cut + detector.finish()
    assert len(whole) == len(TALKERS)
    for one, other in zip(whole, cut, strict=True):
        assert (one.sample_start, one.sample_count, one.lower_hz, one.snr_db) == (
            other.sample_start,
            other.sample_count,
            other.lower_hz,
            other.snr_db,
        )
        np.testing.assert_array_equal(one.cutout.iq, other.cutout.iq)


@pytest.mark.parametrize("step_db", [-30, -6, 6, 30])
def test_a_gain_step_is_no_signal_and_hides_none(step_db):
    iq = place(hiss(2), wave("qpsk", 20e3, 0.05), 1.1, 40e3, 0) + 0.02
    iq[round(0.9013 * RATE_HZ) :] *= 10 ** (step_db / 20)
    assert middles_khz(found(iq)) == [40]


@pytest.mark.parametrize(
    "iq",
    [
        np.zeros(300_000),
        np.full(300_000, 0.3 + 0.1j),
        hiss(2) + 0.5,
        channel.receiver_response(hiss(2), tilt_db=8),
        hiss(0.001),
        np.append(np.zeros(99_999), hiss(1)),
    ],
    ids=["zeros", "dc", "noise and dc", "shaped noise", "under a frame", "zeros then noise"],
)
def test_nothing_is_found_in(iq):
    assert found(iq) == []


@pytest.mark.parametrize("offset_hz", [0, 300, 50e3])
def test_on_off_pulses_are_one_signal_even_at_the_centre(offset_hz):
    (d,) = found(place(hiss(0.6) + 0.05, packet("doorbell"), 0.1, offset_hz, 15))
    assert d.sample_count == pytest.approx(len(packet("doorbell")), abs=800)


@pytest.mark.parametrize(("unit_s", "spacing_hz"), [(50e-6, 30e3), (100e-6, 120e3), (2e-3, 60e3), (800e-6, 10e3)])
@pytest.mark.parametrize("snr_db", [5, 30])
def test_both_tones_of_fsk_are_one_signal(unit_s, spacing_hz, snr_db):
    sent = Protocol("nrz", unit_s, 200, tone_spacing_hz=spacing_hz).render(RATE_HZ, np.random.default_rng(0))
    (d,) = found(place(hiss(0.8), sent, 0.15, 15e3, snr_db))
    assert d.lower_hz < 15e3 - spacing_hz / 2
    assert d.upper_hz > 15e3 + spacing_hz / 2


@pytest.mark.parametrize(
    "kinds", [("qpsk", "qpsk"), ("gfsk", "gfsk"), ("tone", "tone"), ("tone", "ofdm"), ("ook", "ook")]
)
@pytest.mark.parametrize("weaker_db", [0, 18])
def test_neighbours_that_start_and_stop_together_stay_apart(kinds, weaker_db):
    iq = place(hiss(0.6), wave(kinds[0], 8e3, 0.2), 0.2, 20e3, 20)
    assert middles_khz(found(place(iq, wave(kinds[1], 8e3, 0.2, seed=5), 0.2, 60e3, 20 - weaker_db))) == pytest.approx(
        [20, 60], abs=2
    )


def test_a_channel_leaves_its_neighbour_out():
    iq = place(place(hiss(0.6), wave("tone", 1, 0.2), 0.2, 20e3, 15), wave("tone", 1, 0.3), 0.15, 35e3, 15)
    level = np.abs(found(iq)[0].cutout.iq)[200:-200]
    assert level.std() < 0.1 * level.mean()


@pytest.mark.parametrize("name", ["doorbell", "power meter"])
def test_an_overloaded_receiver_gives_one_signal(name):
    rng = np.random.default_rng(0)
    iq = channel.digitise(channel.iq_imbalance(place(hiss(0.6), packet(name), 0.2, 41e3, 50), rng, -25))
    (d,) = found(iq)
    assert d.clipped
    assert d.lower_hz < 41e3 < d.upper_hz


@pytest.mark.parametrize(("kind", "width_hz"), [("tone", 1), ("fm", 12e3), ("ofdm", 70e3), ("2fsk", 30e3)])
def test_an_endless_signal_comes_in_pieces_from_its_first_sample(kind, width_hz):
    pieces = sorted(found(place(hiss(5), wave(kind, width_hz, 5), 0, -30e3, 12)), key=lambda d: d.sample_start)
    assert 4 <= len(pieces) <= 6
    stops = [0] + [d.sample_start + d.sample_count for d in pieces]
    np.testing.assert_allclose([d.sample_start for d in pieces] + [5 * RATE_HZ], stops, atol=600)


def test_bursts_beside_an_endless_signal_come_whole():
    iq = place(hiss(6), wave("fm", 12e3, 6), 0, -30e3, 25)
    for start_s in np.arange(0.1, 5.5, 0.37):
        place(iq, packet("doorbell"), start_s, 10e3, 20)
    bursts = [d.sample_count for d in found(iq) if d.lower_hz > 0]
    assert bursts == pytest.approx([len(packet("doorbell"))] * 15, abs=900)


def test_a_burst_that_fills_the_band_is_no_gain_step():
    (d,) = found(place(hiss(0.5), wave("noise", 1, 0.01), 0.2, 0, 20))
    assert d.upper_hz - d.lower_hz > 0.9 * RATE_HZ


def test_a_hundred_narrow_signals_at_once():
    iq, offsets_hz = hiss(0.4, 4e6), np.arange(-50, 50) * 32e3 + 16e3
    for seed, offset_hz in enumerate(offsets_hz):
        place(iq, wave("qpsk", 8e3, 0.1, 4e6, seed), 0.1 + seed / 2000, offset_hz, -8, 4e6)
    assert middles_khz(found(iq, 4e6)) == pytest.approx(offsets_hz / 1e3, abs=4)


def test_windows_tile_the_stream():
    windower = Windower(Tuning(RATE_HZ), 7, 0.01)
    windows = windower.feed(hiss(0.027)) + windower.finish()
    assert [(w.sample_start, w.sample_count) for w in windows] == [(7, 2500), (2507, 2500), (5007, 1750)]


@pytest.mark.parametrize("decimation", [1, 4, 32])
def test_tuning_passes_the_channel_and_stops_the_rest(decimation):
    share, time = 0.5 / decimation, np.arange(2**14)
    inside, outside = (np.exp(2j * np.pi * (0.125 + part * share) * time).astype("c8") for part in (0.1, 0.99))
    kept = tune(np.split(inside, 4), [Channel(offset, share, decimation, 0, 2**14) for offset in (-0.3, 0.125)])[1][
        20:-20
    ]
    np.testing.assert_allclose(kept[1:] / kept[:-1], np.exp(2j * np.pi * 0.05), atol=5e-3)
    assert np.abs(kept).mean() == pytest.approx(1, abs=0.03)
    assert np.abs(tune([outside], [Channel(0.125, share, decimation, 0, 2**14)])[0][20:-20]).max() < 0.01


@settings(max_examples=max(settings().max_examples // 20, 25))
@given(st.integers(0, 2**32))
def test_any_band_gives_sound_detections(seed):
    rng = np.random.default_rng(seed)
    rate_hz, count = channel.log_uniform(rng, 2e3, 30e6), int(channel.log_uniform(rng, 100, 1e6))
    iq = channel.noise(rng, count, rng.choice([0, 1e-4, 1e-4]))
    for kind in rng.choice(list(KINDS), rng.integers(6)):
        length = int(channel.log_uniform(rng, 20, 2 * count))
        sent = Waveform(kind, channel.log_uniform(rng, 0.003, 0.5), rng.random(), rng.random()).render(1, length, rng)
        place(iq, sent, rng.integers(count - 1) * (rng.random() < 0.8), rng.uniform(-0.5, 0.5), rng.uniform(-10, 60), 1)
    iq[rng.integers(count) :] *= rng.choice([1, 1, 0, 0.03, 30])
    for d in found(channel.digitise(iq) if rng.random() < 0.3 else iq, rate_hz):
        assert 0 <= d.sample_start < d.sample_start + d.sample_count <= count
        assert -rate_hz / 2 <= d.lower_hz < d.upper_hz <= rate_hz / 2
        assert np.isfinite([d.snr_db, d.power_dbfs]).all()
        assert np.isfinite(encode([d.cutout]).embeddings).all()
