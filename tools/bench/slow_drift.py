"""Slow drift, on simulated measurements: `python -m tools.bench.slow_drift fades`, or `steady`."""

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
# Talkers, the time between each one's signals, and the time before the fade.
_CASES = ((1, 2, 60), (1, 10, 60), (1, 20, 60), (1, 30, 1800), (4, 2, 60), (4, 10, 60), (4, 20, 60))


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


def fade_at_alarm_db(talkers: int, interval_s: float, seed: int, steady_s: float = STEADY_S) -> float:
    """Infinite if there is none."""
    corners = [(0.0, 0.0), (steady_s, 0.0), (steady_s + FADE_S, -FADE_DB)]
    alarms = alarms_in(fading(talkers, interval_s, corners, np.random.default_rng(seed)))
    return (alarms[0].sample_start / 250e3 - steady_s) / FADE_S * FADE_DB if alarms else np.inf


@click.group()
def main() -> None:
    """The slow watch and the quick one together, as a stream runs them."""


@main.command()
@click.option("--runs", default=100)
@click.option("--seed", default=2000, help="Of the first run.")
def fades(runs: int, seed: int) -> None:
    """How deep a fade is when it is told."""
    for talkers, interval_s, steady_s in _CASES:
        fades_db = np.array([fade_at_alarm_db(talkers, interval_s, seed + run, steady_s) for run in range(runs)])
        case = {"talkers": talkers, "interval_s": interval_s, "steady_s": steady_s}
        figures = {"median_db": np.median(fades_db), "worst_db": max(fades_db), "by_9_db": np.mean(fades_db <= 9)}
        print(json.dumps(case | {key: round(value, 2) for key, value in figures.items()}), flush=True)


@main.command()
@click.option("--bands", default=10)
@click.option("--signals", default=100_000, help="In each band. A million take about four minutes.")
@click.option("--seed", default=5)
def steady(bands: int, signals: int, seed: int) -> None:
    """False alarms. Each band is watched from its start, so many short ones try young baselines."""
    count = 0
    for band in range(bands):
        alarms = alarms_in(simulated_signals(signals, np.random.default_rng([seed, band])))
        for alarm in (each for each in alarms if isinstance(each, Drift)):
            count += 1
            print(
                json.dumps({"band": band, "cause": alarm.cause, "label": alarm.label, "time": alarm.time}), flush=True
            )
    print(json.dumps({"steady_signals": bands * signals, "false_alarms": count}))


if __name__ == "__main__":
    main()
