"""Listen to several bands in turn."""

import logging
import math
import re
import threading
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Protocol

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Block, Gap
from llmaug_edge.core.units import format_hz, parse_hz

log = logging.getLogger(__name__)

DEFAULT_DWELL_S = 5.0
MAX_STEPS = 10_000
# A receiver's filter spoils the edges of its band, so steps overlap.
_USABLE_SHARE = 0.8
# No radio is tuned this low, so the M has been forgotten.
LOWEST_CENTRE_HZ = 10e3
# A space parts two spans only after a unit, since it may also come before one.
_BETWEEN_SPANS = re.compile(r"\s*[,;]\s*|(?<=[kmgz])\s+(?=\d)", re.IGNORECASE)
_BETWEEN_EDGES = re.compile(r"\s*(?::|\.\.|\N{EN DASH}|(?<=[^eE])-|\bto\b)\s*")

type Span = tuple[float, float]


class Tunable(Protocol):
    """A live source that gives, after `tune`, only samples that were surely taken at the new frequency."""

    source: str

    @property
    def rate_hz(self) -> float:
        """0 until it is known."""

    @property
    def counts_losses(self) -> bool: ...

    def is_behind(self) -> bool: ...

    def check_centre(self, centre_hz: float) -> None:
        """Refuse a frequency that could not be asked for."""

    def tune(self, centre_hz: float) -> None: ...

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]: ...


def parse_spans(wanted: Sequence[str | float] | str) -> list[Span]:
    """From `433.92M,868.3M` or `430M:440M`. A single frequency is a span of no width."""
    text = wanted if isinstance(wanted, str) else ",".join(map(str, wanted))
    return [_span(word) for word in _BETWEEN_SPANS.split(text.strip(" ,;"))]


def _span(word: str) -> Span:
    """In `430:440M`, the unit serves both ends."""
    edges = _BETWEEN_EDGES.split(word)
    if len(edges) > 2:
        raise InputError(f"cannot scan {word!r}; give only the two ends, since the steps follow from --rate")
    lower_hz, upper_hz = parse_hz(edges[0]), parse_hz(edges[-1])
    if lower_hz < LOWEST_CENTRE_HZ and edges[0].replace(".", "").isdigit():
        lower_hz = parse_hz(edges[0] + edges[-1].lstrip("0123456789."))
    if not LOWEST_CENTRE_HZ <= lower_hz <= upper_hz:
        raise InputError(f"cannot scan {word!r}; write it like 433.92M,868.3M or 430M:440M, with each M")
    return lower_hz, upper_hz


def centres_hz(spans: Sequence[Span], rate_hz: float) -> list[float]:
    """The fewest even steps that cover each span."""
    counts = [max(math.ceil((upper - lower) / (_USABLE_SHARE * rate_hz)), 1) for lower, upper in spans]
    if sum(counts) > MAX_STEPS:
        raise InputError(f"that scan has {sum(counts)} steps, and the limit is {MAX_STEPS}; narrow it or raise --rate")
    return [
        float(round(lower + (upper - lower) * (step + 0.5) / count))
        for (lower, upper), count in zip(spans, counts, strict=True)
        for step in range(count)
    ]


class Scan:
    """The dwell counts samples that were kept, so every band is heard for as long however slowly the radio settles."""

    def __init__(self, radio: Tunable, wanted: Sequence[str | float], dwell_s: float | None) -> None:
        self.source, self._radio, self._spans = radio.source, radio, parse_spans(wanted)
        self._dwell_s = DEFAULT_DWELL_S if dwell_s is None else dwell_s
        if not 0 < self._dwell_s < math.inf:
            raise InputError(f"--dwell is a number of seconds above 0, not {dwell_s}")
        for span in self._spans:
            radio.check_centre(span[1])

    @property
    def counts_losses(self) -> bool:
        return self._radio.counts_losses

    def is_behind(self) -> bool:
        return self._radio.is_behind()

    def read(self, stop: threading.Event, duration_s: float | None = None) -> Iterator[Block | Gap]:
        # A flowgraph tells its rate, and so the steps, only with its samples.
        planned_hz = self._radio.rate_hz
        self._radio.tune(centres_hz(self._spans, planned_hz)[0] if planned_hz else self._spans[0][0])
        plan: list[float] = []
        for item in self._radio.read(stop, duration_s):
            if isinstance(item, Gap):
                yield item
                continue
            dwell = max(round(self._dwell_s * item.tuning.rate_hz), 1)
            if not plan or item.tuning.rate_hz != planned_hz:
                planned_hz, plan = item.tuning.rate_hz, self._plan(item.tuning.rate_hz)
                steps, left = cycle(plan), dwell
                if (first_hz := next(steps)) != item.tuning.centre_hz:
                    self._radio.tune(first_hz)
                    continue
            yield item
            if (left := left - len(item.iq)) <= 0 and len(set(plan)) > 1:
                self._radio.tune(next(steps))
                left = dwell
                yield Gap(item.sample_start + len(item.iq), 0)

    def _plan(self, rate_hz: float) -> list[float]:
        plan = centres_hz(self._spans, rate_hz)
        lowest, highest = (format_hz(each, 9) for each in (min(plan), max(plan)))
        log.info("scanning %d tunings from %s to %s, for %g s each", len(plan), lowest, highest, self._dwell_s)
        return plan
