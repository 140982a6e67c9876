"""Choose, among all that a capture holds, the signal that the user meant."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from llmaug_edge.bits.outline import DIFFERENT, SAME, Outlines, outlines_of
from llmaug_edge.bits.strings import differing_bits
from llmaug_edge.core.events import Signal
from llmaug_edge.measure.keying import on_power
from llmaug_edge.stream.analysis import analyse

# A class gets this many examples, if its captures are long enough to give them.
WANTED_EXAMPLES = 5
_MOST_PER_PLACE, _MOST_CANDIDATES = 8, 32
_ALIKE_COSINE = 0.7
# What is heard for this share of a recording, and is no packet, may be a carrier that is always there.
_STEADY_SHARE = 0.7
# Two signals are at one frequency if they have this share of the wider one's band in common.
_SAME_PLACE_SHARE = 0.3
# A burst comes before it with this share of its power and this share of one piece's energy.
# Less is asked against a bare carrier, and of a packet only that lesser power.
_OVER_STEADY, _OVER_CARRIER = (1.0, 0.03), (0.1, 0.003)
# A signal that all the other captures hold too counts for this many times its energy.
_COMMON_GAIN = 100.0
# Further examples from one capture have this share of the first one's energy.
_FURTHER_SHARE = 0.1
# Packets that are closer in time are one press, and show nothing new. Those that differ more are another unit's.
_PRESS_S, _MOST_CHANGED_SHARE = 2.0, 0.25


@dataclass(frozen=True)
class Candidates:
    """What one capture offers, analysed, the strongest first."""

    signals: list[Signal]

    @classmethod
    def of(cls, signals: Iterable[Signal], sample_count: int) -> Self:
        """However long the recording, only the strongest few at each frequency are held."""
        places: dict[tuple[int, int], list[Signal]] = defaultdict(list)
        spans = []
        for signal in signals:
            spans.append((signal.freq_lower_hz, signal.freq_upper_hz, signal.sample_count))
            octave = round(math.log2(max(signal.bandwidth_hz, 1)))
            held = places[octave, round(signal.middle_hz / 2**octave)]
            held[:] = _strongest([*held, signal], _MOST_PER_PLACE)
            if len(places) > 2 * _MOST_CANDIDATES:
                del places[min(places, key=lambda place: places[place][0].energy)]
        kept = _strongest([signal for held in places.values() for signal in held], _MOST_CANDIDATES)
        analyse(kept)
        table = np.array(spans)
        steady = [each for each in kept if not each.packet and _samples_at(each, table) >= _STEADY_SHARE * sample_count]
        bursts = [each for each in kept if all(each is not other for other in steady)]
        return cls([each for each in kept if not any(each is other and _yields(each, bursts) for other in steady)])


def _strongest(signals: list[Signal], count: int) -> list[Signal]:
    return sorted(signals, key=lambda signal: -signal.energy)[:count]


def _samples_at(signal: Signal, spans: np.ndarray) -> float:
    """For how long anything was heard at its frequency and of about its width."""
    lower_hz, upper_hz, counts = spans.T
    shared_hz = np.minimum(upper_hz, signal.freq_upper_hz) - np.maximum(lower_hz, signal.freq_lower_hz)
    return float(counts @ (shared_hz > _SAME_PLACE_SHARE * np.maximum(upper_hz - lower_hz, signal.bandwidth_hz)))


def _power(signal: Signal) -> float:
    return on_power(signal.cutout.iq, signal.cutout.noise_power)


def _yields(steady: Signal, bursts: Sequence[Signal]) -> bool:
    power_share, energy_share = _OVER_CARRIER if steady.modulation == "tone" else _OVER_STEADY
    steady_power = _power(steady)

    def outranks(burst: Signal) -> bool:
        if burst.packet and burst.packet.is_firm:
            return _power(burst) >= _OVER_CARRIER[0] * steady_power
        is_strong = _power(burst) >= power_share * steady_power and burst.energy >= energy_share * steady.energy
        return is_strong and burst.modulation != "noise" and (not steady.kind or bool(burst.kind))

    return any(map(outranks, bursts))


def _likeness(signals: Sequence[Signal]) -> np.ndarray:
    """Whether each two are of one kind."""
    embeddings = np.array([signal.embedding for signal in signals])
    are_alike = embeddings @ embeddings.T >= _ALIKE_COSINE
    outlines = outlines_of(signal.packet for signal in signals)
    is_packet = np.array([bool(each) for each in outlines])
    table, cells = Outlines([each for each in outlines if each]), np.ix_(is_packet, is_packet)
    unlikeness = table.unlikeness(table).kin
    are_alike[cells] = (unlikeness <= SAME) | (are_alike[cells] & (unlikeness <= DIFFERENT))
    return are_alike | np.eye(len(signals), dtype=bool)


def choose(captures: Sequence[Candidates], most_each: int, is_taught: Callable[[Signal], bool]) -> list[list[Signal]]:
    """For each capture of one class: what it has most of, unless something lesser is what the others hold too."""
    signals = [signal for capture in captures for signal in capture.signals]
    owners = np.arange(len(captures)).repeat([len(capture.signals) for capture in captures])
    are_alike, are_together = _likeness(signals), owners[:, None] == owners
    energies = (are_alike & are_together) @ np.array([signal.energy for signal in signals])
    own = [np.flatnonzero(owners == number) for number in range(len(captures))]
    firsts = [each[energies[each].argmax()] for each in own]
    shares = (sum(are_alike[:, each].any(axis=1) for each in own) - 1) / max(len(captures) - 1, 1)
    # Clicks and images are in every capture too, but they are no packets, and never the strongest.
    is_serious = are_alike[:, firsts].any(axis=1) | np.array([bool(signal.packet) for signal in signals])
    merits = energies * _COMMON_GAIN ** (shares * is_serious)
    chosen = [each[merits[each].argmax()] for each in own]
    are_kin = are_alike & are_together & ~np.eye(len(signals), dtype=bool)
    kins = [[signals[best], *compress(signals, are_kin[best])] for best in chosen]
    return [_further(kin, most_each, list(filter(is_taught, kin))) for kin in kins]


def _further(kin: Sequence[Signal], most: int, taught: list[Signal]) -> list[Signal]:
    """The best comes first in `kin`. What was `taught` from the capture before is taken again, and stands for it."""
    taken = taught or [kin[0]]
    most = len(taught) or most
    for signal in kin:
        if signal.energy >= _FURTHER_SHARE * kin[0].energy and all(_adds_to(each, signal) for each in taken):
            taken.append(signal)
    return sorted(taken[:most], key=lambda signal: signal.sample_start)


def _adds_to(taken: Signal, signal: Signal) -> bool:
    apart = max(signal.sample_start - taken.sample_stop, taken.sample_start - signal.sample_stop)
    if not (taken.packet and taken.packet.is_firm) or not signal.rate_hz:
        return apart >= 0
    bits, others = taken.packet.message, signal.packet.message if signal.packet else ""
    is_same_unit = len(bits) == len(others) and differing_bits(bits, others) <= _MOST_CHANGED_SHARE * len(bits)
    return is_same_unit and apart >= _PRESS_S * signal.rate_hz
