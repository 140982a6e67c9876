"""Fixed signals whose embeddings guard the encoder's views. `python -m tools.golden` writes those anew."""

import numpy as np

from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.encoder.version import GOLDEN
from llmaug_edge.recipes.files import parse_recipes
from llmaug_edge.synth import channel
from llmaug_edge.synth.transmitter import Transmitter

_RATE_HZ, _NOISE_POWER = 64e3, 0.01
_RECIPES = """
forms:
  - {family: ook, line_code: pwm, short_us: 400, long_us: 1100, bits: 24, repeats: 3}
  - {family: fsk, line_code: manchester, short_us: 150, deviation_hz: 15k, bits: 90, preamble_symbols: 24}
  - {family: psk, levels: 4, symbol_rate_hz: 13k}
  - {family: ofdm, subcarrier_spacing_hz: 250, subcarriers: 100}
  - {family: fsk, levels: 4, symbol_rate_hz: 4800, deviation_hz: 1944, roll_off: 0.2, sync: 0x755fd7df75f7,
     frame_symbols: 144}
"""


def golden_embeddings() -> np.ndarray:
    """One signal for each path through the views, a known kind among them, and a dataset frame."""
    rng, cutouts = np.random.default_rng(0), []
    for recipe in parse_recipes(_RECIPES):
        iq = np.pad(Transmitter.of(recipe, rng).transmit(_RATE_HZ, 0.25, rng), 200)
        cutouts.append(Cutout(iq + channel.noise(rng, len(iq), _NOISE_POWER), _RATE_HZ, 1.0, _NOISE_POWER))
    return encode([*cutouts, Cutout(cutouts[2].iq[1000:1128])]).embeddings


if __name__ == "__main__":
    np.save(GOLDEN, golden_embeddings().astype(np.float16))
