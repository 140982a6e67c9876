"""What plain patterns find in a text: the modulation that it names, and the key words next to each number."""

import re
from typing import Any

from llmaug_edge.core.errors import InputError
from llmaug_edge.words.quantities import Quantity
from llmaug_edge.words.roles import ROLES, Odds

_FAMILIES = {
    "ook": r"ook|(?-i:ASK)|on[- /]?off[- ]key\w*|amplitude[- ](?:shift|keyed)|keyed on and off",
    "fsk": r"[248]?-?g?(?:fsk|msk)|frequency[- ]shift",
    "psk": r"(?:pi/4-?)?[do]?[bq8]?-?psk|phase[- ]shift",
    "qam": r"\d*-?qam\d*",
    "ofdm": r"c?ofdm",
    "chirp": r"lora|chirp(?:s| spread| modul\w*)",
}
_LINE_CODES = {
    "differential-manchester": r"differential(?:ly)?[- ]manchester|dmc|bi-?phase[- ](?:mark|space)",
    "manchester": r"(?<!differential[- ])manchester|mc(?= zerobit)|bi-?phase(?![- ]mark|[- ]space)"
    r"|(?:transition|edge) (?:in|at) (?:the|its) (?:middle|cent)\w*|mid-bit",
    "pwm": r"pwm|pulse[- ](?:width|length|duration)[- ](?:modul|cod|encod|key)\w*",
    "ppm": r"(?<!\d )ppm|pulse[- ](?:position|distance)|(?:distance|gap)[- ](?:cod|encod)\w*",
    "rz": r"rz|(?<!non[- ])return[- ]to[- ]zero",
    "nrz": r"nrz|non[- ]return[- ]to[- ]zero|pcm(?! rz)",
}
# People say what a signal is not, and what they once took it for.
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|no|than|unlike|instead of|without|wrong about|(?:first|originally) (?:thought|assumed)|mistook)|n't)"
    r"(?: (?!but\b)[\w-]+){0,3} $",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(r"(?: \w+)?(?::| is| =) (?:disabled|off|no|false)\b", re.IGNORECASE)
_OF_SIGNALS = re.compile(
    r"transmit|radio|signal|key(?:ed|ing)|puls|\bgaps?\b|carrier|baud|\bbits?\b|modulat|bandwidth|symbol|short width",
    re.IGNORECASE,
)
_SYNC_WORD = re.compile(
    r"\bsync(?:[- ]?word)?\W{0,3}(?:is |of )?(0x[0-9a-f]{2,32})\b|\b(0x[0-9a-f]{2,32}) sync", re.IGNORECASE
)
_KEY_WORDS = {
    "pulse": r"pulses?|marks?|highs?|hi|on(?! \d| the| an?\b| its| my)|on-time|up|bursts?|carrier|blips?|spikes?",
    "gap": r"gaps?(?! limit)|spaces?|lows?|lo|off|off-time|down|silen(?:ces?|t)|distances?|quiet|waits?|rests?|pauses?"
    r"|without|nothing|idle",
    "bit": r"(?<!half[- ])(?:bit|symbol)[- ](?:period|time|width|length|duration|lasts|takes|cell|clock)|per bit"
    r"|whole bit|bits of|(?:each|every) bit|period|clock",
    "half": r"half(?:[- ]?bits?| of a bit(?: takes| lasts)?)?|halves|chips?",
    "sync": r"(?:sync\w*|start|preamble|header|lead-?(?:in|er)|wake-?up|warm-?up|latch|(?:opens|starts|begins) with)"
    r"(?: pulses?| marks?| width)?",
    "pause": r"(?:sync|packet|frame|repeat|row|inter-?\w+) (?:gap|space|distance)|apart|pauses?|separated|guard|break"
    r"|(?:gap |space |silence )?between (?:the )?(?:repe|pack|fram|mess|cop|row|word)\w*",
    "total": r"total|lasts|takes|in all",
    "interval": r"every|interval",
    "other": r"tolerance|limit|reset|time-? ?out|exceeds|above|(?:more|longer|less|shorter) than|sampl\w+(?: rate)?",
    "length": r"messages?|packets?|frames?|payload|sends?|length|long|words?|telegrams?|total|altogether|rows?|code"
    r"|data|msg",
    "header": r"preamble|sync(?! bit| pulse)|header",
    "field": r"id|address|checksum|crc|temperature|humidity|channel|flags?|serial|status|pressure|key",
    "repeats": r"repe\w+|times|twice|copies|sent|sends",
    "carrier": r"frequency|band|at|on",
    "deviation": r"deviation|±|\+/-",
    "shift": r"shift|apart|separation",
    "width": r"bandwidth|wide|occup\w+",
    "spacing": r"subcarriers?",
    "rate": r"rate|clock",
}
# These say that a time is one of the code's own widths, but not which.
_WIDTH_WORDS, _WIDTH_WORD_COST = r"short\w*|long(?:er)?|narrow\w*|wider?|zero(?:e?s)?|ones?|[sl](?= ?=)", 0.7
# In "a gap of 1 ms for a zero and 2 ms for a one", both numbers have the same key word.
_FIRST_OF_A_PAIR = re.compile(
    r"\(?\d[\d.,]* ?\w*\)?,? (?:(?:for|means|is) (?:an? |logic )?\W?(?:0|1|zero|one)\W?(?: bit)?,? (?:and |or )?"
    r"|\((?:0|1|zero|one)\) (?:and|or) |or )(?:about |~)?$"
)
# The LLM takes a "sync gap" for a sync pulse.
_CALLED_A_GAP = re.compile(r"\b(?:gap|space|pause|silence|low)(?: is| of|:)? ~?$", re.IGNORECASE)
_SYNC_HEADING = re.compile(rf"\W*(?:{_KEY_WORDS['sync']})(?: \w+)?(?::| =| is)[^.]*$", re.IGNORECASE)
_GAP_FOLLOWS = re.compile(r" (?:of )?(?:gap|space|pause|silence|low|off)s?\b(?! \d)", re.IGNORECASE)
_COST_PER_WORD, _COST_PER_CLAUSE, _SHARED_COST, _NO_CUE, _RULED_OUT = 0.5, 1.0, 0.7, -4.0, -20.0
# Of two cues that end together, such as "gap" and "sync gap", the longer says more.
_GAIN_PER_WORD = 0.3


