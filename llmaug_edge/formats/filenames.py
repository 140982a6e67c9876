"""The rate, frequency, time and sample type that recording programs, and people, put in file names."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Tuning
from llmaug_edge.core.units import MAX_RATE_HZ, MIN_RATE_HZ, PREFIXES, format_hz
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.sample_types import is_sample_type

log = logging.getLogger(__name__)

# These say "raw samples" without saying of which type.
VAGUE_SUFFIXES = frozenset({"raw", "bin", "dat", "iq"})
# rtl_433 saves one demodulated channel under suffixes that SatDump uses for IQ.
_ONE_CHANNEL = re.compile(r"(?:^|\.)(?:am|fm|i|q|logic)\.(?:s16|f32|u8)$", re.IGNORECASE)

_FLOAT = r"\d{1,12}(?:\.\d+)?(?:e[-+]?\d\d?)?"
_GQRX = re.compile(r"gqrx_\d{8}_\d{6}_(\d+)_(\d+)_fc", re.IGNORECASE)
_OSMOCOM = re.compile(rf"-f({_FLOAT})-s({_FLOAT})[-._]", re.IGNORECASE)
_KIWI = re.compile(r"\d{8}T\d{6}Z_(\d+)_(?:.*_)?iq\.wav$", re.IGNORECASE)
# Universal Radio Hacker writes the decimal point as an underscore.
_URH = re.compile(r"-(\d+(?:_\d+)?)([kmg]?)hz-(\d+(?:_\d+)?)([kmg]?)sps", re.IGNORECASE)
_QUANTITY = re.compile(
    r"(?<![a-z\d.,])(?:(?P<word>bw|fs|sr|rate|fc|freq)[-_=]?)?"
    r"(?P<digits>\d+(?:[.,p]\d+)?)(?P<prefix>[kmg]?)(?P<unit>hz|sps|s)?(?![a-z\d])",
    re.IGNORECASE,
)
# Digits in groups of three can only be thousands where the last begins with 0, where there are several, or after a
# comma. Before M or G they are decimals.
_THOUSANDS = re.compile(
    r"(?<![a-z\d.])[1-9]\d{0,2}(?:(?:[_,]\d{3}){2,}|_0\d\d|,\d{3})(?=k|hz|sps)",
    re.IGNORECASE,
)
# A number that stands just before a quantity, and is not the end of a date, may be its whole part: 433_92M.
_WHOLE_PART = re.compile(r"(?<![a-z\d.,])(?!(?<=\D\d\d[-_])\d\d[-_]$)(0|[1-9]\d{0,3})[-_]$", re.IGNORECASE)
# Programs that write UTC into names: with a Z (SDR#, HDSDR, SDRuno, KiwiSDR), GQRX, SatDump and SDRangel.
_UTC_STAMPS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(\d{4})-?(\d\d)-?(\d\d)[T_](\d\d)[-_:]?(\d\d)[-_:]?(\d\d)Z",
        r"gqrx_(\d{4})(\d\d)(\d\d)_(\d\d)(\d\d)(\d\d)",
        r"(\d{4})-(\d\d)-(\d\d)_(\d\d)-(\d\d)-(\d\d)(?:-\d{3})?_\d+SPS",
        r"(\d{4})-(\d\d)-(\d\d)T(\d\d)_(\d\d)_(\d\d)_\d{3}",
    )
]

# Bands that people name by their megahertz alone, which settles 2_433M and 433_92M.
_FAMILIAR_MHZ = frozenset({"315", "345", "433", "434", "868", "869", "915"})
# Rates of RTL-SDR dongles that could also be a take's number and a round rate: 2_400k.
_FAMILIAR_KSPS = frozenset({"1800", "1920", "2400", "2560", "2880"})
# A bare k is a rate, but no common receiver is faster than this, so 433920k is a frequency.
_FASTEST_BARE_RATE_HZ = 62e6
# Of two frequencies, one up to the first of these is a rate or a width if the other is at least the second.
_WIDEST_HZ, _LOWEST_VHF_HZ = 20e6, 30e6


@dataclass(frozen=True)
class NameHints:
    """Where a name can be read in several ways, it settles nothing and lists the readings as doubtful."""

    rate_hz: float | None = None
    centre_hz: float | None = None
    doubtful_rates_hz: tuple[float, ...] = ()
    doubtful_centres_hz: tuple[float, ...] = ()


class _Quantity(NamedTuple):
    is_rate: bool
    readings_hz: set[float]
    # A small m may as well be metres or minutes.
    is_weak: bool


def named_type(name: str) -> str | None:
    """The sample type in a name's suffix or, where that is vague, elsewhere in it."""
    *words, suffix = re.split(r"[\W_]+", name.lower())
    if not words or holds_one_channel(name):
        return None
    if is_sample_type(suffix):
        return suffix
    if _GQRX.search(name) and suffix in VAGUE_SUFFIXES:
        return "cf32"
    inner = [word for word in words if re.fullmatch(r"c[fisu]\d+|[fs]c\d+", word) and is_sample_type(word)]
    if inner and suffix in (*VAGUE_SUFFIXES, "data"):
        return inner[-1]
    return "cu8" if suffix == "data" else None  # As rtl_433 reads and once wrote it.


def holds_one_channel(name: str) -> bool:
    return bool(_ONE_CHANNEL.search(name))


def named_time_s(name: str) -> float | None:
    match = next(filter(None, (stamp.search(name) for stamp in _UTC_STAMPS)), None)
    return utc_time_s(*map(int, match.groups())) if match else None


def utc_time_s(*fields: int) -> float | None:
    """From the year down to seconds or microseconds; None if there is no such moment."""
    try:
        return datetime(*fields, tzinfo=UTC).timestamp()  # type: ignore[misc, arg-type]
    except ValueError:
        return None


