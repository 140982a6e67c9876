import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmaug_edge import Site
from llmaug_edge.augment.relatives import relative
from llmaug_edge.bits.flex import flex_spec
from llmaug_edge.bits.outline import Outline, are_one_model
from llmaug_edge.bits.report import packet_report
from llmaug_edge.bits.slicer import read_packet
from llmaug_edge.core.packet import as_code
from llmaug_edge.core.samples import Cutout
from llmaug_edge.learn.units import UnitKey
from llmaug_edge.measure.keying import demodulate
from llmaug_edge.synth import channel
from llmaug_edge.synth.waveforms import Waveform
from tests.bits.keyer import chips_of, cutout_of, keyed, random_bits
from tests.support import require, run, run_json, save, shared

BITS = "0010110111010100" + "1000000111100101" + "10110011"
SPARSE_BITS = "0010000100000000" + "1000000000100001" + "00000011"
# Line code, message, the length of a chip and the tone spacing.
DESIGNS = [
    ("pwm", BITS, 300e-6, 0),
    ("pwm 1:2", BITS, 400e-6, 0),
    ("pwm with a fixed gap", BITS, 500e-6, 0),
    ("ppm", BITS, 500e-6, 0),
    ("manchester", "00000000" + BITS, 250e-6, 0),
    ("differential-manchester", SPARSE_BITS, 490e-6, 0),
    ("nrz", "10101010" * 2 + BITS, 250e-6, 0),
    ("rz", "1111" + BITS, 250e-6, 0),
    ("pwm 1:2", BITS, 100e-6, 30e3),
    ("manchester", "00000000" + BITS, 52e-6, 70e3),
    ("nrz", "10101010" * 4 + BITS, 58e-6, 70e3),
]


def packet_of(iq):
    return read_packet(demodulate(cutout_of(iq)))


def rtl_433_rows(path, spec):
    require(shutil.which("rtl_433"), "rtl_433")
    done = subprocess.run(["rtl_433", "-R", "0", "-X", spec, "-F", "json", "-r", path], capture_output=True, check=True)
    # Its JSON is not valid where a row is empty.
    rows = re.findall(rb'"{(\d+)}(\w+)"', done.stdout)
    return [f"{int(digits, 16):0{4 * len(digits)}b}"[: int(length)] for length, digits in rows]


def assert_rtl_433_agrees(path, packet, spare_bits=0):
    rows, message = rtl_433_rows(path, flex_spec(packet)), packet.message
    if packet.family == "fsk":  # It takes the ends of the carrier for pulses, which can turn a preamble over.
        message, spare_bits = message.lstrip("0"), message.index("1") + 3
    if packet.coding.line_code in ("nrz", "rz"):  # It reads the silence after a row as zeros.
        rows, message = [row.strip("0") for row in rows], message.strip("0")
    assert any(message in row and len(row) <= len(message) + spare_bits for row in rows), (path, packet.code)


@pytest.mark.parametrize(("line_code", "bits", "chip_s", "tone_spacing_hz"), DESIGNS)
def test_each_line_code_is_read_and_rtl_433_reads_the_same(line_code, bits, chip_s, tone_spacing_hz, tmp_path):
    iq = keyed([chips_of(bits, line_code)] * 3, chip_s, tone_spacing_hz=tone_spacing_hz, snr_db=25)
    packet = packet_of(iq)
    assert (packet.coding.line_code, packet.message, packet.repeats) == (line_code.split()[0], bits, 3)
    assert packet.family == ("fsk" if tone_spacing_hz else "ook")
    assert packet.coding.unit_s == pytest.approx(chip_s, rel=0.08)
    assert_rtl_433_agrees(save(tmp_path / "packet_250k.cf32", iq), packet)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(["pwm", "pwm 1:2", "ppm", "manchester"]), st.integers(0, 999), st.floats(-0.25, 0.25))
def test_any_message_is_read_whatever_the_receiver_does_to_its_marks(line_code, seed, stretch):
    rng = np.random.default_rng(seed)
    bits, chip_s = "0011" + random_bits(rng, rng.integers(20, 70)), rng.uniform(200e-6, 700e-6)
    iq = keyed([chips_of(bits, line_code)] * 2, chip_s, snr_db=10, seed=seed, stretch_s=stretch * chip_s)
    packet = packet_of(iq)
    assert packet.message == bits or packet.coding.line_code == "differential-manchester"


