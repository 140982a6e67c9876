"""Classes made from recipes: the catalogue's kinds, and relatives of them that are in no catalogue."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from llmaug_edge.recipes.files import load_kinds
from llmaug_edge.recipes.recipe import KEYS, Recipe, unit_of
from llmaug_edge.recipes.values import Values
from llmaug_edge.synth.blanks import settle
from llmaug_edge.synth.channel import log_uniform

# The transmitters of one class share these. In all else, such as load, deviation and slots, they differ as they may.
_SHARED = ("family", "symbol_rate_hz", "subcarrier_spacing_hz", "spreading_factor", "content", "short_us", "long_us")
# How often each family is met with no catalogue's framing.
_PLAIN_SHARES = {"fsk": 5, "psk": 5, "qam": 2, "ofdm": 2, "chirp": 1, "am": 2, "fm": 2, "ssb": 1, "tone": 1, "noise": 1}
type Forms = Sequence[Recipe]


def catalogue_class(rng: np.random.Generator) -> Forms:
    """The forms of one kind that have one family and one clock."""
    kinds = load_kinds()
    name = rng.choice(sorted({recipe.name for recipe in kinds}))
    forms = [recipe for recipe in kinds if recipe.name == name]
    chosen = forms[rng.integers(len(forms))]
    alike = [form for form in forms if all(getattr(form, key) == getattr(chosen, key) for key in _SHARED)]
    return _with_one_clock(alike, rng)


def plain_class(width_hz: float, rng: np.random.Generator) -> Forms:
    shares = np.array(list(_PLAIN_SHARES.values()))
    family = str(rng.choice(list(_PLAIN_SHARES), p=shares / shares.sum()))
    values: dict[str, Any] = {"family": family, "bandwidth_hz": None if family == "tone" else width_hz}
    if family == "fsk":
        levels = int(rng.choice([2, 2, 2, 4, 4, 8]))
        index = float(rng.choice([0.5, log_uniform(rng, 0.25, 4)]))
        rate_hz = width_hz / (index * (levels - 1) + 0.8)
        values |= {"levels": levels, "symbol_rate_hz": rate_hz, "deviation_hz": rate_hz * index * (levels - 1) / 2}
    if family == "psk":
        values |= {"phase_code": ["absolute"] * 4 + ["offset"], "pulse_shape": ["rrc", "rrc", "rc", "gaussian"]}
    if family in ("fsk", "psk"):
        values |= {"line_code": ["nrz"] * 5 + ["manchester"], "preamble_symbols": int(rng.choice([0, 16, 200]))}
        values |= {"carrier_symbols": int(rng.choice([0, 0, 0, 100])), "burst_s": 3000}
    if family == "ofdm" and rng.random() < 0.5:
        values |= {"load": "0..1", "pilot_spacing": "3..12"}
    if family == "chirp" and rng.random() < 0.5:
        values |= {"spreading_factor": "5..10", "preamble_symbols": 8}
    if rng.random() < 0.5:
        burst_s = log_uniform(rng, 300, 6000) / width_hz
        values |= {"burst_s": f"{0.7 * burst_s}..{1.4 * burst_s}"}
        values |= {"period_s": f"{1.5 * burst_s}..{5 * burst_s}"} if rng.random() < 0.4 else {}
    return [settle(Recipe().updated(values), rng)]


def _with_one_clock(forms: Forms, rng: np.random.Generator) -> Forms:
    unit = settle(forms[0], rng)
    keys = [*_SHARED, *{"fsk": ["levels"], "chirp": ["bandwidth_hz"]}.get(unit.family[0], [])]
    return [unit] if unit.short_us else [replace(form, **{key: getattr(unit, key) for key in keys}) for form in forms]


def sped_up(forms: Forms, factor: float) -> Forms:
    """The same design on another clock."""
    powers = {"hz": 1, "s": -1, "us": -1}

    def scaled(recipe: Recipe, key: str) -> Values:
        scale = factor ** powers[unit_of(key)]
        return Values(tuple((low * scale, high * scale) for low, high in getattr(recipe, key).spans))

    keys = [key for key in KEYS if unit_of(key)]
    return [replace(form, **dict[str, Any]({key: scaled(form, key) for key in keys})) for form in forms]
