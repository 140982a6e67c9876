"""Turn tables, source code and shorthand into phrases in which each number has its unit and its name beside it."""

import re
import unicodedata
from collections.abc import Iterator

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import PREFIXES
from llmaug_edge.words.notation import DIGITS, NUMBER, TIME_UNIT, UNIT, measure_of, number

MAX_TEXT_CHARACTERS = 8000
# A line of fewer characters was ended on purpose.
_LEAST_WRAPPED = 45
_PLAIN = str.maketrans(
    "\N{EN DASH}\N{MINUS SIGN}\N{EM DASH}\N{MULTIPLICATION SIGN}\N{ALMOST EQUAL TO}\N{RIGHT SINGLE QUOTATION MARK}"
    "\N{LEFT SINGLE QUOTATION MARK}\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
    "\N{LATIN SMALL LETTER DOTLESS I}\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}",
    "--,x~''\"\"iI",
)
_TIME = rf"(?<![\w.])(?P<number>{DIGITS}) ?(?P<unit>{TIME_UNIT})\b"
# What follows this has no unit, and shares none with the next number.
_BARE = (
    rf"(?<![\w.])(?P<number>\d+(?:\.\d+)?)(?![.,]?\d|\w| ?%|(?:(?: ?[-/] ?| to | or | and )\d[\d.]*)?[ -]?(?:{UNIT})\b)"
)
_WIDTH_WORD = r"(?:short|long|sync|pulses?|marks?|gaps?|spaces?|high|low|hi|lo|period)"
# No pulse or gap of a packet, written with no unit, is outside these.
_BARE_US = (10, 100_000)
# In a pulse analyser's table, a width that is this much rarer than the commonest is no part of the data.
_RARE_SHARE = 0.12
_FACTORS = {"twice": 2, "double": 2, "three times": 3, "triple": 3, "four times": 4}


