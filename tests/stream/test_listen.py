import json
import signal
import subprocess
import threading
import time

import numpy as np
import pytest
import sigmf
import zmq

from llmaug_edge import ReadOptions, Signal, Site
from llmaug_edge.core.samples import Block
from llmaug_edge.detect.reports.figures import detections_of
from llmaug_edge.formats.sample_types import sample_type
from llmaug_edge.sources.zmq_stream import ZmqStream
from llmaug_edge.stream import handoff
from tests.stream.flowgraph import listening, player, publishing
from tests.support import KNOWN, band, captures, free_address, of_type, run, run_json, running, save, shared, wait_until


def play(env, *arguments, **options):
    subprocess.run(player(*arguments, **options), env=env, check=True, timeout=120)


def test_real_captures_through_gnu_radio_and_a_real_llm(gnuradio_env, ollama, tmp_path):
    """The main loop: hear a device, label five, retrain, and have it named in captures that were not taught."""
    site, address = Site(tmp_path / "site"), free_address()

    def stream(name, device, part):
        files = sorted(shared(f"data/ism/{device}").glob("*.cu8"))[part]
        return save(tmp_path / name, np.concatenate([sample_type("cu8", "").decode(f.read_bytes()) for f in files]))

    def strong_labels(path):
        with listening(address, site, "--rate", "250k") as listener:
            play(gnuradio_env, path, address)
            assert listener.finish()["samples_lost"] == 0
        return [s["label"] for s in listener.signals if s["snr_db"] > 15 and s["sample_count"] > 25_000]

    assert set(strong_labels(stream("first", "waveman", slice(10)))) == {"unknown"}
    group = run_json("groups", "--site", site.folder)[0]["group"]
    strays = [f"--leave-out={member['id']}" for member in site.group(group)[5:]]
    run("groups", group, "--as", "waveman", *strays, "--site", site.folder)
    (report,) = run_json("retrain", "--augmenter", "ollama", "--site", site.folder)
    assert (report["examples"], report["augmenter"]) == (5, "ollama")
    assert report["classes"][0]["synthetic"] == report["rows_accepted"] > 0
    assert strong_labels(stream("later", "waveman", slice(10, 20))).count("waveman") >= 9
    assert set(strong_labels(stream("other", "oregon_scientific", slice(5)))) == {"unknown"}


