import csv
import io
import json
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests.support import COMMAND, KNOWN, ROOT, band, captures, hiss, refusal, run, run_json, running, save, snapshot

SIGNAL_FIELDS = (
    "type source sample_start sample_count freq_lower_hz freq_upper_hz snr_db power_dbfs clipped "
    "label nearest confidence modulation model line_code code kind symbol_rate_hz subcarrier_spacing_hz "
    "transmission continues bursts emitter"
)


def test_label_retrain_replay_evaluate_status(tmp_path):
    site = ("--site", tmp_path / "site")
    assert "15 examples added" in run("label", captures(tmp_path / "a"), "--by-folder", *site).stdout
    assert "Model 1 is active" in run("retrain", "--augmenter", "gaussian", *site).stdout
    path, before = save(tmp_path / "x.cf32", band(KNOWN, 9).iq), snapshot(tmp_path / "site")
    replay = ("replay", path, "--rate", "250k", "--freq", "433.92M", *site)
    *signals, summary = run_json(*replay)
    assert [list(signal) for signal in signals] == [SIGNAL_FIELDS.split()] * 3
    assert signals[0]["freq_lower_hz"] < 433.85e6 < signals[0]["freq_upper_hz"]
    assert (summary["type"], summary["samples"], summary["signals"]) == ("summary", path.stat().st_size // 8, 3)
    assert [row["label"] for row in csv.DictReader(io.StringIO(run(*replay, "--format", "csv").stdout))] == list(KNOWN)
    assert "433.85" in run(*replay).stdout
    assert snapshot(tmp_path / "site") == before
    assert "Macro-F1 1.000" in run("evaluate", captures(tmp_path / "b", count=2, seed=1), "--by-folder", *site).stdout
    assert "3 classes, 15 examples, model 1 is active" in run("status", *site).stdout
    assert len(run("status", *site, "--format", "csv").stdout.splitlines()) == 4


def test_looking_after_a_site(taught, tmp_path):
    site = ("--site", taught.folder)
    run("replay", save(tmp_path / "x_250k.cf32", band(["rain gauge"] * 4).iq), "--collect", *site)
    assert "unknown" in run("groups", *site).stdout
    assert "added 4 examples" in run("groups", 1, "--as", "rain", *site).stdout
    run("rename", "rain", "pluie", *site)
    run("forget", "--example", run_json("examples", "pluie", *site)[0]["id"], *site)
    assert "forgot 1" in run("undo", *site).stdout
    run("ignore", "-5k", "5k", *site)
    assert "4 examples of 1 class to" in run("export", tmp_path / "out", "--class", "pluie", *site).stdout
    assert "4 examples added" in run("import", tmp_path / "out", "--site", tmp_path / "other").stdout
    assert "-5 kHz" in run("status", *site).stdout


def test_standard_input(taught):
    command = [*COMMAND, "replay", "-", "--rate", "250k", "--sample-type", "cf32", "--site", taught.folder]
    output = subprocess.run(command, input=band(KNOWN).iq.tobytes(), capture_output=True, check=True).stdout.decode()
    assert all(name in output for name in KNOWN)


@pytest.mark.parametrize("output_format", ["text", "csv"])
def test_record_says_what_it_saved_and_counts_no_signals(tmp_path, output_format):
    options = ("--rate", "250k", "--sample-type", "cf32", "--format", output_format)
    with save(tmp_path / "in.cf32", hiss(0.2)).open("rb") as pipe:
        done = run("record", "-", "band", *options, stdin=pipe, cwd=tmp_path)
    assert "saved 200 ms as band.sigmf-data" in done.stderr
    last = (done.stdout if output_format == "text" else done.stderr).splitlines()[-1]
    assert last.startswith("Recorded 50,000 samples (losses unknown). ")
    assert "0 signals" not in done.stdout + done.stderr


def test_captures_with_no_name_get_one_line_between_them(taught, tmp_path):
    folder = captures(tmp_path / "in", ["rain gauge"], 3)
    for command in ("label", "evaluate"):
        line = refusal(command, folder, "--site", taught.folder)
        assert "--as NAME" in line and "2 more files" in line
    taught.export_classes(folder / "exported.sigmf", ["doorbell"])
    done = run("label", folder, "--site", tmp_path / "new", "--format", "jsonl", status=1)
    report = json.loads(done.stdout)
    assert (done.stderr.count("no labels"), len(report["failed"]), report["added"]) == (1, 3, 5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("label missing.cu8 --as a", "does not exist"),
        ("label empty_250k.cu8 --as a", "is empty"),
        ("label norate.cf32 --as a", "--rate"),
        ("label good_250k.cf32", "--as NAME"),
        ("label good_250k.cf32 --as unknown", "another name"),
        ("label good_250k.cf32 --as a --window 1e-6", "--window"),
        ("label good_250k.cf32 --by-folder", "not a folder"),
        ("replay notes.txt", "no known format"),
        ("retrain", "no examples"),
        ("evaluate good_250k.cf32 --as a", "no model"),
        ("rollback", "no earlier model"),
        ("forget a", "no class"),
        ("undo", "nothing to undo"),
        ("groups 3 --as a", "no group"),
        ("export out", "no examples"),
    ],
)
def test_a_mistake_gets_one_line_and_creates_no_site(tmp_path, arguments, cause):
    for name in ("good_250k.cf32", "norate.cf32", "notes.txt"):
        save(tmp_path / name, band(["doorbell"]).iq)
    (tmp_path / "empty_250k.cu8").touch()
    assert cause in refusal(*arguments.split(), "--site", "site", cwd=tmp_path)
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("option", "value", "cure"), [("--rate", "fast", "433.92M"), ("--snr", "high", "6:18"), ("--snr", "18:6", "lower")]
)
def test_a_bad_option_gets_one_line(option, value, cure):
    line = refusal("replay", "x", option, value, status=2)
    assert option in line and repr(value) in line and cure in line


