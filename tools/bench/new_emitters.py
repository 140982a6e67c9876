"""False and true `new_emitter` alerts, through the real detector: `python -m tools.bench.new_emitters`.

A day of the demo's band is rendered with its silences cut out, and `learn_s` is shortened to match. Newcomers follow.
"""

import json
from collections.abc import Iterator

import click
import numpy as np

from llmaug_edge.core.events import Event, NewEmitter, Signal, Summary
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.finders import method_for
from llmaug_edge.stream.calendar import Calendar
from llmaug_edge.stream.model import Model
from llmaug_edge.stream.search import find_signals
from llmaug_edge.stream.transmissions import Transmissions
from llmaug_edge.survey.census import Census
from llmaug_edge.synth import channel
from llmaug_edge.synth.band import CENTRE_HZ, RATE_HZ, TALKERS
from llmaug_edge.synth.capture import Device

# In each minute every talker sends once, among this many ghosts and impulses.
GHOSTS, IMPULSES = 2, 6
COLLISION_SHARE, IMAGE_DB, FADING_DB = 0.03, -28.0, 3.0
# Talkers that come to another frequency, which may be another talker's.
NEWCOMERS = [
    *(("doorbell", 100e3), ("thermometer", -100e3), ("rain gauge", 85e3), ("tyre sensor", -85e3)),
    *(("power meter", 70e3), ("rain gauge", -70e3), ("doorbell", 15e3), ("thermometer", 60e3)),
]
_TURNS, _NOISE_POWER, _SNR_DB, _PAUSE = 3, 1e-4, 15.0, round(0.06 * RATE_HZ)


def _sent(name: str, offset_hz: float, rng: np.random.Generator) -> np.ndarray:
    iq = channel.fade(Device(TALKERS[name].protocol, 0.004, many_units=True).transmit(RATE_HZ, rng), rng, 0.5)
    level = (_NOISE_POWER * 10 ** (rng.normal(_SNR_DB, FADING_DB) / 10)) ** 0.5
    iq = channel.shift(iq, (offset_hz + rng.normal(0, 400)) / RATE_HZ) * np.float32(level)
    return iq + iq.conj() * np.float32(10 ** (IMAGE_DB / 20))


def _ghost(rng: np.random.Generator) -> np.ndarray:
    """A patch of noise, as where a receiver's gain reshapes its floor: 0 to 6 dB over it, anywhere."""
    width = channel.log_uniform(rng, 0.01, 0.3)
    patch = channel.noise(rng, round(channel.log_uniform(rng, 0.003, 0.2) * RATE_HZ), _NOISE_POWER)
    return channel.shift(channel.channel_filter(patch, width), rng.uniform(-0.45, 0.45)) * 10 ** rng.uniform(0, 0.3)


def _impulses(rng: np.random.Generator) -> np.ndarray:
    """One spark, or the few of a switch that bounces, 15 to 40 dB over the noise."""
    iq, power = np.zeros(round(0.02 * RATE_HZ), np.complex64), _NOISE_POWER * 10 ** rng.uniform(1.5, 4)
    for _ in range(rng.choice([1, 1, 2, 6])):
        length = round(channel.log_uniform(rng, 4, 400))
        start = rng.integers(len(iq) - length)
        iq[start : start + length] += channel.noise(rng, length, power) * np.exp(-3 * np.arange(length) / length)
    return iq


def _minute(rng: np.random.Generator) -> list[np.ndarray]:
    parts = [_sent(name, talker.offset_hz, rng) for name, talker in TALKERS.items()]
    parts += [_ghost(rng) for _ in range(GHOSTS)] + [_impulses(rng) for _ in range(IMPULSES)]
    for _ in range(rng.binomial(len(TALKERS), COLLISION_SHARE)):
        shorter, longer = sorted((parts.pop(rng.integers(len(parts))) for _ in range(2)), key=len)
        start = rng.integers(len(longer) - len(shorter) + 1)
        longer[start : start + len(shorter)] += shorter
        parts.append(longer)
    return [parts[index] for index in rng.permutation(len(parts))]


def heard(minutes: int, seed: int, marks: list[int]) -> Iterator[list[Event]]:
    """`marks` is given the sample at which each minute begins, and then each turn of each newcomer."""
    rng = np.random.default_rng(seed)

    def blocks() -> Iterator[Block]:
        position, turns = 0, (each for each in NEWCOMERS for _ in range(_TURNS))
        steady = (_minute(rng) for _ in range(minutes))
        for scenes in (steady, ([_sent(*turn, rng), *_minute(rng)] for turn in turns)):
            for parts in scenes:
                iq = np.concatenate([np.pad(part, (_PAUSE, 0)) for part in parts]).astype(np.complex64)
                marks.append(position)
                yield Block(
                    iq + channel.noise(rng, len(iq), _NOISE_POWER),
                    position,
                    Tuning(RATE_HZ, CENTRE_HZ),
                    position / RATE_HZ,
                )
                position += len(iq)

    numbering, calendar = Transmissions(), Calendar()
    for batch in find_signals("band", blocks(), method_for(None), Summary()):
        Model().name([event for event in batch if isinstance(event, Signal)])
        calendar.date(numbering.take(batch))
        yield batch


def alerts(batches: Iterator[list[Event]], marks: list[int], minutes: int) -> dict[str, object]:
    census, found, signals = Census(learn_s=np.inf), list[NewEmitter](), 0
    census.numbers.extend(range(1, 5000))
    for batch in batches:
        census.learn_s = marks[10] / RATE_HZ if len(marks) > 10 else np.inf
        found += [event for event in census.take(batch) if isinstance(event, NewEmitter)]
        signals += sum(isinstance(event, Signal) for event in batch)
    false, turns = 0, list[int | None]([None] * len(NEWCOMERS))
    for alert in found:
        newcomer, turn = divmod(int(np.searchsorted(marks, alert.sample_start, "right")) - 1 - minutes, _TURNS)
        is_true = newcomer >= 0 and alert.freq_lower_hz < CENTRE_HZ + NEWCOMERS[newcomer][1] < alert.freq_upper_hz
        if is_true and turns[newcomer] is None:
            turns[newcomer] = turn + 1
        else:
            false += 1
    confirmed = sum(each.profile.is_confirmed for each in census.register)
    emitters = {"emitters": len(census.register), "confirmed": confirmed}
    return {"minutes": minutes, "signals": signals, **emitters, "false_alerts": false, "newcomers_told_at_turn": turns}


@click.command()
@click.option("--minutes", default=1440)
@click.option("--seed", default=0)
def main(minutes: int, seed: int) -> None:
    marks: list[int] = []
    print(json.dumps(alerts(heard(minutes, seed, marks), marks, minutes)))


if __name__ == "__main__":
    main()
