"""Cut out the signal that an annotation marks."""

from dataclasses import replace

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Signal
from llmaug_edge.core.samples import Cutout
from llmaug_edge.detect.channel import MAX_CUTOUT_SAMPLES, MIN_CHANNEL_HZ, Channel, decimation_for, tune
from llmaug_edge.detect.finders import Method
from llmaug_edge.detect.grid import PIECE_SAMPLES, Grid
from llmaug_edge.detect.windows import whole_band
from llmaug_edge.formats.recording import Annotation, Recording, Segment
from llmaug_edge.stream.search import signals_in

# The detector needs some quiet around a signal to learn the floor.
_CONTEXT_FRAMES = 96
_MIN_SAMPLES = 16
# A detection with this share of itself inside an annotation is the signal that it marks.
_LEAST_SHARE_INSIDE = 0.6
# A channel that is wider than this share of the band is not worth filtering.
_MOST_FILTERED_SHARE = 0.9


def annotated_cutouts(recording: Recording, note: Annotation, method: Method) -> list[tuple[int, Cutout]]:
    """Cutouts with their first samples: one, or one for each window."""
    segment = recording.segment_at(note.sample_start)
    is_inside = segment.sample_start <= note.sample_start < segment.sample_stop
    if not is_inside or note.sample_start + note.sample_count > recording.segments[-1].sample_stop + 1:
        raise InputError(f"{recording.source} has an annotation beyond its samples; the data file is cut short")
    start, stop = note.sample_start, min(note.sample_start + note.sample_count, segment.sample_stop)
    if stop - start < _MIN_SAMPLES:
        return []
    if note.ready_cut:
        iq = _samples(recording, segment, start, min(stop - start, MAX_CUTOUT_SAMPLES))
        return [(start, Cutout(iq, segment.tuning.rate_hz if note.ready_cut.timed else None, *note.ready_cut[1:]))]
    context = 0 if method.takes_everything else _CONTEXT_FRAMES * Grid(segment.tuning.rate_hz).bins
    blocks = recording.read_part(
        segment, max(start - context, segment.sample_start), min(stop + context, segment.sample_stop)
    )
    signals = signals_in(recording.source, blocks, method)
    if method.takes_everything:
        return [(signal.sample_start, signal.cutout) for signal in signals]

    centre_hz, half_hz = segment.tuning.centre_hz or 0, segment.tuning.rate_hz / 2
    lower_hz, upper_hz = note.edges_hz or (-half_hz, half_hz)
    if lower_hz >= half_hz or upper_hz <= -half_hz:
        raise InputError(f"{recording.source} has an annotation outside its band; give the centre with --freq")

    def share_inside(signal: Signal) -> float:
        samples = min(stop, signal.sample_stop) - max(start, signal.sample_start)
        hertz = min(upper_hz, signal.freq_upper_hz - centre_hz) - max(lower_hz, signal.freq_lower_hz - centre_hz)
        return max(samples, 0) / signal.sample_count * min(2 * max(hertz, 0) / signal.bandwidth_hz, 1)

    # The detector's own cutout is the best example, since that is what it will deliver later.
    best = max(signals, key=lambda signal: signal.energy * share_inside(signal), default=None)
    if best and share_inside(best) >= _LEAST_SHARE_INSIDE:
        return [(start, best.cutout)]
    if best and share_inside(best) and not note.edges_hz:
        lower_hz, upper_hz = best.freq_lower_hz - centre_hz, best.freq_upper_hz - centre_hz
    exact = replace(note, sample_count=stop - start, edges_hz=(max(lower_hz, -half_hz), min(upper_hz, half_hz)))
    return [(start, _cut_as_marked(recording, segment, exact))]


def _samples(recording: Recording, segment: Segment, start: int, count: int) -> np.ndarray:
    return np.concatenate([block.iq for block in recording.read_part(segment, start, start + count)])


def _cut_as_marked(recording: Recording, segment: Segment, note: Annotation) -> Cutout:
    assert note.edges_hz
    rate_hz, (lower_hz, upper_hz) = segment.tuning.rate_hz, note.edges_hz
    width_hz = upper_hz - lower_hz
    share = min(max(1.5 * width_hz, min(MIN_CHANNEL_HZ, 4 * width_hz), rate_hz / 4096) / rate_hz, 1)
    decimation = decimation_for(share, 2 ** int(np.log2(note.sample_count / _MIN_SAMPLES)))
    count = min(note.sample_count, MAX_CUTOUT_SAMPLES * decimation, PIECE_SAMPLES) // decimation * decimation
    iq = _samples(recording, segment, note.sample_start, count)
    whole = whole_band(iq, rate_hz).cutout
    if share > _MOST_FILTERED_SHARE:
        return whole
    (tuned,) = tune([iq], [Channel((lower_hz + upper_hz) / 2 / rate_hz, share, decimation, 0, len(iq))])
    return Cutout(tuned, rate_hz / decimation, share * decimation, whole.noise_power * share)
