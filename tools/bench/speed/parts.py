"""The parts of the speed benchmark."""

import json
import pickle
import subprocess
import threading
import time
import urllib.request
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import zmq

from llmaug_edge import Signal, Site
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.store.examples import Example, editing
from llmaug_edge.stream.model import load_or_revise
from llmaug_edge.synth import channel
from llmaug_edge.synth.packets import Protocol
from tools.bench import captures as real
from tools.bench.speed import bands
from tools.bench.speed.timing import COMMAND, Run, called, in_turn, report, run_once

_LARGE_SAMPLES, _CROWDED_S = 600_000_000, 20
_CUTOUT_RATE_HZ, _CUTOUT_SAMPLES = 62.5e3, 2048


@dataclass
class Bench:
    captures: Path
    work: Path
    rounds: int

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(0)

    @cached_property
    def site(self) -> Site:
        """It knows every device from five captures."""
        site = Site(self.work / "site", augmenter="gaussian")
        real.teach(site, real.by_device(self.captures), self.rng)
        return site

    @cached_property
    def played(self) -> list[np.ndarray]:
        every = [capture for captures in real.by_device(self.captures).values() for capture in captures]
        return [capture.iq for capture in real.shuffled(every, self.rng)]

    def with_pauses(self, times_as_long: int) -> list[np.ndarray]:
        hiss = channel.noise(self.rng, times_as_long * max(map(len, self.played)), 1e-3)
        return [part for iq in self.played for part in (iq, hiss[: times_as_long * len(iq)])]

    def command(self, *arguments: object, site: Path | None = None) -> list[object]:
        return [*COMMAND, *arguments, "--site", site or self.site.folder]

    def replay(self, work: str, path: Path, peer_files: list[Path], one_process_too: bool = False) -> None:
        ours = self.command("replay", path, "--format", "jsonl")
        commands = {work: ours} | ({f"{work}, --jobs 1": [*ours, "--jobs", 1]} if one_process_too else {})
        peers = [["rtl_433", "-F", "json", *peer_files]] if peer_files else []
        runs = in_turn([*commands.values(), *peers], self.rounds)
        for title, run in zip(commands, runs, strict=False):
            summary = json.loads(run.last_line)
            report(f"replay {title}", run, summary["samples"], runs[-1] if peers else None, signals=summary["signals"])


def devices(bench: Bench) -> None:
    """Real captures end to end, and with nine times as much noise between them."""
    for title, parts in (("busy", bench.played), ("quiet", bench.with_pauses(9))):
        encoded = (bands.encoded(iq, "cu8") for iq in parts)
        path = bands.looped(bench.work / "band_250k.cu8", encoded, 2 * _LARGE_SAMPLES)
        bench.replay(title, path, [path], one_process_too=True)
    path.write_bytes(bands.encoded(np.concatenate(bench.played[:8])[: round(real.RATE_HZ)], "cu8"))
    bench.replay("1 s", path, [path])


def types(bench: Bench) -> None:
    import soundfile

    iq = np.concatenate(bench.with_pauses(9)[:60])
    for name in ("cu8", "cs8", "cs16", "cf32", "cf64"):
        (path := bench.work / f"band_250k.{name}").write_bytes(bands.encoded(iq, name))
        bench.replay(name, path, [] if name == "cf64" else [path])
        path.unlink()
    soundfile.write(path := bench.work / "band.wav", iq.view(np.float32).reshape(-1, 2), round(real.RATE_HZ))
    bench.replay("16-bit WAV", path, [])


def crowded(bench: Bench) -> None:
    """`reported` is the share of the stations that have a report of their own, in the middle of the recording."""
    for title, make, count in (
        ("FM broadcast", bands.fm_broadcast, 40),
        ("LTE", bands.lte, 0),
        ("200 keyed", bands.narrow, bands.NARROW_COUNT),
        ("120 4FSK", bands.trunked, bands.TRUNKED_COUNT),
        ("ADS-B", bands.adsb, 0),
        ("Wi-Fi", bands.wifi, 0),
    ):
        second = make(bench.rng)
        path = bench.work / f"band_{len(second) // 1000}k.cu8"
        bands.looped(path, [bands.encoded(second, "cu8")], 2 * _CROWDED_S * len(second))
        bench.replay(title, path, [path], one_process_too=True)
        if count:
            middle, places_hz = (_CROWDED_S + 1) * len(second) // 2, bands.places(count) * len(second)
            events = bench.site.replay(path, jobs=2, cutouts=False)
            now = [e for e in events if isinstance(e, Signal) and e.sample_start <= middle < e.sample_stop]
            holds = np.array([(e.freq_lower_hz < places_hz) & (places_hz < e.freq_upper_hz) for e in now])
            print(json.dumps({"work": title, "reported": holds[holds.sum(axis=1) == 1].any(axis=0).mean()}))
        path.unlink()


