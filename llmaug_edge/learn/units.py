"""Know one transmitter from the others of its model, by the bits that it keeps.

Which bits are its id is not known. Each bit that all the examples agree on gets a weight, for how unlikely it is to be
a reading that has not changed yet, and a message is the unit's if the bits in which it differs weigh under 1.
The weights were chosen on tools/synthetic_messages.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from llmaug_edge.bits.outline import MOST_CHIP_BITS, Outline
from llmaug_edge.bits.strings import preamble_length
from llmaug_edge.core.dsp import moving_mean, runs
from llmaug_edge.core.packet import PPM, PWM
from llmaug_edge.recipes.symbols import bit_array

# An id mostly lies in this first share of a message, and readings past the second. One wrong bit is always forgiven.
_HEAD_WEIGHT, _HEAD_SHARES = 0.8, (0.3, 0.5)
# Each bit that has changed makes the head beyond it this much less likely to be the id.
_HEAD_DOUBT = 0.3
# For sixteen steady bits of the tail. They weigh more once the readings have shown themselves.
_UNTRIED_TAIL_WEIGHT, _TRIED_TAIL_WEIGHT, _TRIED_SHARE = 0.12, 0.26, 0.05
# By distance from a bit that has changed: the higher bits of a reading change in the end.
_NEARNESS = ((0, 1, 4), (0.0, 0.4, 1.0))
# Where this many bits of the head weigh this much, they hold the id, and no change of the readings alone is refused.
_TRUSTED_HEAD_BITS, _LEAST_HEAD_WEIGHT, _MOST_TAIL_COST = 14, 0.4, 0.9
# Where the head has no room for an id, that lies in one of the long steady runs.
_HEADLESS_GAIN = 1.5
# A carry turns over a run of bits at once.
_RUN_WEIGHT = 0.6
# For a bit that the other taught units of the model have too.
_COMMON_WEIGHT = 0.6
# A remote control has no readings, so that every bit counts, unless it was heard only once and could be an error.
_REMOTE_WEIGHT, _UNREPEATED_REMOTE_WEIGHT, _MOST_BUTTON_BITS = 2.0, 0.8, 4
_MOST_REMOTE_BITS = 26
# A code rolls where this share of the bits differs between any two messages, over this many bits.
_ROLLING_SHARE, _ROLLING_BITS = 0.43, 30
_LEAST_STEADY_RUN = 8
# Beside a rolling code, fewer steady bits than these are only a sync word.
_LEAST_SERIAL_BITS = 20
# With less weight in all, a stranger, who differs in half the bits at most, would pass.
_LEAST_TOTAL_WEIGHT = 2.0
_SPARE_SHIFTS = 4
# A unit's own messages seldom cost as much.
_SURE_COST = 1.5
# Another type of message differs in more of the tail than both of these.
_OTHER_TYPE_SHARE, _OTHER_TYPE_BITS = 0.33, 8


def _array(bits: str) -> np.ndarray:
    return bit_array(bits).astype(np.float32)


def _aligned(outline: Outline, reference: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Its bits where they best fit the reference, with NaN where it has none. Bits come and go at either end."""
    bits, extra = _array(outline.bits), len(outline.bits) - len(reference)
    spare = 0 if outline.code_name in (PWM, PPM) else _SPARE_SHIFTS
    if not extra and not spare:
        return bits
    margin = abs(extra) + spare
    padded = np.full(len(bits) + 2 * margin, np.nan, np.float32)
    padded[margin : margin + len(bits)] = bits
    starts = margin + np.arange(min(extra, 0) - spare, max(extra, 0) + spare + 1)
    shifted = padded[starts[:, None] + np.arange(len(reference))]
    return shifted[(np.fmin(np.abs(shifted - reference), 0.6 + 0.4 * np.isfinite(shifted)) @ weights).argmin()]


