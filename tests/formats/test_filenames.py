from datetime import UTC, datetime
from pathlib import Path

import pytest

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.filenames import file_tuning, name_hints, named_time_s, named_type
from llmaug_edge.formats.options import ReadOptions


@pytest.mark.parametrize(
    ("name", "rate_hz", "centre_hz"),
    [
        ("g001_868M_1000k.cu8", 1e6, 868e6),
        ("3_250k.cf32", 250e3, None),
        ("take_2_915M_1024k.cu8", 1024e3, 915e6),
        ("cap_433_92M_250k.cu8", 250e3, 433.92e6),
        ("20260102_868_3MHz_2_048Msps.cu8", 2.048e6, 868.3e6),
        ("cap_433p92M_2p4Msps.cs8", 2.4e6, 433.92e6),
        ("cap_433920k_250k.cu8", 250e3, 433.92e6),
        ("cap_433920k.cu8", None, 433.92e6),
        ("cap_100m_433.92M_250k.cu8", 250e3, 433.92e6),
        ("cap_433_920_000Hz_1,024k.cu8", 1024e3, 433.92e6),
        ("cap_433,92MHz_1_024k.cu8", 1024e3, 433.92e6),
        ("cap_fc_14.2M_fs_2M_bw_200k.cs16", 2e6, 14.2e6),
        ("2026_01_12_100M_1_10Msps.cs8", 10e6, 100e6),
        ("wifi_5G_10ms_2m.cs8", None, None),
        ("name-f3.150000e+08-s2.500000e+05-t20260102123001.cfile", 250e3, 315e6),
        ("2026-01-02_12-30-01_250000SPS_433920000Hz.s16", 250e3, 433.92e6),
        ("baseband_433920000Hz_12-30-01_02-01-2026.wav", None, 433.92e6),
        ("HDSDR_20260102_123001Z_7100kHz_RF.wav", None, 7.1e6),
        ("20260102T123001Z_7020000_my_station_iq.wav", None, 7.02e6),
    ],
)
def test_clear_names(name, rate_hz, centre_hz):
    hints = name_hints(name)
    assert (hints.rate_hz, hints.centre_hz) == (rate_hz, centre_hz)


@pytest.mark.parametrize("name", ["cap_2.4M_433.92M", "cap_250kHz_433.92MHz", "cap_2_4Msps", "a_2_400k", "a_25k_100k"])
def test_a_doubtful_rate_is_refused_whatever_the_settings_say(name):
    with pytest.raises(InputError, match=r"ambiguous.*--rate"):
        file_tuning(Path(name), ReadOptions(default_rate_hz=5e5), 0)


@pytest.mark.parametrize("name", ["cap_2.4M_433.92M", "cap_250kHz_433.92MHz", "cap_433.92M_2M"])
def test_of_two_frequencies_the_one_that_cannot_be_a_rate_is_the_centre(name):
    assert file_tuning(Path(name), ReadOptions(rate_hz=250e3), 0).centre_hz == 433.92e6


@pytest.mark.parametrize("name", ["cap_145_8M", "cap_315M_433M", "cap_14_200MHz", "cap_433_920kHz", "cap_2M_7.1M"])
def test_a_doubtful_centre_is_left_out_with_a_warning(name, caplog):
    assert file_tuning(Path(name), ReadOptions(rate_hz=250e3, default_centre_hz=1e9), 0).centre_hz is None
    assert "ambiguous" in caplog.text


def test_what_the_user_has_said_settles_a_doubt(caplog):
    assert file_tuning(Path("cap_2M_7.1M"), ReadOptions(rate_hz=2e6), 0).centre_hz == 7.1e6
    tuning = file_tuning(Path("cap_145_8M_2_4Msps"), ReadOptions(default_rate_hz=2.4e6, default_centre_hz=145.8e6), 0)
    assert (tuning.rate_hz, tuning.centre_hz, caplog.text) == (2.4e6, 145.8e6, "")


@pytest.mark.parametrize(
    ("name", "kind"),
    [("gfile001.data", "cu8"), ("a.F32", "f32"), ("a.cs16.bin", "cs16"), ("a.am.s16", None), ("cu8", None)],
)
def test_types(name, kind):
    assert named_type(name) == kind


def test_only_utc_is_read_as_a_time():
    moment_s = datetime(2026, 1, 2, 12, 30, 1, tzinfo=UTC).timestamp()
    for name in ("SDRSharp_20260102_123001Z_", "gqrx_20260102_123001_1_2_fc", "2026-01-02_12-30-01_250000SPS"):
        assert named_time_s(name) == moment_s
    assert named_time_s("a-t20260102123001.cfile") is named_time_s("20261302T123001Z") is None
