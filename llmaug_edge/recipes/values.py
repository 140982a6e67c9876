"""What a recipe's keys hold: numbers with units, words, and strings of bits."""

import math
import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import PREFIXES

MAX_PATTERN_BITS = 4096
_HERTZ = {prefix + unit: scale for prefix, scale in PREFIXES.items() for unit in ("", "hz", "bd", "baud")}
# "µ" is the micro sign and the Greek letter, which casefold() makes one.
_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs".casefold(): 1e-6, "ns": 1e-9, "min": 60.0}
# For each ending of a key, the units that its numbers may be written in.
_SCALES = {
    "hz": _HERTZ,
    "s": _SECONDS | {"": 1.0},
    "us": {unit: scale * 1e6 for unit, scale in _SECONDS.items()} | {"": 1.0},
    "": {"": 1.0, "%": 0.01},
}
_NUMBER = r"((?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d{1,3})?)(?:/([1-9]\d{0,8}))?\s*([^\W\d]*?|%)"
_SPAN = re.compile(rf"{_NUMBER}(?:\s*(?:\.\.|-|\N{{EN DASH}}|\bto\b)\s*{_NUMBER})?")
_PATTERN = re.compile(r"0b(?P<binary>[01]+)|(?:\{(?P<count>\d{1,5})\})?(?P<mark>0x)?(?P<hex>[0-9a-f]+)")


@dataclass(frozen=True)
class Values:
    """The numbers that a key allows, as (low, high) spans. One number is a span of no width; unsaid is no span."""

    spans: tuple[tuple[float, float], ...] = ()

    @classmethod
    def of(cls, *choices: float) -> Self:
        return cls(tuple((choice, choice) for choice in choices))

    @classmethod
    def between(cls, low: float, high: float) -> Self:
        return cls(((low, high),))

    def __bool__(self) -> bool:
        return bool(self.spans)

    def __float__(self) -> float:
        """The first number, which is the only one in a settled recipe; 0 if unsaid."""
        return float(self.spans[0][0]) if self.spans else 0.0

    def __int__(self) -> int:
        return round(float(self))

    @property
    def low(self) -> float:
        return min(low for low, _ in self.spans)

    @property
    def high(self) -> float:
        return max(high for _, high in self.spans)

    def nearest(self, value: float) -> float:
        """The allowed number that is closest to `value`."""
        return min((min(max(value, low), high) for low, high in self.spans), key=lambda each: abs(each - value))

    def draw(self, rng: np.random.Generator) -> float:
        """One of the choices. Within a range, each octave is as likely as the next."""
        low, high = self.spans[rng.integers(len(self.spans))]
        return float(low * (high / low) ** rng.random() if low else rng.uniform(low, high))


def parse_span(text: str, unit: str) -> tuple[float, float]:
    """Read `480`, `1.2 ms`, `1/4`, `400..600` or `400 to 600 us`, in `unit`: hz, s, us or none."""
    match, scales = _SPAN.fullmatch(text.strip().casefold()), _SCALES[unit]
    if not match or not {match[3], match[6] or ""} <= scales.keys():
        example = {"hz": "4.8k", "s": "27.5 ms", "us": "480 us", "": "4"}[unit]
        raise InputError(f"{text!r:.40} is not a number like {example}, a range like 4..6 or a list like [4, 6]")

    def number(digits: str, divisor: str | None, written_unit: str) -> float:
        return float(f"{float(digits.replace('_', '')) / int(divisor or 1) * scales[written_unit]:.12g}")

    # In "400..600 us" one unit serves both ends.
    low = number(match[1], match[2], match[3] or match[6] or "")
    high = number(match[4], match[5], match[6] or match[3]) if match[4] else low
    if low > high:
        raise InputError(f"the range {text!r:.40} runs backwards; put the lower end first, and a unit on each end")
    return low, high


def format_span(low: float, high: float) -> str | float:
    """A number where it can be, so that YAML writes it bare."""
    low, high = (int(end) if end == math.floor(end) else float(f"{end:.12g}") for end in (low, high))
    return low if low == high else f"{low}..{high}"


def parse_bits(text: str) -> str:
    """Read `0x2dd4`, `0b0110` or rtl_433's `{25}fb2dd58`, as a string of 0 and 1, first bit first."""
    match = _PATTERN.fullmatch(re.sub(r"[\s_]", "", text).lower())
    if not match:
        raise InputError(f"{text!r:.40} is not bits; write them like 0x2dd4, 0b0110 or {{25}}fb2dd58")
    if match["hex"] and not (match["count"] or match["mark"]) and set(match["hex"]) <= {"0", "1"}:
        raise InputError(f"{text!r:.40} may be binary or hex; start it with 0b or 0x")
    bits = match["binary"] or f"{int(match['hex'], 16):0{4 * len(match['hex'])}b}"
    count = int(match["count"] or len(bits))
    if not 1 <= count <= min(len(bits), MAX_PATTERN_BITS):
        raise InputError(f"{text!r:.40} should have from 1 to {MAX_PATTERN_BITS} bits, and digits for all of them")
    return bits[:count]


def format_bits(bits: str) -> str:
    return f"0b{bits}" if len(bits) % 4 else f"0x{int(bits, 2):0{len(bits) // 4}x}"
