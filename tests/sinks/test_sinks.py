import csv
import io
import json
import os
import shutil
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
import sigmf
import soundfile

from llmaug_edge import Drift, LlmaugError, Loss, Silence, Site, Summary
from llmaug_edge.sinks.gnuradio import PmtSink
from llmaug_edge.sinks.mqtt import PASSWORD_VARIABLE, USERNAME_VARIABLE, MqttSink
from llmaug_edge.sinks.printers import PRINTERS, summary_text
from llmaug_edge.sinks.snippets import SnippetSink
from tests.support import (
    KNOWN,
    RATE_HZ,
    band,
    free_address,
    free_port,
    require,
    run,
    running,
    save,
    snapshot,
    wait_until,
)

AWKWARD = '=a/+#,"b"\u00e9'


@pytest.fixture
def events(taught):
    (signal,) = taught.classify(band(["doorbell"]).iq, RATE_HZ, 433.92e6)
    signal.label = signal.nearest = AWKWARD
    return [
        signal,
        Loss("s", 1, 2),
        Drift("s", 3, "snr_fell", None, "why"),
        Silence("s", 4, "a", "why"),
        Summary(9, 2, 1),
    ]


@pytest.mark.parametrize("kind", [*PRINTERS, "pmt", "snippets"])
def test_every_sink_takes_every_event_and_changes_none(kind, events, tmp_path):
    makers = {"pmt": lambda: PmtSink(free_address()), "snippets": lambda: SnippetSink(tmp_path / "saved")}
    sink, before = makers.get(kind, lambda: PRINTERS[kind](io.StringIO()))(), [event.as_dict() for event in events]
    for event in events:
        sink.write(event)
    sink.close()
    assert [event.as_dict() for event in events] == before


@pytest.mark.parametrize("source", ["plain", 'a "b": [c,\\d]\n', "caf\u00e9 \U0001f4e1", "not UTF-8 \udce9"])
@pytest.mark.parametrize("snr_db", [12.5, np.float64(12.5)])
def test_json_is_as_the_standard_library_writes_it(source, snr_db, events):
    framed = replace(events[0], source=source, snr_db=snr_db, label="a", nearest=None, frame=0)
    events += [framed, Summary(failed=[source, source])]
    PRINTERS["jsonl"](stream := io.StringIO()).write_all(events)
    assert stream.getvalue() == "".join(json.dumps(event.as_dict()) + "\n" for event in events)


def test_a_class_name_stays_text_in_csv(events):
    printer = PRINTERS["csv"](stream := io.StringIO())
    for event in events:
        printer.write(event)
    rows = list(csv.DictReader(io.StringIO(stream.getvalue())))
    assert [row["type"] for row in rows] == ["signal", "gap", "drift", "silence"]
    assert rows[0]["label"] == f"'{AWKWARD}"
    assert float(rows[0]["power_dbfs"]) < 0


def test_mqtt_with_credentials_and_a_broker_that_comes_and_goes(events, tmp_path, monkeypatch):
    broker = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
    require(broker and shutil.which("mosquitto_sub"), "mosquitto and mosquitto-clients")
    port, login = str(free_port()), ["-u", "sensor", "-P", "secret"]
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "passwords", "sensor", "secret"], check=True)
    user = "user root\n" * (os.geteuid() == 0)
    (tmp_path / "conf").write_text(
        f"{user}listener {port} 127.0.0.1\npassword_file {tmp_path}/passwords\n"
        f"persistence true\npersistence_location {tmp_path}/\n"
    )
    subscribe = ["mosquitto_sub", "-h", "127.0.0.1", "-p", port, *login, "-t", "#", "-q", "1", "-c", "-i", "test", "-v"]

    def start():
        return running([broker, "-c", tmp_path / "conf"], stderr=subprocess.DEVNULL)

    def received(count):
        return subprocess.run(
            [*subscribe, "-C", str(count), "-W", "30"], capture_output=True, text=True
        ).stdout.splitlines()

    monkeypatch.setenv(USERNAME_VARIABLE, "sensor")
    monkeypatch.setenv(PASSWORD_VARIABLE, "secret")
    with start() as first:
        wait_until(lambda: not subprocess.run([*subscribe, "-E"], capture_output=True).returncode)
        sink = MqttSink(f"mqtt://127.0.0.1:{port}/home/radio")
        sink.write(events[0])
        topic, payload = received(1)[0].split(" ", 1)
        first.terminate()
        first.wait()
    assert topic == "home/radio/signal/%3Da%2F%2B%23%2C%22b%22\u00e9"
    assert json.loads(payload) == events[0].as_dict()
    for event in events[1:]:
        sink.write(event)
    with start():
        time.sleep(0.3)
        topics = []
        wait_until(lambda: topics.extend(line.split()[0] for line in received(1)) or "home/radio/summary" in topics)
        sink.close()
    assert {f"home/radio/{event.type}" for event in events[1:]} <= set(topics)


