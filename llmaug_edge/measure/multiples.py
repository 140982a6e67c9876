"""Raising a signal to a power takes out its data and leaves lines, which outlast noise that closes the eye.

Squared, BPSK leaves one line, and MSK and OQPSK leave two. To the fourth, QPSK and OQPSK leave one.
"""

from functools import cached_property

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.lines import Line, Periodogram, find_lines, periodogram
from llmaug_edge.measure.phases import shifted, steadied_phase

_LEAST_SURPRISE = 14.0
# Short enough that a drifting carrier stays within a few bins.
_SEGMENT, _MOST_SAMPLES = 1536, 12_288
# BPSK passes through zero, however briefly. It has this share of its power on one axis, and little in a carrier.
_LEAST_REAL_SPREAD, _LEAST_AXIS_SHARE, _MOST_CARRIER_SHARE = 0.04, 0.74, 0.35
# Within this share of the width from the centre.
_CENTRAL = 0.3


class Multiples:
    """Each line's place is in cycles per sample."""

    def __init__(self, base: Baseband) -> None:
        count = base.samples_to_hear(_MOST_SAMPLES)
        self._base, self._spans = base, base.bursts_before(count)
        self._levels = base.envelope[:count]
        self._iq = base.iq[:count] * np.sqrt(self._levels / (base.power[:count] + 1e-12))
        self._squared = np.square(self._iq)

    def _spectrum(self, values: np.ndarray) -> Periodogram:
        powers, count, size = periodogram(values, self._spans, _SEGMENT)
        return Periodogram(np.concatenate([powers[size // 2 :], powers[: size // 2]]), count, size)

    @cached_property
    def _square_spectrum(self) -> Periodogram:
        return self._spectrum(self._squared)

    @cached_property
    def _of_square(self) -> list[Line]:
        return _lines(self._square_spectrum)

    def _is_central(self, place: float) -> bool:
        return abs(place) < _CENTRAL * self._base.width

    @cached_property
    def pair_distance(self) -> float | None:
        """The symbol rate of MSK, twice that of OQPSK, or four times the deviation of other FSK."""
        places = [line.place for line in self._of_square]
        other = next((place for place in places if abs(place - places[0]) > 0.6 * self._base.width), None)
        if other is None or not self._is_central((places[0] + other) / 2):
            return None
        # A carrier and its sidebands leave lines at every power.
        has_carrier = any(self._is_central(2 * line.place) for line in _lines(self._spectrum(self._iq))[:1])
        return None if has_carrier else abs(places[0] - other)

    @property
    def has_two_tones(self) -> bool:
        return bool(self._of_square) and not self._is_central(self._of_square[0].place)

    @cached_property
    def has_four_phases(self) -> bool:
        lines = _lines(self._spectrum(np.square(self._squared) / (self._levels + 0.5)))
        return bool(lines) and self._is_central(lines[0].place / 2)

    @cached_property
    def real_trace(self) -> np.ndarray | None:
        """BPSK turned on to its one axis, with either sign; None for any other signal."""
        base, size = self._base, int(10 / self._base.width)
        if base.spread < _LEAST_REAL_SPREAD or len(self._iq) < 5 * size:
            return None
        powers, _, bins = self._square_spectrum
        reach = int(_CENTRAL * base.width * bins)
        place = (int(powers[bins // 2 - reach : bins // 2 + reach + 1].argmax()) - reach) / bins
        iq, _ = steadied_phase(shifted(self._iq, -place / 2), size, 2)
        trace = iq.real.copy()
        on_axis, in_carrier = mean(np.square(trace)), mean(np.square(block_means(trace, 3 * size)))
        is_real = (
            on_axis > _LEAST_AXIS_SHARE * (mean(self._levels[: len(iq)]) + TINY)
            and in_carrier < _MOST_CARRIER_SHARE * on_axis
        )
        return trace if is_real else None

    @property
    def is_real(self) -> bool:
        return self.real_trace is not None


def _lines(spectrum: Periodogram) -> list[Line]:
    powers, count, size = spectrum
    lines = find_lines(powers, count, 0, size, _LEAST_SURPRISE, 4)
    return [line._replace(place=(line.place - size // 2) / size) for line in lines]
