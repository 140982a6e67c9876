"""The rate, frequency and sample type that recording programs put in file names."""

import re
from dataclasses import dataclass

from llmaug_edge.core.units import MAX_RATE_HZ, MIN_RATE_HZ, PREFIXES
from llmaug_edge.formats.sample_types import is_sample_type

# These say "raw samples" without saying of which type.
VAGUE_SUFFIXES = frozenset({"raw", "bin", "dat", "iq", "data"})

_GQRX = re.compile(r"gqrx_\d{8}_\d{6}_(\d+)_(\d+)_fc", re.IGNORECASE)
# Universal Radio Hacker writes the decimal point as an underscore.
_URH = re.compile(r"-(\d+(?:_\d+)?)([kmg]?)hz-(\d+(?:_\d+)?)([kmg]?)sps", re.IGNORECASE)
_TOKEN = re.compile(r"(?<![a-z\d.,])(\d+(?:[.,]\d+)?)([kmg]?)(hz|sps|s)?(?![a-z\d])", re.IGNORECASE)


@dataclass(frozen=True)
class NameHints:
    rate_hz: float | None = None
    centre_hz: float | None = None
    sample_type: str | None = None


def _hertz(digits: str, prefix: str) -> float:
    return round(float(re.sub("[_,]", ".", digits)) * PREFIXES[prefix.lower()], 6)


def name_hints(name: str) -> NameHints:
    """What a file's name settles. Two different rates in one name settle nothing."""
    suffix = name.rpartition(".")[2].lower()
    sample_type = suffix if is_sample_type(suffix) else None
    rates, centres = [], []
    if match := _GQRX.search(name):
        centres, rates, sample_type = [float(match[1])], [float(match[2])], sample_type or "cf32"
    elif match := _URH.search(name):
        centres, rates = [_hertz(match[1], match[2])], [_hertz(match[3], match[4])]
    else:
        for digits, prefix, unit in _TOKEN.findall(name):
            kind = (prefix + unit).lower()
            # As in rtl_433, a bare k is a rate and a bare M a frequency; "2m" and "10ms" are neither.
            if kind == "k" or kind.endswith("sps") or prefix + unit in ("kS", "MS"):
                rates.append(_hertz(digits, prefix))
            elif kind.endswith("hz") or (kind == "m" and (prefix == "M" or len(digits) >= 3)):
                centres.append(_hertz(digits, prefix))
    rates = list({rate for rate in rates if MIN_RATE_HZ <= rate <= MAX_RATE_HZ})
    return NameHints(rates[0] if len(rates) == 1 else None, centres[0] if centres else None, sample_type)
