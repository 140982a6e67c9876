"""One process, several processes and a cluster all report the same."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tarfile
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest
import soundfile
from distributed import Client

from llmaug_edge import LlmaugError, Loss, Signal, Site
from llmaug_edge.batch import dispatch, shards, workers
from llmaug_edge.core.events import Tick
from llmaug_edge.detect.finders import ByDetection, ByWindows
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.sources.files import open_file
from llmaug_edge.synth.waveforms import Waveform
from tests.support import (
    COMMAND,
    KNOWN,
    RATE_HZ,
    band,
    free_address,
    hiss,
    place,
    refusal,
    run,
    running,
    save,
)


@pytest.fixture
def short_shards(monkeypatch):
    """About a second and a half each, so that a short recording has many seams."""
    monkeypatch.setattr(shards, "_LEAST_SHARD_TILES", 1)
    monkeypatch.setattr(shards, "_MARGINS_PER_SHARD", 1)
    monkeypatch.setattr(dispatch, "_JOB_WORK", 1)


def with_meta(path, iq, captures):
    header = {"core:datatype": "cf32_le", "core:sample_rate": RATE_HZ, "core:version": "1.2.0"}
    path.with_suffix(".sigmf-meta").write_text(json.dumps({"global": header, "captures": captures}))
    return save(path.with_suffix(".sigmf-data"), iq)


@pytest.fixture
def archive(tmp_path):
    """A folder of every kind of input, some of them faulty."""
    folder, iq = tmp_path / "archive", band(KNOWN * 8).iq
    save(folder / "a_250k.cf32", iq)
    (folder / "b_250k.cu8").touch()
    save(folder / "c_250k.cf32", np.where(np.arange(len(iq)) % 400_000, iq, np.nan))
    save(folder / "d_250k.cf32", np.concatenate([iq, np.full(300_000, 1e20), iq]))
    captures = [
        {"core:sample_start": 0, "core:global_index": 0, "core:datetime": "2024-01-01T00:00:00Z"},
        {"core:sample_start": 393_216, "core:global_index": 400_000},
        {"core:sample_start": 700_000, "core:frequency": 434e6},
    ]
    data = with_meta(folder / "e", iq, captures)
    for name, mode in (("f.sigmf", "w"), ("g.sigmf.gz", "w:gz")):
        with tarfile.open(folder / name, mode) as tar:
            for path in (data, data.with_suffix(".sigmf-meta")):
                tar.add(path, path.name)
    soundfile.write(folder / "h.wav", iq.view(np.float32).reshape(-1, 2), int(RATE_HZ))
    frames = np.random.default_rng(0).normal(size=(2500, 2, 128)).astype("f4")
    (folder / "i.pkl").write_bytes(pickle.dumps({("QPSK", 0): frames}))
    return folder


def replayed(site, path, **options):
    return [event.as_dict() for event in site.replay(path, **options)]


@pytest.mark.parametrize("window_s", [None, 0.07])
def test_processes_report_what_one_does(taught, archive, short_shards, caplog, window_s):
    site = Site(taught.folder, window=window_s)
    alone, told = replayed(site, archive), caplog.messages
    caplog.clear()
    assert replayed(site, archive, jobs=3, cutouts=False) == alone
    assert caplog.messages == told
    assert len(told) == 3
    assert [Path(path).name for path in alone[-1]["failed"]] == ["b_250k.cu8", "d_250k.cf32"]
    assert alone[-1]["samples_lost"] == 3 * (400_000 - 393_216)
    assert len({event.get("source") for event in alone[:-1]}) == 8


def test_workers_return_samples_for_the_pool(taught, tmp_path, short_shards):
    path = save(tmp_path / "band_250k.cf32", band(["rain gauge"] * 40).iq)
    alone = [event for event in taught.replay(path) if isinstance(event, Signal)]
    shared = [event for event in taught.replay(path, jobs=2, collect=True, cutouts=False) if isinstance(event, Signal)]
    for ours, theirs in zip(alone, shared, strict=True):
        np.testing.assert_array_equal(ours.cutout.iq, theirs.cutout.iq)
    assert sum(group["heard"] for group in taught.groups()) == 40


@pytest.mark.parametrize("seed", range(3))
def test_each_transmission_is_told_once_whichever_seam_it_crosses(taught, tmp_path, short_shards, seed):
    scene = band(KNOWN * 25, seed)
    *signals, summary = taught.replay(save(tmp_path / "band_250k.cf32", scene.iq))
    assert [each.nearest for each in signals] == [sent.name for sent in scene.transmissions]
    for found, sent in zip(signals, scene.transmissions, strict=True):
        assert found.sample_start == pytest.approx(sent.sample_start, abs=1000)
    assert summary.samples == len(scene.iq)


def test_a_signal_that_goes_on_is_covered_exactly_once(taught, tmp_path, short_shards):
    iq = hiss(12)
    place(iq, Waveform("qpsk", 20e3, 0.5, 0.5).render(RATE_HZ, len(iq), np.random.default_rng(0)), 0, 50e3, 15)
    path = with_meta(tmp_path / "steady", iq, [{"core:sample_start": 0, "core:datetime": "2024-01-01T00:00:00Z"}])
    signals = [event for event in taught.replay(path) if isinstance(event, Signal)]
    pauses = np.array([each.sample_start for each in signals[1:]]) - [each.sample_stop for each in signals[:-1]]
    assert pauses.min() >= 0
    assert pauses.max() < 0.11 * RATE_HZ
    assert sum(each.sample_count for each in signals) > 0.97 * len(iq)
    for each in signals:
        assert float(each.time[17:-1]) == pytest.approx(each.sample_start / RATE_HZ, abs=1e-5)


def test_the_shards_share_out_the_time_and_the_gaps(archive, short_shards):
    (recording,) = open_file(archive / "e.sigmf-meta", ReadOptions())
    parts = list(shards.shards_of(recording, ByDetection()))
    events = [event for shard in parts for batch in shard.search() for event in batch.events]
    assert len(parts) > 2
    assert sum(e.seconds for e in events if isinstance(e, Tick)) == pytest.approx(recording.sample_count / RATE_HZ)
    assert [event.sample_start for event in events if isinstance(event, Loss)] == [393_216]


def test_no_worker_is_given_more_windows_than_it_can_hold(archive):
    plain, packed = (open_file(archive / name, ReadOptions())[0] for name in ("a_250k.cf32", "g.sigmf.gz"))
    method = ByWindows(128 / RATE_HZ)
    assert plain.sample_count > 2 * 128 * shards._MOST_WINDOWS
    for shard in shards.shards_of(plain, method):
        assert not shard.stays_here
        assert shard.stop - shard.start <= 128 * (shards._MOST_WINDOWS + 1)
    assert [shard.stays_here for shard in shards.shards_of(packed, method)] == [True]


def test_a_pipe_among_files_is_read_here(taught, tmp_path):
    path = save(tmp_path / "band.cf32", band(KNOWN).iq)
    options = ("--rate", "250k", "--sample-type", "cf32", "--site", taught.folder, "--jobs", 2)
    with path.open("rb") as piped:
        lines = run("replay", path, "-", path, *options, stdin=piped).stdout.splitlines()
    assert [line.split()[0] for line in lines[:-1]] == ["band.cf32"] * 3 + ["-"] * 3 + ["band.cf32"] * 3


def children(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
@pytest.mark.parametrize("ending", ["worker killed", "parent killed", "interrupted"])
def test_no_ending_hangs_or_leaves_workers(taught, tmp_path, ending):
    path = save(tmp_path / "band_250k.cf32", band(KNOWN * 5).iq)
    command = [*COMMAND, "replay", *[path] * 500, "--site", taught.folder, "--jobs", 2]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running(command, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        if ending == "interrupted":
            os.killpg(process.pid, signal.SIGINT)
        else:
            os.kill(children(process)[0] if ending == "worker killed" else process.pid, signal.SIGKILL)
        # The workers share these pipes, so they close only once every process has gone.
        errors = process.communicate(timeout=30)[1]
    assert process.returncode == {"worker killed": 1, "parent killed": -9, "interrupted": 130}[ending]
    assert ("a worker failed" in errors) == (ending == "worker killed")
    assert "Traceback" not in errors


@pytest.fixture
def cluster(tmp_path):
    """The address, the scheduler and two workers, all real."""
    address, quiet = free_address(), {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    dask, dashboard = [sys.executable, "-m", "dask"], ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", *dashboard]
    with (
        running([*dask, "scheduler", "--host", address, *dashboard], **quiet) as scheduler,
        running(worker, **quiet) as one,
        running(worker, **quiet) as other,
    ):
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, scheduler, (one, other)


def test_a_cluster_reports_the_same_though_a_worker_dies(taught, archive, short_shards, cluster, monkeypatch):
    address, _, (worker, _) = cluster
    monkeypatch.chdir(archive)
    events = taught.replay(".", scheduler=address)
    shared = [next(events).as_dict() for _ in range(30)]
    worker.kill()
    assert shared + [event.as_dict() for event in events] == replayed(taught, ".")


def test_a_lost_scheduler_is_one_line(taught, tmp_path, cluster):
    address, scheduler, _ = cluster
    path = save(tmp_path / "band_250k.cf32", band(KNOWN * 5).iq)
    command = [*COMMAND, "replay", *[path] * 500, "--site", taught.folder, "--scheduler", address]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        scheduler.kill()
        (line,) = process.communicate(timeout=90)[1].splitlines()
    assert (process.returncode, line[:22]) == (1, "error: a worker failed")


def test_the_wait_is_bounded_for_a_job_that_dask_forgets(cluster, monkeypatch):
    """As it does one that is submitted just as the connection breaks."""
    address, scheduler, _ = cluster
    monkeypatch.setattr("distributed.cfexecutor.ClientExecutor.submit", lambda *_: Future())
    with workers.cluster_workers(address) as (submit, _), pytest.raises(ConnectionError, match="was lost"):
        result = submit(abs, -1)
        scheduler.kill()
        result()


def test_a_missing_scheduler_and_a_senseless_count_are_refused(taught, tmp_path, monkeypatch):
    path = save(tmp_path / "band_250k.cf32", band(KNOWN).iq)
    assert "from 1 to" in refusal("replay", path, "--jobs", 0)
    monkeypatch.setattr(workers, "_CONNECT_S", 0.3)
    for address in (free_address(), "nonsense://"):
        with pytest.raises(LlmaugError, match="no Dask scheduler answers"):
            replayed(taught, path, scheduler=address)
