"""Live input of every kind, against servers and flowgraphs that the tests run."""

import json
import resource
import shutil
import socket
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import groupby, islice

import numpy as np
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import iso_time
from llmaug_edge.core.samples import Block
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.install.companion import FLOWS
from llmaug_edge.sources.files import open_file
from llmaug_edge.sources.live import live_source
from llmaug_edge.sources.scan import centres_hz, parse_spans
from llmaug_edge.sources.settling import Settling
from tests.sources.dongle import serving
from tests.stream.flowgraph import listening
from tests.support import (
    COMMAND,
    KNOWN,
    SYSTEM_PYTHON,
    band,
    free_address,
    of_type,
    require,
    run_json,
    running,
    shared,
    wait_until,
)


@contextmanager
def blocks_of(address, **options):
    (timer := threading.Timer(60, (stop := threading.Event()).set)).start()
    with closing(live_source(address, ReadOptions(**options)).read(stop)) as items:
        try:
            yield (item for item in items if isinstance(item, Block))
        finally:
            timer.cancel()


def level_of(centre_hz):
    """Each frequency is heard as a level of its own."""
    return centre_hz % 64e6 / 128e6


def levels(centre_hz):
    return np.full(1, level_of(centre_hz), np.complex64)


def assert_each_is_heard_at_its_own_frequency(blocks, expected_hz):
    dwells = islice(groupby(blocks, lambda block: block.tuning.centre_hz), len(expected_hz))
    for expected, (centre_hz, dwell) in zip(expected_hz, dwells, strict=True):
        assert centre_hz == expected
        for block in dwell:
            np.testing.assert_allclose(block.iq.real, level_of(centre_hz), atol=0.005)


def test_the_real_rtl_433_takes_the_stand_in_for_rtl_tcp_and_sends_the_commands_that_we_do():
    require(shutil.which("rtl_433"), "rtl_433")
    levels = np.fromfile(sorted(shared("data/protocols/nexus-t").rglob("*.cu8"))[0], "u1")
    capture = ((levels - 127.5) / 128).astype("f4").view("c8")
    with serving(lambda _: capture) as dongle:
        command = ["rtl_433", "-c", "0", "-d", f"rtl_tcp:127.0.0.1:{dongle.port}", "-f", "433.92M", "-g", "20.7"]
        done = subprocess.run([*command, "-F", "json", "-E", "quit"], capture_output=True, text=True, timeout=60)
        assert "Nexus" in json.loads(done.stdout.splitlines()[0])["model"]
        theirs, dongle.commands = set(dongle.commands), []
        with blocks_of(dongle.address, rate_hz=250e3, centre_hz=433.92e6, gain_db=20.7) as blocks:
            next(blocks)
    assert set(dongle.commands) == {(1, 433_920_000), (2, 250_000), (3, 1), (4, 207)} <= theirs


def test_listening_to_rtl_tcp_outlasts_its_server(taught):
    iq = band(KNOWN).iq
    with serving(lambda _: iq) as dongle:
        pass
    with listening(dongle.address, taught, "--rate", "250k", "--freq", "433.92M") as listener:
        for _ in range(2):
            since = iso_time(time.time())  # What the first server sent may still be on its way.
            with serving(lambda _: iq, dongle.port) as dongle:
                wait_until(lambda: dongle.commands)
                wait_until(lambda t=since: {s["label"] for s in listener.signals if s["time"] > t} >= set(KNOWN), 60)
            assert dongle.commands == [(2, 250_000), (1, 433_920_000), (3, 0)]
        summary = listener.finish()
    assert datetime.fromisoformat(listener.signals[-1]["time"]).timestamp() == pytest.approx(time.time(), abs=60)
    assert not summary["loss_counted"]


def test_a_scan_through_rtl_tcp_keeps_only_settled_samples():
    with serving(levels) as dongle, blocks_of(dongle.address, scan=("433M,868M",), dwell_s=0.2) as blocks:
        assert_each_is_heard_at_its_own_frequency(blocks, [433e6, 868e6, 433e6])


@pytest.mark.parametrize("backlog_s", [0, 0.5, 3])
def test_a_backlog_at_the_server_is_dropped_although_the_socket_runs_empty(monkeypatch, backlog_s):
    now_s = 0.0
    monkeypatch.setattr("time.monotonic", lambda: now_s)
    settling, now_s = Settling(1e6), 1.0
    settling.unwanted(1e6)
    now_s += backlog_s
    settling.note_retune()
    now_s += 0.1
    settling.note_looking(is_idle=True)
    assert backlog_s + 0.1 < settling.unwanted(1e7) / 1e6 < backlog_s + 0.35