@pytest.mark.parametrize(
    "sink",
    [
        "",
        "--no-tags",
        "--key iq",
        "--sink push",
        "--sink rep",
        "--sink rep --no-tags",
        "--vlen 64",
        "--shorts",
        "--shorts --vlen 2",
    ],
)
def test_every_kind_of_sink(gnuradio_env, taught, tmp_path, sink):
    iq, address = band(KNOWN * 2, 5).iq, free_address()
    iq = iq[: len(iq) // 64 * 64]
    with listening(address, taught, "--rate", "250k", *["--sample-type", "cs16"] * ("shorts" in sink)) as listener:
        play(gnuradio_env, save(tmp_path / "x", iq), address, *sink.split())
        summary = listener.finish(signal.SIGTERM)
    assert [each["label"] for each in listener.signals] == list(KNOWN * 2)
    assert (summary["samples"], summary["samples_lost"]) == (len(iq), 0)
    assert ("no-tags" in sink) == ("no tags" in "".join(listener.log))
    assert not summary["loss_counted"], "without rx_time, a radio's overflows would not show"


def test_retunes_and_a_restart(gnuradio_env, taught, tmp_path):
    scene, address = band(["doorbell"] * 3), free_address()
    middle = (scene.transmissions[1].sample_start + scene.transmissions[1].sample_stop) // 2
    tags = json.dumps([[0, "rx_rate", 250e3], [0, "rx_freq", 433e6], [middle, "rx_freq", 868e6]])
    with listening(address, taught) as listener:
        for _ in range(2):
            play(gnuradio_env, save(tmp_path / "x", scene.iq), address, "--tags", tags)
        summary = listener.finish()
    assert [round(each["freq_lower_hz"] / 1e6) for each in listener.signals] == [433, 433, 868, 868] * 2
    assert listener.signals[1]["sample_start"] + listener.signals[1]["sample_count"] <= middle
    assert (summary["samples"], summary["samples_lost"]) == (2 * len(scene.iq), 0)


def test_record_keeps_samples_and_retunes(gnuradio_env, taught, tmp_path):
    iq, address = band(KNOWN).iq, free_address()
    tags = json.dumps(
        [[0, "rx_rate", 250e3], [0, "rx_freq", 433e6], [70_000, "rx_freq", 868e6], [150_000, "rx_rate", 5e5]]
    )
    with listening(address, taught, tmp_path / "out", command="record") as recorder:
        play(gnuradio_env, save(tmp_path / "x", iq), address, "--tags", tags)
        recorder.finish()
    first, second = sigmf.fromfile(tmp_path / "out"), sigmf.fromfile(tmp_path / "out-2")
    first.validate()
    np.testing.assert_array_equal(np.append(first.read_samples(), second.read_samples()), iq)
    assert [(c["core:sample_start"], c["core:frequency"]) for c in first.get_captures()] == [
        (0, 433e6),
        (70_000, 868e6),
    ]
    assert second.get_global_field("core:sample_rate") == 5e5


def test_lost_messages_are_reported_live_and_from_a_recording(taught, tmp_path):
    gaps = {}
    for command in (["listen"], ["record", tmp_path / "out"]):
        with publishing(band(KNOWN).iq, speed=4, drop={6, 7}) as address:
            events = run_json(
                command[0], address, *command[1:], "--rate", "250k", "--duration", "1", "--site", taught.folder
            )
        gaps[command[0]] = [(gap["sample_start"], gap["sample_count"]) for gap in of_type(events, "gap")]
        assert events[-1]["samples_lost"] == 10_000
        assert not any(
            s["sample_start"] < 35_000 < s["sample_start"] + s["sample_count"] for s in of_type(events, "signal")
        )
    gaps["replay"] = [
        (gap["sample_start"], gap["sample_count"]) for gap in of_type(run_json("replay", tmp_path / "out"), "gap")
    ]
    assert list(gaps.values()) == [[(30_000, 10_000)]] * 3


def test_a_slow_reader_costs_signals_but_no_samples(taught, monkeypatch):
    monkeypatch.setattr(handoff, "_MAX_BYTES", 200_000)
    with publishing(band(KNOWN).iq, speed=10) as address:
        events = taught.listen(address, options=ReadOptions(rate_hz=250e3), duration_s=2)
        first = next(events)
        time.sleep(2.5)
        *rest, summary = events
    assert summary.signals == sum(isinstance(event, Signal) for event in [first, *rest])
    assert summary.signals_skipped > summary.signals
    assert summary.samples_lost == 0


def test_retrain_and_rollback_are_taken_up_while_it_runs(gnuradio_env, taught, tmp_path):
    path, address = save(tmp_path / "x", band(["rain gauge"] * 3, 9).iq), free_address()
    with (
        running(player(path, address, "--repeat", speed=1e6), env=gnuradio_env),
        listening(address, taught, "--rate", "250k") as listener,
    ):

        def latest_is(label, model):
            wait_until(
                lambda: (
                    listener.signals
                    and (listener.signals[-1]["label"], listener.signals[-1]["model"]) == (label, model)
                )
            )

        latest_is("unknown", 1)
        taught.label(captures(tmp_path / "new", ["rain gauge"]), by_folder=True)
        taught.retrain()
        latest_is("rain gauge", 2)
        taught.rollback()
        latest_is("unknown", 1)
        assert listener.finish()["samples_lost"] == 0
    assert taught.status()["unknown"]["heard"] > 0


def test_adapt_follows_drift_and_new_labels_but_respects_a_rollback(taught, tmp_path):
    iq = np.concatenate([band(KNOWN * 12).iq, band(KNOWN * 40, 1, snr_db=2).iq])
    with (
        publishing(iq, speed=4) as address,
        listening(address, taught, "--rate", "250k", "--adapt", "--augmenter", "gaussian") as listener,
    ):
        wait_until(lambda: len(taught.status()["models"]) > 1, 60)
        adapted = taught.status()["models"][1]
        assert (adapted["reason"], adapted["examples"]) == ("drift: snr_fell", 15)
        assert max(adapted["heard_snrs_db"]) < 14
        assert adapted["active"] != ("refused" in adapted)
        taught.label(captures(tmp_path / "new", ["rain gauge"]), by_folder=True)
        wait_until(lambda: taught.status()["models"][-1].get("reason") == "new labels")
        assert taught.status()["models"][-1]["active"]
        listener.finish()
    taught.rollback(1)
    with listening(free_address(), taught, "--adapt") as listener:
        time.sleep(1.5)
        listener.finish()
    assert not any("retraining" in line for line in listener.log)
    assert taught.status()["notices"][-1]["cause"] == "snr_fell"


def test_it_says_what_to_check(taught, caplog, monkeypatch):
    with publishing(band(KNOWN).iq, speed=4) as address:
        assert "--rate" in run("listen", address, status=1).stderr.splitlines()[-1]
    assert "not a ZMQ address" in run("listen", "tcp://", status=1).stderr
    monkeypatch.setattr("llmaug_edge.sources.zmq_stream._SILENCE_WARNING_S", 0.1)
    threading.Timer(1, (stop := threading.Event()).set).start()
    assert list(taught.listen(free_address(), stop=stop))[-1].samples == 0
    assert "check that the flowgraph runs" in caplog.text


def test_under_overload_signals_are_skipped_and_samples_are_not(taught, monkeypatch):
    def slowly(signals, *arguments):
        time.sleep(0.6 * len(signals))
        return detections_of(signals, *arguments)

    monkeypatch.setattr("llmaug_edge.detect.detector.detections_of", slowly)
    with publishing(band(KNOWN).iq, speed=1) as address:
        summary = list(taught.listen(address, options=ReadOptions(rate_hz=250e3), duration_s=5))[-1]
    assert summary.signals_skipped > 0 == summary.samples_lost
    assert summary.signals > 0
    assert summary.samples > 3.2 * 250e3


def test_messages_that_grow_while_many_wait_are_all_read():
    with zmq.Context() as context, context.socket(zmq.PUSH) as sender:
        sender.sndtimeo, port = 10_000, sender.bind_to_random_port("tcp://127.0.0.1")
        sizes = [100] * 3000 + [2**power for power in range(10, 21)] + [100] * 3000
        threading.Thread(target=lambda: [sender.send(bytes(8 * size)) for size in sizes]).start()
        items = ZmqStream(str(port), ReadOptions(rate_hz=1e6)).read(threading.Event(), 3)
        assert [len(item.iq) for item in items if isinstance(item, Block)] == sizes
