"""How a recipe's bits stand for the symbols on the air."""

import numpy as np

from llmaug_edge.recipes.recipe import Recipe


def bit_array(bits: str) -> np.ndarray:
    return np.frombuffer(bits.encode(), np.uint8).astype(int) - ord("0")


def level_indices(bits: np.ndarray, levels: int) -> np.ndarray:
    """Each symbol's level, from 0 for off or the lowest tone. Bits that do not fill a symbol are dropped.

    With two levels, 1 is on or the higher tone. With more, the first bit is the sign and the rest are a Gray code,
    so 11, 10, 00, 01 are the four levels from the bottom up, as in DMR, P25, NXDN and TETRA.
    """
    width = levels.bit_length() - 1
    if width == 1:
        return bits
    groups = bits[: len(bits) // width * width].reshape(-1, width)
    distance = np.bitwise_xor.accumulate(groups[:, 1:], axis=1) @ 2 ** np.arange(width - 2, -1, -1)
    return np.where(groups[:, 0], levels // 2 - 1 - distance, levels // 2 + distance)


def opposite_level(recipe: Recipe, levels: int) -> int:
    """The one that lies furthest from level 0: the highest tone, or the opposite phase."""
    return levels // 2 if recipe.family == ("psk",) else levels - 1


def sync_symbols(recipe: Recipe, word: str, levels: int) -> np.ndarray:
    """The level of each symbol of one of the recipe's sync words, where its data has so many `levels`."""
    bits = bit_array(word)
    return bits * opposite_level(recipe, levels) if recipe.sync_levels else level_indices(bits, levels)


def primary_sync_signals(cell: str) -> np.ndarray:
    """The three that a cell may send, on adjacent subcarriers: 3GPP TS 36.211, 6.11.1, and TS 38.211, 7.4.2.2."""
    if cell == "lte":
        places = np.arange(63)
        return np.exp(-1j * np.pi * np.outer([25, 29, 34], places * (places + 1)) / 63) * (places != 31)
    bits = [0, 1, 1, 0, 1, 1, 1]
    for index in range(120):
        bits.append(bits[index + 4] ^ bits[index])
    return np.array([np.roll(1.0 - 2 * np.array(bits), -43 * shift) for shift in range(3)])
