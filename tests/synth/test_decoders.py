"""Other people's decoders read what the recipes render."""

import binascii
import json
import shutil
import subprocess
import wave

import numpy as np
import pytest

from llmaug_edge.recipes.files import load_kinds, parse_recipes
from llmaug_edge.synth import channel
from llmaug_edge.synth.transmitter import Transmitter
from tests.support import require

AUDIO_RATE_HZ = 22_050


def kind(name, form=None):
    return next(recipe for recipe in load_kinds() if recipe.name == name and form in (None, recipe.form))


def carrying(recipe, bits, **changes):
    return recipe.updated({"code": f"0b{bits}", "bits": len(bits), "burst_s": None, "period_s": None} | changes)


def on_air(recipe, rate_hz, duration_s=2.0, offset_hz=0.0):
    rng = np.random.default_rng(0)
    clean = np.pad(Transmitter.of(recipe, rng).transmit(rate_hz, duration_s, rng), round(0.1 * rate_hz))
    return 0.5 * channel.shift(clean, offset_hz / rate_hz) + channel.noise(rng, len(clean), 2e-4)


def as_cu8(iq):
    return (iq.view(np.float32) * 127 + 127.5).clip(0, 255).astype(np.uint8).tobytes()


def as_audio(trace):
    return (trace / np.abs(trace).max() * 20_000).astype("<i2").tobytes()


def discriminated(iq):
    return as_audio(np.angle(iq[1:] * iq[:-1].conj()))


def decode(*command, data=None):
    require(shutil.which(command[0]), command[0])
    done = subprocess.run(list(map(str, command)), input=data, capture_output=True, timeout=60)
    return done.stdout.decode(errors="replace")


def multimon(mode, audio):
    return decode("multimon-ng", "-q", "-c", "-a", mode, "-t", "raw", "-", data=audio)


def rtl_433(folder, iq, rate_hz, *arguments):
    path = folder / f"g001_433.92M_{rate_hz / 1e3:.0f}k.cu8"
    path.write_bytes(as_cu8(iq))
    return [json.loads(line) for line in decode("rtl_433", "-c", 0, "-F", "json", *arguments, "-r", path).splitlines()]


def with_remainder(value, polynomial):
    """The value, followed by what is left of it after division by the polynomial."""
    width = polynomial.bit_length() - 1
    left = value << width
    while left.bit_length() > width:
        left ^= polynomial << (left.bit_length() - width - 1)
    return value << width | left


def pager_word(value):
    word = with_remainder(value, 0x769)
    return f"{word:031b}{word.bit_count() % 2}"


def inverted(bits):
    return bits.translate(str.maketrans("01", "10"))


def lowest_bit_first(data):
    return "".join(f"{byte:08b}"[::-1] for byte in data)