RADIO = """
import sys, time, numpy, pmt, yaml
from gnuradio import blocks, gr, zeromq
class Radio(gr.sync_block):
    def __init__(self):
        gr.sync_block.__init__(self, "radio", None, [numpy.complex64])
        self.message_port_register_in(port := pmt.intern("cmd"))
        self.set_msg_handler(port, self.command)
        self.level = 0
    def command(self, message):
        self.level = pmt.to_double(pmt.dict_ref(message, pmt.intern("freq"), pmt.PMT_NIL)) % 64e6 / 128e6
    def work(self, _, outputs):
        outputs[0][:] = self.level
        return len(outputs[0])
graph, radio = gr.top_block(), Radio()
tuner = eval(yaml.safe_load(open(sys.argv[3]))["templates"]["make"].replace("${address}", "sys.argv[2]"))
graph.msg_connect(tuner, "out", radio, "cmd")
graph.connect(radio, blocks.throttle(8, 1e6), zeromq.pub_sink(8, 1, sys.argv[1], 100, True, -1))
graph.run()
"""


def test_a_scan_through_the_tuner_block_of_a_real_flowgraph(gnuradio_env):
    address, tuner = free_address(), free_address()
    flow = [SYSTEM_PYTHON, "-c", RADIO, address, tuner, FLOWS / "blocks/llmaug_edge_tuner.block.yml"]
    options = {"rate_hz": 1e6, "scan": ("400M:401.6M", 868e6), "dwell_s": 0.1, "tuner": tuner}
    with running(flow, env=gnuradio_env), blocks_of(address, **options) as blocks:
        assert_each_is_heard_at_its_own_frequency(blocks, [400.4e6, 401.2e6, 868e6, 400.4e6])


@pytest.mark.parametrize(
    "text", ["430M:440M,868M", "430-440M 868M", "430 to 440 MHz; 868 MHz", "430M\N{EN DASH}440M, 868e6,"]
)
def test_a_scan_list_as_people_type_it(text):
    assert parse_spans(text) == [(430e6, 440e6), (868e6, 868e6)]


@given(st.integers(24, 1700), st.integers(0, 50_000), st.sampled_from([250e3, 1.024e6, 2.4e6]))
def test_the_steps_of_a_range_cover_it_without_the_bands_edges(lower_mhz, width_khz, rate_hz):
    ((lower_hz, upper_hz),) = spans = parse_spans([f"{lower_mhz}M-{lower_mhz * 1000 + width_khz}k"])
    centres = np.array(centres_hz(spans, rate_hz))
    distances_hz = np.abs(np.linspace(lower_hz, upper_hz, 500)[:, None] - centres).min(axis=1)
    assert distances_hz.max() <= 0.4 * rate_hz + 1
    assert len(centres) <= (upper_hz - lower_hz) / (0.8 * rate_hz) + 1


@pytest.mark.parametrize(
    ("address", "options", "cause"),
    [
        ("rtl_tcp://127.0.0.1:1", {}, "--freq or --scan"),
        ("rtl_tcp://127.0.0.1:1", {"centre_hz": 433.92}, "with the M"),
        ("rtl_tcp://127.0.0.1:x", {"centre_hz": 1e8}, "not an address"),
        ("rtl_tcp://127.0.0.1:1", {"scan": ("100M,5.8G",)}, "4.29 GHz"),
        ("rtl_tcp://127.0.0.1:1", {"scan": ("433.92",)}, "each M"),
        ("rtl_tcp://127.0.0.1:1", {"scan": ("440M:430M",)}, "cannot scan"),
        ("rtl_tcp://127.0.0.1:1", {"scan": ("430M:440M:1M",)}, "only the two ends"),
        ("1", {"gain_db": 3}, "for rtl_tcp"),
        ("1", {"dwell_s": 3}, "--scan"),
        ("-", {"scan": ("1G",)}, "cannot be retuned"),
        ("-", {"rate_hz": 1e6}, "--sample-type"),
    ],
)
def test_options_that_cannot_work_are_refused_before_connecting(address, options, cause):
    with pytest.raises(InputError, match=cause):
        live_source(address, ReadOptions(**options))


