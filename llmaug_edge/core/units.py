"""Frequencies and rates as people write them."""

import math
import re

from llmaug_edge.core.errors import InputError

PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
MIN_RATE_HZ, MAX_RATE_HZ = 100.0, 1e10
_QUANTITY = re.compile(r"([-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*([kmg]?)(?:hz|sps|s/s)?", re.IGNORECASE)


def parse_hz(value: object) -> float:
    """Read `250000`, `2e6`, `250k`, `433.92M` or `2.4 MS/s`."""
    match = _QUANTITY.fullmatch(str(value).strip())
    hertz = float(match[1].replace("_", "")) * PREFIXES[match[2].lower()] if match else math.nan
    if not math.isfinite(hertz):
        raise InputError(f"{value!r} is not a frequency; write it like 250000, 2e6, 250k or 433.92M")
    return round(hertz, 6)


def parse_rate_hz(value: object) -> float:
    rate_hz = parse_hz(value)
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise InputError(f"{value!r} is not a sample rate between 100 and 10G; write it like 250k or 2.4M")
    return rate_hz


def format_hz(hertz: float, digits: int = 6) -> str:
    hertz = float(f"{hertz:.{digits}g}")  # What rounds up to a thousand takes the next prefix.
    prefix, scale = next(((p, s) for p, s in (("G", 1e9), ("M", 1e6), ("k", 1e3)) if abs(hertz) >= s), ("", 1))
    return f"{hertz / scale:.{digits}g} {prefix}Hz"


def format_baud(symbol_rate_hz: float) -> str:
    return format_hz(symbol_rate_hz, 4).replace("Hz", "Bd")


def format_place(hertz: float, is_tuned: bool) -> str:
    """To a tenth of a kilohertz. An offset from an unknown centre has a sign."""
    return f"{hertz / 1e6:.4f} MHz" if is_tuned else f"{hertz / 1e3:+z.1f} kHz"
