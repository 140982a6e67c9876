"""Signals other than remotes: each must come out once, with its own edges."""

import numpy as np
import pytest

from llmaug_edge.synth import channel
from tests.detect.scenes import (
    band_overlap,
    filtered,
    found,
    in_band_db,
    middles_khz,
    packet,
    plateau,
    squitter,
    standard,
    wave,
)
from tests.support import RATE_HZ, hiss, place


@pytest.mark.parametrize("rate_hz", [2.4e6, 8e6])
@pytest.mark.parametrize("start_s", [0.1, 0.10013, 0.10027])
def test_one_squitter_is_wide_and_short(rate_hz, start_s):
    (d,) = found(
        place(hiss(0.2, rate_hz), squitter(rate_hz, 0), start_s, 50e3, in_band_db(20, 2e6, rate_hz), rate_hz), rate_hz
    )
    assert band_overlap(d, 50e3, 2.4e6) > 0.5
    assert (d.sample_start / rate_hz, d.sample_count / rate_hz) == pytest.approx((start_s, 120e-6), abs=30e-6)


def test_like_bursts_are_a_train_and_another_transmitter_s_are_not():
    rate_hz, iq = 2.4e6, hiss(0.3, 2.4e6)
    for index, start_s in enumerate(0.1 + 0.002 * np.arange(20) + np.random.default_rng(0).uniform(0, 1e-3, 20)):
        place(iq, squitter(rate_hz, index), start_s, 0, 15 + 14 * (index % 2), rate_hz)
    weak, strong = sorted(found(iq, rate_hz), key=lambda d: d.snr_db)
    assert (weak.bursts, strong.bursts) == (pytest.approx(10, abs=1), 10)
    assert strong.snr_db - weak.snr_db == pytest.approx(14, abs=2)
    assert np.abs(weak.cutout.iq).max() < 0.5 * np.abs(strong.cutout.iq).max()


@pytest.mark.parametrize(("pulse_s", "period_s"), [(1e-6, 1e-3), (5e-6, 2.5e-3), (2e-6, 50e-6)])
def test_radar_pulses_are_one_train(pulse_s, period_s):
    rate_hz = 10e6
    pulses = (np.arange(round(0.03 * rate_hz)) % round(period_s * rate_hz) < pulse_s * rate_hz).astype(np.complex64)
    (d,) = found(place(hiss(0.12, rate_hz), pulses, 0.06, 1e6, 25, rate_hz), rate_hz)
    assert band_overlap(d, 1e6, 2 / pulse_s) > 0.25
    assert d.sample_count / rate_hz == pytest.approx(0.03, abs=2 * period_s + 1e-3)


def test_a_lone_spark_is_no_signal():
    iq = hiss(1)
    iq[[70_100, 190_333]] = 0.8
    assert found(iq) == []


def test_bursts_over_a_steady_carrier_are_another_signal():
    rate_hz = 10e6
    iq = place(hiss(0.15, rate_hz), wave("fm", 10e3, 0.15, rate_hz), 0, 1.3e6, 5, rate_hz)
    for index in range(5):
        place(iq, wave("ofdm", 6e6, 4e-4, rate_hz, index, shape=0.2), 0.06 + 0.004 * index, 0, 15, rate_hz)
    wide, narrow = found(iq, rate_hz)
    assert (band_overlap(wide, 0, 6e6) > 0.8, wide.bursts, middles_khz([narrow])) == (
        True,
        5,
        [pytest.approx(1300, abs=3)],
    )


@pytest.mark.parametrize("width_hz", [1.5e6, 1.9e6, 2e6])
@pytest.mark.parametrize("kind", ["ofdm", "qpsk"])
def test_a_steady_signal_may_fill_the_band(kind, width_hz):
    rate_hz = 2e6
    sent = wave(kind, width_hz / (1 if kind == "ofdm" else 1.2), 0.3, rate_hz)
    (d,) = found(place(hiss(0.3, rate_hz), sent, 0, 0, 15, rate_hz), rate_hz)
    assert band_overlap(d, 0, width_hz) > 0.8
    assert d.sample_count > 0.95 * len(sent)


