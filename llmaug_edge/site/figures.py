"""The few figures by which a person knows a signal again."""

from collections.abc import Mapping
from typing import Any

FIGURES = ("modulation", "freq_hz", "bandwidth_hz", "duration_s", "snr_db", "kind", "code")


def figures_of(event: Mapping[str, Any]) -> dict[str, Any]:
    """`event` is a signal in its JSON form, with its `duration_s`."""
    return {
        "modulation": event["modulation"],
        "freq_hz": (event["freq_lower_hz"] + event["freq_upper_hz"]) / 2,
        "bandwidth_hz": round(event["freq_upper_hz"] - event["freq_lower_hz"], 1),
        "duration_s": round(event["duration_s"], 6),
        "snr_db": event["snr_db"],
        "kind": event.get("kind"),
        "code": event.get("code"),
    }
