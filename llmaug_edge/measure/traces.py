"""The first look at a cutout, which the measurements, the bits and the encoder share."""

from functools import cached_property

import numpy as np

from llmaug_edge.core.dsp import oscillator
from llmaug_edge.core.samples import Cutout
from llmaug_edge.measure.keying import Switching, amplitude_keying, frequency_keying, on_power
from llmaug_edge.measure.spectrum import measure_spectrum

_MIN_SAMPLES = 32


class Traces:
    """`cutout` is the given one with a peak near 1, and `iq` is its samples with the signal's centre at zero.

    `snr` is the signal's power while it is on, over the noise of the whole channel.
    """

    def __init__(self, cutout: Cutout) -> None:
        assert cutout.rate_hz, "a dataset frame has no rate to measure against"
        iq = cutout.iq if len(cutout.iq) >= _MIN_SAMPLES else np.resize(cutout.iq, _MIN_SAMPLES)
        gain = 1 / max(float(np.abs(iq[:: len(iq) // 4096 | 1]).max()), cutout.noise_power**0.5, 1e-18)
        noise_power = max(cutout.noise_power * gain**2, 1e-6)
        self.rate_hz: float = cutout.rate_hz
        self.cutout = Cutout(iq * np.complex64(gain), cutout.rate_hz, cutout.passband, noise_power)
        self.spectrum = measure_spectrum(self.cutout)
        self.iq = self.cutout.iq * oscillator(-self.spectrum.centre, len(iq))
        self.snr = on_power(self.iq, noise_power) / noise_power

    @cached_property
    def amplitude(self) -> Switching:
        return amplitude_keying(self.iq, self.snr, self.cutout.passband, self.spectrum.width)

    @cached_property
    def frequency(self) -> Switching:
        return frequency_keying(self.iq, self.amplitude.trace, self.snr, self.spectrum.width)
