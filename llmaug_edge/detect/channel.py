"""Tune to bands of a wider stream, filter them and lower their rates, all from one set of transforms."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.butterflies import as_lanes, product, transform
from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.fourier import BACK, FORWARD, frozen_parts, plan
from llmaug_edge.core.lanes import LANE_COUNT, load, store

# The encoder's work and the size of a stored example are bounded by this.
MAX_CUTOUT_SAMPLES = 2**17
# Room for the edges of on-off pulses, which lie far outside the carrier's own width.
MIN_CHANNEL_HZ = 44e3
# The filter falls from full gain to none over this share of the channel's width.
_SKIRT_SHARE = 0.3
# Blocks overlap by a sixteenth at each end and hold at least so many samples at the lowest rate, and at the highest.
_OVERLAP_PARTS, _LEAST_OUTPUT_SAMPLES, _LEAST_BLOCK_SAMPLES = 16, 256, 1024
# A channel, for compiled code: its middle bin, its samples in a block, its first and stop blocks, and where its output
# and its factors begin. Those are its response, and then its plan.
_SHIFT, _SIZE, _FIRST, _STOP, _OUT, _FACTORS = range(6)


class Channel(NamedTuple):
    """Its middle and its width in cycles per sample, and the samples that it covers: multiples of `decimation`."""

    offset: float
    share: float
    decimation: int
    start: int
    stop: int


def decimation_for(channel_share: float, limit: int) -> int:
    """The largest power of two, up to `limit`, that leaves room for the filter's skirts."""
    return min(2 ** max(int(np.log2(0.75 / channel_share)), 0), limit)


@lru_cache(maxsize=256)
def _response(passband: float, size: int, decimation: int) -> np.ndarray:
    """For both parts of each bin at the lower rate. It lets through as much noise as a sharp filter would."""
    beyond = (np.abs(np.fft.fftfreq(size)) / passband - 0.5) / _SKIRT_SHARE + 0.5
    return (np.cos(np.pi / 2 * beyond.clip(0, 1)) ** 2 / decimation**0.5).astype(np.float32).repeat(2)


def tune(parts: Sequence[np.ndarray], channels: Sequence[Channel], dc: complex = 0) -> list[np.ndarray]:
    """Each channel at baseband, from consecutive `parts` of a stream whose first sample is number 0."""
    size = max(_LEAST_OUTPUT_SAMPLES * max(channel.decimation for channel in channels), _LEAST_BLOCK_SAMPLES)
    hop = size - 2 * (size // _OVERLAP_PARTS)
    factors = []
    rows = []
    done = 0
    factor_count = 0
    for offset, share, decimation, start, stop in channels:
        own = size // decimation
        factors += [_response(round(share * decimation, 3), own, decimation), plan(own, BACK)]
        rows.append((round(offset * size), own, start // hop, -(-stop // hop), done, factor_count))
        done += (rows[-1][_STOP] - rows[-1][_FIRST]) * hop // decimation
        factor_count += len(factors[-2]) + len(factors[-1])
    out, block = np.empty(done, np.complex64), np.zeros(size, np.complex64)
    table, every_factor, forward, heard = np.array(rows), np.concatenate(factors), plan(size, FORWARD), 0
    for part in (*parts, np.full(size, dc, np.complex64)):
        _tune_blocks(frozen_parts(part), heard, complex(dc), block, forward, table, every_factor, out.view(np.float32))
        heard += part.size
    return [
        out[row[_OUT] + each.start % hop // each.decimation :][: (each.stop - each.start) // each.decimation].copy()
        for each, row in zip(channels, rows, strict=True)
    ]


@compiled
def _tune_blocks(
    parts: np.ndarray,
    heard: int,
    dc: complex,
    block: np.ndarray,
    forward: np.ndarray,
    table: np.ndarray,
    factors: np.ndarray,
    out: np.ndarray,
) -> None:
    """`block` is filled from one call to the next; `heard` samples came before these. `table` has the channels."""
    size, margin = len(block), len(block) // _OVERLAP_PARTS
    hop, filled, offset = size - 2 * margin, block.view(np.float32), np.complex64(dc)
    work = np.empty((4, 2 * size), np.float32)
    values, spare, one, other = work[0], work[1], work[2], work[3]
    number, used = max(heard + margin - size + hop, 0) // hop, 0
    while used < len(parts):
        place = 2 * (heard + margin - number * hop) + used
        count = min(2 * size - place, len(parts) - used)
        source, target = parts[used:], filled[place:]
        for index in range(count // 2):
            target[2 * index] = source[2 * index] - offset.real
            target[2 * index + 1] = source[2 * index + 1] - offset.imag
        used += count
        if place + count < 2 * size:
            break
        _copy(filled, 0, values, 0, 2 * size)
        _copy(filled, 2 * hop, filled, 0, 4 * margin)
        spectrum = transform(values, spare, forward)
        for row in range(len(table)):
            shift, own, first, stop = table[row, _SHIFT], table[row, _SIZE], table[row, _FIRST], table[row, _STOP]
            if first <= number < stop:
                gains, at = factors[table[row, _FACTORS] :], table[row, _OUT] + (number - first) * hop * own // size
                _gather(spectrum, shift, gains, one[: 2 * own])
                iq = transform(one[: 2 * own], other[: 2 * own], gains[2 * own :])
                # The phase runs on from each block to the next.
                angle = -2 * np.pi * (shift * hop * (number - first) % size) / size
                turn, skipped = as_lanes(complex(np.cos(angle), np.sin(angle))), 2 * own // _OVERLAP_PARTS
                for index in range(0, 2 * own - 2 * skipped, LANE_COUNT):
                    store(out, 2 * at + index, product(load(iq, skipped + index), turn))
        number += 1


@inner
def _copy(source: np.ndarray, first: int, target: np.ndarray, place: int, count: int) -> None:
    for at in range(0, count, LANE_COUNT):
        store(target, place + at, load(source, first + at))


@inner
def _gather(spectrum: np.ndarray, shift: int, gains: np.ndarray, out: np.ndarray) -> None:
    """The bins around `shift`, in a transform's own order, times their gains."""
    done = 0
    while done < len(out):
        is_low = done >= len(out) // 2
        first = (2 * shift + done - len(out) * is_low) % len(spectrum)
        count = min((len(out) if is_low else len(out) // 2) - done, len(spectrum) - first)
        source, own, target = spectrum[first:], gains[done:], out[done:]
        for index in range(count):
            target[index] = source[index] * own[index]
        done += count
