"""Time and memory at ten times the usual size: `python -m tools.bench.scale`. It needs about 25 GB of disk."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from llmaug_edge import Site
from llmaug_edge.samples import Cutout
from llmaug_edge.store.examples import Example, editing
from llmaug_edge.synth import channel
from llmaug_edge.synth.band import TALKERS, Conditions, scene
from llmaug_edge.synth.packets import Protocol

_CUTOUT_RATE_HZ, _CUTOUT_SAMPLES = 62.5e3, 2048


def timed(title: str, *arguments: object) -> None:
    started_s = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "llmaug_edge", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    figures = {"seconds": round(time.perf_counter() - started_s, 2), "memory_mb": usage.ru_maxrss // 1000}
    print(json.dumps({"work": title, "failed": bool(status), **figures}), flush=True)


def add_classes(site: Site, numbers: range, each: int) -> None:
    with site.database.writing() as db, editing(db, "benchmark") as edit:
        for number in numbers:
            rng = np.random.default_rng(number)
            protocol = Protocol.random(rng)
            for _ in range(each):
                iq = protocol.render(_CUTOUT_RATE_HZ, rng)[:_CUTOUT_SAMPLES]
                cutout = Cutout(iq + channel.noise(rng, len(iq), 0.01), _CUTOUT_RATE_HZ, 1.0, 0.01)
                edit.add(Example(f"class {number}", cutout, "synthetic", 0))


@click.command()
@click.option("--gigabytes", default=20.0)
@click.option("--classes", default=200)
def main(gigabytes: float, classes: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        band = scene(list(TALKERS), Conditions(), np.random.default_rng(0)).iq
        loop = np.append(band, channel.noise(np.random.default_rng(1), 20 * len(band), 1e-4)).tobytes()
        path = Path(scratch, "band_250k.cf32")
        for size in (gigabytes / 10, gigabytes):
            with path.open("ab") as file:
                while file.tell() < size * 1e9:
                    file.write(loop)
            timed(f"replay {size:g} GB", "replay", path, "--site", Path(scratch, "none"))
        path.unlink()
        for count in (classes // 10, classes):
            site = Site(Path(scratch, str(count)))
            retrain = ("retrain", "--augmenter", "gaussian", "--site", site.folder)
            add_classes(site, range(count), 250)
            timed(f"first retrain, {count} classes of 250", *retrain)
            add_classes(site, range(count, count + 1), 5)
            timed("retrain after one new class", *retrain)
            timed("status", "status", "--site", site.folder)


if __name__ == "__main__":
    main()
