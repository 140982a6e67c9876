"""The real process, killed, starved and run many at once."""

import json
import os
import resource
import subprocess
import time

import h5py
import httpx
import numpy as np
import sigmf

from llmaug_edge import Site
from tests.stream.flowgraph import publishing
from tests.support import COMMAND, KNOWN, RATE_HZ, band, captures, refusal, require, run, running, save, snapshot

KILLS = int(os.environ.get("LLMAUG_EDGE_TEST_KILLS", "12"))


def assert_whole(site):
    with site.database.reading() as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
    (signal,) = Site(site.folder).classify(band(["doorbell"], 50).iq, RATE_HZ)
    assert signal.nearest == "doorbell"


def test_sigkill_at_random_moments_loses_nothing(taught, tmp_path):
    rng, acknowledged = np.random.default_rng(0), {}
    recording = save(tmp_path / "in" / "band_250k.cf32", band(KNOWN * 3).iq)
    run("replay", recording, "--annotate-in-place")
    meta = recording.with_suffix(".sigmf-meta")
    document = json.loads(meta.read_text())
    meta.write_text(json.dumps(document | {"annotations": [{"core:sample_start": 0, "core:label": "mine"}]}))
    with publishing(band(KNOWN * 3).iq, speed=20) as address:
        for number in range(KILLS):
            fresh = captures(tmp_path / f"more{number}", ["rain gauge"], 2, seed=number + 1)
            arguments = [
                ["label", fresh, "--as", f"class {number}"],
                ["retrain", "--augmenter", "gaussian"],
                ["listen", address, "--rate", "250k", "--duration", "0.3"],
                ["replay", meta, "--annotate-in-place", "--collect"],
            ][number % 4]
            journal = taught.folder / "site.db-journal"
            with running(
                [*COMMAND, *arguments, "--site", taught.folder], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as process:
                # Half die at any moment; the others wait for a write to begin, which is where harm could be done.
                deadline_s = time.monotonic() + (rng.uniform(0.2, 1.2) if number // 4 % 2 else 20)
                stale = journal.exists() and journal.stat().st_mtime_ns
                while process.poll() is None and time.monotonic() < deadline_s and not _is_new(journal, stale):
                    time.sleep(0.0003)
                time.sleep(rng.uniform(0, 0.004))
                process.kill()
                if b"examples added" in process.stdout.read():
                    acknowledged[f"class {number}"] = 2
            assert_whole(taught)
            counts = {each["name"]: each["examples"] for each in taught.status()["classes"]}
            assert (dict.fromkeys(KNOWN, 5) | acknowledged).items() <= counts.items()
            assert set(counts.values()) <= {2, 5}
            assert sigmf.fromfile(meta).get_annotations()[0]["core:label"] == "mine"


def _is_new(path, stale_mtime_ns):
    try:
        return path.stat().st_mtime_ns != stale_mtime_ns
    except FileNotFoundError:
        return False


def test_a_full_disk(taught, tmp_path):
    more, limit = captures(tmp_path / "more", ["doorbell"], 3, seed=9), taught.database.path.stat().st_size
    before = taught.status()
    # To the process, a cap on file size is the same as a disk that fills at that point.
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))}
    assert "space" in refusal("label", more, "--as", "x", "--site", taught.folder, **full)
    assert "space" in refusal("retrain", "--augmenter", "none", "--site", taught.folder, **full)
    assert taught.status() == before
    assert_whole(taught)


def test_a_full_disk_under_the_output(taught):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(
            [*COMMAND, "status", "--site", taught.folder], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


def test_a_read_only_site_classifies_and_refuses_changes(taught, tmp_path):
    path = save(tmp_path / "x_250k.cf32", band(["doorbell"], 60).iq)
    # Root ignores permissions unless it gives that power up.
    plain = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    require(not plain or not subprocess.run([*plain, "true"]).returncode, "setpriv")
    taught.database.path.chmod(0o444)
    taught.folder.chmod(0o555)
    before = snapshot(taught.folder)

    def attempt(*arguments):
        return subprocess.run(
            [*plain, *COMMAND, *map(str, arguments), "--site", taught.folder], capture_output=True, text=True
        )

    assert "doorbell" in attempt("replay", path).stdout
    assert "writable" in attempt("label", path, "--as", "x").stderr
    with publishing(band(KNOWN).iq, speed=4) as address:
        listened = attempt("listen", address, "--rate", "250k", "--duration", "1.5")
    assert (listened.returncode, listened.stderr.count("writable")) == (0, 1)
    assert "doorbell" in listened.stdout
    assert snapshot(taught.folder) == before


def test_a_closed_pipe_ends_quietly(taught, tmp_path):
    path = save(tmp_path / "x_250k.cf32", band(KNOWN * 4).iq)
    command = [*COMMAND, "replay", path, "--window", "0.001", "--format", "jsonl", "--site", taught.folder]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_everything_at_once(taught, tmp_path):
    more = captures(tmp_path / "more", ["rain gauge"])
    with (
        publishing(band(KNOWN * 2).iq, speed=2) as address,
        running([*COMMAND, "review", "--port", "0", "--site", taught.folder], stdout=subprocess.PIPE) as review,
    ):
        url = review.stdout.readline().split()[1].decode()
        jobs = [
            ["label", more, "--by-folder"],
            *[["retrain", "--augmenter", "gaussian"]] * 2,
            ["listen", address, "--rate", "250k", "--duration", "3"],
        ]
        processes = [
            subprocess.Popen([*COMMAND, *job, "--site", taught.folder], stdout=subprocess.DEVNULL) for job in jobs
        ]
        with httpx.Client(base_url=url, trust_env=False, timeout=30) as client:
            while any(process.poll() is None for process in processes):
                assert [client.get(f"/api/{part}").status_code for part in ("status", "groups", "live")] == [200] * 3
                time.sleep(0.1)
    assert [process.returncode for process in processes] == [0] * 4
    status = taught.status()
    assert (status["model"], status["examples"]) == (3, 20)
    assert status["pool_signals"] > 0
    assert_whole(taught)


def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "huge.sigmf-meta").open("wb") as file:
        file.truncate(2**33)
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        for name, shape in (("X", (10**9, 1024, 2)), ("Y", (10**9, 24)), ("Z", (10**9, 1))):
            file.create_dataset(name, shape, "f4", chunks=True)
    (tmp_path / "huge.pkl").write_bytes(b"\x80\x05\x96" + (2**40).to_bytes(8, "little"))
    capped = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))}
    for name, cause in (("huge.sigmf-meta", "64 MiB"), ("huge.h5", "at most"), ("huge.pkl", "cut short")):
        assert cause in refusal("replay", tmp_path / name, **capped)
