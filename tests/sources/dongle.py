"""A stand-in for rtl_tcp and its dongle. Like them, it sends whole buffers, and takes a while to retune."""

import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np

_BUFFER_SAMPLES, _STEP_SAMPLES, _TUNING_S = 2**17, 2**12, 0.02


class Dongle:
    """`air(centre_hz)` gives the samples that are heard there, over and over."""

    def __init__(self, air, port):
        self._air, self.commands, self.stop = air, [], threading.Event()
        self.listener = socket.create_server(("127.0.0.1", port))
        self.port = self.listener.getsockname()[1]
        self.address = f"rtl_tcp://127.0.0.1:{self.port}"

    def serve(self):
        self.listener.settimeout(0.05)
        while not self.stop.is_set():
            with suppress(OSError), self.listener.accept()[0] as client:
                client.sendall(b"RTL0" + struct.pack(">II", 5, 29))
                self._stream(client)

    def _stream(self, client):
        settings, pending, buffer, position, due_s = {1: 100e6, 2: 2.048e6}, [], b"", 0, time.monotonic()
        while not self.stop.wait(max(due_s - time.monotonic(), 0)):
            with suppress(BlockingIOError):
                while command := client.recv(5, socket.MSG_DONTWAIT):
                    self.commands.append(struct.unpack(">BI", command))
                    pending.append((due_s + _TUNING_S, self.commands[-1]))
                return
            settings |= dict(command for at_s, command in pending if at_s <= due_s)
            air = self._air(settings[1])
            iq = air[np.arange(position, position + _STEP_SAMPLES) % len(air)]
            buffer += np.round(iq.view("f4") * 128 + 127.5).clip(0, 255).astype("u1").tobytes()
            position, due_s = position + _STEP_SAMPLES, due_s + _STEP_SAMPLES / settings[2]
            if len(buffer) == 2 * _BUFFER_SAMPLES:
                client.sendall(buffer)
                buffer = b""


@contextmanager
def serving(air, port=0):
    dongle = Dongle(air, port)
    (thread := threading.Thread(target=dongle.serve)).start()
    try:
        yield dongle
    finally:
        dongle.stop.set()
        thread.join()
        dongle.listener.close()