@pytest.mark.parametrize("rate", [512, 1200, 2400])
def test_multimon_reads_a_pocsag_page(rate):
    digits = int("".join(f"{digit:04b}"[::-1] for digit in (3, 1, 4, 1, 5)), 2)
    batch = pager_word(123_456 // 8 << 2) + pager_word(1 << 20 | digits) + f"{0x7A89C197:032b}" * 14
    page = carrying(kind("pocsag"), inverted(batch), symbol_rate_hz=rate)
    heard = multimon(f"POCSAG{rate}", discriminated(on_air(page, AUDIO_RATE_HZ, 3)))
    assert "123456" in heard and "31415" in heard


def test_multimon_finds_the_frames_of_flex():
    flex = kind("flex", "1600")
    mode = f"{0x870C:016b}"
    sync = inverted(mode) + flex.sync[0] + mode
    frame_word = pager_word(int(f"{2 << 4 | 0x11 << 8 | 0xB:021b}"[::-1], 2))
    frame = carrying(flex, "10" * 8 + frame_word + "10" * 1500, sync=f"0b{sync}", preamble_symbols=200, levels=2)
    audio = discriminated(on_air(frame, AUDIO_RATE_HZ, 3))
    heard = decode("sh", "-c", "multimon-ng -v 3 -c -a FLEX -t raw - 2>&1", data=audio)
    assert "baud=1600 levels=2 polarity=POS" in heard and "cycleno=02 frameno=017" in heard


def test_multimon_and_direwolf_read_an_aprs_packet(tmp_path):
    addresses = bytes(ord(letter) << 1 for letter in "APRS  0N0CALL0")
    frame = lowest_bit_first(addresses[:-1] + bytes([addresses[-1] | 1]) + b"\x03\xf0>rendered from a recipe")
    check = binascii.crc_hqx(int(frame, 2).to_bytes(len(frame) // 8), 0xFFFF) ^ 0xFFFF
    bits = "01111110" * 20 + (frame + f"{check:016b}").replace("11111", "111110") + "01111110" * 3
    audio = discriminated(on_air(carrying(kind("aprs"), bits), AUDIO_RATE_HZ))
    with wave.open(str(tmp_path / "aprs.wav"), "wb") as file:
        file.setparams((1, 2, AUDIO_RATE_HZ, 0, "NONE", ""))
        file.writeframes(audio)
    assert ">rendered from a recipe" in multimon("AFSK1200", audio)
    assert "N0CALL>APRS:>rendered from a recipe" in decode("atest", tmp_path / "aprs.wav")


def test_dump1090_reads_an_adsb_message():
    message = with_remainder(0x8D4840D6202CC371C32CE0, 0x1FFF409)
    iq = on_air(carrying(kind("adsb"), f"{message:0112b}"), 2.4e6, 0.001)
    assert f"*{message:x};" in decode("dump1090-mutability", "--ifile", "-", "--raw", data=as_cu8(iq))


def test_rtl_433_reads_a_wireless_m_bus_meter(tmp_path):
    def block(data):
        check = with_remainder(int.from_bytes(data), 0x13D65) & 0xFFFF ^ 0xFFFF
        return data + check.to_bytes(2)

    frame = block(bytes.fromhex("0f442d2c785634120107")) + block(bytes.fromhex("780413010000"))
    mode_t = kind("wmbus", "T")
    chips = "".join(mode_t.alphabet[int(digit, 16)] for digit in frame.hex()) + "01" * 4
    meter = carrying(mode_t, chips, alphabet=None, symbol_rate_hz="100k")
    (heard,) = rtl_433(tmp_path, on_air(meter, 1.2e6), 1.2e6, "-R", 104, "-Y", "minmax")
    assert (heard["mode"], heard["id"]) == ("T", 12345678)


def test_rtl_433_reads_an_ev1527_remote(tmp_path):
    remote = carrying(kind("ev1527", "slow"), inverted(f"{0xA5C381:024b}"), short_us=460, long_us=1380)
    heard = rtl_433(tmp_path, on_air(remote, 250e3, offset_hz=20e3), 250e3, "-R", 30)
    assert {(each["id"], each["cmd"]) for each in heard} == {(0xA5C3, 0x81)}


@pytest.mark.parametrize(
    ("recipe", "decoder"),
    [
        ("line_code: pwm, short_us: 400, long_us: 1200, gap_us: 800", "m=OOK_PWM,s=400,l=1200"),
        ("line_code: ppm, short_us: 1000, long_us: 2000, pulse_us: 500", "m=OOK_PPM,s=1000,l=2000,g=3000"),
        ("line_code: manchester, short_us: 500", "m=OOK_MC_ZEROBIT,s=500,l=0"),
        ("line_code: differential-manchester, short_us: 500", "m=OOK_DMC,s=500,l=1000,t=200,invert"),
        ("line_code: rz, short_us: 300", "m=OOK_PCM,s=300,l=600"),
        ("line_code: nrz, short_us: 100, deviation_hz: 30k, preamble_symbols: 32", "m=FSK_PCM,s=100,l=100"),
    ],
)
def test_rtl_433_reads_each_line_code(tmp_path, recipe, decoder):
    (device,) = parse_recipes(f"{{{recipe}, code: 0x95a9c3b695, repeats: 1}}")
    heard = rtl_433(tmp_path, on_air(device, 250e3, offset_hz=10e3), 250e3, "-R", 0, "-X", f"n=x,r=5000,{decoder}")
    rows = [f"{int(row['data'], 16):0{4 * len(row['data'])}b}" for each in heard for row in each["rows"] if row["len"]]
    # Slicers differ on the first and the last bit, which have no edge beside them.
    assert any(device.code[0][1:-1] in row for row in rows)
