"""Fill in a recipe from a text."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.progress import progress
from llmaug_edge.recipes.recipe import KEYS, Recipe
from llmaug_edge.recipes.values import format_span
from llmaug_edge.words.cues import named_keys, pattern_odds
from llmaug_edge.words.layout import tidied
from llmaug_edge.words.notation import BIT_RATE, BITS, COUNT, FREQUENCY, SYMBOL_RATE, TIME
from llmaug_edge.words.quantities import Quantity, find_quantities
from llmaug_edge.words.roles import NextTokens, Odds, llm_odds
from llmaug_edge.words.timing import LEAST_INTERVAL_US, Keys, timing_keys

type Judge = Callable[[Quantity], Odds]
# Without one of these, a recipe would fit almost anything of its family.
_PACE_KEYS = {"short_us", "bit_us", "symbol_rate_hz", "subcarrier_spacing_hz", "bandwidth_hz"}
_NO_PACE = "give the widths of its pulses and gaps or its symbol rate, with units, such as 500 us or 4800 baud"
_HALVED_CODES = ("manchester", "differential-manchester", "rz")
_FREQUENCY_KEYS = {"carrier": "freq_hz", "width": "bandwidth_hz", "rate": "symbol_rate_hz"}
# Few messages are shorter than the first. Most preambles and fields are within the second, and nearly all the third.
_LEAST_MESSAGE_BITS, _USUAL_FIELD_BITS, _MOST_FIELD_BITS = 9, 16, 32
# In log odds: what its size says of a length, and how near to the likeliest another is kept beside it.
_SIZE_GAIN, _LENGTH_DOUBT, _MOST_LENGTHS = 3.0, 2.0, 3
# No signal that can be made is this wide.
_LEAST_SURE_CARRIER_HZ = 200e6
# The LLM is sure of itself whether or not it is right, so its log odds count for less than those of the key words.
_LLM_WEIGHT = 0.7
# The LLM takes a second or two for each figure, and is not asked where one role's key word leads by these log odds.
_SURE_CUE_LEAD = 2.5


@dataclass(frozen=True)
class Reading:
    """A form for each way in which the text may be read, the likeliest first, and the figures that none holds."""

    forms: list[Recipe]
    unused: list[str]


class Description:
    """Whatever can be refused with no LLM is refused as this is made."""

    def __init__(self, text: str) -> None:
        text = tidied(text)
        self._named, self._quantities = named_keys(text), find_quantities(text)
        if all(each.measure in (BITS, COUNT) for each in self._quantities):
            raise InputError(f"the text has no timing; {_NO_PACE}")
        _check_sizes(self._quantities)
        self._readings({each: pattern_odds(each) for each in self._quantities})  # It may contradict itself.

    def read(self, judge: Judge) -> Reading:
        odds = {}
        with progress("reading the text", len(self._quantities), " figures") as advance:
            for quantity in self._quantities:
                odds[quantity] = _plain_odds(quantity) or judge(quantity)
                advance(1)
        readings = self._readings(odds)
        forms = [_recipe(readings[0])]
        for keys in readings[1:]:
            with suppress(InputError):
                forms.append(_recipe(keys))
        values = (each for keys in readings for value in keys.values() for each in _listed(value))
        used = {(each.measure, each.value) for each in values if isinstance(each, Quantity)}
        return Reading(forms, [each.written for each in odds if (each.measure, each.value) not in used])

    def _readings(self, odds: dict[Quantity, Odds]) -> list[Keys]:
        times = {each: odds[each] for each in odds if each.measure == TIME}
        rates_hz = [each.value for each in odds if _role(odds[each]) == "rate"]
        line_code, is_fsk = self._named.get("line_code"), self._named.get("family") == "fsk"
        return [_completed(self._named | keys, odds) for keys in timing_keys(times, line_code, is_fsk, rates_hz)]


def _check_sizes(quantities: list[Quantity]) -> None:
    for each in quantities:
        if each.measure in (BITS, COUNT) and each.high > KEYS["bits"].high:
            raise InputError(
                f"the text asks for {each.written:.40}; a signal can be made of {KEYS['bits'].high:,.0f} bits at most, "
                f"sent up to {KEYS['repeats'].high:.0f} times"
            )
    width, paces = KEYS["short_us"], [each for each in quantities if each.measure not in (BITS, COUNT)]
    paces = [each for each in paces if "carrier" not in _plain_odds(each)]
    if not any(each.measure != TIME or width.low <= each.value <= width.high for each in paces):
        raise InputError(f"the text has no time that a pulse could last; {_NO_PACE}")


def _plain_odds(quantity: Quantity) -> Odds:
    """Of a figure whose size says what it is, so that the LLM need not be asked. Empty for any other."""
    if quantity.measure == BITS and quantity.high < _LEAST_MESSAGE_BITS:
        return pattern_odds(quantity)
    if quantity.measure == TIME and quantity.low >= 2 * LEAST_INTERVAL_US:
        return pattern_odds(quantity)
    return {"carrier": 0.0} if quantity.measure == FREQUENCY and quantity.low >= _LEAST_SURE_CARRIER_HZ else {}


def _role(odds: Odds) -> str:
    return max(odds, key=odds.__getitem__)


def _completed(keys: Keys, odds: dict[Quantity, Odds]) -> Keys:
    roles = {each: _role(odds[each]) for each in odds if each.measure != TIME}
    keys = _rate_keys(roles, keys) | _frequency_keys(roles, keys) | keys
    if "line_code" in keys or keys.get("family") == "ook":  # A packet's length follows from its bits.
        keys = {key: value for key, value in keys.items() if key not in ("burst_s", "period_s")}
    return keys if keys.get("family") in ("chirp", "ofdm") else keys | _message_keys(roles, odds, keys)


def _recipe(keys: Keys) -> Recipe:
    if not keys.keys() & _PACE_KEYS:
        raise InputError(f"the text's figures do not add up to a signal; {_NO_PACE}")
    try:
        return Recipe().updated({key: _written(key, value) for key, value in keys.items()})
    except InputError as error:
        raise InputError(f"the text describes no signal that can be made: {error}") from error


def _listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list) else [value]


def _written(key: str, value: object) -> list[object]:
    unit = " us" * key.endswith("_s")
    return [
        f"{format_span(each.low, each.high)}{unit}" if isinstance(each, Quantity) else each for each in _listed(value)
    ]


def _having(roles: dict[Quantity, str], measure: str, role: str) -> list[Quantity]:
    return [each for each in roles if (each.measure, roles[each]) == (measure, role)]


def _rate_keys(roles: dict[Quantity, str], keys: Keys) -> Keys:
    """A recipe's rate is that of the shortest element, which may be half a bit, or hold several."""
    baud, bit_rates = _having(roles, SYMBOL_RATE, "rate"), _having(roles, BIT_RATE, "rate")
    is_halved = keys.get("line_code") in _HALVED_CODES
    if keys.keys() & {"short_us", "bit_us"} or keys.get("family") in ("chirp", "ofdm") or not (baud or bit_rates):
        return {}
    if baud:  # Some count Manchester's baud in bits, and some in chips.
        return {"symbol_rate_hz": [*baud, *(2 * each.value for each in baud if is_halved)]}
    per_bit = (1 + is_halved) / max(int(keys.get("levels", 2)).bit_length() - 1, 1)
    return {"symbol_rate_hz": [each if per_bit == 1 else each.value * per_bit for each in bit_rates]}