def name_hints(name: str, known_rate_hz: float | None = None) -> NameHints:
    """A frequency that equals `known_rate_hz` is taken to be the rate."""
    if match := _GQRX.search(name) or _OSMOCOM.search(name):
        return _settled({float(match[2])}, {float(match[1])})
    if match := _URH.search(name):
        return _settled({_hertz(match[3], match[4])}, {_hertz(match[1], match[2])})
    if match := _KIWI.search(name):
        return _settled(set(), {float(match[1])})
    quantities = list(_quantities(name))
    rates_hz = {hertz for each in quantities if each.is_rate for hertz in each.readings_hz}
    frequencies = [each for each in quantities if not each.is_rate and known_rate_hz not in each.readings_hz]
    frequencies = [each for each in frequencies if not each.is_weak] or frequencies
    narrow = [each for each in frequencies if max(each.readings_hz) <= _WIDEST_HZ]
    if not any(min(each.readings_hz) >= _LOWEST_VHF_HZ for each in frequencies):
        narrow = []
    hints = _settled(rates_hz, {hertz for each in frequencies if each not in narrow for hertz in each.readings_hz})
    if rates_hz or len(frequencies) < 2:
        return hints
    maybe_rates_hz = sorted(hertz for each in frequencies for hertz in each.readings_hz if hertz <= _WIDEST_HZ)
    return NameHints(None, hints.centre_hz, tuple(maybe_rates_hz), hints.doubtful_centres_hz)


def _settled(rates_hz: set[float], centres_hz: set[float]) -> NameHints:
    rates = tuple(sorted(hertz for hertz in rates_hz if MIN_RATE_HZ <= hertz <= MAX_RATE_HZ))
    centres = tuple(sorted(centres_hz))
    return NameHints(
        rates[0] if len(rates) == 1 else None,
        centres[0] if len(centres) == 1 else None,
        rates if len(rates) > 1 else (),
        centres if len(centres) > 1 else (),
    )


def _hertz(digits: str, prefix: str) -> float:
    return round(float(re.sub("[_,pP]", ".", digits)) * PREFIXES[prefix.lower()], 6)


def _quantities(name: str) -> Iterator[_Quantity]:
    name = _THOUSANDS.sub(lambda match: re.sub("[_,]", "", match[0]), name)
    for match in _QUANTITY.finditer(name):
        word, digits, prefix, unit = (match[key] or "" for key in ("word", "digits", "prefix", "unit"))
        word, suffix, hertz = word.lower(), prefix + unit, _hertz(digits, prefix)
        # As in rtl_433, a bare k is a rate and a bare M a frequency; "2m", "5G" and "10ms" are neither.
        is_bare_k = suffix.lower() == "k"
        is_frequency = unit.lower() == "hz" or is_bare_k or suffix == "M" or (suffix == "m" and len(digits) >= 3)
        is_rate = unit.lower() == "sps" or suffix in ("kS", "MS")
        if word == "bw" or not (is_frequency or is_rate):
            continue
        if word:
            is_rate = word in ("fs", "sr", "rate")
        elif is_bare_k:
            is_rate = hertz <= _FASTEST_BARE_RATE_HZ
        whole = _WHOLE_PART.search(name[: match.start("digits")]) if prefix and digits.isdigit() else None
        readings_hz = _readings_hz(whole[1], digits, prefix.lower(), is_rate) if whole else {hertz}
        yield _Quantity(is_rate, readings_hz, suffix == "m")


def _readings_hz(before: str, digits: str, prefix: str, is_rate: bool) -> set[float]:
    """What BEFORE_DIGITS can mean: `before` is a take's number, or the whole part of one quantity."""
    alone, decimal, thousands = (_hertz(each, prefix) for each in (digits, f"{before}.{digits}", before + digits))
    if digits.startswith("0") or (before in _FAMILIAR_MHZ and prefix == "m" and digits not in _FAMILIAR_MHZ):
        return {decimal}
    if len(digits) > 3 or (digits in _FAMILIAR_MHZ and prefix == "m"):
        return {alone}
    if prefix == "k" and len(digits) == 3:
        return {alone, thousands} if not is_rate or before + digits in _FAMILIAR_KSPS else {alone}
    is_whole_rate = is_rate and len(digits) == 2 and (prefix == "k" or digits.endswith("0"))
    return {alone} if is_whole_rate else {alone, decimal}


def file_tuning(
    path: Path, options: ReadOptions, step: float, rate_hz: float | None = None, centre_hz: float | None = None
) -> Tuning:
    """The options come first, then `rate_hz` and `centre_hz` from the file's header, its name, and the defaults."""
    rate_hz = options.rate_hz or rate_hz
    hints = name_hints(path.name, rate_hz)
    if not rate_hz and hints.doubtful_rates_hz and options.default_rate_hz not in hints.doubtful_rates_hz:
        raise InputError(
            f"the name of {path} is ambiguous: the sample rate may be {_choices(hints.doubtful_rates_hz)}; "
            "give it with --rate"
        )
    tuning = options.tuning(str(path), rate_hz or hints.rate_hz, centre_hz or hints.centre_hz, step)
    is_stated = options.centre_hz is not None or centre_hz
    if is_stated or not hints.doubtful_centres_hz or tuning.centre_hz in hints.doubtful_centres_hz:
        return tuning
    log.warning(
        "the name of %s is ambiguous: the centre may be %s, so frequencies are offsets; give it with --freq",
        path,
        _choices(hints.doubtful_centres_hz),
    )
    return Tuning(tuning.rate_hz, None, step)


def _choices(readings_hz: tuple[float, ...]) -> str:
    return " or ".join(format_hz(hertz, 9) for hertz in readings_hz)
