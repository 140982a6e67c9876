import inspect
import json
import pickle
import tracemalloc

import numpy as np
import pytest

from llmaug_edge import Drift, ReadOptions, Signal, Site
from llmaug_edge.synth import uplink
from llmaug_edge.synth.waveforms import Waveform
from llmaug_edge.training.trial import adapt
from tests.support import KNOWN, RATE_HZ, band, captures, hiss, save, shared


def test_an_empty_site_reports_families_and_is_not_created(tmp_path):
    signals = Site(tmp_path / "none").classify(band(["doorbell", "power meter"]).iq, RATE_HZ)
    assert [(s.label, s.nearest, s.model, s.modulation) for s in signals] == [
        ("unknown", None, None, m) for m in ("ook", "fsk")
    ]
    assert not (tmp_path / "none").exists()


def test_known_and_unknown_at_another_gain_offset_and_snr(taught):
    signals = taught.classify(
        0.01 * band([*KNOWN, "rain gauge", "tyre sensor"], 3, snr_db=9, offset_hz=21e3).iq, RATE_HZ
    )
    assert [signal.label for signal in signals] == [*KNOWN, "unknown", "unknown"]
    assert min(s.confidence for s in signals[:3]) > 0.7 > 0.2 > max(s.confidence for s in signals[3:])


def test_one_example_is_enough_to_start(tmp_path):
    site = Site(tmp_path / "site")
    site.label(captures(tmp_path / "one", ["doorbell"], 1), by_folder=True)
    site.retrain(augmenter="gaussian")
    assert [s.label for s in site.classify(band(KNOWN, 4).iq, RATE_HZ)] == ["doorbell", "unknown", "unknown"]


def test_annotations_name_the_examples(tmp_path):
    scene = band(KNOWN * 3)
    save(tmp_path / "x.sigmf-data", scene.iq)
    notes = [
        {"core:sample_start": t.sample_start, "core:sample_count": t.sample_stop - t.sample_start, "core:label": t.name}
        for t in scene.transmissions
    ]
    header = {"core:datatype": "cf32_le", "core:sample_rate": RATE_HZ}
    (tmp_path / "x.sigmf-meta").write_text(json.dumps({"global": header, "annotations": notes}))
    site = Site(tmp_path / "site")
    assert site.label(tmp_path / "x")["added"] == 9
    site.retrain(augmenter="none")
    assert [s.label for s in site.classify(band(KNOWN, 4).iq, RATE_HZ)] == list(KNOWN)


def test_real_annotations_that_touch_each_other(tmp_path, caplog):
    site, path = Site(tmp_path), shared("data/sigmf/V16-beacon-NB-IoT-uplink.sigmf-meta")
    assert [(c["name"], c["added"]) for c in site.label(path)["classes"]] == [
        ("NPUSCH format 1", 7),
        ("NPUSCH format 2", 12),
    ]
    assert site.retrain(augmenter="none")["held_out_f1"] > 0.8
    assert site.evaluate(path)["taught_examples"] == 19
    assert "were taught" in caplog.text


def test_frames_are_labelled_by_their_keys_and_replayed_one_by_one(tmp_path):
    def write(seed, count):
        rng, groups = np.random.default_rng(seed), {}
        for kind in ("bpsk", "8psk", "am", "gfsk"):
            iq = Waveform(kind, 1 / 8).render(1, 128 * count, rng).reshape(-1, 128) + hiss(
                128 * count, 1, seed, 0.01
            ).reshape(-1, 128)
            groups[kind, 20] = np.stack([iq.real, iq.imag], axis=1)
        (tmp_path / "x.pkl").write_bytes(pickle.dumps(groups))
        return tmp_path / "x.pkl"

    site = Site(tmp_path / "site")
    site.label(write(0, 30), options=ReadOptions(per_class=5))
    assert site.retrain(augmenter="gaussian")["examples"] == 20
    assert site.evaluate(write(1, 50))["macro_f1_nearest"] > 0.95
    assert [event.frame for event in site.replay(tmp_path / "x.pkl") if isinstance(event, Signal)] == list(range(200))


