"""Raising a signal to a power takes out its data and leaves lines, which outlast noise that closes the eye.

Squared, BPSK leaves one line, and MSK and OQPSK leave two. To the fourth, QPSK and OQPSK leave one.
"""

from functools import cached_property

import numpy as np

from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.lines import Line, find_lines, periodogram

_LEAST_SURPRISE = 14.0
# Short enough that a drifting carrier stays within a few bins.
_SEGMENT = 4096


class Multiples:
    """Each line's place is in cycles per sample."""

    def __init__(self, base: Baseband) -> None:
        self._base = base

    @cached_property
    def _squared(self) -> np.ndarray:
        base = self._base
        return np.square(base.iq) * (base.envelope / (base.power + 1e-12))

    def _lines(self, values: np.ndarray) -> list[Line]:
        powers, count, size = periodogram(values, self._base.bursts, _SEGMENT)
        lines = find_lines(np.fft.fftshift(powers), count, 0, size, _LEAST_SURPRISE, 4)
        return [line._replace(place=(line.place - size // 2) / size) for line in lines]

    @cached_property
    def _of_square(self) -> list[Line]:
        return self._lines(self._squared)

    def _is_central(self, place: float) -> bool:
        return abs(place) < 0.3 * self._base.width

    @cached_property
    def _has_carrier(self) -> bool:
        """A carrier and its sidebands leave lines at every power."""
        return any(self._is_central(2 * line.place) for line in self._lines(self._base.iq)[:1])

    @cached_property
    def pair_distance(self) -> float | None:
        """The symbol rate of MSK, twice that of OQPSK, or four times the deviation of other FSK."""
        places = [line.place for line in self._of_square]
        other = next((place for place in places if abs(place - places[0]) > 0.6 * self._base.width), None)
        if other is None or not self._is_central((places[0] + other) / 2) or self._has_carrier:
            return None
        return abs(places[0] - other)

    @cached_property
    def order(self) -> int | None:
        """The least power that leaves one central line above all others."""
        if self._of_square and self._is_central(self._of_square[0].place) and not self.pair_distance:
            return None if self._has_carrier else 2
        lines = self._lines(np.square(self._squared) / (self._base.envelope + 0.5))
        return 4 if lines and self._is_central(lines[0].place / 2) else None