def _named(text: str, patterns: dict[str, str]) -> list[str]:
    def is_meant(match: re.Match[str]) -> bool:
        return not (_DENIED_BEFORE.search(text[: match.start()]) or _DENIED_AFTER.match(text, match.end()))

    return [
        name for name, words in patterns.items() if any(map(is_meant, re.finditer(rf"\b(?:{words})\b", text, re.I)))
    ]


def _only(names: list[str]) -> str | None:
    if len(names) > 1:
        raise InputError(f"the text names both {names[0]} and {names[1]}; keep only the part about one signal")
    return names[0] if names else None


def named_keys(text: str) -> dict[str, Any]:
    """The keys of a recipe that a text gives by name."""
    codes = _named(text, _LINE_CODES)
    # Any code's chips are themselves NRZ, and Manchester is often mentioned again without its adjective.
    codes = [code for code in codes if code != "nrz"] or codes
    codes = codes[:1] if set(codes) <= {"differential-manchester", "manchester"} else codes
    keys: dict[str, Any] = {"family": _only(_named(text, _FAMILIES)), "line_code": _only(codes)}
    if not any(keys.values()) and not _OF_SIGNALS.search(text):
        raise InputError("the text describes no radio signal; say how it is keyed, and give its pulse widths or rate")
    if levels := re.search(r"\b(\d{1,3}|b|q|[do]q|db)-?(?:g?fsk|psk|qam)\b", text, re.IGNORECASE):
        keys["levels"] = {"b": 2, "q": 4}.get(levels[1][-1].lower(), levels[1])
    if factor := re.search(r"\b(?:sf|spreading factor)(?: of| is|:| =)? ?(\d\d?)\b", text, re.IGNORECASE):
        keys["spreading_factor"] = factor[1] if keys["family"] == "chirp" else None
    if sync := _SYNC_WORD.search(text):
        keys["sync"] = sync[1] or sync[2]
    return {key: value for key, value in keys.items() if value}


def pattern_odds(quantity: Quantity) -> Odds:
    """A role is the likelier, the nearer one of its key words stands."""
    before = _FIRST_OF_A_PAIR.sub("", quantity.before)
    passage = f"{before}{quantity.written}{quantity.after}"
    start, stop = len(before), len(before) + len(quantity.written)

    def nearness(match: re.Match[str]) -> float:
        between = passage[match.end() : start] + passage[stop : match.start()]
        clauses = len(re.findall(r"[,(+/]| and | then | followed |\d+", between))
        # In "500 us pulse 1000 us gap", the pulse stands next to both.
        is_shared = (
            re.search(r"\d ?[a-zμ]{1,4} $", passage[: match.start()], re.IGNORECASE)
            if match.end() <= start
            else re.match(r"(?::| of)? ~?\d", passage[match.end() :])
        )
        cost = _COST_PER_WORD * len(re.findall(r"\w+", between)) + _COST_PER_CLAUSE * clauses
        return _GAIN_PER_WORD * match[0].count(" ") - cost - _SHARED_COST * bool(is_shared)

    def nearest(words: str) -> float:
        return max([_NO_CUE, *map(nearness, re.finditer(rf"(?<!\w)(?:{words})(?!\w)", passage, re.IGNORECASE))])

    odds = {role: nearest(_KEY_WORDS[role]) for role in ROLES[quantity.measure]}
    if "sync" in odds:
        as_width = min(nearest(_WIDTH_WORDS), max(odds.values()) if max(odds.values()) > _NO_CUE / 2 else 0)
        odds |= {role: max(odds[role], as_width - _WIDTH_WORD_COST) for role in ("pulse", "gap", "half")}
        if _SYNC_HEADING.match(before):
            odds["sync"] = max(odds.values()) + _COST_PER_CLAUSE
        if _CALLED_A_GAP.search(before) or _GAP_FOLLOWS.match(quantity.after):
            odds["pause"], odds["sync"] = max(odds["pause"], odds["sync"]), _RULED_OUT
    return {role: each - max(odds.values()) for role, each in odds.items()}
