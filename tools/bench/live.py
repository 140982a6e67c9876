"""`listen` beside a real GNU Radio flowgraph: `python -m tools.bench.live CAPTURES --rate 20M`.

CAPTURES has a folder of 250 kS/s .cu8 captures for each device. Five of each are taught, and others
are laid side by side in a wide band, which the flowgraph plays in a loop through the Companion block.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from datetime import datetime
from pathlib import Path

import click
import numpy as np

from llmaug_edge import Site
from llmaug_edge.core.units import parse_rate_hz
from llmaug_edge.install.companion import FLOWS
from tools.bench import captures as real

_LOOP_S = 2.0


def _flowgraph(work: Path) -> list[str]:
    """The shipped player, set to repeat."""
    text = (FLOWS / "play_recording.grc").read_text().replace("repeat: 'False'", "repeat: 'True'")
    (work / "flow.grc").write_text(text)
    env = {"PATH": "/usr/bin:/bin", "HOME": str(work), "GRC_BLOCKS_PATH": str(FLOWS / "blocks")}
    subprocess.run(["grcc", "-o", work, work / "flow.grc"], env=env, check=True, capture_output=True)
    return ["/usr/bin/python3", str(work / "play_recording.py")]


@click.command()
@click.argument("captures", type=real.FOLDER)
@click.option("--rate", default="20M")
@click.option("--seconds", default=600.0)
@click.option("--devices", default=6)
def main(captures: Path, rate: str, seconds: float, devices: int) -> None:
    rate_hz, rng = parse_rate_hz(rate), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        work, site = Path(scratch), Site(Path(scratch, "site"), augmenter="gaussian")
        chosen = dict(list(real.by_device(captures).items())[:devices])
        real.teach(site, {name: each[: real.TAUGHT_COUNT] for name, each in chosen.items()}, rng)
        played = [each[real.TAUGHT_COUNT] for each in chosen.values()]
        real.side_by_side(played, rate_hz, _LOOP_S, np.random.default_rng(0)).tofile(work / "band")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
        flow = [
            *_flowgraph(work),
            f"--path={work / 'band'}",
            f"--samp-rate={rate_hz}",
            f"--address={address}",
            f"--results=ipc://{work}/unused",
        ]
        listen = [
            sys.executable,
            "-m",
            "llmaug_edge",
            "listen",
            address,
            "--site",
            scratch + "/site",
            "--format",
            "jsonl",
        ]
        with subprocess.Popen([*listen, "--duration", str(seconds)], stdout=subprocess.PIPE) as listener:
            time.sleep(2)
            with subprocess.Popen(flow, stdout=subprocess.DEVNULL, env={"HOME": scratch}) as player:
                try:
                    figures = _watch(listener, rate_hz, seconds)
                finally:
                    player.kill()
    print(json.dumps({"rate_hz": rate_hz, "seconds": seconds} | figures))


def _watch(listener: subprocess.Popen[bytes], rate_hz: float, seconds: float) -> dict[str, object]:
    """An event's delay runs from the moment that its last sample was due, by the clock of the first sample."""
    memory_mb, cpu_s, done = [], [0.0], threading.Event()

    def sample() -> None:
        while not done.wait(seconds / 20):
            fields = Path(f"/proc/{listener.pid}/stat").read_text().split()
            memory_mb.append(round(int(fields[23]) * os.sysconf("SC_PAGE_SIZE") / 1e6))
            cpu_s[0] = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    threading.Thread(target=sample, daemon=True).start()
    delays_s, named, event = [], 0, {}
    for line in listener.stdout or ():
        if (event := json.loads(line))["type"] == "signal":
            ended_s = datetime.fromisoformat(event["time"]).timestamp() + event["sample_count"] / rate_hz
            delays_s.append(time.time() - ended_s)
            named += event["label"] != "unknown"
    done.set()
    return {key: event[key] for key in ("samples", "samples_lost", "signals", "signals_skipped")} | {
        "signals_named": named,
        "delay_ms": {f"p{share}": round(1e3 * np.percentile(delays_s, share)) for share in (50, 99, 100)},
        "memory_mb": memory_mb,
        "cores_used": round(cpu_s[0] / seconds, 2),
    }


if __name__ == "__main__":
    main()
