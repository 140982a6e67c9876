"""Time a process or a call, and print one line of JSON for it."""

import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import click

COMMAND = (sys.executable, "-m", "llmaug_edge")


@dataclass(frozen=True, order=True)
class Run:
    """`memory_mb` is the peak of the largest process."""

    seconds: float
    memory_mb: int | None = None
    last_line: bytes = b""


def run_once(command: Sequence[object]) -> Run:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        started_s = time.perf_counter()
        # A child's peak memory starts from its parent's, so a small parent must start and measure it.
        status = subprocess.run(["time", "--format=%M", *map(str, command)], stdout=out, stderr=errors).returncode
        seconds = time.perf_counter() - started_s
        last_lines = []
        for file in (out, errors):
            file.seek(max(file.seek(0, os.SEEK_END) - 100_000, 0))
            last_lines.append(file.read().splitlines()[-3:])
    if status:
        raise click.ClickException(f"{' '.join(map(str, command[:5]))} failed: {last_lines[1]}")
    return Run(seconds, int(last_lines[1][-1]) // 1000, b"".join(last_lines[0][-1:]))


def in_turn(commands: Sequence[Sequence[object]], rounds: int) -> list[Run]:
    """The best run of each. They take turns, so that a slow spell of the machine falls on all alike."""
    return [min(runs) for runs in zip(*([run_once(each) for each in commands] for _ in range(rounds)), strict=True)]


def called(work: Callable[[], object], rounds: int) -> Run:
    return Run(min(timeit.repeat(work, number=1, repeat=rounds)))


def report(work: str, run: Run, sample_count: int = 0, peer: Run | None = None, **more: object) -> None:
    figures = {
        "work": work,
        "seconds": round(run.seconds, 3),
        "memory_mb": run.memory_mb,
        "msps": round(sample_count / run.seconds / 1e6, 1) if sample_count else None,
        "times_peer": round(peer.seconds / run.seconds, 2) if peer else None,
    }
    print(json.dumps({key: value for key, value in figures.items() if value is not None} | more), flush=True)
