import numpy as np
import pytest

from llmaug_edge.core.events import Tick
from llmaug_edge.learn.drift import DriftMonitor
from llmaug_edge.learn.silence import SilenceMonitor
from tools.bench.steady_band import simulated_signals


def alarms(signals):
    monitor = DriftMonitor()
    return [(index, drift) for index, signal in enumerate(signals) if (drift := monitor.observe(signal))]


def changed(change, only=None):
    """600 steady signals, then 600 on which `change` acts."""
    signals = list(simulated_signals(1200, np.random.default_rng(1), longest_run=4))
    for signal in signals[600:]:
        if only in (None, signal.label):
            change(signal)
    return alarms(signals)


def add(**amounts):
    def change(signal):
        for name, amount in amounts.items():
            setattr(signal, name, getattr(signal, name) + amount)

    return change


def test_a_steady_bursty_band_raises_no_alarm():
    assert alarms(simulated_signals(20_000, np.random.default_rng(0))) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (add(snr_db=-12), "noise_floor_rose"),
        (add(snr_db=-12, power_dbfs=-12), "snr_fell"),
        (add(freq_lower_hz=15e3, freq_upper_hz=15e3), "frequency_moved"),
        (add(distance=0.55), "embedding_moved"),
    ],
)
def test_one_change_gives_one_prompt_alarm_with_its_cause(change, cause):
    ((index, drift),) = changed(change)
    assert 600 <= index < 650
    assert drift.cause == cause


def test_one_class_that_moves_is_named():
    ((_, drift),) = changed(add(freq_lower_hz=20e3, freq_upper_hz=20e3), only="device 2")
    assert (drift.cause, drift.label) == ("frequency_moved", "device 2")


def test_a_new_talker_makes_unknowns_common():
    def stranger(signal):
        if signal.label in ("device 0", "device 1", "device 2"):
            signal.label, signal.embedding = "unknown", -np.abs(signal.embedding)

    ((_, drift),) = changed(stranger)
    assert drift.cause == "unknowns_common"


@pytest.mark.parametrize(
    ("gaps_s", "expected"), [([30] * 9, 1), ([3, 80, 20, 9, 150, 45, 5, 70, 12], 0), ([30] * 3, 0)]
)
def test_only_a_regular_talker_can_fall_silent(gaps_s, expected):
    monitor, heard_at = SilenceMonitor(), set(np.cumsum(gaps_s).tolist())
    silences = []
    for second in range(3000):
        if second in heard_at:
            monitor.heard("meter")
        silences += [(second, silence.label) for silence in monitor.advance(Tick("s", second, 1.0, 1.0))]
    assert silences == [(max(heard_at) + 135, "meter")] * expected