def test_the_vote_mends_an_error_in_every_repeat_and_passes_over_a_cut_one():
    spoilt = [BITS[:place] + "10"[int(BITS[place])] + BITS[place + 1 :] for place in (3, 11, 20, 31)]
    packet = packet_of(keyed([chips_of(bits, "pwm") for bits in (BITS[17:], *spoilt)], 300e-6))
    assert (packet.message, packet.repeats, packet.rows) == (BITS, 4, (BITS[17:], *spoilt))


def test_repeats_with_nothing_between_them_are_found_in_their_row():
    packet = packet_of(keyed([chips_of(("0" * 12 + BITS) * 3, "manchester")], 490e-6))
    assert (packet.message, packet.repeats, len(packet.rows)) == ("0" * 12 + BITS, 3, 1)


def test_sync_pulses_part_rows_that_have_no_pause(tmp_path):
    iq = keyed([("111000" * 4 + chips_of(BITS, "pwm 1:2")) * 4], 250e-6)
    packet = packet_of(iq)
    assert (packet.message, packet.repeats) == (BITS, 4)
    assert packet.coding.sync_s == pytest.approx(750e-6, rel=0.05)
    assert_rtl_433_agrees(save(tmp_path / "packet_250k.cf32", iq), packet)


@pytest.mark.parametrize("kind", ["noise", "qpsk", "ofdm", "tone", "sweep"])
def test_what_is_not_keyed_has_no_packet(kind):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        iq = np.pad(Waveform(kind, 12e3, rng.random(), rng.random()).render(62.5e3, 4000, rng), 200)
        assert read_packet(demodulate(Cutout(iq + channel.noise(rng, len(iq), 0.01), 62.5e3, 1.0, 0.01))) is None


def test_a_code_is_written_as_rtl_433_writes_it():
    assert [as_code(bits) for bits in ("00000001", "1111101100101101110101011")] == ["{8}01", "{25}fb2dd58"]


def test_events_carry_the_code(tmp_path):
    path = save(tmp_path / "bell_250k.cf32", keyed([chips_of(BITS, "pwm")] * 3, 300e-6))
    event = run_json("replay", path, "--site", tmp_path / "site")[0]
    assert (event["line_code"], event["code"]) == ("pwm", "{40}2dd481e5b3")
    assert "pwm {40}2dd481e5b3" in run("replay", path, "--site", tmp_path / "site").stdout


def test_rtl_433_reads_the_same_from_real_captures(tmp_path):
    site = Site(tmp_path)
    for model in sorted(each for each in shared("data/protocols").iterdir() if each.is_dir()):
        path = max(model.glob("*/g000*.cu8"))
        signals = [event for event in site.replay(path) if event.type == "signal"]
        # Some senders end with a runt, which rtl_433 counts as a pulse.
        assert_rtl_433_agrees(path, max(signals, key=lambda signal: signal.energy).packet, spare_bits=1)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 400), min_size=1, max_size=5), st.integers(1, 80), st.integers(0, 999), st.booleans())
def test_any_pulse_train_gives_a_usable_packet_or_none(widths, count, seed, is_fsk):
    rng = np.random.default_rng(seed)
    levels = (np.arange(2 * count) % 2).repeat(rng.choice(widths, 2 * count))
    clean = np.pad(np.exp(1j * np.cumsum(levels - 0.5)) if is_fsk else levels, rng.choice([0, 50])).astype(np.complex64)
    cutout = Cutout(clean + channel.noise(rng, len(clean), 0.01), 62.5e3, 1.0, 0.01)
    if packet := read_packet(demodulate(cutout)):
        outline = Outline.of(packet)
        assert Outline.from_row(outline.row().astype(np.float16)).bits == outline.bits
        assert are_one_model([outline], outline).all()
        assert UnitKey.of([outline]).cost(outline) == 0
        json.dumps(packet_report(packet), allow_nan=False)
        assert (rendered := relative(cutout, packet, rng)) is None or np.isfinite(rendered.iq).all()
