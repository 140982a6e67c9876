"""The symbols and pulses of one burst: preamble, sync words, frames and line codes."""

import numpy as np

from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.recipes.symbols import bit_array, level_indices, opposite_level, sync_symbols


def payload(recipe: Recipe, identity: int, rng: np.random.Generator) -> np.ndarray:
    """One message's bits: its code, then bits of which some belong to this unit and the rest change."""
    count = round(recipe.bits.draw(rng))
    code = bit_array(recipe.code[0] if recipe.code else "")
    return np.append(code, unit_bits(count, identity, 0.5, rng)[len(code) :])[:count]


def unit_bits(count: int, identity: int, fixed_share: float, rng: np.random.Generator) -> np.ndarray:
    own = np.random.default_rng(identity)
    ones_share = own.uniform(0.25, 0.6)
    fixed = own.random(count) < fixed_share
    return (np.where(fixed, own.random(count), rng.random(count)) < ones_share).astype(int)


def line_coded(bits: np.ndarray, line_code: str, level: int = 0) -> np.ndarray:
    """The chips for these bits, after a chip at `level`. In the differential codes a 0 is a change."""
    if line_code == "nrzi":
        return (level + np.cumsum(1 - bits)) % 2
    if line_code == "differential-manchester":
        return (level + np.cumsum(np.column_stack([np.ones_like(bits), 1 - bits]))) % 2
    if line_code in ("manchester", "rz"):
        return np.column_stack([bits, (1 - bits) * (line_code == "manchester")]).ravel()
    return bits


def message_symbols(recipe: Recipe, bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The level of each symbol of one message."""
    head = np.append(_preamble(recipe), _sync(recipe, rng))
    if recipe.alphabet:
        return np.append(head, _data(recipe, len(bits) // (_order(recipe).bit_length() - 1), rng))
    chips = line_coded(bits, recipe.line_code[0], int(head[-1] > 0) if len(head) else 0)
    return np.append(head, level_indices(chips, _order(recipe)))


def framed_symbols(recipe: Recipe, count: int, rng: np.random.Generator) -> np.ndarray:
    """The level of each of `count` symbols: a preamble, then frames of data that each have a sync word."""
    parts, length, before = [_preamble(recipe)], int(recipe.frame_symbols) or count, int(recipe.sync_offset_symbols)
    for _ in range(count // length + 1):
        sync = _sync(recipe, rng)
        parts += [_data(recipe, before, rng), sync, _data(recipe, max(min(length, count) - before - len(sync), 0), rng)]
    return np.concatenate(parts)[:count]


def _order(recipe: Recipe) -> int:
    return int(recipe.levels) or 2


def _preamble(recipe: Recipe) -> np.ndarray:
    alternating = np.resize([opposite_level(recipe, _order(recipe)), 0], int(recipe.preamble_symbols))
    return np.pad(alternating, (int(recipe.carrier_symbols), 0))


def _sync(recipe: Recipe, rng: np.random.Generator) -> np.ndarray:
    return sync_symbols(recipe, recipe.sync[rng.integers(len(recipe.sync))] if recipe.sync else "", _order(recipe))


def _data(recipe: Recipe, count: int, rng: np.random.Generator) -> np.ndarray:
    if recipe.alphabet:
        chosen = rng.integers(len(recipe.alphabet), size=8 * count // min(map(len, recipe.alphabet)) + 1)
        return level_indices(bit_array("".join(recipe.alphabet[each] for each in chosen)), _order(recipe))[:count]
    if _order(recipe) > 2:
        return rng.integers(_order(recipe), size=count)
    return line_coded(rng.integers(2, size=count), recipe.line_code[0])[:count]


def sync_pulses_us(recipe: Recipe) -> np.ndarray:
    """Rows of (mark, space)."""
    return np.tile([float(recipe.sync_pulse_us), float(recipe.sync_gap_us)], (int(recipe.sync_pulses), 1))


def message_pulses_us(recipe: Recipe, bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows of (mark, space), for the codes in which bits differ in length. As in rtl_433, pwm's short pulse is 1."""
    short, long, line_code = float(recipe.short_us), float(recipe.long_us), recipe.line_code[0]
    if line_code == "morse":
        return np.column_stack(
            [np.where(bits, short, long), short * rng.choice([1, 3, 7], len(bits), p=[0.7, 0.24, 0.06])]
        )
    if line_code == "ppm":
        pulse = float(recipe.pulse_us)
        zero_and_one, last = [(pulse, short), (pulse, long)], [(pulse, 0.0)]
    else:
        zero_and_one = [(mark, float(recipe.gap_us) or max(float(recipe.bit_us) - mark, 0)) for mark in (long, short)]
        last = []
    preamble = np.full((int(recipe.preamble_symbols) // 2, 2), float(recipe.pulse_us) or short)
    rows = np.vstack(
        [preamble, sync_pulses_us(recipe), np.array(zero_and_one)[np.append(_sync(recipe, rng), bits)], *last]
    )
    if not float(recipe.repeat_gap_us):  # The next repeat's first pulse ends the last bit.
        return rows[: len(rows) - len(last)]
    rows[-1, 1] = 0
    return rows
