"""A simulated 433 MHz band, in which the truth about every transmission is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.synth import channel
from llmaug_edge.synth.capture import Device
from llmaug_edge.synth.packets import Protocol

RATE_HZ, CENTRE_HZ = 250e3, 433.92e6
_PAUSE_S = 0.08
_NOISE_POWER = 1e-4


@dataclass(frozen=True)
class Talker:
    protocol: Protocol
    offset_hz: float


TALKERS = {
    "doorbell": Talker(Protocol("pwm", 330e-6, 24, 3, repeats=4, repeat_gap_s=0.010, identity=1), -70e3),
    "thermometer": Talker(Protocol("ppm", 480e-6, 36, 2, 2.1, repeats=2, repeat_gap_s=0.004, identity=2), 15e3),
    "rain gauge": Talker(Protocol("manchester", 250e-6, 90, preamble_pulses=12, identity=3), 60e3),
    "power meter": Talker(Protocol("nrz", 105e-6, 220, preamble_pulses=16, tone_spacing_hz=55e3, identity=4), -20e3),
    "tyre sensor": Talker(
        Protocol("manchester", 55e-6, 90, preamble_pulses=14, tone_spacing_hz=32e3, identity=5), 35e3
    ),
}


@dataclass(frozen=True)
class Conditions:
    """`snr_db` is over the whole band, while a transmitter is on."""

    snr_db: float = 18.0
    offset_hz: float = 0.0
    fading_db: float = 0.5


@dataclass(frozen=True)
class Transmission:
    name: str
    sample_start: int
    sample_stop: int


@dataclass(frozen=True)
class Scene:
    iq: np.ndarray
    transmissions: list[Transmission]


def scene(
    names: Sequence[str], conditions: Conditions, rng: np.random.Generator, talkers: Mapping[str, Talker] = TALKERS
) -> Scene:
    """The named talkers take turns, in the order given."""
    pause = np.zeros(round(_PAUSE_S * RATE_HZ), np.complex64)
    parts, transmissions, position = [pause], [], len(pause)
    for name in names:
        talker = talkers[name]
        iq = channel.fade(
            Device(talker.protocol, 0.004, many_units=True).transmit(RATE_HZ, rng), rng, conditions.fading_db
        )
        offset_hz = talker.offset_hz + conditions.offset_hz + rng.normal(0, 400)
        level = (_NOISE_POWER * 10 ** (rng.normal(conditions.snr_db, 1) / 10)) ** 0.5
        parts += [channel.shift(iq, offset_hz / RATE_HZ, rng.uniform(0, 2 * np.pi)) * np.float32(level), pause]
        transmissions.append(Transmission(name, position, position + len(iq)))
        position += len(iq) + len(pause)
    return Scene(np.concatenate(parts) + channel.noise(rng, position, _NOISE_POWER), transmissions)
