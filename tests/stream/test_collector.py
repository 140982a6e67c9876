"""What is heard reaches the site once, however the stream ends."""

import signal
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest

from llmaug_edge import LlmaugError
from llmaug_edge.core.errors import SiteError
from llmaug_edge.stream.collector import Collector
from llmaug_edge.stream.model import Model, load_or_revise
from llmaug_edge.stream.post import stream_stem
from llmaug_edge.synth.waveforms import Waveform
from tests.stream.flowgraph import listening, publishing
from tests.support import COMMAND, KNOWN, RATE_HZ, band, hiss, place, running, save, wait_until


def heard(site):
    return sum(each["heard"] for each in site.status()["classes"])


def test_a_failed_write_loses_nothing(taught, monkeypatch):
    collector, signals = Collector(taught.database, 10, True, Model), taught.classify(band(KNOWN * 2).iq, RATE_HZ)
    writing = taught.database.writing

    @contextmanager
    def full():
        with writing() as db:
            yield db
            raise SiteError("the disk is full")

    collector.take(signals[:3])
    with monkeypatch.context() as patch, pytest.raises(LlmaugError):
        patch.setattr(taught.database, "writing", full)
        collector.save()
    collector.take(signals[3:])
    collector.save()
    assert (heard(taught), taught.status()["pool_signals"]) == (6, 6)


def test_a_transmission_counts_once_however_many_its_pieces(taught, tmp_path):
    iq = hiss(7)
    for start_s in (0.3, 3.8):
        steady = Waveform("qpsk", 20e3, 0.5, 0.5).render(RATE_HZ, int(2.8 * RATE_HZ), np.random.default_rng(0))
        place(iq, steady, start_s, 50e3, 15)
    assert list(taught.replay(save(tmp_path / "x_250k.cf32", iq), collect=True))[-1].signals > 4
    assert (taught.status()["unknown"]["heard"], taught.groups()[0]["heard"]) == (2, 2)


def test_a_change_of_model_does_not_start_a_second_group(taught):
    def hear(seed):
        collector.take(taught.classify(band(["doorbell"] * 2, seed).iq, RATE_HZ))

    collector = Collector(taught.database, 10, True, lambda: load_or_revise(taught.database))
    hear(1)
    collector.save()
    hear(2)
    taught.rename("doorbell", "bell")
    hear(3)
    collector.save()
    assert [(group["label"], group["heard"]) for group in taught.groups()] == [("bell", 6)]


def test_signals_named_just_before_a_rename_still_count(taught):
    collector = Collector(taught.database, 10, True, Model)
    collector.take(taught.classify(band(["doorbell"]).iq, RATE_HZ))
    taught.rename("doorbell", "bell")
    collector.save()
    assert heard(taught) == 1


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_pipe_is_saved_as_it_goes(taught, ending):
    command = [*COMMAND, "replay", "-", "--rate", "250k", "--sample-type", "cf32", "--collect", "--site", taught.folder]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(band(KNOWN).iq.tobytes() + hiss(2).tobytes())
        process.stdin.flush()
        for _ in KNOWN:
            process.stdout.readline()
        if ending == signal.SIGKILL:
            wait_until(lambda: heard(taught) == 3)
        process.send_signal(ending)
        assert process.wait(30) in (128 + ending, -signal.SIGKILL)
        assert process.stderr.read() == b""
    assert heard(taught) == 3


def test_a_second_listen_counts_nothing_until_the_first_has_gone(taught):
    with publishing(band(KNOWN).iq, speed=2) as address, listening(address, taught, "--rate", "250k") as first:
        wait_until(lambda: first.signals)
        with listening(address.replace("tcp://127.0.0.1", "localhost"), taught, "--rate", "250k") as second:
            wait_until(lambda: len(second.signals) > 8)
            first.finish()
            assert heard(taught) <= len(first.signals) + 3 < len(first.signals) + len(second.signals)
            wait_until(lambda: heard(taught) > len(first.signals) + 3)
            second.finish()
    assert [("only reports" in line, "now keeping" in line) for line in second.log if "signals of" in line] == [
        (True, False),
        (False, True),
    ]


def test_a_stream_is_the_same_however_its_address_is_spelt(tmp_path):
    spellings = ("5555", "tcp://127.0.0.1:5555", "localhost:5555", "tcp://*:5555", "tcp://[::1]:5555")
    assert len({stream_stem(tmp_path, each) for each in spellings}) == 1
    assert len({stream_stem(tmp_path, each) for each in ("5555", "5556", "radio.invalid:5555", "ipc:///a/../b")}) == 4
