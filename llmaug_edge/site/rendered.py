"""Examples that no one has heard: a recipe's transmitters, through random channels and the detector."""

import math
import zlib
from functools import lru_cache
from itertools import compress, cycle, islice

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Signal
from llmaug_edge.core.progress import progress
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.finders import ByDetection
from llmaug_edge.learn.lessons import RENDERED_EXAMPLES
from llmaug_edge.learn.likeness import Specimens
from llmaug_edge.recipes.files import format_recipes, parse_recipes
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.store.examples import Example
from llmaug_edge.stream.search import signals_in
from llmaug_edge.synth.blanks import is_packet
from llmaug_edge.synth.recordings import record
from llmaug_edge.synth.transmitter import Transmitter

SOURCE = "rendered"
_TRIES = 2 * RENDERED_EXAMPLES
# A detection that misses most of the transmission is a click, a spur or a scrap of it.
_LEAST_HEARD_SHARE = 0.02
# This share are one message with no repeat. Those fit whatever the pause, which a recipe often lacks or has wrong.
_LONE_SHARE = 0.35
# A length is read rightly if this many other renderings have it, to within these bits.
_LEAST_FELLOWS, _SPARE_BITS = 2, 1


def plain_recipe(text: str | bytes) -> str:
    """Checked, and in one spelling, so that the same recipe always gives the same examples. The class has the name."""
    return format_recipes([form.updated({"name": None}) for form in parse_recipes(text)])


def rendered_examples(name: str, recipe: str) -> list[Example]:
    """`recipe` is plain."""
    return [
        Example(name, signal.cutout, SOURCE, number, about=about | {"recipe": recipe})
        for number, (signal, about) in enumerate(_render(recipe))
    ]


# What was just shown to the user is taught without being rendered again.
@lru_cache(maxsize=1)
def _render(recipe: str) -> list[tuple[Signal, dict[str, object]]]:
    rng, found, lengths = np.random.default_rng(zlib.crc32(recipe.encode())), [], []
    with progress("rendering", RENDERED_EXAMPLES, " examples") as advance:
        for form in islice(cycle(parse_recipes(recipe)), _TRIES):
            is_lone = is_packet(form) and rng.random() < _LONE_SHARE
            unit = Transmitter.of(form.updated({"repeats": 1}) if is_lone else form, rng)
            if signal := _heard(unit, rng):
                found.append((signal, _about(signal, form, unit)))
                lengths.append(_length_read(signal) if is_packet(form) and form.bits else 0)
                advance(len(found) <= RENDERED_EXAMPLES)
            if sum(_are_borne_out(lengths)) >= RENDERED_EXAMPLES:
                break
    if 2 * len(found) < RENDERED_EXAMPLES:
        raise InputError("the detector seldom finds what this recipe renders; check its rates, widths and lengths")
    # One packet whose length was misread would open its class to packets of every length.
    sound = list(compress(found, _are_borne_out(lengths)))
    return (sound if len(sound) >= RENDERED_EXAMPLES else found)[:RENDERED_EXAMPLES]


def _length_read(signal: Signal) -> float:
    """In bits; NaN if it is in doubt."""
    outline = Specimens.of([signal.cutout]).outline
    return outline.length if outline and outline.is_firm else math.nan


def _are_borne_out(lengths: list[float]) -> list[bool]:
    return [sum(abs(each - other) <= _SPARE_BITS for other in lengths) > _LEAST_FELLOWS for each in lengths]


def _heard(unit: Transmitter, rng: np.random.Generator) -> Signal | None:
    made = record(unit, rng)
    signals = signals_in(SOURCE, [Block(made.iq, 0, Tuning(made.rate_hz, step=2**-7))], ByDetection())
    reach_hz = unit.width_hz / 2 + made.rate_hz / 100
    own = [
        each
        for each in signals
        if each.freq_lower_hz - reach_hz < made.offset_hz < each.freq_upper_hz + reach_hz
        and (unit.recipe.period_s or each.sample_count >= _LEAST_HEARD_SHARE * (made.sample_stop - made.sample_start))
    ]
    return max(own, key=lambda each: each.energy, default=None)


def _about(signal: Signal, form: Recipe, unit: Transmitter) -> dict[str, object]:
    return {
        "modulation": unit.family,
        "bandwidth_hz": round(signal.bandwidth_hz, 1),
        "duration_s": round(signal.duration_s, 6),
        "snr_db": signal.snr_db,
        "any_length": not (form.bits or form.code),
    }