def test_a_signal_wider_than_the_band_is_found_from_when_it_starts_until_it_stops():
    sent = filtered(wave("ofdm", 8e6, 0.3, 10e6, shape=1), -0.1, 0.1)[::5] * 2
    (d,) = found(place(hiss(0.8, 2e6), sent, 0.2, 0, 15, 2e6), 2e6)
    assert (d.sample_start / 2e6, d.sample_count / 2e6) == pytest.approx((0.2, 0.3), abs=0.01)
    assert band_overlap(d, 0, 2e6) > 0.9


@pytest.mark.parametrize(("low", "high"), [(-0.13, 0.13), (-0.03, 0.03), (-0.4, 0.4), (0.02, 0.3)])
@pytest.mark.parametrize("rate_hz", [48e3, 250e3, 2.4e6])
def test_a_channel_filter_s_noise_is_floor(low, high, rate_hz):
    seconds = 4e5 / rate_hz
    iq = hiss(seconds, rate_hz) + 0.3 * plateau(seconds, low, high, rate_hz)
    assert found(iq, rate_hz) == [] or (high - low) * rate_hz < 10e3
    middle_hz = (0.6 * high + 0.4 * low) * rate_hz
    place(iq, wave("gfsk", 0.01 * rate_hz, seconds / 4, rate_hz), 0.7 * seconds, middle_hz, 28, rate_hz)
    assert band_overlap(max(found(iq, rate_hz), key=lambda d: d.snr_db), middle_hz, 0.012 * rate_hz) > 0.4


@pytest.mark.parametrize("offset_hz", [0, 400e3])
@pytest.mark.parametrize("start_s", [0, 0.15])
def test_a_null_or_an_echo_s_notch_splits_nothing(offset_hz, start_s):
    rate_hz = 2.4e6
    sent = wave("ofdm", 800e3, 0.3, rate_hz)
    for heard in (
        sent - filtered(sent, -0.003, 0.003),
        sent - 0.97 * np.roll(sent, 4),
        sent + 0.95j * np.roll(sent, 9),
    ):
        (d,) = found(place(hiss(0.3, rate_hz), heard, start_s, offset_hz, 25, rate_hz), rate_hz)
        assert band_overlap(d, offset_hz, 800e3) > 0.85


@pytest.mark.parametrize(("rate_hz", "spacing_hz"), [(250e3, 12.5e3), (2.4e6, 12.5e3), (10e6, 25e3), (10e6, 12.5e3)])
@pytest.mark.parametrize("kinds", [("dmr", "p25", "dmr", "p25"), ("nbfm",) * 4], ids=["digital", "analogue"])
@pytest.mark.parametrize("levels_db", [(25, 25, 25, 25), (30, 20, 35, 22)], ids=["even", "uneven"])
def test_four_voice_channels_stay_apart(rate_hz, spacing_hz, kinds, levels_db):
    iq, offsets_hz = hiss(0.3, rate_hz), 50e3 + spacing_hz * np.arange(4)
    for seed, (kind, offset_hz, level_db) in enumerate(zip(kinds, offsets_hz, levels_db, strict=True)):
        sent = np.fft.fft(standard(kind, 0.3, 50e3, seed), 15_000)
        wide = np.fft.ifft(np.insert(sent, 7500, np.zeros(len(iq) - 15_000))) * len(iq) / 15_000
        place(iq, wide.astype(np.complex64), 0, offset_hz, in_band_db(level_db, 10e3, rate_hz), rate_hz)
    assert middles_khz(found(iq, rate_hz)) == pytest.approx(offsets_hz / 1e3, abs=2)


@pytest.mark.parametrize(("kind", "chip_hz", "spacing_hz"), [("gfsk", 1e6, 2e6), ("msk", 2e6, 5e6)])
@pytest.mark.parametrize(("seconds", "weaker_db"), [(400e-6, 0), (2e-3, 0), (2e-3, 10)])
def test_two_channels_at_once_stay_apart(kind, chip_hz, spacing_hz, seconds, weaker_db):
    rate_hz, iq = 10e6, hiss(0.1, 10e6)
    for seed, sign in enumerate((-1, 1)):
        place(
            iq, wave(kind, chip_hz, seconds, rate_hz, seed), 0.07, sign * spacing_hz / 2, 25 - weaker_db * seed, rate_hz
        )
    assert middles_khz(found(iq, rate_hz)) == pytest.approx([-spacing_hz / 2e3, spacing_hz / 2e3], abs=200)


