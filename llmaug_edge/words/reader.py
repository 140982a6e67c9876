"""Fill in a recipe from a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.progress import progress
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.words.cues import named_keys, pattern_odds
from llmaug_edge.words.quantities import (
    BIT_RATE,
    BITS,
    COUNT,
    FREQUENCY,
    SYMBOL_RATE,
    TIME,
    Quantity,
    find_quantities,
    tidied,
)
from llmaug_edge.words.roles import NextTokens, Odds, llm_odds
from llmaug_edge.words.timing import Keys, timing_keys

Judge = Callable[[Quantity], Odds]
# Without one of these, a recipe would fit almost anything of its family.
_PACE_KEYS = {"short_us", "bit_us", "symbol_rate_hz", "subcarrier_spacing_hz", "bandwidth_hz"}
_NO_PACE = "give the widths of its pulses and gaps or its symbol rate, with units, such as 500 us or 4800 baud"
_FREQUENCY_KEYS = {"carrier": "freq_hz", "width": "bandwidth_hz", "rate": "symbol_rate_hz"}
# A message may come in lengths that differ by this share. Anything shorter is a part of it.
_LENGTH_SHARE, _LEAST_MESSAGE_BITS = 0.8, 9
# Few preambles or fields are longer.
_MOST_FIELD_BITS = 32
# The key words have half the say that the LLM has.
_CUE_WEIGHT = 0.5


@dataclass(frozen=True)
class Reading:
    """`unused` are the text's figures that the recipe does not hold, as they were written."""

    recipe: Recipe
    unused: list[str]


class Description:
    """Whatever can be refused with no LLM is refused as this is made."""

    def __init__(self, text: str) -> None:
        text = tidied(text)
        self._named, self._quantities = named_keys(text), find_quantities(text)
        if all(each.measure in (BITS, COUNT) for each in self._quantities):
            raise InputError(f"the text has no timing; {_NO_PACE}")

    def read(self, judge: Judge) -> Reading:
        odds = {}
        with progress("reading the text", len(self._quantities), " figures") as advance:
            for quantity in self._quantities:
                odds[quantity] = judge(quantity)
                advance(1)
        times, line_code = [each for each in odds if each.measure == TIME], str(self._named.get("line_code", ""))
        has_rate = any(each.measure in (BIT_RATE, SYMBOL_RATE) for each in odds)
        keys: Keys = self._named | timing_keys(times, [odds[each] for each in times], line_code or None, has_rate)
        roles = {each: max(odds[each], key=odds[each].__getitem__) for each in odds if each.measure != TIME}
        keys = _rate_keys(roles, keys) | _frequency_keys(roles, keys) | keys
        keys |= _message_keys(roles, keys)
        if not keys.keys() & _PACE_KEYS:
            raise InputError(f"the text's figures do not add up to a signal; {_NO_PACE}")
        try:
            recipe = Recipe().updated({key: _written(key, value) for key, value in keys.items()})
        except InputError as error:
            raise InputError(f"the text describes no signal that can be made: {error}") from error
        used = {
            (each.measure, each.value)
            for value in keys.values()
            for each in _listed(value)
            if isinstance(each, Quantity)
        }
        return Reading(recipe, [each.written for each in odds if (each.measure, each.value) not in used])


def _listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list) else [value]


def _written(key: str, value: object) -> list[object]:
    unit = " us" * key.endswith("_s")
    return [f"{each.low:f}..{each.high:f}{unit}" if isinstance(each, Quantity) else each for each in _listed(value)]


def _having(roles: dict[Quantity, str], measure: str, role: str) -> list[Quantity]:
    return [each for each in roles if (each.measure, roles[each]) == (measure, role)]


def _rate_keys(roles: dict[Quantity, str], keys: Keys) -> Keys:
    """A recipe's rate is that of the shortest element, which may be half a bit, or hold several."""
    baud, bit_rates = _having(roles, SYMBOL_RATE, "rate"), _having(roles, BIT_RATE, "rate")
    is_halved = keys.get("line_code") in ("manchester", "differential-manchester", "rz")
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
    if keys.get("family", "fsk") == "fsk":
        halves = [each.value / 2 for each in _having(roles, FREQUENCY, "shift")]
        found["deviation_hz"] = _having(roles, FREQUENCY, "deviation") or halves
    if keys.get("family") == "ofdm":
        found["subcarrier_spacing_hz"] = _having(roles, FREQUENCY, "spacing") + _having(roles, FREQUENCY, "shift")
    return {key: value for key, value in found.items() if value}


def _message_keys(roles: dict[Quantity, str], keys: Keys) -> Keys:
    if keys.get("family") in ("chirp", "ofdm"):
        return {}
    lengths = [each for each in _having(roles, BITS, "length") if each.high >= _LEAST_MESSAGE_BITS]
    lengths = lengths or [each for each in roles if each.measure == BITS and each.high > _MOST_FIELD_BITS]
    longest = max((each.high for each in lengths), default=0)
    found: Keys = {
        "bits": list({each.value: each for each in lengths if each.high >= _LENGTH_SHARE * longest}.values()),
        "repeats": _having(roles, COUNT, "repeats")[:1],
        "sync_pulses": _having(roles, COUNT, "header")[:1] if "sync_pulse_us" in keys else [],
        "preamble_symbols": _having(roles, BITS, "header")[:1] if keys.get("line_code", "nrz") == "nrz" else [],
    }
    return {key: value for key, value in found.items() if value}


def judge_with(next_tokens: NextTokens) -> Judge:
    """The LLM and the key words err in different places, so each has a say."""

    def judge(quantity: Quantity) -> Odds:
        cues = pattern_odds(quantity)
        return {role: odds + _CUE_WEIGHT * cues[role] for role, odds in llm_odds(quantity, next_tokens).items()}

    return judge