def test_another_kind_of_server_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=lambda: server.accept()[0].sendall(b"SSH-2.0-OpenSSH\r\n")).start()
        address = f"rtl_tcp:127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(InputError, match="not an rtl_tcp server"), blocks_of(address, centre_hz=1e8) as blocks:
            next(blocks)


def test_listening_to_a_pipe_ends_with_it(taught, tmp_path):
    (iq := band(KNOWN).iq).tofile(tmp_path / "x")
    with (tmp_path / "x").open("rb") as file:
        events = run_json("listen", "-", "--sample-type", "cf32", "--rate", "250k", "--site", taught.folder, stdin=file)
    signals = of_type(events, "signal")
    assert [each["label"] for each in signals] == list(KNOWN)
    assert datetime.fromisoformat(signals[0]["time"]).timestamp() == pytest.approx(time.time(), abs=300)
    assert events[-1]["samples"] == len(iq)


def test_a_sink_of_one_kind_after_another_is_heard():
    address = free_address()
    with blocks_of(address, rate_hz=1e6) as blocks:
        for level, kind in enumerate([zmq.PUB, zmq.PUSH, zmq.REP, zmq.PUB]):
            (sender := threading.Thread(target=send, args=(address, kind, level, done := threading.Event()))).start()
            try:
                assert len(list(islice((block for block in blocks if block.iq[0] == level), 3))) == 3
            finally:
                done.set()
                sender.join()


def send(address, kind, level, done):
    with zmq.Context() as context, context.socket(kind) as sink:
        sink.linger = 0
        sink.bind(address)
        while not done.wait(0.01):
            if kind == zmq.REP and sink.poll(0):
                sink.recv()
            if sink.poll(0, zmq.POLLOUT):
                sink.send(np.full(1000, level, "c8"))


def test_a_recording_that_fills_the_disk_keeps_every_retune(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_003, 5_000_003))

    with serving(levels) as dongle:
        command = [*COMMAND, "record", dongle.address, tmp_path / "out", "--scan", "433M,868M", "--dwell", "0.1"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, preexec_fn=limit)
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)
    assert (tmp_path / "out.sigmf-data").stat().st_size == 5_000_000
    (recording,) = open_file(tmp_path / "out", ReadOptions())
    assert len(recording.segments) > 2
    expected_hz = ([433e6, 868e6] * 9)[: len(recording.segments)]
    assert_each_is_heard_at_its_own_frequency((b for b in recording.read() if isinstance(b, Block)), expected_hz)


FILTERED = """
import sys, time, numpy, pmt, yaml
from gnuradio import blocks, filter, gr, zeromq
def tags(at, centre_hz, seconds):
    stamp = pmt.make_tuple(pmt.from_uint64(0), pmt.from_double(seconds))
    values = {"rx_rate": pmt.from_double(2e6), "rx_freq": pmt.from_double(centre_hz), "rx_time": stamp}
    return [gr.python_to_tag((at, pmt.intern(key), value, pmt.intern("soapy"))) for key, value in values.items()]
radio = blocks.vector_source_c(numpy.ones(2000000, "c8"), False, 1, tags(0, 433e6, 0) + tags(800000, 868e6, 0.5))
make, self = yaml.safe_load(open(sys.argv[2]))["templates"]["make"], gr.top_block()
for key, value in {"id": "sink", "samp_rate": "250e3", "freq": "433.5e6", "address": "sys.argv[1]"}.items():
    make = make.replace("${%s}" % key, value)
exec("self.sink = " + make)
self.connect(radio, blocks.throttle(8, 2e6), filter.freq_xlating_fir_filter_ccf(8, [1], 5e5, 2e6), self.sink)
time.sleep(1)
self.run()
"""


def test_our_block_behind_a_real_translating_filter(gnuradio_env):
    address = free_address()
    flow = [SYSTEM_PYTHON, "-c", FILTERED, address, FLOWS / "blocks/llmaug_edge_sink.block.yml"]
    with running(flow, env=gnuradio_env), blocks_of(address) as blocks:
        firsts = [next(same) for _, same in islice(groupby(blocks, lambda block: block.tuning), 2)]
    found = [(block.sample_start, block.tuning.rate_hz, block.tuning.centre_hz) for block in firsts]
    assert found == [(0, 250e3, 433.5e6), (100_000 + 25_000, 250e3, 868.5e6)]
    assert firsts[0].time_s == pytest.approx(time.time(), abs=60)
