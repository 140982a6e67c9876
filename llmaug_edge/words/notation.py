"""How numbers and units are written."""

import re

from llmaug_edge.core.units import PREFIXES

TIME, FREQUENCY, BIT_RATE, SYMBOL_RATE, BITS, COUNT = "time", "frequency", "bit rate", "symbol rate", "bits", "count"
# Times are in microseconds.
_UNITS = [
    (r"ns|nanoseconds?", TIME, 1e-3),
    (r"[uμ]s|[uμ]secs?|micro-? ?sec(?:ond)?s?|micros", TIME, 1.0),
    (r"ms|msecs?|milli-? ?sec(?:ond)?s?", TIME, 1e3),
    (r"s|secs?|seconds?", TIME, 1e6),
    (r"mins?|minutes?", TIME, 6e7),
    (r"hours?", TIME, 3.6e9),
    *((rf"{prefix}hz", FREQUENCY, scale) for prefix, scale in PREFIXES.items()),
    *(
        (rf"{prefix}(?:bps|b/s|bits?/s(?:ec(?:ond)?)?|bits? (?:per|a) second)", BIT_RATE, scale)
        for prefix, scale in PREFIXES.items()
    ),
    *(
        (rf"{prefix}(?:baud|bd|cps|(?:sym|symbol|chip)s?(?:/s(?:ec)?| per second| a second))", SYMBOL_RATE, scale)
        for prefix, scale in PREFIXES.items()
    ),
    (r"(?:(?:data|payload|such|raw|of these|of those) )?bits?", BITS, 1.0),
    (r"nibbles?|nybbles?|hex digits", BITS, 4.0),
    (r"(?:data |payload )?bytes?|octets?", BITS, 8.0),
    (r"x|times|(?:identical )?(?:repeats|repetitions|copies|packets|packages|messages|frames|rows)", COUNT, 1.0),
    (r"(?:[a-z]+ )?pulses", COUNT, 1.0),
]
UNIT = "|".join(sorted((unit for unit, *_ in _UNITS), key=lambda unit: -len(unit)))
TIME_UNIT = "|".join(unit for unit, measure, _ in _UNITS if measure == TIME)

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_ONES} {_TEENS}".split(), 1)}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
DIGITS = r"\d{1,3}(?:[,' ]\d{3}){1,5}(?!\d|\.\d)|\d{1,18}(?:[.,]\d{1,18})?(?:e\d\d?)?|\.\d{1,18}"
# "One" is nearly always the value of a bit.
NUMBER = rf"(?:{DIGITS}|(?:{_TENS.replace(' ', '|')})[- ](?:{_ONES.replace(' ', '|')})|{'|'.join(list(_WORDS)[1:])})"


def number(written: str) -> float:
    """`written` matches NUMBER."""
    if written[0].isalpha():
        return sum(_WORDS[word] for word in re.split("[- ]", written.casefold()))
    return float(re.sub(r"(?<!^0)[,' ](?=\d{3}\b)|[' ]", "", written).replace(",", "."))


def measure_of(unit: str) -> tuple[str, float]:
    """What a match of UNIT measures, and its size."""
    return next((measure, scale) for known, measure, scale in _UNITS if re.fullmatch(known, unit, re.IGNORECASE))
