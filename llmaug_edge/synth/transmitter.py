"""One unit that follows a recipe, and what it puts on the air."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import format_hz
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.synth.blanks import settle
from llmaug_edge.synth.messages import payload
from llmaug_edge.synth.modulators import resample
from llmaug_edge.synth.renderers import RENDERERS, Burst

MAX_RENDERED_SAMPLES = 2**24
# Under this, the filters that shape the symbols would alias.
_LEAST_SPS = 4


@dataclass(frozen=True)
class Transmitter:
    """`recipe` is settled. `identity` seeds the bits that this unit keeps from one message to the next."""

    recipe: Recipe
    identity: int

    @classmethod
    def of(cls, recipe: Recipe, rng: np.random.Generator) -> Self:
        return cls(settle(recipe, rng), int(rng.integers(2**31)))

    @property
    def family(self) -> str:
        return self.recipe.family[0]

    @property
    def width_hz(self) -> float:
        """Roughly the band that holds its power."""
        recipe, rate_hz = self.recipe, float(self.recipe.symbol_rate_hz)
        top_hz = max(float(recipe.audio_hz), float(recipe.pilot_hz) * 1.5, float(recipe.audio_carrier_hz))
        return {
            "ook": 2 * max(rate_hz, 1e6 / (float(recipe.pulse_us) or math.inf)),
            "fsk": 2 * float(recipe.deviation_hz) + 0.8 * rate_hz,
            "ofdm": float(recipe.subcarriers) * float(recipe.subcarrier_spacing_hz),
            "am": 2 * top_hz,
            "ssb": top_hz,
            "fm": 2 * float(recipe.deviation_hz) + 1.5 * top_hz,
            **dict.fromkeys(("psk", "qam", "pam"), rate_hz * (1 + float(recipe.roll_off))),
        }.get(self.family, float(recipe.bandwidth_hz))

    def transmit(self, rate_hz: float, duration_s: float, rng: np.random.Generator) -> np.ndarray:
        """Complex64 at baseband, of unit power while on, from the start of a burst. What the rate cannot hold is lost.

        It lasts `duration_s`, or less where the recipe has one burst and no period.
        """
        needed_hz = max(1.3 * self.width_hz, _LEAST_SPS * float(self.recipe.symbol_rate_hz))
        factor = 1 if self.family == "ofdm" else math.ceil(needed_hz / rate_hz)
        if duration_s * max(rate_hz * factor, needed_hz) > MAX_RENDERED_SAMPLES:
            width = format_hz(self.width_hz, 3)
            raise InputError(f"{duration_s:g} s of a signal {width} wide is over {MAX_RENDERED_SAMPLES:,} samples")
        count = max(round(duration_s * rate_hz), 1) * factor
        return resample(self._bursts(rate_hz * factor, count, rng), 1 / factor)

    def _bursts(self, rate_hz: float, count: int, rng: np.random.Generator) -> np.ndarray:
        if not self.recipe.period_s:
            return self._burst(rate_hz, count, rng)
        iq, start = np.zeros(count, np.complex64), 0.0
        while (first := round(start)) < count:
            burst = self._burst(rate_hz, count - first, rng)
            iq[first : first + len(burst)] = burst * np.complex64(np.exp(2j * np.pi * rng.random()))
            start += max(self.recipe.period_s.draw(rng) * rate_hz, len(burst))
        return iq

    def _burst(self, rate_hz: float, room: int, rng: np.random.Generator) -> np.ndarray:
        recipe, render = self.recipe, RENDERERS[self.family]
        if not recipe.bits:
            count = min(max(round(recipe.burst_s.draw(rng) * rate_hz), 1), room) if recipe.burst_s else room
            return render(Burst(recipe, rate_hz, count, None, rng))[:count]
        message = render(Burst(recipe, rate_hz, room, payload(recipe, self.identity, rng), rng))
        gap = min(round(float(recipe.repeat_gap_us) * 1e-6 * rate_hz), room)
        repeats = round(recipe.repeats.draw(rng)) if recipe.repeats else 1
        return np.resize(np.pad(message, (0, gap)), min(repeats * (len(message) + gap) - gap, room))