def tidied(text: str) -> str:
    """With plain characters and single spaces. A line that was merely wrapped is joined to the next."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"the text is over {MAX_TEXT_CHARACTERS:,} characters; give only the part about the signal")
    plain = re.sub(r"\*\*|`|\x00|\x1b\[[\d;]*m", "", unicodedata.normalize("NFKC", text).translate(_PLAIN))
    lines = _tables(_distributions([line.strip().lstrip("*#/> ") for line in plain.splitlines()]))
    text = "\n".join(" ".join(re.sub(r"\.{4,}|(?<=\d),(?=[a-z]+[=>])", "; ", line).split()) for line in lines)
    text = re.sub(r" ; ", ": ", text)
    text = re.sub(rf"(?<=.{{{_LEAST_WRAPPED}}}[\w,)])\n(?=[a-z0-9~(])(?![^\n.]*[:=|])", " ", text).strip()
    return _multiples(_implied_units(_samples(_without_tolerances(text))))


def _distributions(lines: list[str]) -> list[str]:
    """The output of rtl_433's pulse analyser. Its count of pulses is a message's length only if there is no pause."""
    rows, heading = {}, ""
    for place, line in enumerate(lines):
        if title := re.match(r"(\w+ \w+) distribution", line.lower()):
            heading = title[1]
        elif row := re.match(r"\[ ?\d+\] count: *(\d{1,9}), *width: *(\d+ us)", line):
            rows[place] = heading, int(row[1]), row[2]
    if not rows:
        return lines
    phrases = [line for line in lines if not re.search(r"distribution|count:|offsets|estimates", line)]
    names = {"pulse width": ("Pulse", "Sync pulse"), "gap width": ("Gap", "Pause")}
    for heading, count, width in rows.values():
        most = max(other for own, other, _ in rows.values() if own == heading)
        phrases += [f"{names[heading][count < _RARE_SHARE * most]}: {width}."] if heading in names else []
    total = re.search(r"Total count: *(\d+)", "\n".join(lines))
    is_one_message = not any(phrase.startswith("Pause") for phrase in phrases) and "Manchester" not in "".join(lines)
    return phrases + ([f"The message has {total[1]} pulses."] if total and is_one_message else [])


def _tables(lines: list[str]) -> Iterator[str]:
    """A cell takes its name from its row and its column, and its unit from either."""
    heads: list[str] = []
    for line in lines:
        cells = [cell.strip() for cell in re.split(r"\|" if "|" in line else r"\t| {2,}", line.strip("|"))]
        figures = [cell for cell in cells if re.fullmatch(rf"~?(?:{DIGITS}) ?(?:{UNIT})?", cell, re.IGNORECASE)]
        if re.fullmatch(r"[-=+:| ]+", line):
            continue
        if len(cells) < 2 or not figures:
            heads = cells if len(cells) > 2 and not re.search(r"\d", line) else heads if line else []
            yield ": ".join(cells) if "|" in line else line
        elif re.search(r"\b(?:min|typ|nom)", " ".join(heads), re.IGNORECASE):
            yield _typical(cells, figures, " ".join(heads))
        elif len(heads) == len(cells):
            named = (f"{head}: {cell}" for head, cell in zip(heads[1:], cells[1:], strict=True) if cell)
            is_by_column = sum(bool(re.match(r"~?\d", cell)) for cell in cells[1:]) > 1
            yield f"{cells[0]}: {', '.join(named) if is_by_column else ' '.join(cells[1:])}."
        else:
            yield ": ".join(cells) if "|" in line else line


def _typical(cells: list[str], figures: list[str], heading: str) -> str:
    """A data sheet's row of minimum, typical and maximum."""
    unit = re.search(rf"\(({UNIT})\)", heading, re.IGNORECASE)
    units = [cell for cell in cells[1:] if re.fullmatch(UNIT, cell, re.IGNORECASE)] or [unit[1] if unit else ""]
    value = " to ".join(figures) if len(figures) == 2 else figures[len(figures) // 2]
    return f"{' '.join(cells[: cells.index(figures[0])])}: {value} {units[-1]}".rstrip() + "."


def _without_tolerances(text: str) -> str:
    sign = r" ?\(?(?:±|\+/?-) ?[\d.]+ ?"
    text = re.sub(rf"(\d ?(?:{TIME_UNIT})){sign}(?:(?:{TIME_UNIT})\b|%)\)?", r"\1", text, flags=re.IGNORECASE)
    return re.sub(rf"(?<=\d){sign}\)?(?= ?(?:{TIME_UNIT})\b)", " ", text, flags=re.IGNORECASE)


def _implied_units(text: str) -> str:
    """As in `Gap (ms): 2`, `GAP_US = 2000`, `{36}b5a`, `bits=36` and `500 high, 1000 low`."""
    stated = re.search(rf"\bin ({TIME_UNIT})\b", text, re.IGNORECASE)
    usual_unit = stated[1] if stated else "us"

    def as_time(match: re.Match[str]) -> str:
        is_width = _BARE_US[0] <= float(match["number"]) * measure_of(usual_unit)[1] <= _BARE_US[1]
        return f"{match[0]} {usual_unit}" if is_width else match[0]

    def sub(pattern: str, replacement: str) -> str:
        return re.sub(pattern, replacement, text, flags=re.IGNORECASE)

    text = sub(r"\bhalf an? (?=milli)", "0.5 ")
    text = sub(r"\b(?:one|an?) (?=millisecond)", "1 ")
    text = sub(r"\{(\d{2,4})\}(?:0x)?[0-9a-f]{3}[0-9a-f]*", r"a message of \1 bits")
    # In a specification for rtl_433, the gap and the reset are limits, and not widths that are sent.
    if re.search(r"\bm(?:odulation)? ?= ?(?:ook|fsk)_", text, re.IGNORECASE):
        text = sub(r"(?<![\w-])(?:[grt]|gap|reset|tolerance)(?:_limit)? ?= ?\d+", "")
        text = sub(r"\bs ?=", "short=")
        text = sub(r"\bl ?=", "long=")
        text = sub(r"\by ?=", "sync=")
    text = text.replace("_US", "_us")
    text = sub(rf"(?: ?[(\[](?:in )?|_| in )(?P<unit>{UNIT})[)\]]?(?: ?[=:] ?| )~?{_BARE}", r": \g<number> \g<unit>")
    text = sub(rf"\b(?:bits|bit ?count|bit ?length) ?(?:[<>]?=|:) ?{_BARE}", r"a message of \g<number> bits")
    text = sub(rf"\b(?:repeats|repetitions) ?(?:[<>]?=|:) ?{_BARE}", r"\g<number> repeats")
    text = sub(rf"(?<=bit )([a-z ]*\btotal(?: of|:)? {_BARE})", r"\1 bits")
    text = re.sub(r"(?<=[A-Za-z])_(?=[A-Za-z])", " ", text)
    before = (
        rf"\b(?:{_WIDTH_WORD}|[sl](?= ?=))(?: (?:time|width|length|len|duration))?(?: ?[=:] ?| (?:of |is |are )?)~?"
    )
    text = re.sub(before + _BARE, as_time, text, flags=re.IGNORECASE)
    return re.sub(rf"{_BARE}(?= (?:{_WIDTH_WORD}|on(?! [a-z0-9])|off)\b)", as_time, text, flags=re.IGNORECASE)


def _samples(text: str) -> str:
    """Widths that were counted in samples, where the text gives their rate."""
    rate = re.search(
        rf"({DIGITS}) ?([km]?)(?:s/s|sps|samples?/s)\b|sampl\w+(?: rate)?(?: at| of| is|:)? ({DIGITS}) ?([km]?)hz",
        text,
        re.IGNORECASE,
    )
    if not rate or not (rate_hz := number(rate[1] or rate[3]) * PREFIXES[(rate[2] or rate[4] or "").lower()]):
        return text

    def as_times(match: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda count: f"{float(count[0]) / rate_hz * 1e6:.6g}", match[1]) + " us"

    return re.sub(r"(?<![\w.])(\d+(?:(?:-| to | or | and )\d+)?) samples\b(?!/)", as_times, text.replace(rate[0], ""))


def _multiples(text: str) -> str:
    """Times that are given in terms of another: `3T`, or `twice as long`."""

    def times(factor: float, time: re.Match[str]) -> str:
        return f"{factor * number(time['number']):.6g} {time['unit']}"

    def as_long(match: re.Match[str]) -> str:
        earlier = list(re.finditer(_TIME, text[: match.start()], re.IGNORECASE))
        return times(_FACTORS[match[1].lower()], earlier[-1]) if earlier else match[0]

    if base := re.search(rf"(?<![\w'])(?P<name>te?)\b[^.\d]{{0,24}}{_TIME}", text, re.IGNORECASE):
        pattern = rf"(?<![\w.])({NUMBER}) ?[x*]? ?{base['name']}\b"
        text = re.sub(pattern, lambda match: times(number(match[1]), base), text, flags=re.IGNORECASE)
    return re.sub(rf"\b({'|'.join(_FACTORS)}) (?:as long|as wide|that)\b", as_long, text, flags=re.IGNORECASE)
