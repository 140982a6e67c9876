"""What plain patterns find in a text: the modulation that it names, and the key words next to each number."""

import re

from llmaug_edge.core.errors import InputError
from llmaug_edge.words.quantities import Quantity
from llmaug_edge.words.roles import ROLES, Odds

_FAMILIES = {
    "ook": r"ook|(?-i:ASK)|on[- /]off[- ]key\w*|amplitude[- ]shift",
    "fsk": r"[248]?-?g?(?:fsk|msk)|frequency[- ]shift",
    "psk": r"(?:pi/4-?)?[do]?[bq8]?-?psk|phase[- ]shift",
    "qam": r"\d*-?qam\d*",
    "ofdm": r"c?ofdm",
    "chirp": r"lora|chirp\w*",
}
_LINE_CODES = {
    "differential-manchester": r"differential[- ]manchester|dmc|bi-?phase[- ](?:mark|space)",
    "manchester": r"(?<!differential[- ])manchester|mc(?= zerobit)",
    "pwm": r"pwm|pulse[- ]width[- ](?:modul|cod|encod)\w*",
    "ppm": r"(?<!\d )ppm|pulse[- ](?:position|distance)|distance[- ](?:cod|encod)\w*",
    "rz": r"rz|(?<!non[- ])return[- ]to[- ]zero",
    "nrz": r"nrz|non[- ]return[- ]to[- ]zero|pcm(?! rz)",
}
_DENIAL = r"(?<!\bnot )(?<!\bno )(?<!n't )(?<!\bthan )"
_OF_SIGNALS = re.compile(
    r"transmit|radio|signal|key(?:ed|ing)|puls|\bgaps?\b|carrier|baud|\bbits?\b|modulat|bandwidth|symbol|short_width",
    re.IGNORECASE,
)
_KEY_WORDS = {
    "pulse": r"pulses?|marks?|high|on(?! \d| the| a)|bursts?|carrier|short|long|[sl](?= ?=)",
    "gap": r"gaps?(?! limit)|spaces?|low|off|silences?|distances?|[sl](?= ?=)"
    r"|(?:short|long)(?! pulse| mark| burst| one)",
    "bit": r"(?<!half[- ])bit (?:period|time|width|length|duration|lasts|takes)|per bit"
    r"|whole bit|bits of|(?:each|every) bit|period",
    "half": r"half(?:[- ]bits?| of a bit(?: takes| lasts)?)?|chips?",
    "sync": r"(?:sync|start|preamble|header|lead-?in|opens with|starts with)(?: pulses?| marks?| width)?|y(?= ?=)",
    "pause": r"(?:sync|packet|frame|repeat) (?:gap|space)|apart|pauses?|separated"
    r"|(?:gap |space |silence )?between (?:the )?(?:repe|pack|fram|mess|cop)\w*",
    "total": r"total|lasts|in all",
    "interval": r"every|interval",
    "other": r"tolerance|limit|reset",
    "length": r"messages?|packets?|frames?|payload|sends?|length|long|words?|telegrams?|total|bits(?= ?[=:])",
    "header": r"preamble|sync|header",
    "field": r"id|address|checksum|crc|temperature|humidity|channel|flags?|serial",
    "repeats": r"repe\w+|times|twice|copies|sent|sends",
    "carrier": r"frequency|band|at|on",
    "deviation": r"deviation|±|\+/-",
    "shift": r"shift|apart|separation",
    "width": r"bandwidth|wide|occup\w+",
    "spacing": r"subcarriers?",
    "rate": r"rate|clock",
}
# In "a gap of 1 ms for a zero and 2 ms for a one", both numbers have the same key word.
_FIRST_OF_A_PAIR = re.compile(r"\d[\d.,]* ?\w* (?:(?:for|means) (?:an? )?(?:0|1|zero|one)(?: bit)? and|or) ~?$")
# The LLM takes a "sync gap" for a sync pulse.
_CALLED_A_GAP = re.compile(r"\b(?:gap|space|pause|silence)(?: is| of|:)? ~?$", re.IGNORECASE)
_COST_PER_WORD, _COST_PER_CLAUSE, _NO_CUE, _RULED_OUT = 0.5, 1.0, -4.0, -20.0


def _named(text: str, patterns: dict[str, str]) -> list[str]:
    plain = text.replace("_", " ")
    return [name for name, words in patterns.items() if re.search(rf"{_DENIAL}\b(?:{words})\b", plain, re.IGNORECASE)]


def _only(names: list[str]) -> str | None:
    if len(names) > 1:
        raise InputError(f"the text names both {names[0]} and {names[1]}; keep only the part about one signal")
    return names[0] if names else None


def named_keys(text: str) -> dict[str, object]:
    """The keys of a recipe that a text gives by name."""
    codes = _named(text, _LINE_CODES)
    # Manchester is often mentioned again without its adjective, and its chips are themselves NRZ.
    codes = codes[:1] if codes and set(codes) <= {"differential-manchester", "manchester", "nrz"} else codes
    keys: dict[str, object] = {"family": _only(_named(text, _FAMILIES)), "line_code": _only(codes)}
    if not any(keys.values()) and not _OF_SIGNALS.search(text):
        raise InputError("the text describes no radio signal; say how it is keyed, and give its pulse widths or rate")
    if levels := re.search(r"\b(\d{1,3}|b|q|[do]q|db)-?(?:g?fsk|psk|qam)\b", text, re.IGNORECASE):
        keys["levels"] = {"b": 2, "q": 4}.get(levels[1][-1].lower(), levels[1])
    if factor := re.search(r"\b(?:sf|spreading factor)(?: of| is|:| =)? ?(\d\d?)\b", text, re.IGNORECASE):
        keys["spreading_factor"] = factor[1] if keys["family"] == "chirp" else None
    if sync := re.search(r"\bsync(?:[ _]?word)?\W{0,3}(?:is |of )?(0x[0-9a-f]{2,32})\b", text, re.IGNORECASE):
        keys["sync"] = sync[1]
    return {key: value for key, value in keys.items() if value}


def pattern_odds(quantity: Quantity) -> Odds:
    """A role is the likelier, the nearer one of its key words stands."""
    before = _FIRST_OF_A_PAIR.sub("", quantity.before)
    passage = f"{before}{quantity.written}{quantity.after}".replace("_", " ")
    start, stop = len(before), len(before) + len(quantity.written)

    def nearness(match: re.Match[str]) -> float:
        between = passage[match.end() : start] + passage[stop : match.start()]
        clauses = len(re.findall(r"[,(]| and | then | followed |\d+", between))
        # Of two that end together, such as "gap" and "sync gap", the longer says more.
        return 0.3 * match[0].count(" ") - _COST_PER_WORD * len(between.split()) - _COST_PER_CLAUSE * clauses

    odds = {
        role: max([_NO_CUE, *map(nearness, re.finditer(rf"(?<!\w)(?:{_KEY_WORDS[role]})(?!\w)", passage, re.I))])
        for role in ROLES[quantity.measure]
    }
    if "sync" in odds and _CALLED_A_GAP.search(before):
        odds["sync"] = _RULED_OUT
    return {role: each - max(odds.values()) for role, each in odds.items()}
