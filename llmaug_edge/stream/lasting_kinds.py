"""Carry a kind from one piece of a transmission to the next, where that has no sync word or is a pause in speech."""

import math

from llmaug_edge.core.events import Event, Signal
from llmaug_edge.stream.loop import Consumer

# Transmissions whose last piece never came are forgotten, oldest first.
_MOST_OPEN = 4096
RATE_TOLERANCE = 0.02


class LastingKinds(Consumer):
    """It follows `Transmissions`, and goes by the events alone, so shards and workers change nothing."""

    def __init__(self) -> None:
        self._open: dict[int | None, tuple[str, str, float | None]] = {}

    def take(self, batch: list[Event]) -> list[Event]:
        for signal in (event for event in batch if isinstance(event, Signal)):
            known = self._open.pop(signal.transmission, None)
            if signal.kind:
                known = signal.kind, signal.modulation, _rate_hz(signal)
            elif known and _may_be(signal, *known[1:]):
                signal.kind, signal.modulation = known[:2]
            if known and signal.kind and signal.continues:
                self._open[signal.transmission] = known
            if len(self._open) > _MOST_OPEN:
                del self._open[next(iter(self._open))]
        return batch


def _rate_hz(signal: Signal) -> float | None:
    return signal.subcarrier_spacing_hz or signal.symbol_rate_hz


def _may_be(signal: Signal, family: str, rate_hz: float | None) -> bool:
    if own_hz := _rate_hz(signal):
        return signal.modulation == family and math.isclose(own_hz, rate_hz or 0, rel_tol=RATE_TOLERANCE)
    return signal.modulation == family or (family in ("am", "fm") and signal.modulation == "tone")
