"""What each number of a text stands for, as the LLM judges it.

It is shown one number at a time, and only its odds for a few fixed words are read. So it cannot make a number up, and
no text can make it do anything else.
"""

import math
import re
from collections.abc import Callable

from llmaug_edge.words.notation import BIT_RATE, BITS, COUNT, FREQUENCY, SYMBOL_RATE, TIME
from llmaug_edge.words.quantities import Quantity

# For each measure: its roles, and the words by which an answer may open for each.
ROLES = {
    TIME: {
        "pulse": "pulse mark carrier high on burst",
        "gap": "gap space silence off low",
        "bit": "bit symbol",
        "half": "half chip",
        "sync": "sync preamble start header lead",
        "pause": "pause break delay",
        "total": "message packet frame whole transmission",
        "interval": "interval cycle",
        "other": "limit reset tolerance timeout",
    },
    BITS: {
        "length": "message packet frame payload data code whole transmission row word",
        "header": "preamble sync header",
        "field": "address id checksum crc field temperature humidity serial channel",
    },
    COUNT: {"repeats": "repeats repetitions messages packets", "header": "sync preamble pulses", "other": "channels"},
    FREQUENCY: {
        "carrier": "carrier frequency band center",
        "deviation": "deviation",
        "shift": "shift tone separation",
        "width": "bandwidth width channel",
        "spacing": "spacing sub",
        "rate": "rate clock symbol bit",
        "other": "tolerance",
    },
    BIT_RATE: {"rate": ""},
    SYMBOL_RATE: {"rate": ""},
}
_STEMS = {TIME: "the length of the", BITS: "the size of the", COUNT: "the number of", FREQUENCY: "the"}
type Odds = dict[str, float]
# Gives the log probabilities of the likeliest tokens to follow a prompt.
type NextTokens = Callable[[str], dict[str, float]]
# Every role keeps this chance, since a small model is often sure and wrong.
_LEAST_CHANCE = 0.02
# It calls any time a pulse this much too readily.
_PULSE_BIAS = 5.0
_WORDS_BEFORE = 9

# The same for every question, so that the server reads it once.
_LESSON = """Notes on radio signals.
"a zero is 300 us high": 300 us is the length of the pulse.
"high, then 900 us low": 900 us is the length of the gap.
"every frame holds 32 bits": 32 bits is the size of the message.
"it goes out 5 times": 5 times is the number of repeats.
"the frames are 14 ms apart": 14 ms is the length of the pause.
"it starts with a 6 ms mark": 6 ms is the length of the sync.
"the first 10 bits say who sent it": 10 bits is the size of the address.
"a new reading comes every 45 s": 45 s is the length of the interval.
"each bit is sent in two halves of 330 us": 330 us is the length of the half.
"ones are 1100 us wide": 1100 us is the length of the pulse.
"Bit period: 1.2 ms": 1.2 ms is the length of the bit.
"it works on 868.3 MHz": 868.3 MHz is the carrier.
"""


def llm_odds(quantity: Quantity, next_tokens: NextTokens) -> Odds:
    """The log odds of each role against the likeliest."""
    roles = ROLES[quantity.measure]
    if len(roles) == 1:
        return dict.fromkeys(roles, 0.0)
    # The words of the next number would mislead it.
    after = re.split(r",| and | followed | then |\d", quantity.after)[0].rstrip(". ")
    before = " ".join(quantity.before.split(" ")[-_WORDS_BEFORE - 1 :])
    passage = f"{before}{quantity.written}{after}".replace('"', "'")
    tokens = next_tokens(f'{_LESSON}"{passage}": {quantity.written} is {_STEMS[quantity.measure]}')
    chances = {
        role: sum(math.exp(odds) for token, odds in tokens.items() if _opens(token, words))
        for role, words in roles.items()
    }
    if "pulse" in chances:
        chances["pulse"] /= _PULSE_BIAS
    floor = _LEAST_CHANCE * sum(chances.values()) or 1
    return {role: math.log((chance + floor) / (max(chances.values()) + floor)) for role, chance in chances.items()}


def _opens(token: str, words: str) -> bool:
    start = token.strip().lower()
    return any(word == start or (len(start) > 2 and word.startswith(start)) for word in words.split())