def test_evaluate_counts_strangers_and_misses(taught, tmp_path):
    folder = captures(tmp_path / "test", [*KNOWN, "rain gauge"], 2, seed=5)
    save(folder / "doorbell" / "empty_250k.cf32", hiss(0.3))
    report = taught.evaluate(folder, by_folder=True)
    assert report["confusion"]["doorbell"] == {"doorbell": 2, "(not detected)": 1}
    assert report["confusion"]["rain gauge"] == {"unknown": 2}
    assert report["macro_f1"] == pytest.approx((0.8 + 3) / 4)
    assert taught.evaluate(folder / "rain gauge", "unknown")["macro_f1"] == 1


def test_windows_tell_a_clean_uplink_from_a_jammed_one(tmp_path):
    rng, site = np.random.default_rng(0), Site(tmp_path / "site", window=uplink.WINDOW_S)
    for part, count in (("teach", 5), ("test", 15)):
        for name in uplink.CLASSES:
            save(
                tmp_path / part / name / "x_7680k.cf32",
                np.concatenate([uplink.uplink_window(name, 20, rng) for _ in range(count)]),
            )
    assert site.label(tmp_path / "teach", by_folder=True)["added"] == 15
    site.retrain(augmenter="gaussian")
    assert site.evaluate(tmp_path / "test", by_folder=True)["macro_f1_nearest"] > 0.85
    empty = np.concatenate([hiss(0.05, uplink.RATE_HZ), np.zeros(76_800), np.ones(76_800)])
    assert [signal.label for signal in site.classify(empty, uplink.RATE_HZ)] == ["unknown"] * 7


def test_memory_does_not_grow_with_the_recording(taught, tmp_path):
    def peak_bytes(repeats):
        save(tmp_path / "x_250k.cf32", np.tile(band(KNOWN).iq, repeats))
        tracemalloc.start()
        count = sum(isinstance(event, Signal) for event in taught.replay(tmp_path / "x_250k.cf32"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count == 3 * repeats
        return peak

    assert peak_bytes(240) < 1.3 * peak_bytes(60)


def test_the_files_of_one_replay_are_one_stream_for_drift(taught, tmp_path):
    for number in range(70):
        save(
            tmp_path / "in" / f"{number:02}_250k.cf32",
            band([KNOWN[number % 3]], number, snr_db=18 if number < 40 else 6).iq,
        )
    (alarm,) = (event for event in taught.replay(tmp_path / "in") if isinstance(event, Drift))
    assert alarm.cause == "snr_fell"
    assert "40" <= alarm.source[-12:-10] <= "55"


def test_ignored_frequencies_are_counted_and_not_reported(taught, tmp_path):
    taught.ignore(433.84e6, 433.86e6)
    path = save(tmp_path / "x_433.92M_250k.cf32", band(KNOWN).iq)
    *signals, summary = taught.replay(path)
    assert ([signal.label for signal in signals], summary.signals_ignored) == (list(KNOWN[1:]), 1)
    taught.stop_ignoring(taught.status()["ignored"][0]["id"])
    assert list(taught.replay(path))[-1].signals == 3


def test_a_candidate_that_would_hurt_an_old_class_stays_out(taught, tmp_path):
    taught.label(captures(tmp_path / "slip", ["doorbell"], seed=3), "mistake")
    record = adapt(taught.database, taught.settings, [20.0, 25.0], "new labels")
    assert "old classes" in record["refused"]
    assert taught.status()["model"] == 1


def test_every_method_shows_its_signature():
    methods = inspect.getmembers(Site, inspect.isfunction)
    assert {next(iter(inspect.signature(method).parameters)) for _, method in methods} == {"self"}
