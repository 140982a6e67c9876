"""Signals from modulators that share no code with the detector or with our renderer."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.detect.scenes import band_overlap, found, in_band_db
from tests.support import SYSTEM_PYTHON, hiss, place

RATES_HZ = {
    "nbfm": 250e3,
    "wfm": 480e3,
    "gmsk": 2e6,
    "gfsk": 250e3,
    "qpsk": 1e6,
    "qam": 10e6,
    "ofdm": 20e6,
    "dvb-t": 64e6 / 7,
}
SAMPLE_COUNT = 250_000


@pytest.fixture(scope="module", params=RATES_HZ)
def sent(request, gnuradio_env, tmp_path_factory):
    """Its samples at unit power, their rate, and the width that holds 99% of their power."""
    path, script = tmp_path_factory.mktemp("sent") / "iq", Path(__file__).with_name("gnuradio_signals.py")
    subprocess.run([SYSTEM_PYTHON, script, request.param, path, str(SAMPLE_COUNT)], env=gnuradio_env, check=True)
    iq, rate_hz = np.fromfile(path, np.complex64), RATES_HZ[request.param]
    below = np.cumsum(np.fft.fftshift(abs(np.fft.fft(iq)) ** 2))
    low, high = np.searchsorted(below / below[-1], [0.005, 0.995])
    return iq / iq.std(), rate_hz, (high - low) / len(iq) * rate_hz


@pytest.mark.parametrize("snr_db", [8, 25])
@pytest.mark.parametrize("is_steady", [True, False])
def test_each_is_one_report_of_its_own_width(sent, snr_db, is_steady):
    iq, rate_hz, width_hz = sent
    offset_hz, lead_s = 0.2 * (rate_hz - width_hz), 0 if is_steady else len(iq) / rate_hz
    noise = hiss(len(iq) / rate_hz + 1.5 * lead_s, rate_hz)
    (report,) = found(place(noise, iq, lead_s, offset_hz, in_band_db(snr_db, width_hz, rate_hz), rate_hz), rate_hz)
    assert band_overlap(report, offset_hz, width_hz) > 0.6
    assert report.sample_count == pytest.approx(len(iq), rel=0.05)
