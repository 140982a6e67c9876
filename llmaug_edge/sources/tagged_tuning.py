"""A stream's rate and frequency, from what the user states and what its tags say.

GNU Radio passes a radio's tags unchanged through decimating and translating filters. So a stated value stands, and
tags only move it: a rate by their ratio, and a frequency by their difference.
"""

import logging
import math
from collections.abc import Callable

from llmaug_edge.core.samples import Tuning
from llmaug_edge.core.units import MAX_RATE_HZ, MIN_RATE_HZ, format_hz
from llmaug_edge.formats.options import ReadOptions

log = logging.getLogger(__name__)

# A radio rounds the rate that it is asked for by less than this; no filter changes a rate so little.
_ROUNDING = 0.01
# Two reports of one change agree this closely.
_SAME_CHANGE = 1e-6


class _Followed:
    """One value. The command's option comes before the Companion block, the radio's tag and the default, in turn."""

    def __init__(
        self, option: float | None, default: float | None, moved: Callable[[float, float, float], float]
    ) -> None:
        self.value, self.has_option, self._moved = default if option is None else option, option is not None, moved
        self.radio: float | None = None
        # The block's first and latest word, and the value at its first.
        self._block: tuple[float, float, float] | None = None
        self._before_block_moved: float | None = None

    @property
    def is_stated(self) -> bool:
        return self.has_option or self._block is not None

    def restart(self) -> None:
        """Another flowgraph has nothing to do with the last one's tags, but an option has outlived both."""
        if not self.has_option:
            self.radio = self._block = self._before_block_moved = None

    def from_block(self, told: float) -> None:
        if self._block is None or self.value is None:
            self.value = self.value if self.has_option and self.value is not None else told
            self._block = (told, told, self.value)
        elif told != self._block[1]:
            first, _, value = self._block
            self._block, self._before_block_moved = (first, told, value), self.value
            self.value = self._moved(value, first, told)

    def from_radio(self, told: float, may_be_filtered: bool = True) -> None:
        earlier, before_block, self.radio = self.radio, self._before_block_moved, told
        if self.value is None or (earlier is None and not (self.is_stated and may_be_filtered)):
            self.value = told
        elif earlier is not None and told != earlier:
            self._before_block_moved = None
            # One variable often tunes both the radio and the block.
            if before_block is None or not math.isclose(
                self._moved(before_block, earlier, told), self.value, rel_tol=_SAME_CHANGE
            ):
                self.value = self._moved(self.value, earlier, told)


class TaggedTuning:
    def __init__(self, source: str, options: ReadOptions, step: float) -> None:
        self._source, self._step = source, step
        self._rate = _Followed(options.rate_hz, options.default_rate_hz, lambda value, old, new: value * new / old)
        self._centre = _Followed(options.centre_hz, options.default_centre_hz, lambda hz, old, new: hz + new - old)
        self._has_explained = False
        self.tuning = self._current()

    def restart(self) -> None:
        self._rate.restart()
        self._centre.restart()

    def follow(self, key: str, told: float, is_from_block: bool, is_at_start: bool) -> None:
        if key == "rx_rate" and MIN_RATE_HZ <= told <= MAX_RATE_HZ:
            (self._rate.from_block if is_from_block else self._rate.from_radio)(told)
        elif key == "rx_freq" and math.isfinite(told) and not is_from_block:
            self._centre.from_radio(told, is_at_start or self._is_in_radios_band(told))
        elif key == "rx_freq" and math.isfinite(told) and told:  # The block's 0 means that none was given.
            self._centre.from_block(told)
        self.tuning = self._current()
        self._explain()

    def _is_in_radios_band(self, centre_hz: float) -> bool:
        """A late listener's first tag may be a retune; it is not, if a filter could make the stated centre of it."""
        return abs(centre_hz - (self._centre.value or 0)) <= (self._rate.radio or 0) / 2

    def _current(self) -> Tuning:
        rate_hz, radio_hz = self._rate.value or 0.0, self._rate.radio
        if radio_hz and not self._rate.has_option and math.isclose(rate_hz, radio_hz, rel_tol=_ROUNDING):
            rate_hz = radio_hz
        return Tuning(rate_hz and min(max(rate_hz, MIN_RATE_HZ), MAX_RATE_HZ), self._centre.value, self._step)

    def _explain(self) -> None:
        radio_hz, rate_hz = self._rate.radio, self.tuning.rate_hz
        if radio_hz and not self._has_explained and not math.isclose(rate_hz, radio_hz, rel_tol=_ROUNDING):
            self._has_explained = True
            log.info(
                "the radio behind %s samples at %s; taking the stream to be resampled to the stated %s",
                *(self._source, format_hz(radio_hz), format_hz(rate_hz)),
            )
