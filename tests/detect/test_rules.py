"""One scene for each named rule. The rule must hold in it, and the reports must be those that a person would draw."""

import logging

import numpy as np
import pytest

from llmaug_edge.detect.rules import artefacts, byproducts, kinship
from tests.detect.scenes import found, plateau, squitter, wave
from tests.support import RATE_HZ, hiss, place

SCENES = {}


def scene(report_count, rate_hz=RATE_HZ):
    def register(make):
        SCENES[make.__name__] = make, report_count, rate_hz

    return register


def tone(seconds, rate_hz=RATE_HZ):
    return np.ones(round(seconds * rate_hz), np.complex64)


def tones(offsets_hz, unit_s, seconds=0.1):
    chosen = np.random.default_rng(0).choice(offsets_hz, round(seconds / unit_s)).repeat(round(unit_s * RATE_HZ))
    return np.exp(2j * np.pi * np.cumsum(chosen / RATE_HZ)).astype(np.complex64)


def burst(signal, snr_db=15, offset_hz=30e3, rate_hz=RATE_HZ, seconds=0.8):
    return place(hiss(seconds, rate_hz), signal, seconds / 2, offset_hz, snr_db, rate_hz)


def clipped(iq, limit):
    return (iq / limit).view(np.float32).clip(-1, 1).view(np.complex64)


@scene(1, 10e6)
def lies_within():
    """A brief packet has a ragged spectrum."""
    return burst(wave("gfsk", 1e6, 4e-4, 10e6), 25, 1e6, 10e6, 0.14)


@scene(1)
def tones_hand_over():
    return burst(tones([-25e3, 25e3], 3e-3, 0.2))


@scene(1)
def are_steadier_together():
    return burst(tones([-25e3, 25e3], 2e-4))


@scene(1)
def tones_take_turns():
    return burst(tones([-40e3, 40e3], 4e-4), snr_db=-6)


@scene(1)
def are_parted_by_a_null():
    return burst(plateau(0.2, -0.2, -0.006) + plateau(0.2, 0.006, 0.2), offset_hz=10e3)


@scene(1)
def are_parted_by_a_notch():
    sent = plateau(0.2, -0.2, 0.2)
    return burst(sent - np.roll(sent, 2), snr_db=8, offset_hz=10e3)


@scene(1, 10e6)
def share_a_pedestal():
    busy = plateau(0.06, -0.2, -0.12, 10e6) + plateau(0.06, 0.02, 0.1, 10e6, seed=4)
    return burst(busy + 0.34 * plateau(0.06, -0.2, 0.1, 10e6, seed=5), 8, 1e6, 10e6, 0.06)


@scene(1)
def is_other_sideband():
    audio = plateau(0.3, 0.02, 0.06).real
    return burst((1 + 2.5 * audio).astype(np.complex64), snr_db=15)


@scene(1)
def swell_together():
    formants = plateau(0.4, -0.04, -0.015) + plateau(0.4, 0.015, 0.04)
    return burst(formants * (1.2 + np.sin(np.arange(len(formants)) / 3000)), snr_db=25, seconds=1.0)


@scene(1)
def flash_together():
    return burst(plateau(1.6e-3, -0.2, -0.08) + plateau(1.6e-3, 0.05, 0.17), snr_db=20, offset_hz=0)


@scene(1, 2.4e6)
def are_one_scatter():
    """Aircraft reply at different offsets and levels."""
    iq, rng = hiss(0.2, 2.4e6), np.random.default_rng(0)
    for index in range(8):
        place(iq, squitter(2.4e6, index), 0.1 + 0.006 * index, rng.uniform(-60e3, 60e3), 12, 2.4e6)
    return iq


@scene(1)
def swing_as_one():
    return burst(np.exp(3j * np.sin(2 * np.pi * 8e3 * np.arange(50_000) / RATE_HZ)).astype(np.complex64))


@scene(1)
def is_skirt():
    return place(hiss(1), np.random.default_rng(0).choice([-1, 1], 10_000).repeat(25).astype(np.complex64), 0, 30e3, 15)


@scene(1)
def is_clipping_product():
    return clipped(burst(tone(0.1), snr_db=30, offset_hz=17e3), 0.15)


@scene(1)
def is_splatter():
    return burst(tone(0.1) + 0.02 * tones([-70e3], 0.1), snr_db=35)


@scene(1, 10e6)
def is_key_click():
    return burst(wave("gfsk", 1e6, 2e-4, 10e6), 35, 1e6, 10e6, 0.14)


@scene(1)
def is_image():
    iq = place(hiss(1), wave("qpsk", 10e3, 1), 0, 40e3, 25)
    return iq + 0.07 * iq.conj()


@scene(1)
def is_keyed_with_parent():
    keying = (np.arange(50_000) % 5000 < 2500).astype(np.complex64)
    return burst(keying * (1 + 0.2 * tones([-80e3], 0.2, 0.2)))


@scene(1)
def is_disturbed_floor():
    return burst(wave("qpsk", 40e3, 0.1) + 0.45 * plateau(0.1, -0.42, -0.36), snr_db=14)


@scene(1)
def is_ripple():
    return burst(plateau(0.2, -0.05, 0.05) + 0.28 * plateau(0.2, 0.075, 0.13), snr_db=18)


@scene(1)
def is_swing():
    steps = np.arange(100_000)
    deviation = np.where(abs(steps - 50_000) < 800, 0.08, 0.04)
    return burst(np.exp(2j * np.pi * np.cumsum(np.sin(steps / 40) * deviation)), 15, 0, seconds=1)


@scene(1)
def is_sidelobe():
    return place(
        hiss(1), plateau(1, -0.04, 0.04) + 0.2 * (plateau(1, 0.07, 0.1) + plateau(1, -0.1, -0.07)), 0, 50e3, 30
    )


@scene(0)
def is_scattered():
    return burst(plateau(0.3, -0.3, 0.1) * (np.arange(75_000) % 9000 < 300), snr_db=4, offset_hz=0)


@scene(0)
def is_spur():
    return place(hiss(2), tone(2) * (1 + (abs(np.arange(500_000) - 300_000) < 20_000)), 0, 50e3, -14)


@scene(0)
def is_flicker():
    return place(hiss(1), plateau(1, 0.1, 0.12) * (1 + 1.2 * (abs(np.arange(250_000) - 150_000) < 4000)), 0, 0, -1)


@scene(0)
def is_dc_offset():
    return hiss(1) + 0.02 * (abs(np.arange(250_000) - 160_000) < 15_000)


@scene(0)
def is_swell():
    noise = hiss(0.2, seed=1, power=1)
    return burst(np.convolve(noise, np.hanning(7) / 3, "same"), snr_db=-1, offset_hz=40e3)


@scene(1, 10e6)
def is_remnant():
    return burst(wave("gfsk", 1e6, 4e-4, 10e6, seed=0), 25, 1e6, 10e6, 0.14)


RULES = [
    *kinship.RULES,
    kinship.swing_as_one,
    *byproducts.PROOFS,
    *byproducts.SUSPICIONS,
    *artefacts.RULES,
    artefacts.is_remnant,
]


@pytest.mark.parametrize("name", [rule.__name__ for rule in RULES])
def test_a_rule_holds_in_its_scene(name, caplog):
    make, report_count, rate_hz = SCENES[name]
    with caplog.at_level(logging.DEBUG, "llmaug_edge.detect.rules"):
        reports = found(make(), rate_hz)
    assert (name in {record.args[0] for record in caplog.records}, len(reports)) == (True, report_count)
