"""Slow drift, and alarms while scanning."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmaug_edge import Drift, DriftEnd, Silence, Site
from llmaug_edge.core.events import Tick
from llmaug_edge.learn.baseline import Baseline
from llmaug_edge.stream.alarms import Alarms
from llmaug_edge.stream.loop import consume
from llmaug_edge.stream.surveyor import Onlooker
from llmaug_edge.survey.tally import spread
from tests.support import KNOWN, band, save
from tools.bench.slow_drift import alarms_in, fade_at_alarm_db, fading
from tools.bench.steady_band import simulated_signals


@pytest.mark.parametrize(("talkers", "interval_s"), [(1, 2), (1, 5), (4, 10), (4, 20)])
def test_a_slow_fade_is_told_by_9_db(talkers, interval_s):
    assert all(3 < fade_at_alarm_db(talkers, interval_s, seed) <= 9 for seed in range(5))


@pytest.mark.parametrize("talkers", [1, 4])
@pytest.mark.parametrize("fall_s", [1, 240, 20_000])
def test_a_fade_of_any_pace_is_one_alarm_and_one_end(talkers, fall_s):
    corners = [(0, 0), (200, 0), (200 + fall_s, -15), (600 + fall_s, -15), (700 + fall_s, 0), (1200 + fall_s, 0)]
    alarm, end = alarms_in(fading(talkers, 10, corners, np.random.default_rng(1)))
    assert (type(alarm), type(end), alarm.cause) == (Drift, DriftEnd, "snr_fell")
    assert (end.cause, end.label) == (alarm.cause, alarm.label) and end.sample_start > (600 + fall_s) * 250e3


def test_a_steady_band_raises_nothing():
    assert alarms_in(simulated_signals(10_000, np.random.default_rng(0))) == []


def talker_at(snrs_db):
    usual = next(simulated_signals(1, np.random.default_rng(0)))
    for turn, snr_db in enumerate(snrs_db):
        yield replace(usual, sample_start=turn * 2_500_000, snr_db=snr_db, power_dbfs=snr_db - 60)


@pytest.mark.parametrize(
    ("snrs_db", "expected"),
    [
        ([30] * 7 + [21] * 3 + [30] * 5, []),
        ([30] * 7 + [21] * 12, [Drift]),
        ([30] * 200 + [21] * 3, [Drift]),
        (([30] * 18 + [5] * 2) * 10 + [30] * 18 + [5] * 4, []),
        (([30] * 18 + [5] * 2) * 10 + [30] * 18 + [21] * 12, [Drift]),
    ],
    ids=["young and brief", "young and lasting", "well known", "strays as ever", "a drop among strays"],
)
def test_a_drop_must_outlast_what_its_baseline_cannot_rule_out(snrs_db, expected):
    events = consume(([signal] for signal in talker_at(snrs_db)), [Onlooker()])
    assert [type(event) for event in events if isinstance(event, Drift | DriftEnd)] == expected


def test_wander_is_learnt_while_the_level_is_away_but_not_from_a_fade():
    def limit_db(values_db):
        baseline = Baseline()
        for value_db in [0] * 6 + list(values_db):
            baseline.add(value_db, 6)
        return baseline.limit(6)

    turns = np.arange(60)
    assert limit_db(-1 - turns / 10) < 7 and limit_db(-3 + 2 * np.sin(turns / 4)) >= 9


def test_a_baseline_that_was_stored_without_runs_goes_on():
    stored = {"origin": 30, "scatter": 0.7, "level": 29, "recent": [29] * 5, "kept": [90, 0, 30], "doubted": [9, -9, 9]}
    baseline = Baseline(**stored)
    for _ in range(3):
        baseline.add(20, 6)
    assert baseline.shift == -10 and baseline.limit(6) < 10


def test_a_drop_and_its_end_are_seen_across_restarts_and_retrains(taught, tmp_path):
    def run(seed, snr_db):
        path = save(tmp_path / f"{seed}_433.92M_250k.cf32", band(KNOWN * 16, seed, snr_db=snr_db).iq)
        events = Site(taught.folder).replay(path, collect=True)
        return [(event.type, event.cause) for event in events if isinstance(event, Drift | DriftEnd)]

    assert run(1, 18) == []
    taught.retrain()
    assert run(2, 8) == [("drift", "snr_fell")]
    assert run(3, 8) == [] and taught.status()["notices"][0]["open"]
    assert run(4, 18) == [("drift_end", "snr_fell")]
    assert not any(each["open"] for each in taught.status()["notices"])


@pytest.mark.parametrize(("interval_s", "stops_s", "expected"), [(2, None, 0), (61, None, 0), (2, 500, 1)])
def test_time_away_is_not_silence_and_another_bands_floor_is_not_drift(interval_s, stops_s, expected):
    """Six tunings take turns for ten seconds. The slow timer's phase slides out of its tuning's turn."""
    usual, alarms, events = next(simulated_signals(1, np.random.default_rng(0))), Alarms(), []
    for second in range(6000):
        step = second // 10 % 6
        place = {"centre_hz": 1e6 * step, "sample_start": second * 250_000}
        batch = [replace(usual, label="steady", power_dbfs=usual.power_dbfs + 10 * step, **place)]
        if step == 0 and second % interval_s == 0 and second < (stops_s or 6000):
            batch.append(replace(usual, label="timer", **place))
        events += alarms.take([*batch, Tick("steady", 0, 1.0, 250e3, centre_hz=1e6 * step)])
    assert [event.label for event in events if isinstance(event, Drift | Silence)] == ["timer"] * expected


@given(st.lists(st.tuples(st.floats(0, 90), st.floats(0.001, 10), st.floats(0, 5))))
def test_spreading_over_steps_keeps_the_total(spans):
    columns = np.array(spans).reshape(-1, 3).T
    assert spread(np.linspace(0, 100, 8), *columns).sum() == pytest.approx(columns[2].sum(), abs=1e-9)
