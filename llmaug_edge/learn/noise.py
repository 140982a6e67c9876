"""Tell an example that holds nothing but noise."""

import numpy as np

from llmaug_edge.core.dsp import TINY, power
from llmaug_edge.core.samples import Cutout

# Gaussian noise has 2; no modulation of a steady envelope comes near.
_LEAST_KURTOSIS = 1.7


def is_noise(cutout: Cutout, family: str) -> bool:
    """A dataset frame is too short for the network to be sure, so it is tested for being white and Gaussian."""
    if cutout.rate_hz:
        return family == "noise"
    powers = power(cutout.iq).astype(float) + TINY
    correlation = abs(np.vdot(cutout.iq[:-1], cutout.iq[1:])) / powers.sum()
    return bool(correlation < 2 / len(powers) ** 0.5 and np.mean(powers**2) > _LEAST_KURTOSIS * powers.mean() ** 2)
