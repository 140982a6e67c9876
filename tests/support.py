"""What many tests need: signals, the real command, and the real programs around it."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from llmaug_edge.synth import channel
from llmaug_edge.synth.band import Conditions, scene

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "llmaug_edge"]
# Debian builds GNU Radio for its own Python.
SYSTEM_PYTHON = "/usr/bin/python3"
RATE_HZ = 250e3
KNOWN = ("doorbell", "thermometer", "power meter")


def require(present, what):
    """Missing parts skip a test on a user's machine, and fail it in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def shared(relative):
    require((SHARED / relative).exists(), f"../shared/{relative}")
    return SHARED / relative


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def free_address():
    return f"tcp://127.0.0.1:{free_port()}"


def run(*arguments, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_json(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--format", "jsonl", **options).stdout.splitlines()]


def refusal(*arguments, status=1, **options):
    """The one line with which the command refuses."""
    done = run(*arguments, status=status, **options)
    (line,) = done.stderr.splitlines()
    assert not done.stdout
    return line


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, timeout_s=30):
    deadline_s = time.monotonic() + timeout_s
    while not (outcome := condition()):
        assert time.monotonic() < deadline_s, "the condition never came true"
        time.sleep(0.03)
    return outcome


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def band(names, seed=0, **conditions):
    return scene(list(names), Conditions(**conditions), np.random.default_rng(seed))


def save(path, iq):
    path.parent.mkdir(parents=True, exist_ok=True)
    iq.astype(np.complex64).tofile(path)
    return path


def captures(folder, names=KNOWN, count=5, seed=0):
    for index, name in enumerate(names):
        for number in range(count):
            save(folder / name / f"{number}_250k.cf32", band([name], [seed, index, number]).iq)
    return folder


def hiss(seconds, rate_hz=RATE_HZ, seed=0, power=1e-4):
    return channel.noise(np.random.default_rng(seed), round(seconds * rate_hz), power)


def place(iq, signal, start_s, offset_hz, snr_db, rate_hz=RATE_HZ):
    """Add a signal of unit power to `hiss`, with its SNR counted over the whole band."""
    start = round(start_s * rate_hz)
    part = iq[start : start + len(signal)]
    part += channel.shift(signal, offset_hz / rate_hz)[: len(part)] * np.float32(0.01 * 10 ** (snr_db / 20))
    return iq


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
