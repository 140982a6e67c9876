"""What a class comes to mean, from captures to names."""

import numpy as np
import pytest

from llmaug_edge import Site
from llmaug_edge.synth import channel
from tests.bits.keyer import chips_of, keyed, random_bits
from tests.support import RATE_HZ, run, save

MINE, THEIRS = "110100101000011101100100", "110100101000011101100001"


def bell(bits, seed=0, chip_s=300e-6):
    return keyed([chips_of(bits + "1", "pwm")] * 4, chip_s, 31 * chip_s, seed=seed)


def sensor(identity, reading, seed=0, bit_count=40, chip_s=400e-6, repeats=3):
    bits = f"1001{identity:08b}0000{reading:012b}{55:08b}{(identity + 7 * reading) % 16:04b}".ljust(bit_count, "1")
    return keyed([chips_of(bits, "ppm")] * repeats, chip_s, seed=seed)


def teach(site, name, captures, **options):
    folder = site.folder.parent / f"{name}-{len(list(site.folder.parent.iterdir()))}"
    paths = [save(folder / f"{number}_250k.cf32", iq) for number, iq in enumerate(captures)]
    return site.label(paths, name, **options)


def label(site, iq):
    return max(site.classify(iq, RATE_HZ), key=lambda signal: signal.energy).label


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site", augmenter="gaussian")


def test_a_class_reaches_other_units_of_its_model_but_no_look_alike(site):
    teach(site, "sensor", [sensor(0x5A, 200 + number, number) for number in range(5)])
    site.retrain()
    assert label(site, sensor(0xC3, 3071, chip_s=412e-6, repeats=6)) == "sensor"
    assert label(site, sensor(0x5A, 200, bit_count=42)) == "unknown"


def test_a_unit_is_one_button_and_survives_export(site, tmp_path):
    teach(site, "my bell", [bell(MINE, seed) for seed in range(5)], unit=True)
    site.export_classes(tmp_path / "out.sigmf")
    (other := Site(tmp_path / "other", augmenter="none")).import_classes(tmp_path / "out.sigmf")
    for each in (site, other):
        assert each.retrain()["classes"][0]["unit"]
        assert [label(each, bell(bits, 9)) for bits in (MINE, THEIRS)] == ["my bell", "unknown"]


def test_a_unit_follows_its_readings_and_leaves_the_others_to_its_model(site):
    teach(site, "garden", [sensor(0x5A, 200 + number, number) for number in range(5)], unit=True)
    teach(site, "any", [sensor(0x21, 300 + number, number) for number in range(5)])
    site.retrain()
    assert [label(site, sensor(identity, 263)) for identity in (0x5A, 0xC3, 0x21)] == ["garden", "any", "any"]


def test_label_says_when_a_unit_cannot_be_singled_out(site):
    rng = np.random.default_rng(0)
    rolling = teach(site, "car", [bell(random_bits(rng, 64), seed) for seed in range(5)], unit=True)
    assert "rolls" in rolling["classes"][0]["warnings"][0]
    assert "one example" in teach(site, "garden", [sensor(1, 2)], unit=True)["classes"][0]["warnings"][0]
    site.retrain()
    assert label(site, bell(random_bits(rng, 64))) == "car"


def test_a_stray_does_not_widen_its_class_until_it_is_vouched_for(site):
    teach(site, "sensor", [*(sensor(0x5A, 200 + number, number) for number in range(5)), bell(MINE)])
    assert "example 6 is unlike" in run("retrain", "--site", site.folder, "--augmenter", "none").stdout
    assert [each["id"] for each in site.examples("sensor") if each["stray"]] == [6]
    assert label(site, bell(MINE, 1)) == "unknown"
    run("confirm", 6, "--site", site.folder)
    assert label(site, bell(MINE, 1)) == "sensor"
    site.undo()
    assert label(site, bell(MINE, 1)) == "unknown"
    teach(site, "sensor", [bell(MINE, 2)])
    assert site.retrain()["classes"][0]["strays"] == []
    assert [label(site, iq) for iq in (bell(MINE, 1), sensor(0x5A, 207))] == ["sensor", "sensor"]


def test_a_class_of_noise_gets_a_warning(site):
    rng = np.random.default_rng(0)
    hiss, tone = channel.noise(rng, 5 * 128).reshape(5, 128), channel.shift(np.ones(128, np.complex64), 0.05)
    site.label(np.vstack([hiss, tone + 0.1 * hiss]), ["hiss"] * 5 + ["tone"] * 5)
    assert [len(each["warnings"]) for each in site.retrain()["classes"]] == [1, 0]


def with_carrier(iq, level_db=-10):
    quiet = channel.noise(np.random.default_rng(1), 250_000, 0.4**2 / 100)
    padded = np.concatenate([quiet, iq, quiet])
    return padded + channel.shift(np.full(len(padded), 0.4 * 10 ** (level_db / 20), np.complex64), -0.25)


def test_label_takes_the_bursts_and_not_a_carrier_and_says_so(site, tmp_path):
    path = save(tmp_path / "bell_433.92M_250k.cf32", with_carrier(bell(MINE)))
    line = run("label", path, "--as", "bell", "--site", site.folder).stdout.splitlines()[1]
    for text in (line, run("examples", "bell", "--site", site.folder).stdout):
        assert all(part in text for part in ("433.9", " ms", "{25}d287648"))


def test_a_carrier_alone_is_taught_from_several_pieces_unless_it_is_ignored(site):
    carrier = with_carrier(channel.noise(np.random.default_rng(2), 250_000, 0.4**2 / 100))
    assert 2 <= teach(site, "carrier", [carrier])["added"] <= 5
    site.ignore(-70e3, -55e3)
    assert teach(site, "again", [carrier])["without_signal"] == 1


def test_label_prefers_what_the_captures_have_in_common(site):
    captures = [sensor(0x5A, 200 + number, number) for number in range(4)]
    captures[1] = np.concatenate([captures[1], channel.shift(bell(MINE, chip_s=600e-6), -0.3)])
    assert {each["code"][:4] for each in teach(site, "sensor", captures)["taken"]} == {"{40}"}


def test_the_pool_keeps_a_model_together_and_look_alikes_apart(site, tmp_path):
    for number in range(8):
        iq = sensor(37 * number % 256, 500 * number, number, 40 + 2 * (number % 2), repeats=2 + number)
        save(tmp_path / "heard" / f"{number}_250k.cf32", iq)
    list(site.replay(tmp_path / "heard", collect=True))
    assert sorted((group["code"][:4], group["heard"]) for group in site.groups()) == [("{40}", 4), ("{42}", 4)]
