"""Write a signal's recipe from what was measured of it."""

from contextlib import suppress

from llmaug_edge.bits.report import recipe_keys
from llmaug_edge.catalogue.recognition import Verdict
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.packet import Packet
from llmaug_edge.recipes.recipe import KEYS, Recipe

# What a proof shows to be the kind's own, and no measurement gives.
_PROVEN_KEYS = (
    *("sync", "sync_levels", "alphabet", "preamble_symbols", "frame_symbols", "phase_code", "line_code"),
    *("cell", "audio_carrier_hz", "audio_deviation_hz"),
)


def recipe_of(verdict: Verdict, packet: Packet | None) -> Recipe:
    found, match = verdict.measurements, verdict.match
    keys = {"family": found.family} | _measured_keys(found)
    if match and match.proof:
        said = match.form.recipe.said()
        keys |= {key: said[key] for key in _PROVEN_KEYS if key in said}
    elif packet and packet.is_firm and packet.family == found.family:
        keys = recipe_keys(packet)
    recipe = Recipe().updated({"title": f"Like {verdict.kind}" if verdict.kind else None})
    for key, value in keys.items():
        # A figure may be out of a recipe's range, or at odds with another.
        with suppress(InputError):
            recipe = recipe.updated({key: value})
    return recipe


def _measured_keys(found: Measurements) -> dict[str, object]:
    figures = {key: value for key, value in vars(found).items() if key in KEYS} | {
        "bandwidth_hz": found.chirp_bandwidth_hz or found.bandwidth_hz,
        "levels": found.levels or found.constellation_order,
        "pilot_hz": found.line_rate_hz or next(iter(found.tones_hz), None),
    }
    return {
        key: float(f"{value:.5g}") if isinstance(value, float) else value for key, value in figures.items() if value
    }
