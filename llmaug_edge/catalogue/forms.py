"""The catalogue: every form of every kind, with the figures that follow from its recipe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from llmaug_edge.catalogue.words import Words, words_of
from llmaug_edge.recipes.files import load_kinds
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.recipes.values import Values

# The measured width holds 98% of the power, which depends on the message, the filters and the noise.
_NARROWEST, _WIDEST = 0.4, 1.7


@dataclass(frozen=True, eq=False)
class Form:
    """One recipe, in one of the families that it allows."""

    recipe: Recipe
    family: str

    @cached_property
    def has_audio_data(self) -> bool:
        return self.family in ("am", "fm") and bool(self.recipe.audio_carrier_hz and self.recipe.audio_deviation_hz)

    @cached_property
    def has_pilot(self) -> bool:
        """One exact tone above the audio, which alone is proof."""
        pilot, audio = self.recipe.pilot_hz, self.recipe.audio_hz
        return self.family == "fm" and bool(pilot and audio) and audio.high < pilot.low == pilot.high

    @cached_property
    def has_pairs(self) -> bool:
        """Enough Manchester data follows the sync word to be checked."""
        return "manchester" in self.recipe.line_code and not (self.recipe.bits and self.recipe.bits.low < 48)

    @cached_property
    def needs_words(self) -> bool:
        """Without its sync word, a signal is not this. A word that cannot be searched for is left out of account."""
        is_keyed = self.has_audio_data or self.family in ("ook", "fsk", "psk")
        can_search = is_keyed and self.rates_hz and not self.is_pulse_coded and "offset" not in self.recipe.phase_code
        return bool(can_search and (self.recipe.sync or self.recipe.alphabet))

    @cached_property
    def words(self) -> list[Words]:
        return words_of(self.recipe, "fsk" if self.has_audio_data else self.family) if self.needs_words else []

    @cached_property
    def is_pulse_coded(self) -> bool:
        return bool({"pwm", "ppm"} & {*self.recipe.line_code} or self.recipe.long_us)

    @cached_property
    def rates_hz(self) -> Values:
        if self.recipe.symbol_rate_hz or self.is_pulse_coded:
            return self.recipe.symbol_rate_hz
        return Values(tuple((1e6 / high, 1e6 / low) for low, high in self.recipe.short_us.spans))

    @cached_property
    def is_loosely_timed(self) -> bool:
        """A standard's rate comes from a crystal. A width in microseconds is a cheap device's, and is stretched."""
        return not self.recipe.symbol_rate_hz or self.family == "ook"

    def has_rate(self, rate_hz: float | None) -> bool:
        return is_near(self.rates_hz, rate_hz, 0.15 if self.is_loosely_timed else 0.012)

    def may_be_as_wide(self, width_hz: float, slack: float = 1.0) -> bool:
        least_hz, most_hz = self._widths_hz
        return least_hz / slack <= width_hz <= most_hz * slack

    @cached_property
    def _widths_hz(self) -> tuple[float, float]:
        widths = self.recipe.bandwidth_hz
        return (_NARROWEST * widths.low, _WIDEST * widths.high) if widths else (0, math.inf)


def is_near(allowed: Values, value: float | None, tolerance: float) -> bool:
    for low, high in allowed.spans if value else ():
        if low * (1 - tolerance) <= (value or 0) <= high * (1 + tolerance):
            return True
    return False


class Forms:
    """Some recipes' forms, sorted by how each is searched for."""

    def __init__(self, recipes: Sequence[Recipe]) -> None:
        self.every = [Form(recipe, family) for recipe in recipes for family in recipe.families]
        self.with_words = [form for form in self.every if form.needs_words]
        self.with_words_by_family = {f.family: [e for e in self.with_words if e.family == f.family] for f in self.every}
        self.with_prefixes = [form for form in self.every if form.recipe.subcarrier_spacing_hz]
        self.with_pilots = [form for form in self.every if form.has_pilot]


class Catalogue:
    """`shipped` has every shipped form, since the embedding must not depend on a site. `in_use` are the site's."""

    def __init__(self, shipped: Forms, own: Sequence[Recipe]) -> None:
        replaced = {recipe.name for recipe in own}
        self.shipped, self.own = shipped, Forms(own)
        self.in_use = [form for form in shipped.every if form.recipe.name not in replaced] + self.own.every
        self.by_family: dict[str, list[Form]] = {}
        for form in self.in_use:
            self.by_family.setdefault(form.family, []).append(form)


@cache
def _shipped() -> Forms:
    return Forms(load_kinds())


@lru_cache(maxsize=8)
def catalogue_with(own: tuple[Recipe, ...] = ()) -> Catalogue:
    """The shipped kinds, and a site's own."""
    return Catalogue(_shipped(), own)
