"""The numbers in a text, each with its unit and the words around it. A recipe gets no number but these."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from llmaug_edge.core.errors import InputError
from llmaug_edge.words.notation import BITS, COUNT, NUMBER, UNIT, measure_of, number

# In "400-600 us" and "500 or 1000 us", one unit serves both numbers.
_WITH_UNIT = re.compile(
    rf"(?<![\w.])(?:(?P<first>{NUMBER})(?P<link>(?<=\d) ?(?:-|\.\.|/) ?| (?:to|or|and) ))?"
    rf"(?P<number>{NUMBER})[ -]?(?P<unit>{UNIT})(?!\w|/[a-z])|\btwice\b",
    re.IGNORECASE,
)
# The plural of a bit's value, a country, and hex that ends in "bd".
_NO_FIGURE = re.compile(r"1s|.* US|\d\dbd")
_SENTENCE_END = re.compile(r"[.!?;] |\n")
_WORDS_AFTER, _REACH_CHARACTERS = 6, 120
MAX_QUANTITIES = 60
# Two numbers that share a unit are no further apart than this.
_PAIR_RATIO = 10
# So many pulses are a message, and not its preamble.
_LEAST_MESSAGE_PULSES = 12


@dataclass(frozen=True)
class Quantity:
    """`low` and `high` differ for a range. `before` and `after` are from its own sentence."""

    measure: str
    low: float
    high: float
    written: str
    before: str
    after: str

    @property
    def value(self) -> float:
        return (self.low + self.high) / 2


def find_quantities(text: str) -> list[Quantity]:
    """In the order of the text, which is `tidied`."""
    found = [_placed(text, *each) for each in _with_units(text) if each[-1]]
    if len(found) > MAX_QUANTITIES:
        raise InputError(f"the text has over {MAX_QUANTITIES} figures; give only the part about the signal's timing")
    return found


def _placed(text: str, start: int, stop: int, measure: str, low: float, high: float) -> Quantity:
    before = _SENTENCE_END.split(text[max(start - _REACH_CHARACTERS, 0) : start])[-1]
    after = _SENTENCE_END.split(text[stop : stop + _REACH_CHARACTERS])[0]
    after = " ".join(after.split(" ")[: _WORDS_AFTER + 1])
    return Quantity(measure, low, high, text[start:stop], before, after)


def _with_units(text: str) -> Iterator[tuple[int, int, str, float, float]]:
    for match in _WITH_UNIT.finditer(text):
        if not match["unit"]:
            yield *match.span(), COUNT, 2, 2
            continue
        measure, scale = measure_of(match["unit"])
        last, first = (number(match[part] or "0") * scale for part in ("number", "first"))
        if match["unit"].lower() in ("pulses", "data pulses") and last >= _LEAST_MESSAGE_PULSES:
            measure = BITS
        # "A 1 bit" is a value of a bit, and "for a 1 and 500 us" is no pair of times.
        if (measure == BITS and last <= 1) or _NO_FIGURE.fullmatch(match[0]):
            continue
        has_first = 0 < first <= _PAIR_RATIO * last and (match["first"] != "1" or last <= _PAIR_RATIO * first)
        if has_first and first < last and match["link"].strip().lower() in ("-", "..", "to"):
            yield *match.span(), measure, first, last
            continue
        if has_first:
            yield *match.span("first"), measure, first, first
        yield match.start("number"), match.end(), measure, last, last
