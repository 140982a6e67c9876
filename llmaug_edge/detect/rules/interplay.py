"""What two bands' powers, frame by frame and in units of the floor of one bin, say about each other."""

from typing import NamedTuple

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.detect.parts.lobes import on_level

# Two together are on while they have this share of their usual power; for a handover, that share.
_ON_SHARE, _HANDOVER_SHARE = 0.2, 0.3
# Slow tones hand over at least this often, with levels within this ratio, in this share of the bursts.
_LEAST_HANDOVERS, TONE_BALANCE, _BURSTS_WITH_BOTH, _MOST_SLOW_COINCIDENCE = 4, 8.0, 0.75, 0.4
# Over so many frames, changes that are so many times those of noise would correlate better in parts of one signal.
_LEAST_FRAMES, _LEAST_CHANGE_RATIO, _MOST_CHANCE_CORRELATION = 256, 3.0, 0.12


class Interplay(NamedTuple):
    """`unevenness` is the variance of their sum over its squared mean while it is on, beyond that of noise."""

    hands_over: bool
    unevenness: float
    is_independent: bool


@inner
def _hands_over(one: np.ndarray, other: np.ndarray, total: np.ndarray, least: float) -> bool:
    """Within each burst, one comes on in the frame in which the other goes off."""
    handovers = on_count = led_count = with_both = length = led = 0
    leading = following = products = ones = others = 0.0
    for index in range(len(total) + 1):
        if index < len(total) and total[index] > least:
            leads = one[index] > other[index]
            handovers += length > 0 and leads != (one[index - 1] > other[index - 1])
            length, led = length + 1, led + leads
            leading, following = leading + one[index] * leads, following + other[index] * (1 - leads)
            products, ones, others = products + one[index] * other[index], ones + one[index], others + other[index]
        else:
            with_both, on_count, led_count = with_both + length * (0 < led < length), on_count + length, led_count + led
            length = led = 0
    if handovers < _LEAST_HANDOVERS or with_both < _BURSTS_WITH_BOTH * on_count:
        return False
    balance = leading / led_count / max(following / (on_count - led_count), 1e-30)
    return 1 / TONE_BALANCE < balance < TONE_BALANCE and products * on_count < _MOST_SLOW_COINCIDENCE * ones * others


@inner
def _unevenness(total: np.ndarray, least: float, width: float) -> float:
    """The frames in which a burst starts and stops are only partly filled, and are left out."""
    count = sums = squares = 0.0
    own, after = total[1:], total[2:]
    for index in range(len(after)):
        is_inner = np.float64((total[index] > least) & (own[index] > least) & (after[index] > least))
        value = own[index] * is_inner
        count, sums, squares = count + is_inner, sums + value, squares + value * value
    usual = sums / count
    return (squares / count - usual**2 - 2 * usual - width) / usual**2 if count else 0.0


@inner
def _are_independent(one: np.ndarray, other: np.ndarray, width: float, other_width: float) -> bool:
    """One is keyed, and neither the sign nor the size of its changes tells anything of the other's."""
    count, next_one, next_other = len(one) - 1, one[1:], other[1:]
    ones = others = sizes = other_sizes = squares = other_squares = products = size_products = 0.0
    for index in range(count):
        a, b = np.float64(next_one[index] - one[index]), np.float64(next_other[index] - other[index])
        ones += one[index]
        others += other[index]
        sizes += abs(a)
        other_sizes += abs(b)
        squares, other_squares = squares + a * a, other_squares + b * b
        products, size_products = products + a * b, size_products + abs(a * b)
    over_noise = max(squares / (2 * ones + count * width), other_squares / (2 * others + count * other_width)) / 2
    spreads = (squares - sizes**2 / count) * (other_squares - other_sizes**2 / count)
    correlations = (
        products / np.sqrt(squares * other_squares),
        (size_products - sizes * other_sizes / count) / np.sqrt(spreads),
    )
    is_chance = max(abs(correlations[0]), abs(correlations[1])) < _MOST_CHANCE_CORRELATION
    return count >= _LEAST_FRAMES and over_noise > _LEAST_CHANGE_RATIO and is_chance


@compiled
def interplay_of(one: np.ndarray, other: np.ndarray, width: float, other_width: float) -> tuple[bool, float, bool]:
    """The fields of `Interplay`. The widths are in bins."""
    total = np.empty(len(one), np.float32)
    for index in range(len(total)):
        total[index] = one[index] + other[index]
    level = on_level(total)
    return (
        _hands_over(one, other, total, _HANDOVER_SHARE * level),
        _unevenness(total, _ON_SHARE * level, width + other_width),
        _are_independent(one, other, width, other_width),
    )