def tiny(bench: Bench) -> None:
    """Ten thousand files of 4,096 samples."""
    (folder := bench.work / "tiny").mkdir()
    iq, size = np.resize(np.concatenate(bench.played), 10_000 * 4096), 4096
    for number, part in enumerate(iq.reshape(-1, size)):
        (folder / f"{number:04}_250k.cu8").write_bytes(bands.encoded(part, "cu8"))
    bench.replay("10,000 tiny files", folder, sorted(folder.iterdir()))


def frames(bench: Bench) -> None:
    """Frames of 128 samples on one core: from samples to names, and the whole command."""
    from tools.bench.speed.pet_cgdnn import session

    iq = channel.noise(bench.rng, 110_000 * 128).reshape(11, -1, 128)
    pairs = np.stack([iq.real, iq.imag], axis=2)
    (path := bench.work / "frames.pkl").write_bytes(pickle.dumps({(f"class {c}", 0): pairs[c] for c in range(11)}))
    site = Site(bench.work / "frames", augmenter="gaussian")
    run_once(bench.command("label", path, "--per-class", 5, site=site.folder))
    site.retrain()
    classifier, peer, batches = load_or_revise(site.database).classifier, session(), np.split(pairs[0], 100)
    assert classifier

    def classify() -> None:
        for batch in np.split(iq[0], 5):
            classifier.predict(encode([Cutout(frame) for frame in batch]).embeddings)

    rounds = [
        (called(classify, 1), called(lambda: [peer.run(None, {"frames": batch}) for batch in batches], 1))
        for _ in range(bench.rounds)
    ]
    ours, theirs = map(min, zip(*rounds, strict=True))
    report("PET-CGDNN", theirs, iq[0].size)
    report("frames to names", ours, iq[0].size, theirs)
    replay = bench.command("replay", path, "--format", "jsonl", site=site.folder)
    one, every = in_turn([[*replay, "--jobs", 1], replay], bench.rounds)
    report("replay frames, --jobs 1", one, iq.size, Run(theirs.seconds * len(iq)))
    report("replay frames", every, iq.size)


def api(bench: Bench) -> None:
    for count in (1, 100):
        iq = np.concatenate(bench.played[:count])
        run = called(partial(bench.site.classify, iq, real.RATE_HZ), bench.rounds + 1)
        report(f"Site.classify, {count} captures", run, len(iq))
    run = called(lambda: deque(bench.site.replay(bench.captures), 0), bench.rounds)
    report("Site.replay, every capture", run, sum(map(len, bench.played)))
    for method in (bench.site.retrain, bench.site.status):
        report(f"Site.{method.__name__}", called(method, bench.rounds))


def streams(bench: Bench) -> None:
    """As fast as a PUSH socket's samples are taken. tools.bench.live has a real flowgraph, in real time."""
    second = real.side_by_side([each[0] for each in real.by_device(bench.captures).values()][:6], 20e6, 1, bench.rng)
    address, done = f"ipc://{bench.work}/stream", threading.Event()

    def push() -> None:
        with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
            socket.sndhwm, socket.linger = 20, 0
            socket.bind(address)
            while not done.is_set():
                for message in np.split(second, 200):
                    if socket.poll(10, zmq.POLLOUT):
                        socket.send(message.data, copy=False)

    threading.Thread(target=push).start()
    try:
        for name, *more in (("listen",), ("record", str(bench.work / "recorded"))):
            run = run_once(bench.command(name, address, *more, "--rate", "20M", "--duration", 2, "--format", "jsonl"))
            report(name, Run(2, run.memory_mb), json.loads(run.last_line)["samples"])
    finally:
        done.set()


