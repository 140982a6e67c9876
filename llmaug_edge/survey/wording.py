"""The survey's figures in words, for the terminal and the report."""

import math

from llmaug_edge.core.packet import short_code
from llmaug_edge.core.times import format_seconds
from llmaug_edge.core.units import format_baud, format_hz, format_place
from llmaug_edge.survey.listing import Row

_MEASUREMENTS = {
    "levels": lambda count: f"{count} levels",
    "constellation_order": lambda count: f"{count} points",
    "deviation_hz": lambda hertz: f"deviation {format_hz(hertz, 3)}",
    "subcarrier_spacing_hz": lambda hertz: f"subcarriers {format_hz(hertz, 4)} apart",
    "spreading_factor": lambda factor: f"SF{factor}",
    "tones_hz": lambda tones: f"tone {format_hz(tones[0], 4)}",
    "content": str,
}


def place(row: Row) -> str:
    first_hz, *others_hz = row.get("channels_hz") or [(row["freq_lower_hz"] + row["freq_upper_hz"]) / 2]
    return " to ".join(format_place(each, row.get("tuned", True)) for each in (first_hz, *others_hz[-1:]))


def what(row: Row) -> str:
    hops = f", hopping over {len(row['channels_hz'])} channels" if len(row["channels_hz"]) > 1 else ""
    return (row["kind"] or row["modulation"]) + hops


def percent(share: float) -> str:
    return f"{100 * share:.{min(max(1 - math.floor(math.log10(100 * share)), 0), 4)}f}%" if share else "0%"


def baud(row: Row) -> str | None:
    return row["symbol_rate_hz"] and format_baud(row["symbol_rate_hz"])


def interval(row: Row) -> str | None:
    return row["interval_s"] and format_seconds(row["interval_s"])


def measured(row: Row) -> list[str]:
    found = [say(row["measurements"][key]) for key, say in _MEASUREMENTS.items() if key in row["measurements"]]
    code = row["code"] and f"{row['line_code']} {short_code(row['code'])}"
    return [each for each in (row["kind"] and row["modulation"], baud(row), *found, code) if each]
