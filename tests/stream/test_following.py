import numpy as np
import pytest

from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.finders import ByDetection
from llmaug_edge.stream import following
from llmaug_edge.stream.analysis import analyse
from llmaug_edge.stream.following import Follower
from llmaug_edge.stream.search import signals_in
from tests.detect.scenes import standard, wave
from tests.support import hiss, place

RATE_HZ = 48e3


def heard(*parts):
    """One after another on one channel, with no pause."""
    iq = np.concatenate(parts)
    band = place(hiss(len(iq) / RATE_HZ, RATE_HZ), iq, 0, 5e3, 20, RATE_HZ)
    signals = list(signals_in("test", [Block(band, 0, Tuning(RATE_HZ))], ByDetection()))
    analyse(signals, follower=Follower())
    return signals


@pytest.fixture
def measured(monkeypatch):
    calls, investigate = [], following.investigate
    monkeypatch.setattr(following, "investigate", lambda *given: calls.append(1) or investigate(*given))
    return calls


def test_a_steady_transmitter_is_measured_only_now_and_then(measured):
    signals = heard(standard("p25", 20, RATE_HZ))
    assert {signal.kind for signal in signals} == {"p25"}
    assert 2 <= len(measured) <= len(signals) / 3


def test_another_modulation_on_the_channel_is_measured_at_once():
    signals = heard(standard("p25", 4, RATE_HZ), wave("qpsk", 9e3, 4, RATE_HZ))
    later = [signal for signal in signals if signal.sample_start > 4 * RATE_HZ]
    assert later
    assert {(signal.kind, signal.modulation) for signal in later} == {(None, "psk")}


def test_a_look_alike_is_found_out_within_eight_seconds():
    signals = heard(standard("p25", 3, RATE_HZ), standard("ysf", 14, RATE_HZ))
    assert {signal.kind for signal in signals if signal.sample_start > 11 * RATE_HZ} == {"ysf"}
