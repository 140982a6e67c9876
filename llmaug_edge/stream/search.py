"""The first half of the pipeline: from samples to signals that have no name yet."""

from collections.abc import Callable, Iterable, Iterator

from llmaug_edge.core.events import Event, Loss, Signal, Summary, Tick, iso_time
from llmaug_edge.core.samples import Block, Detection, Gap, Tuning
from llmaug_edge.detect.finders import Method
from llmaug_edge.detect.noise.floor import KnownFloor

_TICK_S = 0.1
# A scan may return to this many tunings and find their floors and spurs known.
_MOST_KNOWN_TUNINGS = 1024

type Floors = dict[Tuning, KnownFloor | None]


def signal_from(detection: Detection, source: str, origin: Block) -> Signal:
    """`origin` is any block of the same unbroken stretch."""
    centre_hz, rate_hz = origin.tuning.centre_hz, origin.tuning.rate_hz
    elapsed = detection.sample_start - origin.sample_start
    return Signal(
        source=source,
        sample_start=detection.sample_start,
        sample_count=detection.sample_count,
        freq_lower_hz=round((centre_hz or 0) + detection.lower_hz, 1),
        freq_upper_hz=round((centre_hz or 0) + detection.upper_hz, 1),
        snr_db=round(detection.snr_db, 1),
        power_dbfs=round(detection.power_dbfs, 1),
        clipped=detection.clipped,
        time=None if origin.time_s is None else iso_time(origin.time_s + elapsed / rate_hz),
        flowgraph_sample=None if origin.flowgraph_sample is None else origin.flowgraph_sample + elapsed,
        continues=detection.continues,
        bursts=detection.bursts,
        cutout=detection.cutout,
        rate_hz=rate_hz,
        centre_hz=centre_hz,
    )


class _Stretch:
    """Unbroken samples at one tuning."""

    def __init__(self, source: str, first: Block, method: Method, summary: Summary, floors: Floors) -> None:
        self._source, self._latest, self._summary = source, first, summary
        self._ticked, self._floors = first.sample_start, floors
        self._finder = method.finder(first.tuning, first.sample_start, floors.pop(first.tuning, None))

    def is_continued_by(self, item: Block | Gap) -> bool:
        return isinstance(item, Block) and item.tuning == self._latest.tuning

    def feed(self, block: Block, skipping: bool) -> list[Event]:
        self._latest, self._finder.skipping = block, skipping
        return self._signals(self._finder.feed(block.iq)) + self._tick(_TICK_S)

    def finish(self) -> list[Event]:
        events = self._signals(self._finder.finish()) + self._tick(0)
        self._floors[self._latest.tuning] = self._finder.known
        if len(self._floors) > _MOST_KNOWN_TUNINGS:
            del self._floors[next(iter(self._floors))]
        return events

    def _tick(self, least_s: float) -> list[Event]:
        stop, rate_hz = self._latest.sample_start + len(self._latest.iq), self._latest.tuning.rate_hz
        if (seconds := (stop - self._ticked) / rate_hz) <= least_s:
            return []
        self._ticked = stop
        time_s, centre_hz = self._latest.time_s, self._latest.tuning.centre_hz
        origin_s = None if time_s is None else time_s - self._latest.sample_start / rate_hz
        return [Tick(self._source, stop, seconds, rate_hz, self._finder.settled_sample, centre_hz, origin_s)]

    def _signals(self, detections: list[Detection]) -> list[Event]:
        self._summary.signals_skipped += self._finder.skipped_count
        self._finder.skipped_count = 0
        return [signal_from(detection, self._source, self._latest) for detection in detections]


def find_signals(
    source: str,
    items: Iterable[Block | Gap],
    method: Method,
    summary: Summary,
    is_behind: Callable[[], bool] = lambda: False,
) -> Iterator[list[Event]]:
    """Batches of signals, gaps and ticks; `summary` counts the samples. No signal spans a gap or a retune.

    While `is_behind`, signals are skipped and counted, so that the samples keep moving.
    """
    stretch = None
    floors: Floors = {}
    for item in items:
        if stretch and not stretch.is_continued_by(item):
            yield stretch.finish()
            stretch = None
        if isinstance(item, Gap):
            summary.samples_lost += item.sample_count
            yield [Loss(source, item.sample_start, item.sample_count)] if item.sample_count else []
            continue
        summary.samples += item.iq.size
        stretch = stretch or _Stretch(source, item, method, summary, floors)
        if found := stretch.feed(item, is_behind()):
            yield found
    if stretch:
        yield stretch.finish()


def signals_in(source: str, blocks: Iterable[Block | Gap], method: Method) -> Iterator[Signal]:
    return (e for batch in find_signals(source, blocks, method, Summary()) for e in batch if isinstance(e, Signal))
