"""The two ends of a live stream."""

import json
import signal
import struct
import subprocess
import threading
from contextlib import contextmanager

import numpy as np
import zmq

from tests.support import COMMAND, RATE_HZ, ROOT, SYSTEM_PYTHON, of_type, running, wait_until

_MESSAGE_SAMPLES = 5000


def player(path, address, *options, speed=2e6):
    return list(map(str, [SYSTEM_PYTHON, ROOT / "tests/stream/player.py", path, address, "--speed", speed, *options]))


@contextmanager
def publishing(iq, speed, drop=()):
    """A stand-in that loops `iq` from its first subscriber on, leaving out the messages numbered in `drop`."""
    stop = threading.Event()
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.linger, port = 0, socket.bind_to_random_port("tcp://127.0.0.1")

        def send():
            while not socket.poll(20) and not stop.is_set():
                pass
            number = 0
            while not stop.wait(_MESSAGE_SAMPLES / RATE_HZ / speed):
                first = number * _MESSAGE_SAMPLES
                samples = iq.take(np.arange(first, first + _MESSAGE_SAMPLES), mode="wrap")
                if number not in drop:
                    socket.send(struct.pack("<3sQQ", b"\xf0\x5f\x01", first, 0) + samples.tobytes())
                number += 1

        (thread := threading.Thread(target=send)).start()
        try:
            yield f"tcp://127.0.0.1:{port}"
        finally:
            stop.set()
            thread.join()


class Listener:
    def __init__(self, process):
        self._process, self.events, self.log = process, [], []
        self._readers = [
            threading.Thread(target=lambda: [self.events.append(json.loads(line)) for line in process.stdout]),
            threading.Thread(target=lambda: [self.log.append(line) for line in process.stderr]),
        ]
        for reader in self._readers:
            reader.start()
        wait_until(lambda: any("listening to" in line for line in self.log))

    @property
    def signals(self):
        return of_type(self.events, "signal")

    def finish(self, how=signal.SIGINT):
        """Stop it, and give the summary."""
        self._process.send_signal(how)
        assert self._process.wait(30) == 0, self.log
        for reader in self._readers:
            reader.join()
        assert self.events[-1]["type"] == "summary"
        return self.events[-1]


@contextmanager
def listening(address, site, *options, command="listen"):
    arguments = [*COMMAND, command, address, *options, "--site", site.folder, "--format", "jsonl"]
    with running(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        yield Listener(process)
