"""A recipe's sync words, as the values that a receiver would see from one symbol to the next."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from llmaug_edge.catalogue.correlation import planes_of
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.recipes.symbols import bit_array, level_indices, sync_symbols

# A longer word would need the symbol rate more exactly, and proves no more.
_MOST_SYMBOLS = 64
# A short word is lengthened to this with the preamble before it.
_WANTED_SYMBOLS = 40
# Shorter words of an alphabet turn up in any data.
_LEAST_LETTER_SYMBOLS = 11
# The filters of any receiver leak about this share of a two-level symbol into each neighbour.
_RECEIVER_LEAK = 0.1


@dataclass(frozen=True)
class Words:
    """Words of one length, a row each: levels from -1 to 1, or steps of phase as points on the unit circle.

    `telling` symbols of each are not mere preamble. `frames` are the distances at which such words recur.
    """

    values: np.ndarray
    telling: int
    frames: tuple[int, ...]
    is_alphabet: bool
    levels: int

    @property
    def length(self) -> int:
        return self.values.shape[1]

    @cached_property
    def centred(self) -> np.ndarray:
        return self.values - self.values.mean(axis=1, keepdims=True)

    @cached_property
    def norms(self) -> np.ndarray:
        return np.linalg.norm(self.centred, axis=1)

    @cached_property
    def patterns(self) -> np.ndarray:
        return planes_of(self.centred / self.norms[:, None])

    @cached_property
    def is_manchester(self) -> bool:
        """They break none of its rules, so other data in that code holds them by chance far more often."""
        changes = (self.values[:, 1:] * self.values[:, :-1]).real < 0
        return bool(changes[:, ::2].all() or changes[:, 1::2].all())


def words_of(recipe: Recipe, family: str) -> list[Words]:
    levels = int(recipe.levels) or 2
    frames = tuple(int(low) for low, _ in recipe.frame_symbols.spans)
    if not frames and recipe.symbol_rate_hz:
        frames = tuple(round(low * float(recipe.symbol_rate_hz)) for low, high in recipe.period_s.spans if low == high)
    sync = [row for word in recipe.sync for row in _with_preamble(recipe, sync_symbols(recipe, word, levels), levels)]
    letters = [level_indices(bit_array(word), levels) for word in recipe.alphabet]
    return [
        Words(
            values,
            _telling(rows),
            (length,) if is_alphabet else frames,
            is_alphabet,
            2 if recipe.sync_levels else levels,
        )
        for is_alphabet, words in ((False, sync), (True, letters))
        for length, group in groupby(sorted((word[-_MOST_SYMBOLS:] for word in words), key=len), len)
        for rows in [np.array(list(group))]
        if length >= (_LEAST_LETTER_SYMBOLS if is_alphabet else 4)
        and len(values := _values(recipe, family, rows, levels))
    ]


def _with_preamble(recipe: Recipe, word: np.ndarray, levels: int) -> list[np.ndarray]:
    """A preamble may end high or low. Only the first of a train of frames has one."""
    count = min(int(recipe.preamble_symbols.low) if recipe.preamble_symbols else 0, _WANTED_SYMBOLS - len(word))
    if count <= 0 or levels > 2 or recipe.frame_symbols:
        return [word]
    return [np.append(np.arange(first, first + count) % 2, word) for first in (0, 1)]


def _telling(rows: np.ndarray) -> int:
    """A preamble repeats every two, four or eight symbols."""
    repeats = [np.logical_and.accumulate(rows[:, step:] == rows[:, :-step], axis=1) for step in (2, 4, 8)]
    return int(rows.shape[1] - max(each.sum(axis=1).max() for each in repeats))


def _values(recipe: Recipe, family: str, rows: np.ndarray, levels: int) -> np.ndarray:
    if family == "psk":
        code = recipe.phase_code[0] if recipe.phase_code else "absolute"
        turns = np.diff(rows) if code == "absolute" else rows + (code == "rotating") * (1 - levels) / 2
        # A receiver may mirror the spectrum.
        values = np.exp(2j * np.pi * np.vstack([turns, -turns]) / levels).round(6).astype(np.complex64) + 0
    else:
        values = (2 * rows / (levels - 1) - 1).astype(np.float32)
        values = _blurred(values, recipe.gaussian_bt.low if recipe.gaussian_bt else math.inf, levels)
    values = np.unique(values, axis=0)
    return values[values.std(axis=1) > 0.1]


def _blurred(values: np.ndarray, gaussian_bt: float, levels: int) -> np.ndarray:
    """A Gaussian filter leaks this share of each symbol into each neighbour."""
    leak = math.sqrt(math.log(2) / (2 * math.pi)) / (2 * math.pi * gaussian_bt)
    leak = max(leak, _RECEIVER_LEAK / (levels - 1))
    padded = np.pad(values, ((0, 0), (1, 1)))
    return (1 - 2 * leak) * values + leak * (padded[:, :-2] + padded[:, 2:])