def commands(bench: Bench) -> None:
    """The other commands, on the taught site. Those that change it run once."""
    name, export = next(iter(real.by_device(bench.captures))), bench.work / "classes.sigmf"
    report("--help", in_turn([[*COMMAND, "--help"]], 3 * bench.rounds)[0])
    for arguments in (["status"], ["examples", name], ["evaluate", bench.captures, "--by-folder"]):
        report(str(arguments[0]), in_turn([bench.command(*arguments)], bench.rounds)[0])
    changes: list[list[object]] = [
        ["label", bench.captures, "--by-folder"],
        ["retrain", "--augmenter", "gaussian"],
        ["replay", bench.captures, "--collect"],
        ["groups"],
        ["rollback"],
        ["export", export],
        ["rename", name, "renamed"],
        ["forget", "renamed"],
        ["undo"],
        ["ignore", "433.1M", "433.2M"],
    ]
    for change in changes:
        report(" ".join(str(word) for word in change if not isinstance(word, Path)), run_once(bench.command(*change)))
    report("import", run_once(bench.command("import", export, site=bench.work / "other")))
    report("install-blocks", run_once([*COMMAND, "install-blocks", "--into", bench.work / "blocks"]))
    report("demo", run_once([*COMMAND, "demo"]))
    started_s = time.perf_counter()
    with _page(bench, bench.site.folder) as address:
        _fetch(address)
    report("review, to its first page", Run(time.perf_counter() - started_s))


def growth(bench: Bench) -> None:
    """The commands that read captures, and the page's requests: on every capture, and on ten times as many."""
    for times in (1, 10):
        folder, site = bench.work / f"captures {times}", Site(bench.work / f"site {times}", augmenter="gaussian")
        for name, captures in real.by_device(bench.captures).items():
            (folder / name).mkdir(parents=True)
            for number, capture in enumerate(captures * times):  # Fresh noise makes each copy a new example.
                iq = capture.iq + channel.noise(bench.rng, len(capture.iq), 1e-4)
                (folder / name / f"{number}_250k.cu8").write_bytes(bands.encoded(iq, "cu8"))
        for arguments in (
            ["label", folder, "--by-folder"],
            ["retrain", "--augmenter", "gaussian"],
            ["evaluate", folder, "--by-folder"],
            ["describe", folder],
            ["embed", folder, "--out", bench.work / "rows.npz"],
            ["survey", folder],
            ["replay", folder, "--collect"],
            ["status"],
        ):
            report(f"{arguments[0]}, {times}x", run_once(bench.command(*arguments, site=site.folder)))
        with _page(bench, site.folder) as address:
            for path in ("", "api/status", "api/groups", "api/map", "survey"):
                fetch = partial(_fetch, address + path)
                report(
                    f"page /{path}, {times}x", called(fetch, 1), again_s=round(called(fetch, bench.rounds).seconds, 3)
                )


def _fetch(address: str) -> None:
    with urllib.request.urlopen(address) as reply:
        reply.read()


@contextmanager
def _page(bench: Bench, site: Path) -> Iterator[str]:
    command = bench.command("review", "--port", 0, site=site)
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1].decode()
        finally:
            server.terminate()


def _add_classes(site: Site, numbers: range, each: int) -> None:
    with site.database.writing() as db, editing(db, "benchmark") as edit:
        for number in numbers:
            rng = np.random.default_rng(number)
            protocol = Protocol.random(rng)
            for _ in range(each):
                iq = protocol.render(_CUTOUT_RATE_HZ, rng)[:_CUTOUT_SAMPLES]
                cutout = Cutout(iq + channel.noise(rng, len(iq), 0.01), _CUTOUT_RATE_HZ, 1.0, 0.01)
                edit.add(Example(f"class {number}", cutout, "synthetic", 0))


def large(bench: Bench) -> None:
    """A recording of 10 GB, and sites of 20 and 200 synthetic classes with 250 short examples each."""
    path = bands.looped(bench.work / "band_250k.cf32", (iq.tobytes() for iq in bench.with_pauses(9)[:60]), 10e9)
    report("replay 10 GB", run_once(bench.command("replay", path)), path.stat().st_size // 8)
    path.unlink()
    for count in (20, 200):
        site = Site(bench.work / str(count))
        retrain = bench.command("retrain", "--augmenter", "gaussian", site=site.folder)
        _add_classes(site, range(count), 250)
        report(f"first retrain, {count} classes", run_once(retrain))
        _add_classes(site, range(count, count + 1), 5)
        report(f"retrain after one new class, {count} classes", run_once(retrain))
        report(f"status, {count} classes", in_turn([bench.command("status", site=site.folder)], bench.rounds)[0])


ALL = (devices, types, crowded, tiny, frames, api, streams, commands, growth, large)
