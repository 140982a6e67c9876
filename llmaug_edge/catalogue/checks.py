"""Hold a signal's figures against a form's."""

from collections.abc import Iterator
from typing import NamedTuple

from llmaug_edge.catalogue.forms import Form, is_near
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.packet import PPM, PWM, Packet
from llmaug_edge.recipes.values import Values

# Bluetooth's deviation is the nearest to BLE's, and a quarter less.
_DEVIATION_TOLERANCE = 0.12
# A receiver stretches a device's pulses and shrinks its gaps.
_PULSE_TOLERANCE = 0.2
_TONE_TOLERANCE, _NOISY_PEAKS = 0.004, 1.8


class Check(NamedTuple):
    """`key` is the recipe's. `found` is None where the signal showed no such figure."""

    key: str
    found: object
    is_met: bool


def checks(form: Form, found: Measurements, packet: Packet | None) -> Iterator[Check]:
    """Those that are cheapest and likeliest to fail come first."""
    recipe = form.recipe
    if form.is_pulse_coded or recipe.code:
        yield from _packet_checks(form, packet)
    if form.rates_hz and not form.is_pulse_coded:
        key = "symbol_rate_hz" if recipe.symbol_rate_hz else "short_us"
        rate_hz = found.symbol_rate_hz
        yield Check(key, rate_hz if recipe.symbol_rate_hz else rate_hz and 1e6 / rate_hz, form.has_rate(rate_hz))
    if recipe.bits and not form.is_pulse_coded and not form.needs_words:
        yield _bits_check(form, packet)
    if form.family == "chirp":
        yield from _chirp_checks(form, found)
    elif form.family in ("am", "fm"):
        yield from _audio_checks(form, found)
    elif form.family == "ofdm":
        yield Check("subcarrier_spacing_hz", found.subcarrier_spacing_hz, not recipe.subcarrier_spacing_hz)
    elif form.family == "fsk" and recipe.deviation_hz:
        yield _near("deviation_hz", form, found.deviation_hz, _DEVIATION_TOLERANCE)
    if recipe.levels and form.family in ("fsk", "psk"):
        yield _near("levels", form, found.levels or found.constellation_order, 0)
    if recipe.bandwidth_hz and form.family != "chirp" and not found.line_rate_hz:
        width_hz = found.bandwidth_hz or 0
        # The width of FM follows its audio, down to a bare carrier.
        is_quiet = bool(recipe.pilot_hz) and width_hz < recipe.bandwidth_hz.low
        yield Check("bandwidth_hz", width_hz, is_quiet or form.may_be_as_wide(width_hz))
    yield from _timing_checks(form, found)


def _near(key: str, form: Form, value: float | None, tolerance: float) -> Check:
    return Check(key, value, is_near(getattr(form.recipe, key), value, tolerance))


def _packet_checks(form: Form, packet: Packet | None) -> Iterator[Check]:
    recipe = form.recipe
    if not packet:
        yield Check("line_code", None, False)
        return
    code, short, long = packet.coding.line_code, packet.coding.short, packet.coding.long
    if recipe.line_code:
        yield Check("line_code", code, code in recipe.line_code)
    times_s = {
        PWM: {"short_us": short.mark_s, "long_us": long.mark_s, "gap_us": short.space_s, "bit_us": long.period_s},
        PPM: {"short_us": short.space_s, "long_us": long.space_s, "pulse_us": short.mark_s},
    }.get(code, {"short_us": packet.coding.unit_s, "long_us": 2 * packet.coding.unit_s})
    for key, seconds in times_s.items():
        if getattr(recipe, key) and form.is_pulse_coded:
            yield _near(key, form, seconds * 1e6, _PULSE_TOLERANCE)
    if recipe.bits and form.is_pulse_coded:
        yield _bits_check(form, packet)
    if recipe.code:
        yield Check("code", packet.code, packet.message.startswith(recipe.code))


def _bits_check(form: Form, packet: Packet | None) -> Check:
    """A closing pulse may be read as one more bit. A preamble or a sync word is read as part of the message."""
    recipe, count = form.recipe, len(packet.message) if packet else 0
    extra = (
        1 + int(recipe.preamble_symbols.high if recipe.preamble_symbols else 0) + max(map(len, recipe.sync), default=0)
    )
    allowed = Values(tuple((low, high + extra) for low, high in recipe.bits.spans))
    return Check("bits", count or None, is_near(allowed, count, 0))


def _chirp_checks(form: Form, found: Measurements) -> Iterator[Check]:
    if form.recipe.bandwidth_hz:
        yield _near("bandwidth_hz", form, found.chirp_bandwidth_hz, 0.03)
    if form.recipe.spreading_factor or found.spreading_factor:
        yield _near("spreading_factor", form, found.spreading_factor, 0)


def _audio_checks(form: Form, found: Measurements) -> Iterator[Check]:
    """A steady tone that belongs to the kind is there even while its audio is silent."""
    recipe = form.recipe
    # Quiet audio deviates less than its kind allows, but nothing deviates far more.
    if recipe.deviation_hz and (found.deviation_hz or 0) > _NOISY_PEAKS * recipe.deviation_hz.high:
        yield Check("deviation_hz", found.deviation_hz, False)
    key = "audio_carrier_hz" if recipe.audio_carrier_hz else "pilot_hz"
    if getattr(recipe, key):
        tones = [_near(key, form, tone, _TONE_TOLERANCE) for tone in (*found.tones_hz, found.line_rate_hz)]
        yield (check := max(tones, key=lambda each: each.is_met))
        # A range of tones takes in the lowest line of any buzz, so that tone must stand alone.
        is_telling = getattr(recipe, key).low == getattr(recipe, key).high or len(found.tones_hz) == 1
        if check.is_met and is_telling and (found.content is None or recipe.audio_carrier_hz):
            return
    if recipe.content:
        yield Check("content", found.content, found.content in recipe.content)


def _timing_checks(form: Form, found: Measurements) -> Iterator[Check]:
    """Fading breaks a burst, and a cutout may hold only one, so these bind only where little else is said."""
    recipe = form.recipe
    if form.family in ("tone", "noise"):
        yield from (
            _near(key, form, getattr(found, key), 0.3) for key in ("burst_s", "period_s") if getattr(recipe, key)
        )
    elif recipe.burst_s and found.burst_s and found.burst_s > 1.3 * recipe.burst_s.high and not recipe.period_s:
        yield Check("burst_s", found.burst_s, False)
