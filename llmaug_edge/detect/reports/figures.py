"""Turn signals into detections: their figures, and their samples at baseband."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import decibels
from llmaug_edge.core.samples import Detection
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.reports.bursts import Train, trains_in
from llmaug_edge.detect.reports.cutting import cut_out

# The floor this many slots before a signal is clear of it.
_LEAD_SLOTS = 2


def detections_of(
    signals: list[Candidate], others: list[Candidate], first_sample: int, stop_sample: int
) -> list[Detection]:
    """`others` were on the air too. `first_sample` and `stop_sample` are the stream's, as far as it has come."""
    trains = [
        train
        for signal in signals
        for train in trains_in(signal, signals + others)
        if first_sample + train.starts[0] < stop_sample
    ]
    trains.sort(key=lambda train: (train.starts[0], train.edges.low))
    floors = [_floors(train) for train in trains]
    cutouts, detections = cut_out(trains, [quiet for _, quiet in floors], signals + others), []
    for train, (floor, quiet), cutout in zip(trains, floors, cutouts, strict=True):
        grid, start = train.candidate.history.grid, first_sample + int(train.starts[0])
        detections.append(
            Detection(
                sample_start=start,
                sample_count=min(first_sample + int(train.stops[-1]), stop_sample) - start,
                lower_hz=max(grid.offset_hz(train.edges.low), -grid.rate_hz / 2),
                upper_hz=grid.offset_hz(train.edges.high),
                snr_db=decibels(train.power * floor / (quiet * train.edges.width)),
                power_dbfs=decibels(train.power * floor),
                clipped=train.candidate.clipped,
                cutout=cutout,
                bursts=len(train.starts),
                continues=train.continues,
            )
        )
    return detections


def _floors(train: Train) -> tuple[float, float]:
    """The floor in one of its bins, as its power was measured against; and the noise there."""
    signal, bins = train.candidate, train.edges.bins
    first, stop = signal.start // SLOT_FRAMES, (signal.stop - 1) // SLOT_FRAMES + 1
    floors = signal.history.floors.band_means(max(first - _LEAD_SLOTS, signal.history.first_slot), stop, bins)
    weighted, usual = _means(floors[first - stop :], signal.history.slot_ratios.band_means(first, stop, bins, 1.0))
    # A strong signal's splatter lifts the floor, so the quiet just before it is the better measure.
    return weighted, min(usual, float(floors[0]))


@compiled
def _means(floors: np.ndarray, excess: np.ndarray) -> tuple[float, float]:
    """Weighted by the signal's power, and plain."""
    weighted = weight = total = 0.0
    for slot in range(len(floors)):
        own = max(excess[slot], 1e-3)
        weighted, weight, total = weighted + floors[slot] * own, weight + own, total + floors[slot]
    return weighted / weight, total / len(floors)