@pytest.mark.parametrize("rate_hz", [250e3, 1e6, 2.4e6, 10e6])
@pytest.mark.parametrize("factor", [7, 9, 12])
def test_lora_is_found_under_the_noise(rate_hz, factor):
    sweeps = np.arange(round(0.12 * rate_hz)) / rate_hz * 125e3 / 2**factor
    shifts = np.random.default_rng(0).random(int(sweeps[-1]) + 1)[sweeps.astype(int)]
    sent = np.exp(2j * np.pi * np.cumsum(((sweeps + shifts) % 1 - 0.5) * 125e3 / rate_hz)).astype(np.complex64)
    (d,) = found(place(hiss(0.45, rate_hz), sent, 0.28, 20e3, in_band_db(-3, 125e3, rate_hz), rate_hz), rate_hz)
    assert band_overlap(d, 20e3, 125e3) > 0.7
    assert d.sample_count == pytest.approx(len(sent), rel=0.2)


def test_a_filter_s_noise_is_floor_under_a_strong_signal_too():
    iq = hiss(4, 12e3) + plateau(4, -0.27, 0.27, 12e3)
    reports = found(place(iq, wave("8psk", 2.2e3, 4, 12e3), 0, 1440, 60, 12e3), 12e3)
    assert [band_overlap(each, 1440, 2.2e3) > 0.7 for each in reports] == [True]


def test_a_burst_is_not_lost_in_a_faint_patch_that_holds_more_energy():
    iq = place(hiss(1.6), plateau(1, -0.27, -0.03) + plateau(1, 0.03, 0.27), 0.5, 0, 4)
    reports = found(place(iq, wave("qpsk", 3e3, 0.03), 0.9, 1e3, 1))
    (burst,) = (each for each in reports if band_overlap(each, 1e3, 3e3) > 0.4)
    assert burst.sample_count == pytest.approx(7500, rel=0.1)


def test_a_small_steady_signal_beside_a_strong_dc_spike():
    sent = wave("4fsk", 600, 4, 48e3, index=1)
    assert set(middles_khz(found(place(hiss(4, 48e3), sent, 0, 6e3, -9, 48e3) + 0.4, 48e3))) == {6}


@pytest.mark.parametrize("count", [1000, 65_537, 70_001, 131_200, 300_007])
@pytest.mark.parametrize("noise", [0, 1])
def test_dc_is_no_signal_whatever_the_length(count, noise):
    assert found(noise * hiss(count / RATE_HZ) + (0.3 - 0.2j)) == []


@pytest.mark.parametrize("bits", [12, 14, 16])
def test_clipping_is_seen_at_each_converter_s_full_scale(bits):
    iq = channel.digitise(place(hiss(0.6), packet("doorbell"), 0.2, 41e3, 50), bits) * 2.0 ** (bits - 16)
    (d,) = found(iq)
    assert d.clipped
    assert d.upper_hz - d.lower_hz < 20e3


@pytest.mark.parametrize("step_db", [-6, 6])
@pytest.mark.parametrize("share", [0.3, 0.6])
def test_a_gain_step_within_a_burst_is_taken_out_of_its_cutout(step_db, share):
    iq = place(hiss(0.8), wave("gfsk", 10e3, 0.15), 0.3, 30e3, 15)
    iq[round((0.3 + 0.15 * share) * RATE_HZ) :] *= 10 ** (step_db / 20)
    (d,) = found(iq)
    level = np.abs(d.cutout.iq)[200:-200]
    assert level[-1000:].mean() == pytest.approx(level[:1000].mean(), rel=0.1)


def test_morse_is_one_narrow_signal():
    keyed = np.array([int(c) for c in "1011100011101010100011101011101" * 2]).repeat(round(0.06 * 12e3))
    (d,) = found(place(hiss(5, 12e3), keyed.astype(np.complex64), 0.6, 1.5e3, 10, 12e3), 12e3)
    assert d.upper_hz - d.lower_hz < 150