def _frequency_keys(roles: dict[Quantity, str], keys: Keys) -> Keys:
    found: Keys = {key: _having(roles, FREQUENCY, role) for role, key in _FREQUENCY_KEYS.items()}
    if keys.keys() & {"short_us", "bit_us"} or any(each.measure in (BIT_RATE, SYMBOL_RATE) for each in roles):
        del found["symbol_rate_hz"]
    elif keys.get("line_code") in _HALVED_CODES:  # A clock may tick for each bit, or for each half.
        found["symbol_rate_hz"] += [2 * each.value for each in found["symbol_rate_hz"]]
    if keys.get("family", "fsk") == "fsk":
        halves = [each.value / 2 for each in _having(roles, FREQUENCY, "shift")]
        found["deviation_hz"] = _having(roles, FREQUENCY, "deviation") or halves
    if keys.get("family") == "ofdm":
        found["subcarrier_spacing_hz"] = _having(roles, FREQUENCY, "spacing") + _having(roles, FREQUENCY, "shift")
    return {key: value for key, value in found.items() if value}


def _message_keys(roles: dict[Quantity, str], odds: dict[Quantity, Odds], keys: Keys) -> Keys:
    headers, is_plain = _having(roles, BITS, "header"), keys.get("line_code", "nrz") == "nrz"
    written = _lengths(odds)
    lengths: list[Quantity | float] = [*written]
    if keys.get("line_code") == "ppm":  # The last pulse only ends the last gap.
        lengths += [each.value - 1 for each in written if each.written.endswith("pulses")]
    # A length may be with these or without. Plain bits have keys of their own for the first, and for a sync word.
    unkeyed = headers
    if is_plain:
        unkeyed = [] if "sync" in keys else headers[1:]
    if written and unkeyed and unkeyed != written[:1]:
        lengths.append(sum(part.value for part in {written[0], *unkeyed}))
    found: Keys = {
        "bits": lengths,
        "repeats": [each for each in _having(roles, COUNT, "repeats") if each.high <= KEYS["repeats"].high][:1],
        "sync_pulses": _having(roles, COUNT, "header")[:1] if "sync_pulse_us" in keys else [],
        "preamble_symbols": headers[:1] if is_plain else [],
    }
    return {key: value for key, value in found.items() if value}


def _lengths(odds: dict[Quantity, Odds]) -> list[Quantity]:
    """Those that the whole message may have, the likeliest first."""
    sizes = [each for each in odds if each.measure == BITS and each.high >= _LEAST_MESSAGE_BITS]
    longest = max((each.high for each in sizes), default=0)

    def score(size: Quantity) -> float:
        lead = odds[size]["length"] - max(odds[size]["header"], odds[size]["field"])
        if size.high > _MOST_FIELD_BITS:
            return min(lead, 0) + _SIZE_GAIN
        return (
            min(lead, _SIZE_GAIN)
            - _SIZE_GAIN * (size.high < longest)
            - _LENGTH_DOUBT * (size.high <= _USUAL_FIELD_BITS)
        )

    scores = {each: score(each) for each in sizes}
    least = max(max(scores.values(), default=0), _SIZE_GAIN / 4) - _LENGTH_DOUBT
    likely = sorted((each for each in sizes if scores[each] >= least), key=lambda each: -scores[each])
    return list({each.value: each for each in likely}.values())[:_MOST_LENGTHS]


def judge_with(next_tokens: NextTokens) -> Judge:
    """The LLM and the key words err in different places, so each has a say."""

    def judge(quantity: Quantity) -> Odds:
        cues = pattern_odds(quantity)
        if sum(odds > -_SURE_CUE_LEAD for odds in cues.values()) == 1:
            return cues
        odds = {role: _LLM_WEIGHT * each + cues[role] for role, each in llm_odds(quantity, next_tokens).items()}
        return {role: each - max(odds.values()) for role, each in odds.items()}

    return judge
