"""Divide a file into shards that can be searched apart, and join what was found in them.

One process works through the same shards as many do, so both report the same.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from llmaug_edge.core.ahead import prefetched
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Loss, Signal, Summary, Tick, iso_time
from llmaug_edge.core.samples import Frames
from llmaug_edge.detect.finders import ByDetection, Method
from llmaug_edge.formats.recording import ENDLESS, Dataset, Recording
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.stream.frame_signals import frame_signals

# A shard is long enough for its margins, which are searched twice, to cost little.
_LEAST_SHARD_TILES, _MARGINS_PER_SHARD = 384, 48
# A second core is worth more than that.
_TILES_TO_HALVE, _MARGINS_TO_HALVE = 192, 16
# A worker holds all that it finds in a shard, and every window is a signal.
_MOST_WINDOWS = 4096
# The networks are fastest on many signals at once.
_BATCH_SIGNALS, _BATCH_SAMPLES = 64, 2**22
# Enough to span a piece, whose signals all come in one batch.
_BATCHES_AHEAD = 3
# What is left of a signal after a seam is dropped if it is less than this share of it.
_LEAST_REMAINDER = 0.1


class Batch(NamedTuple):
    """Events whose signals are analysed but not yet named, and how far they advance the file."""

    events: list[Event]
    sample_count: int


@dataclass(frozen=True)
class Shard:
    """It answers for the samples from `start` to `stop`, and reads up to a `margin` more to see their signals whole.

    One that `stays_here` cannot go to a worker: it is a pipe, or would find too much to hand back at once.
    """

    source: str
    samples: Recording | Frames
    start: int
    stop: int
    method: Method
    margin: int = 0
    stays_here: bool = False

    def search(self, own_kinds: tuple[Recipe, ...] = (), has_spare_core: bool = False) -> Iterator[Batch]:
        """With a spare core, signals are found in a thread while earlier ones are analysed. A pipe could block it."""
        if isinstance(self.samples, Frames):
            yield Batch([*frame_signals(self.samples, self.source)], self.stop - self.start)
            return
        # These are slow to load, and a dataset needs none of them.
        from llmaug_edge.stream.analysis import analyse
        from llmaug_edge.stream.following import Follower
        from llmaug_edge.stream.rehearsal import rehearse

        is_long = self.start + _BATCH_SAMPLES < self.stop < ENDLESS
        if self.stop >= ENDLESS:  # A radio may be at the other end, and cannot wait for the compiler.
            rehearse()
        follower, batches = Follower(), self._found(self.samples)
        for batch in prefetched(batches, _BATCHES_AHEAD) if has_spare_core and is_long else batches:
            analyse([event for event in batch.events if isinstance(event, Signal)], own_kinds, follower)
            yield batch

    def _found(self, recording: Recording) -> Iterator[Batch]:
        from llmaug_edge.stream.search import find_signals

        first = max(self.start - self.margin, recording.segments[0].sample_start)
        items, read = recording.read(first, self.stop + self.margin), Summary()
        events, signal_count, reported = list[Event](), 0, 0

        def done() -> int:
            return min(max(first + read.samples, self.start), self.stop) - self.start

        def batch() -> Batch:
            return Batch(events, done() - reported)

        try:
            for found in find_signals(self.source, items, self.method, read):
                events += filter(None, map(self._own, found)) if self.margin else found
                signal_count += sum(isinstance(event, Signal) for event in found)
                if self.stop >= ENDLESS or signal_count >= _BATCH_SIGNALS or done() - reported >= _BATCH_SAMPLES:
                    yield batch()
                    events, signal_count, reported = [], 0, done()
                if self.margin and any(isinstance(e, Tick) and e.settled_sample >= self.stop for e in found[-1:]):
                    break
        except InputError, OSError:
            yield batch()
            raise
        yield batch()

    def _own(self, event: Event) -> Event | None:
        """A signal that crosses a seam is kept on both sides; `joined` settles it."""
        if isinstance(event, Signal):
            return event if event.sample_start < self.stop and event.sample_stop > self.start else None
        if isinstance(event, Loss):
            return event if self.start <= event.sample_start < self.stop else None
        assert isinstance(event, Tick)
        stop = min(event.sample_stop, self.stop)
        seconds = min(event.seconds - (event.sample_stop - stop) / event.rate_hz, (stop - self.start) / event.rate_hz)
        return replace(event, sample_stop=stop, seconds=seconds) if seconds > 0 else None


def shards_of(source: Recording | Dataset, method: Method) -> Iterator[Shard]:
    if isinstance(source, Dataset):
        yield from (Shard(source.source, frames, 0, frames.iq.size, method) for frames in source.read())
        return
    first, stop = source.segments[0].sample_start, source.segments[-1].sample_stop
    rate_hz = source.segments[0].tuning.rate_hz
    unit, margin = method.seams(rate_hz)
    tile, detector_margin = ByDetection().seams(rate_hz)
    length = stop - first
    needed = length // unit // _MOST_WINDOWS + 1 if method.takes_everything else 1
    is_halved = length >= max(_TILES_TO_HALVE * tile, _MARGINS_TO_HALVE * detector_margin)
    count = max(
        round(length / max(_LEAST_SHARD_TILES * tile, _MARGINS_PER_SHARD * detector_margin)), 2 * is_halved, needed
    )
    # Windows are counted afresh from each retune, so a seam could fall within one.
    if count < 2 or not source.can_seek or (method.takes_everything and len(source.segments) > 1):
        stays_here = stop >= ENDLESS or needed > 1
        yield Shard(source.source, source.excerpt(first, stop), first, stop, method, stays_here=stays_here)
        return
    # The last shard is divided further, so that the workers finish together.
    places = (*range(count), count - 1 / 2, count - 1 / 4) if count > 2 else (0, 1)
    seams = sorted({first + int(length // unit * place / count) * unit for place in places})
    for start, end in pairwise([*seams, stop]):
        yield Shard(source.source, source.excerpt(start - margin, end + margin), start, end, method, margin)


def joined(searched: Iterable[tuple[Shard, Iterable[Batch]]]) -> Iterator[Batch]:
    """The batches of one source's shards, with nothing told twice at a seam."""
    earlier: list[Signal] = []
    for shard, batches in searched:
        at_seam = [signal for signal in earlier if signal.sample_stop > shard.stop - shard.margin]
        for events, sample_count in batches:
            if shard.margin:
                events = [e for e in events if not isinstance(e, Signal) or _trim_to_untold(e, earlier)]
                at_seam += [e for e in events if isinstance(e, Signal) and e.sample_stop > shard.stop - shard.margin]
            yield Batch(events, sample_count)
        earlier = at_seam


def _trim_to_untold(signal: Signal, earlier: list[Signal]) -> bool:
    """Whether any of it is left. Two shards may cut a signal that goes on at different moments."""
    told = max((other.sample_stop for other in earlier if _is_same(signal, other)), default=None)
    if told is None:
        return True
    remainder = signal.sample_stop - told
    if remainder < _LEAST_REMAINDER * signal.sample_count:
        return False
    if signal.time and signal.rate_hz:
        began_s = datetime.fromisoformat(signal.time).timestamp()
        signal.time = iso_time(began_s + (told - signal.sample_start) / signal.rate_hz)
    signal.sample_start, signal.sample_count = told, remainder
    return True


def _is_same(one: Signal, other: Signal) -> bool:
    if one.sample_start >= other.sample_stop or other.sample_start >= one.sample_stop:
        return False
    narrower_hz, wider_hz = sorted([one.bandwidth_hz, other.bandwidth_hz])
    shared_hz = one.shared_hz(other.freq_lower_hz, other.freq_upper_hz)
    return shared_hz > narrower_hz / 2 and wider_hz < 4 * narrower_hz
