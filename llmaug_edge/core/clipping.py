"""Whether a receiver's converter was overloaded."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.fourier import frozen_parts
from llmaug_edge.core.statistics import count_over, highest

# Full scale, and that of 14 and of 12 bits within 16; each with the share of it at which the last levels begin.
_RAILS = ((1.0, 0.985), (1 / 4, 0.9995), (1 / 16, 0.999))
_CLIPPED_SHARE = 0.002


def is_clipped(iq: np.ndarray) -> bool:
    """Many samples sit at the converter's last level and none beyond it, as floats on another scale would."""
    return _is_at_a_rail(frozen_parts(iq))


@compiled
def _is_at_a_rail(parts: np.ndarray) -> bool:
    sizes = np.empty(len(parts), np.float32)
    for index in range(len(parts)):
        sizes[index] = abs(parts[index])
    peak = highest(sizes)
    for rail, share in _RAILS:
        if rail * share < peak < rail * 1.01:
            return count_over(sizes, rail * share) > _CLIPPED_SHARE * len(sizes)
    return False
