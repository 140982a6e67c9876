"""Slow drift, on simulated measurements: `python -m tools.bench.slow_drift`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

import click
import numpy as np

from llmaug_edge.core.events import Drift, DriftEnd, Event, Signal, iso_time
from llmaug_edge.stream.alarms import Alarms
from llmaug_edge.stream.loop import consume
from llmaug_edge.stream.surveyor import Onlooker
from tools.bench.steady_band import simulated_signals

FADE_DB, FADE_S, STEADY_S = 15.0, 240.0, 60.0
_START_S = 1.7e9


def alarms_in(signals: Iterable[Signal]) -> list[Drift | DriftEnd]:
    """Those of the quick watch and of the slow one, as a stream reports them."""

    def dated(signal: Signal) -> list[Event]:
        signal.time = iso_time(_START_S + signal.sample_start / (signal.rate_hz or 1))
        return [signal]

    events = consume((dated(signal) for signal in signals), [Onlooker(), Alarms()])
    return [event for event in events if isinstance(event, Drift | DriftEnd)]


def fading(
    talkers: int, interval_s: float, levels_db: list[tuple[float, float]], rng: np.random.Generator
) -> Iterator[Signal]:
    """Talkers on timers, each with 1 dB of scatter. `levels_db` has the corners of the fade: times and levels."""
    first_of_each = list(simulated_signals(talkers, np.random.default_rng(0)))
    times_s, gains_db = zip(*levels_db, strict=True)
    for turn, time_s in enumerate(np.arange(0, times_s[-1], interval_s / talkers)):
        usual, snr_db = first_of_each[turn % talkers], 30 + np.interp(time_s, times_s, gains_db) + rng.normal(0, 1)
        start = round(time_s * (usual.rate_hz or 1))
        yield replace(usual, sample_start=start, snr_db=snr_db, power_dbfs=snr_db - 60 + rng.normal(0, 0.5))


def fade_at_alarm_db(talkers: int, interval_s: float, seed: int) -> float:
    """Infinite if there is none."""
    corners = [(0.0, 0.0), (STEADY_S, 0.0), (STEADY_S + FADE_S, -FADE_DB)]
    alarms = alarms_in(fading(talkers, interval_s, corners, np.random.default_rng(seed)))
    return (alarms[0].sample_start / 250e3 - STEADY_S) / FADE_S * FADE_DB if alarms else np.inf


@click.command()
@click.option("--signals", default=1_000_000)
def main(signals: int) -> None:
    for talkers, interval_s in ((1, 2), (1, 10), (4, 2), (4, 10), (4, 20)):
        fades_db = np.round([fade_at_alarm_db(talkers, interval_s, seed) for seed in range(20)], 1)
        result = {
            "talkers": talkers,
            "interval_s": interval_s,
            "median_db": np.median(fades_db),
            "worst_db": max(fades_db),
        }
        print(json.dumps(result), flush=True)
    bands = (simulated_signals(signals // 10, np.random.default_rng([5, seed])) for seed in range(10))
    false_alarms = [alarm.as_dict() for band in bands for alarm in alarms_in(band) if isinstance(alarm, Drift)]
    print(json.dumps({"steady_signals": signals, "false_alarms": len(false_alarms)}))


if __name__ == "__main__":
    main()
