"""What other units of an example's model would send, rendered from the example's own recipe."""

import numpy as np

from llmaug_edge.bits.report import recipe_keys
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.packet import PWM, Packet, as_code
from llmaug_edge.core.samples import Cutout
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.synth import channel
from llmaug_edge.synth.capture import cheap_transmitter
from llmaug_edge.synth.transmitter import Transmitter

# Chips with an RC oscillator send PWM. Wider than this, a relative would be another maker's remote control.
_RC_CLOCK_SPREAD, _CRYSTAL_CLOCK_SPREAD = 0.025, 0.01
_SNRS_DB = (10.0, 30.0)
# The start of a message is the model's, or else the unit's id, which matters no more than any other.
_KEPT_SHARE = 0.25
_MARGIN_SAMPLES = 64


def relative(cutout: Cutout, packet: Packet, rng: np.random.Generator) -> Cutout | None:
    """With another payload, clock, repeat count and receiver. None if no recipe can describe the packet."""
    keys = recipe_keys(packet) | {"code": as_code(packet.message[: round(_KEPT_SHARE * len(packet.message))])}
    if packet.repeats > 1:
        keys["repeats"] = f"{(packet.repeats + 1) // 2}..{min(packet.repeats * 3 // 2, 100)}"
    try:
        recipe = Recipe().updated(keys)
    except InputError:
        return None
    spread = _RC_CLOCK_SPREAD if packet.coding.line_code == PWM else _CRYSTAL_CLOCK_SPREAD
    return _heard(Transmitter.of(recipe, rng), cutout, float(np.exp(rng.normal(0, spread))), rng)


def _heard(unit: Transmitter, like: Cutout, clock: float, rng: np.random.Generator) -> Cutout:
    assert like.rate_hz
    clean = unit.transmit(like.rate_hz * clock, 1.5 * len(like.iq) / like.rate_hz, rng)
    iq = np.pad(cheap_transmitter(clean, like.rate_hz, rng), _MARGIN_SAMPLES)
    noise_power = 10 ** (-rng.uniform(*_SNRS_DB) / 10)
    hiss = channel.smooth_noise(rng, len(iq), like.passband) * np.float32(noise_power**0.5)
    return Cutout((iq + hiss).astype(np.complex64), like.rate_hz, like.passband, noise_power)