def test_one_bad_file_among_many(taught, tmp_path):
    folder = captures(tmp_path / "in", ["rain gauge"], 2) / "rain gauge"
    (folder / "0_bad_250k.cu8").touch()
    save(folder / "quiet_250k.cf32", hiss(0.3))
    replayed = run_json("replay", folder, "--site", taught.folder, status=1)
    assert (replayed[-1]["signals"], replayed[-1]["failed"]) == (2, [str(folder / "0_bad_250k.cu8")])
    assert len(run_json("survey", folder, "--log", "--site", taught.folder, status=1)) == 2
    labelled = run("label", folder, "--as", "rain", "--site", taught.folder, status=1)
    assert [line.split(":")[0] for line in labelled.stderr.splitlines()] == ["error", "warning"]
    assert "2 examples added" in labelled.stdout


def test_what_a_pipe_collected_survives_ctrl_c(taught):
    command = [*COMMAND, "replay", "-", "--sample-type", "cf32", "--rate", "250k", "--collect", "--site", taught.folder]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(np.append(band(["rain gauge"] * 2).iq, hiss(1)).tobytes())
        process.stdin.flush()
        assert all(b"unknown" in process.stdout.readline() for _ in range(2))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert [group["heard"] for group in taught.groups()] == [2]


def test_the_demo_learns_the_new_kind():
    steps = {step["step"]: step for step in run_json("demo")}
    assert steps["before"]["f1"]["tyre sensor"] == 0
    assert steps["after"]["macro_f1"] > 0.95
    assert "alarm says" in steps["drifted"]["text"]
    assert steps["relabelled"]["macro_f1"] > steps["drifted"]["macro_f1"]


@pytest.mark.parametrize(
    ("arguments", "absent"), [(["status"], {"onnxruntime"}), (["demo"], {"torch", "sklearn", "ollama", "flask"})]
)
def test_commands_load_only_what_they_need(arguments, absent):
    log = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True, check=True
    ).stderr
    assert not absent & {line.split("|")[-1].strip() for line in log.splitlines()}


def test_the_python_example_in_the_docs(tmp_path):
    captures(tmp_path / "captures")
    save(tmp_path / "band.cf32", band(KNOWN, 9).iq)
    example = (ROOT / "docs/python.md").read_text().split("```python")[1].split("```")[0]
    output = subprocess.run([sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [line.rsplit(maxsplit=2)[0] for line in output.stdout.splitlines()] == ["1", *KNOWN]
