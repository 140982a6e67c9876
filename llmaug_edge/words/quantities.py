"""The numbers in a text, each with its unit and the words around it. A recipe gets no number but these."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import PREFIXES

TIME, FREQUENCY, BIT_RATE, SYMBOL_RATE, BITS, COUNT = "time", "frequency", "bit rate", "symbol rate", "bits", "count"
# Times are in microseconds.
_UNITS = [
    (r"ns|nanoseconds?", TIME, 1e-3),
    (r"[uμ]s|[uμ]secs?|micro-? ?seconds?", TIME, 1.0),
    (r"ms|msecs?|milli-? ?seconds?", TIME, 1e3),
    (r"s|secs?|seconds?", TIME, 1e6),
    (r"mins?|minutes?", TIME, 6e7),
    (r"hours?", TIME, 3.6e9),
    *((rf"{prefix}hz", FREQUENCY, scale) for prefix, scale in PREFIXES.items()),
    *((rf"{prefix}(?:bps|b/s|bits?/s(?:ec)?|bits? (?:per|a) second)", BIT_RATE, s) for prefix, s in PREFIXES.items()),
    *(
        (rf"{prefix}(?:baud|bd|cps|(?:sym|symbol|chip)s?(?:/s| per second| a second))", SYMBOL_RATE, scale)
        for prefix, scale in PREFIXES.items()
    ),
    (r"(?:data |payload )?bits?", BITS, 1.0),
    (r"nibbles?", BITS, 4.0),
    (r"bytes?|octets?", BITS, 8.0),
    (r"x|times|(?:identical )?(?:repeats|repetitions|copies|packets|packages|messages|frames|rows)", COUNT, 1.0),
    (r"(?:[a-z]+ )?pulses", COUNT, 1.0),
]
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_PLAIN = str.maketrans("\N{EN DASH}\N{MINUS SIGN}\N{MULTIPLICATION SIGN}", "--x")
_DIGITS = r"\d{1,3}(?:[, ]\d{3})+(?![\d.])|\d+(?:[.,]\d+)?(?:e\d\d?)?"
_NUMBER = rf"(?:{_DIGITS}|{'|'.join(_NUMBER_WORDS)})"
_UNIT = "|".join(sorted((unit for unit, *_ in _UNITS), key=lambda unit: -len(unit)))
# In "400-600 us" and "500 or 1000 us", one unit serves both numbers.
_WITH_UNIT = re.compile(
    rf"(?<![\w.])(?:(?P<first>{_NUMBER})(?P<link> ?(?:-|\.\.|/) ?| (?:to|or|and) ))?"
    rf"(?P<number>{_NUMBER})[ -]?(?P<unit>{_UNIT})(?![\w/])|\btwice\b",
    re.IGNORECASE,
)
# As in rtl_433's sources and in tables, where the name before a bare number implies its unit.
_NAMED = re.compile(
    r"(?<!\w)(?:(?P<time>(?:short|long|sync)(?:[ _]width)?|gap|[sly])"
    r"|(?P<bits>bits)|(?P<count>repeats|repetitions)) ?[=:] ?(?P<number>\d+)(?![\w.]\d)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?;] |\n")
_WORDS_AFTER, _REACH_CHARACTERS = 6, 120
MAX_TEXT_CHARACTERS, MAX_QUANTITIES = 8000, 40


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


def tidied(text: str) -> str:
    """With plain characters and single spaces. A line that was merely wrapped is joined to the next."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"the text is over {MAX_TEXT_CHARACTERS:,} characters; give only the part about the signal")
    lines = [" ".join(line.split()) for line in unicodedata.normalize("NFKC", text).translate(_PLAIN).splitlines()]
    text = "\n".join(line.lstrip("*#/ ") for line in lines)
    return re.sub(r"\n(?=[a-z0-9~(])(?![^\n]*[:=|])", " ", text).strip()


def find_quantities(text: str) -> list[Quantity]:
    """In the order of the text, which is `tidied`."""
    found = {each[0]: each for each in (*_named(text), *_with_units(text))}
    if len(found) > MAX_QUANTITIES:
        raise InputError(f"the text has over {MAX_QUANTITIES} figures; give only the part about the signal's timing")
    return [_placed(text, *found[start]) for start in sorted(found)]


Found = tuple[int, int, str, float, float]


def _placed(text: str, start: int, stop: int, measure: str, low: float, high: float) -> Quantity:
    before = _SENTENCE_END.split(text[max(start - _REACH_CHARACTERS, 0) : start])[-1]
    after = _SENTENCE_END.split(text[stop : stop + _REACH_CHARACTERS])[0]
    after = " ".join(after.split(" ")[: _WORDS_AFTER + 1])
    return Quantity(measure, low, high, text[start:stop], before, after)


def _number(written: str) -> float:
    if written.lower() in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(written.lower()) + 2
    return float(re.sub(r"(?<!^0)[, ](?=\d{3}\b)", "", written).replace(",", "."))


def _named(text: str) -> Iterator[Found]:
    for match in _NAMED.finditer(text):
        if value := float(match["number"]):
            yield *match.span("number"), TIME if match["time"] else BITS if match["bits"] else COUNT, value, value


def _with_units(text: str) -> Iterator[Found]:
    for match in _WITH_UNIT.finditer(text):
        if not match["unit"]:
            yield *match.span(), COUNT, 2, 2
            continue
        measure, scale = next((m, s) for unit, m, s in _UNITS if re.fullmatch(unit, match["unit"], re.IGNORECASE))
        last, first = (_number(match[part] or "0") * scale for part in ("number", "first"))
        # "A 1 bit" is a value of a bit, and "for a 1 and 500 us" is no pair of times.
        if measure == BITS and last <= 1:
            continue
        has_first = first > 0 and (match["first"] != "1" or last <= 10 * first)
        if has_first and first < last and match["link"].strip().lower() in ("-", "..", "to"):
            yield *match.span(), measure, first, last
            continue
        if has_first:
            yield *match.span("first"), measure, first, first
        yield match.start("number"), match.end(), measure, last, last
