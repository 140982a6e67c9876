"""Phase keying that leaves some carrier, as beacons and spacecraft send: two phases either side of it."""

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean, moving_mean, oscillator, power
from llmaug_edge.core.fourier import fast_length, fft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.keying import Switching, crossings
from llmaug_edge.measure.pulses import shortest_element

# The carrier's share of the power, for swings of about 1.3 and 0.6 radians.
_LEAST_SHARE, _MOST_SHARE = 0.07, 0.7
_MOST_SAMPLES = 8192


def residual_carrier_keying(base: Baseband) -> Measurements | None:
    start, stop = max(base.bursts, key=lambda span: span[1] - span[0])
    # The end, since a burst opens with plain carrier.
    iq = base.iq[max(start + (stop - start) // 3, stop - _MOST_SAMPLES) : stop]
    block = int(16 / base.width)
    if base.spread > 0.7 or len(iq) < 8 * block:
        return None
    powers = power(fft(iq, size := fast_length(len(iq))))
    place = int(moving_mean(np.fft.fftshift(powers), 5).argmax()) - size // 2
    if abs(place / size) > 0.15 * base.width:
        return None
    iq = iq * oscillator(-place / size, len(iq))
    carrier = moving_mean(block_means(iq, block), 5).repeat(block)
    iq = iq[: len(carrier)]
    if not _LEAST_SHARE < mean(power(carrier)) / (mean(power(iq)) + TINY) < _MOST_SHARE:
        return None
    turned = moving_mean(iq * carrier.conj() / (np.abs(carrier) + TINY), 3)
    data, level = turned.imag, float(mean(np.abs(turned.imag)))
    if data.var() < 3 * turned.real.var() or level**2 < 0.78 * data.var():
        return None
    element = shortest_element(Switching(data, *crossings(data, 0, 0.4 * level), 1, 2 * level))
    return Measurements("psk", base.band.width_hz, base.rate_hz / element, constellation_order=2) if element else None
