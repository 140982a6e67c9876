"""Signals that leave a carrier: AM and on-off keying vary in step with it, and some beacons' PSK across it."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import TINY, mean, moving_mean, power, quantiles
from llmaug_edge.core.fourier import fast_length, fft
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.traces import smoothed
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.phases import shifted, steadied_phase
from llmaug_edge.measure.pulses import edges_of, shortest_element

# The carrier's share of the power, for phase swings of about 1.3 and 0.6 radians.
_LEAST_SHARE, _MOST_KEYED_SHARE = 0.07, 0.7
# One part varies this many times as much as the other. Noise moves both alike.
_ONE_SIDED = 2.5
_MOST_SAMPLES = 4096


@dataclass(frozen=True)
class Carrier:
    """`turned` is the signal with its carrier along the real axis."""

    turned: np.ndarray
    share: float

    @property
    def varies_in_amplitude(self) -> bool:
        return bool(self.turned.real.var() > _ONE_SIDED * self.turned.imag.var())


def find_carrier(base: Baseband) -> Carrier | None:
    """In the later part of the signal, since a burst may open with plain carrier."""
    on = np.flatnonzero(base.on)
    on = on[max(len(on) // 3, len(on) - _MOST_SAMPLES) :]
    block = int(10 / base.width)
    if len(on) < 4 * block:
        return None
    iq = base.iq[on]
    powers = moving_mean(np.fft.fftshift(power(fft(iq, size := fast_length(len(iq))))), 5)
    place = int(powers.argmax()) - size // 2
    if abs(place / size) > 0.2 * base.width:
        return None
    turned, carrier_power = steadied_phase(shifted(iq, -place / size), block, 1)
    share = carrier_power / (float(mean(base.power[on])) + TINY)
    return Carrier(smoothed(turned, 3), share) if share >= _LEAST_SHARE else None


def phase_keying(carrier: Carrier, base: Baseband) -> Measurements | None:
    data, level = carrier.turned.imag, float(mean(np.abs(carrier.turned.imag)))
    if carrier.share > _MOST_KEYED_SHARE or data.var() < _ONE_SIDED * carrier.turned.real.var():
        return None
    low, high = quantiles(np.abs(data), 0.3, 0.8)
    rises, falls = edges_of(data, 0, 0.4 * level)
    element = low > 0.55 * high and shortest_element(rises, falls)
    # A tone in FM swings the phase like this too, but always for as long.
    if not element or mean(falls - rises > 1.5 * element) < 0.1:
        return None
    return Measurements("psk", base.band.width_hz, base.rate_hz / element, constellation_order=2)