def test_saved_signals_are_valid_sigmf_and_can_be_taught(taught, tmp_path):
    path = save(tmp_path / "x_433.92M_250k.cf32", band(["doorbell", "rain gauge"] * 3).iq)
    for _ in range(2):
        run("replay", path, "--site", taught.folder, "--save", tmp_path / "saved", "--save-label", "unknown")
    metas = list(tmp_path.glob("saved/*/*.sigmf-meta"))
    assert [meta.parent.name for meta in metas] == ["unknown"] * 6
    sigmf.fromfile(metas[0]).validate()
    assert sigmf.fromfile(metas[0]).get_captures()[0]["core:frequency"] == pytest.approx(433.98e6, abs=3e3)
    with pytest.raises(LlmaugError, match="no labels of its own"):
        taught.label(metas[0])
    assert taught.label(tmp_path / "saved", "rain gauge")["added"] == 3
    taught.retrain()
    assert taught.classify(band(["rain gauge"], 8).iq, RATE_HZ)[0].label == "rain gauge"


@pytest.mark.parametrize("suffix", [".cf32", ".wav"])
def test_annotations_are_valid_rightly_placed_and_leave_the_input_alone(taught, tmp_path, suffix):
    scene, path = band(KNOWN), tmp_path / "in" / f"x_433.92M_250k{suffix}"
    save(path, scene.iq)
    if suffix == ".wav":
        soundfile.write(path, scene.iq.view("f4").reshape(-1, 2), 250_000, "FLOAT")
    before = snapshot(path.parent)
    list(taught.replay(path, annotate=tmp_path / "out"))
    assert snapshot(path.parent) == before
    recording = sigmf.fromfile(tmp_path / "out" / "x_433.92M_250k.sigmf-meta")
    recording.validate()
    np.testing.assert_array_equal(recording.read_samples(), scene.iq)
    notes = recording.get_annotations()
    assert [note["core:label"] for note in notes] == list(KNOWN)
    assert [note["core:sample_start"] for note in notes] == pytest.approx(
        [t.sample_start for t in scene.transmissions], abs=600
    )
    assert notes[0]["core:freq_lower_edge"] < 433.85e6 < notes[0]["core:freq_upper_edge"]


def test_annotating_again_keeps_what_people_wrote_or_corrected(taught, tmp_path):
    list(taught.replay(save(tmp_path / "x_250k.cf32", band(KNOWN).iq), annotate=True))
    meta = tmp_path / "x_250k.sigmf-meta"
    document = json.loads(meta.read_text())
    document["global"]["core:author"] = "kept"
    document["annotations"][1]["core:label"] = "corrected"
    document["annotations"].append({"core:sample_start": 0, "core:sample_count": 9, "core:generator": "mine"})
    meta.write_text(json.dumps(document))
    for _ in range(2):
        list(taught.replay(meta, annotate=True))
    document = json.loads(meta.read_text())
    assert [note.get("core:label") for note in document["annotations"]] == [None, KNOWN[0], "corrected", *KNOWN[1:]]
    assert document["global"]["core:author"] == "kept"
    assert [each["name"] for each in Site(tmp_path / "new").label(meta)["classes"]] == ["corrected"]
    with pytest.raises(LlmaugError, match="is an input"):
        list(taught.replay(meta, annotate=tmp_path))


def test_one_signal_is_counted_in_the_singular():
    assert summary_text(Summary(signals=1)).endswith("; 1 signal")
