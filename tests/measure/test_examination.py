"""Blind measurements are right, or absent."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import investigate
from llmaug_edge.catalogue.recognition import recognise
from llmaug_edge.core.samples import Cutout
from llmaug_edge.measure.bare import is_bare
from llmaug_edge.measure.examination import Examination
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.synth import channel
from llmaug_edge.synth.transmitter import Transmitter

RATE_HZ = 100e3
# What is sent, and then what must be measured besides its own figures.
SIGNALS = [
    ({"family": "fsk", "symbol_rate_hz": 7200, "levels": 2, "deviation_hz": 2500, "gaussian_bt": 0.5}, {}),
    ({"family": "fsk", "symbol_rate_hz": 300, "levels": 2, "deviation_hz": 9000, "pulse_shape": "rect"}, {}),
    ({"family": "fsk", "symbol_rate_hz": 6000, "levels": 4, "deviation_hz": 3000, "pulse_shape": "rrc"}, {}),
    ({"family": "psk", "symbol_rate_hz": 9000, "levels": 2}, {"levels": None, "constellation_order": 2}),
    ({"family": "psk", "symbol_rate_hz": 9000, "levels": 4}, {"levels": None, "constellation_order": 4}),
    ({"family": "psk", "symbol_rate_hz": 9000, "levels": 8}, {"levels": None, "constellation_order": 8}),
    ({"family": "psk", "symbol_rate_hz": 9000, "levels": 4, "phase_code": "offset"}, {"levels": None}),
    ({"family": "qam", "symbol_rate_hz": 9000, "levels": 16}, {"family": None, "levels": None}),
    ({"family": "ook", "symbol_rate_hz": 2000, "line_code": "manchester"}, {"levels": 2}),
    ({"family": "ofdm", "subcarrier_spacing_hz": 250, "subcarriers": 100, "guard_share": 0.125}, {}),
    ({"family": "chirp", "bandwidth_hz": 30e3, "spreading_factor": 8}, {"chirp_bandwidth_hz": 30e3}),
    ({"family": "chirp", "bandwidth_hz": 30e3, "symbol_rate_hz": 80}, {"spreading_factor": None}),
    ({"family": "fsk", "symbol_rate_hz": 9600, "deviation_hz": 4000, "burst_s": 0.02, "period_s": 0.07}, {}),
    ({"family": "fm", "content": "speech", "deviation_hz": 3e3, "pilot_hz": 123}, {"deviation_hz": ...}),
    ({"family": "am", "content": "speech", "audio_hz": 3e3}, {}),
]


def measure(cutout):
    return Examination(cutout).measurements


def cutout_of(keys, seed=0, snr_db=20):
    rng = np.random.default_rng(seed)
    unit = Transmitter.of(Recipe().updated(keys), rng)
    iq = np.pad(unit.transmit(RATE_HZ, 1, rng), 300)
    noise_power = RATE_HZ / unit.width_hz / 10 ** (snr_db / 10)
    return Cutout(channel.shift(iq, 0.03) + channel.noise(rng, len(iq), noise_power), RATE_HZ, 1.0, noise_power)


@pytest.mark.parametrize(("keys", "others"), SIGNALS)
def test_each_figure_that_applies_is_measured(keys, others):
    found = measure(cutout_of(keys))
    for name, value in (keys | others).items():
        if hasattr(found, name) and name != "bandwidth_hz" and value is not ...:
            tolerance = 0.01 if name in ("symbol_rate_hz", "subcarrier_spacing_hz") else 0.1
            assert getattr(found, name) == (
                pytest.approx(value, rel=tolerance) if isinstance(value, int | float) else value
            )
    if "pilot_hz" in keys:
        assert found.tones_hz == pytest.approx([keys["pilot_hz"]], rel=0.005)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("keys", [{"family": "noise", "bandwidth_hz": "2k..60k"}, {"family": "tone"}])
def test_noise_and_bare_carriers_have_only_a_width(keys, seed):
    assert measure(cutout_of(keys, seed)).known().keys() <= {"bandwidth_hz", "burst_s"}


@pytest.mark.parametrize("snr_db", [-3, 2, 6])
@pytest.mark.parametrize("keys", [keys for keys, _ in SIGNALS[:7]])
def test_noise_takes_a_rate_away_but_does_not_change_it(keys, snr_db):
    assert measure(cutout_of(keys, 1, snr_db)).symbol_rate_hz in (None, pytest.approx(keys["symbol_rate_hz"], rel=0.02))


@given(
    count=st.sampled_from([1, 2, 31, 64, 100, 257, 700, 3000, 9000]),
    rate_hz=st.sampled_from([100.0, 8e3, 48e3, 400e3, 2.4e6, 8e6, 61.44e6]),
    passband=st.sampled_from([0.05, 0.4, 1.0]),
    noise_power=st.sampled_from([0, 1e-4, 10]),
    level=st.sampled_from([0, 1e-12, 1, 1e9]),
    shape=st.sampled_from(["noise", "carrier", "click", "square", "sweep", "half", "tones"]),
)
def test_any_cutout_is_examined_without_a_fault(count, rate_hz, passband, noise_power, level, shape):
    places, hiss = np.arange(count), channel.noise(np.random.default_rng(count), count)
    iq = {
        "noise": hiss,
        "carrier": np.ones(count),
        "click": places == count // 2,
        "square": places // 7 % 2,
        "sweep": np.exp(1j * (places % 300) ** 2 / 300),
        "half": hiss * (places > count // 2),
        "tones": np.exp(1j * np.cumsum(np.sign(hiss.real).repeat(5)[:count])),
    }[shape]
    cutout = Cutout((level * iq).astype(np.complex64), rate_hz, passband, noise_power * level**2)
    found = recognise(investigate(Examination(cutout), catalogue_with()), catalogue_with()).measurements
    assert all(0 < value < np.inf for value in found.known().values() if isinstance(value, float))


@pytest.mark.parametrize("seed", range(8))
def test_a_carrier_is_bare_only_without_sidebands(seed):
    assert is_bare(cutout_of({"family": "tone"}, seed))
    assert not is_bare(cutout_of({"family": "am", "content": "speech", "audio_hz": 3e3}, seed))
