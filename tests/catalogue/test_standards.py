"""Kinds are recognised in signals that our own renderer did not make."""

import subprocess

import numpy as np
import pytest

from llmaug_edge import Site
from tests.catalogue import standards
from tests.catalogue.standards import heard
from tests.support import ROOT, SYSTEM_PYTHON, require

# Each name's width, and then its kind, family, and symbol rate or subcarrier spacing.
FROM_GNU_RADIO = {
    "ble-advertising": (1.1e6, "ble", "fsk", 1e6),
    "ble-data": (1.1e6, "ble", "fsk", 1e6),
    "nrf24": (1.8e6, None, "fsk", 2e6),
    "wmbus-c": (170e3, "wmbus", "fsk", 1e5),
    "gfsk-9600": (13e3, None, "fsk", 9600),
    "gsm-traffic": (240e3, "gsm", "fsk", 270_833),
    "gsm-idle": (240e3, "gsm", "fsk", 270_833),
    "dmr": (8e3, "dmr", "fsk", 4800),
    "p25-voice": (8e3, "p25", "fsk", 4800),
    "nxdn96": (9e3, "nxdn", "fsk", 4800),
    "dpmr": (4e3, "dpmr", "fsk", 2400),
    "4fsk-stranger": (4e3, None, "fsk", 2400),
    "bpsk": (12e3, None, "psk", 9600),
    "8psk": (12e3, None, "psk", 9600),
    "nbfm": (10e3, "nbfm", "fm", None),
    "fm-broadcast": (160e3, "fm-broadcast", "fm", None),
    "ofdm": (850e3, None, "ofdm", 15_625),
    "dvb-t": (7.6e6, "dvb-t", "ofdm", 4464),
}
FROM_STANDARDS = {
    "idle lte": (lambda rng: standards.lte(rng, 0), "lte", "ofdm", 15e3),
    "full lte on one port": (lambda rng: standards.lte(rng, 1, ports=1), "lte", "ofdm", 15e3),
    "idle nr": (lambda rng: standards.nr(rng, 15e3, 0), "nr", "ofdm", 15e3),
    "idle nr at 30 kHz": (lambda rng: standards.nr(rng, 30e3, 0), "nr", "ofdm", 30e3),
    "busy nr": (lambda rng: standards.nr(rng, 15e3, 0.7), "nr", "ofdm", 15e3),
    "nr between its sync blocks": (lambda rng: standards.nr(rng, 15e3, 1, has_block=False), "nr", "ofdm", 15e3),
    "busy nr at 30 kHz": (lambda rng: standards.nr(rng, 30e3, 0.7), "nr", "ofdm", 30e3),
    "one wifi packet": (lambda rng: standards.wifi(rng, 20, 1), "wifi", "ofdm", 312.5e3),
    "wifi acknowledgements": (lambda rng: standards.wifi(rng, 3, 8), "wifi", "ofdm", 312.5e3),
    "802.11b": (standards.wifi_b, "wifi", "psk", 11e6),
    "lora 5": (lambda rng: standards.lora(rng, 5, 500e3), "lora", "chirp", 500e3 / 2**5),
    "lora 7": (lambda rng: standards.lora(rng, 7, 125e3), "lora", "chirp", 125e3 / 2**7),
    "lora 9": (lambda rng: standards.lora(rng, 9, 250e3), "lora", "chirp", 250e3 / 2**9),
    "lora 12": (lambda rng: standards.lora(rng, 12, 125e3, 8), "lora", "chirp", 125e3 / 2**12),
    "pal in fm": (lambda rng: standards.video(rng, 15_625, "fm"), "analog-video", "fm", None),
    "ntsc in fm": (lambda rng: standards.video(rng, 15_734, "fm"), "analog-video", "fm", None),
    "loud stereo": (lambda rng: standards.stereo(rng, 2), "fm-broadcast", "fm", None),
    "silent stereo": (lambda rng: standards.stereo(rng, 0.03), "fm-broadcast", "fm", None),
    "drm b": (lambda rng: standards.drm(rng, 64e-3 / 3, 16e-3 / 3), "drm", "ofdm", 46.875),
    "drm c": (lambda rng: standards.drm(rng, 44e-3 / 3, 16e-3 / 3), "drm", "ofdm", 68.18),
    "drm d": (lambda rng: standards.drm(rng, 28e-3 / 3, 22e-3 / 3), "drm", "ofdm", 107.14),
}


@pytest.fixture(scope="module")
def modulated(tmp_path_factory):
    require(subprocess.run([SYSTEM_PYTHON, "-Ic", "import gnuradio"], capture_output=True).returncode == 0, "GNU Radio")
    folder = tmp_path_factory.mktemp("modulated")
    subprocess.run([SYSTEM_PYTHON, "-I", ROOT / "tests/catalogue/modulators.py", folder], check=True, timeout=120)
    return folder


def assert_is(signal, kind, family, rate_hz):
    assert (signal.kind, signal.modulation) == (kind, family)
    assert (signal.subcarrier_spacing_hz or signal.symbol_rate_hz) == (rate_hz and pytest.approx(rate_hz, rel=0.01))


@pytest.mark.parametrize("name", FROM_GNU_RADIO)
def test_gnu_radios_modulators_are_measured_and_named(modulated, name):
    (path,), (width_hz, *truth) = modulated.glob(f"{name}_*"), FROM_GNU_RADIO[name]
    rate_hz = float(path.stem.rpartition("_")[2])
    assert_is(heard(np.fromfile(path, np.complex64), rate_hz, width_hz, np.random.default_rng(0)), *truth)


@pytest.mark.parametrize("name", FROM_STANDARDS)
def test_signals_built_from_the_standards_are_measured_and_named(name):
    (make, *truth), rng = FROM_STANDARDS[name], np.random.default_rng(0)
    assert_is(heard(*make(rng), rng), *truth)


def test_video_in_am_is_named_from_its_whole_band(tmp_path):
    iq, rate_hz, _ = standards.video(np.random.default_rng(0), 15_734, "am")
    assert_is(
        Site(tmp_path, window=0.005).classify(iq * np.exp(0.5j * np.arange(len(iq))), rate_hz)[0],
        "analog-video",
        "am",
        None,
    )