@dataclass(frozen=True)
class UnitKey:
    """For one form of message. `ones` is the share of the examples in which each bit is 1.

    `caveat` is a sentence for the user, if there is something that they should know.
    """

    outline: Outline
    ones: np.ndarray
    weights: np.ndarray
    is_remote: bool
    caveat: str

    @classmethod
    def of(cls, examples: Sequence[Outline]) -> Self:
        typical = sorted(examples, key=lambda each: each.length)[len(examples) // 2]
        reference = _array(typical.bits)
        table = np.array([_aligned(each, reference, np.ones(len(reference))) for each in examples])
        ones = np.nanmean(table, axis=0)
        is_varied = (ones > 0) & (ones < 1)
        if _is_remote(typical) and is_varied.sum() <= _MOST_BUTTON_BITS:
            return cls(typical, ones, _REMOTE_WEIGHT * ~is_varied, True, "")
        preamble = preamble_length("".join(map(str, ones.round().astype(int))))
        weights = _sensor_weights(is_varied, preamble)
        if (weights >= _LEAST_HEAD_WEIGHT).sum() < _LEAST_STEADY_RUN:
            weights[_in_runs(~is_varied, _LEAST_STEADY_RUN)] *= _HEADLESS_GAIN
        is_rolling = _rolling(ones, len(examples))
        if is_rolling.any():
            if _in_runs(~is_varied, _LEAST_STEADY_RUN)[preamble:].sum() < _LEAST_SERIAL_BITS:
                return cls(typical, ones, 0 * weights, False, "its code rolls, and keeps no serial number")
            # Among few examples, a bit of it may well keep still by chance.
            weights[is_rolling & ~_in_runs(~is_varied, _LEAST_STEADY_RUN / (len(examples) - 1))] = 0
        if weights.sum() < _LEAST_TOTAL_WEIGHT:
            return cls(typical, ones, 0 * weights, False, "its examples have too few bits in common")
        too_few = "one example cannot" if len(examples) == 1 else "examples that all say the same do not"
        untried = f"{too_few} show which bits are its id; if its message ever changes, add examples from other times"
        return cls(typical, ones, weights, False, "" if is_varied.any() else untried)

    @property
    def is_usable(self) -> bool:
        return bool(self.weights.any())

    def among(self, rivals: Sequence[UnitKey]) -> Self:
        """With less weight on the bits that tell it from none of these other units of its model."""
        if self.is_remote or not rivals:
            return self
        tells = np.any([self._misses(rival.outline) for rival in rivals], axis=0)
        return replace(self, weights=self.weights * np.where(tells, 1, _COMMON_WEIGHT))

    def _misses(self, outline: Outline) -> np.ndarray:
        return np.abs(_aligned(outline, self.ones, self.weights) - self.ones) > 0.5

    def distance(self, outline: Outline) -> float:
        """From the usual message, in bits; one that often changes counts for less. It settles rival claims."""
        return float(np.square(2 * self.ones - 1) @ self._misses(outline))

    def is_surely_another(self, outline: Outline) -> bool:
        """Much differs, but not so much that it could be another type of message."""
        is_tail = (self.weights > 0) & (self.weights < _LEAST_HEAD_WEIGHT)
        is_same_type = self._misses(outline)[is_tail].sum() <= max(_OTHER_TYPE_SHARE * is_tail.sum(), _OTHER_TYPE_BITS)
        return bool(is_same_type) and self.cost(outline) >= _SURE_COST

    def cost(self, outline: Outline) -> float:
        """Under 1 for this unit's messages."""
        misses = self._misses(outline) & (self.weights > 0)
        if self.is_remote:
            return int(misses.sum()) * (_REMOTE_WEIGHT if outline.repeats > 2 else _UNREPEATED_REMOTE_WEIGHT)
        costs = self.weights * misses * np.where(np.roll(misses, 1), _RUN_WEIGHT, 1)
        is_head = self.weights >= _LEAST_HEAD_WEIGHT
        most_tail_cost = _MOST_TAIL_COST if is_head.sum() >= _TRUSTED_HEAD_BITS else np.inf
        return float(costs @ is_head + min(costs @ ~is_head, most_tail_cost))


def _is_remote(outline: Outline) -> bool:
    """Its message is too short for readings, or sends each bit as a pair, as self-learning switches do."""
    bits = outline.bits
    is_paired = outline.code_name == PPM and all(map(str.__ne__, bits[::2], bits[1::2], strict=False))
    return is_paired or len(bits) <= (MOST_CHIP_BITS if outline.code_name == PWM else _MOST_REMOTE_BITS)


def _sensor_weights(is_varied: np.ndarray, preamble: int) -> np.ndarray:
    places = np.arange(len(is_varied))
    shares = (places - preamble) / max(len(places) - preamble, 1)
    tail = _TRIED_TAIL_WEIGHT if is_varied.mean() >= _TRIED_SHARE else _UNTRIED_TAIL_WEIGHT
    tail *= (max(int((~is_varied & (shares > _HEAD_SHARES[1] - 0.05)).sum()), 8) / 16) ** -0.8
    headness = np.interp(shares, _HEAD_SHARES, (1, 0)) / (1 + _HEAD_DOUBT * is_varied.cumsum())
    distances = np.abs(places[:, None] - places[is_varied]).min(axis=1, initial=len(places))
    # A preamble that is a bit too long or short, or spoilt, says nothing of the sender.
    return (tail + (_HEAD_WEIGHT - tail) * headness) * np.interp(distances, *_NEARNESS) * (places >= preamble - 4)


def _rolling(ones: np.ndarray, example_count: int) -> np.ndarray:
    differing = 2 * ones * (1 - ones) * example_count / max(example_count - 1, 1)
    is_middle = moving_mean(differing, _ROLLING_BITS) >= _ROLLING_SHARE
    return moving_mean(is_middle.astype(np.float32), 2 * _ROLLING_BITS) > 0


def _in_runs(flags: np.ndarray, least_length: float) -> np.ndarray:
    kept = np.zeros(len(flags), bool)
    for start, stop in zip(*runs(flags), strict=True):
        kept[start:stop] = stop - start >= least_length
    return kept
