"""Tune to bands of a wider stream, filter them and lower their rates, all from one set of transforms."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.dsp import oscillator
from llmaug_edge.core.fourier import fft, ifft

# The encoder's work and the size of a stored example are bounded by this.
MAX_CUTOUT_SAMPLES = 2**17
# Room for the edges of on-off pulses, which lie far outside the carrier's own width.
MIN_CHANNEL_HZ = 44e3
# The filter falls from full gain to none over this share of the channel's width.
_SKIRT_SHARE = 0.3
# Blocks overlap by an eighth at each end, and hold at least this many samples at the lowest rate, and at the stream's.
_OVERLAP_PARTS, _LEAST_OUTPUT_SAMPLES, _LEAST_BLOCK_SAMPLES = 8, 128, 512
# Keeps the arrays of one pass in the processor's cache.
_CHUNK_SAMPLES = 65_536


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
    """By bin of a block at the lower rate. It lets through as much noise as a sharp filter would."""
    beyond = (np.abs(np.fft.fftfreq(size)) / passband - 0.5) / _SKIRT_SHARE + 0.5
    return (np.cos(np.pi / 2 * beyond.clip(0, 1)) ** 2 / decimation**0.5).astype(np.float32)


@lru_cache(maxsize=32)
def _bin_order(size: int) -> np.ndarray:
    return np.fft.ifftshift(np.arange(size) - size // 2)


def tune(parts: Sequence[np.ndarray], channels: Sequence[Channel], dc: complex = 0) -> list[np.ndarray]:
    """Each channel at baseband, from consecutive `parts` of a stream whose first sample is number 0."""
    size = max(_LEAST_OUTPUT_SAMPLES * max(channel.decimation for channel in channels), _LEAST_BLOCK_SAMPLES)
    margin = size // _OVERLAP_PARTS
    hop, count = size - 2 * margin, sum(part.size for part in parts)
    block_count = -(-count // hop)
    iq = np.concatenate(
        [np.full(margin, dc), *(part.ravel() for part in parts), np.full(block_count * hop - count + margin, dc)],
        dtype=np.complex64,
    )
    blocks = np.lib.stride_tricks.as_strided(iq, (block_count, size), (hop * iq.itemsize, iq.itemsize))
    shifts = [round(channel.offset * size) for channel in channels]
    bins = [(_bin_order(size // c.decimation) + shift) % size for c, shift in zip(channels, shifts, strict=True)]
    taken = [np.empty((-(-c.stop // hop) - c.start // hop, size // c.decimation), np.complex64) for c in channels]
    step = max(_CHUNK_SAMPLES // size, 4)
    for first in range(0, block_count, step):
        spectra = fft(blocks[first : first + step])
        spectra[:, 0] -= dc * size**0.5
        for channel, own_bins, own in zip(channels, bins, taken, strict=True):
            skipped = first - channel.start // hop
            if (wanted := own[max(skipped, 0) : max(skipped + step, 0)]).size:
                spectra[max(-skipped, 0) :][: len(wanted)].take(own_bins, 1, wanted, "wrap")
    return [_joined(c, own, shift, size) for c, own, shift in zip(channels, taken, shifts, strict=True)]


def _joined(channel: Channel, spectra: np.ndarray, shift: int, size: int) -> np.ndarray:
    """Its blocks back in time, without their overlaps, and with the phase running on from each to the next."""
    decimation, hop = channel.decimation, size - 2 * size // _OVERLAP_PARTS
    spectra *= _response(round(channel.share * decimation, 3), size // decimation, decimation)
    margin = size // _OVERLAP_PARTS // decimation
    iq = ifft(spectra, out=spectra)[:, margin:-margin] * oscillator(-shift * hop / size, len(spectra))[:, None]
    first = channel.start % hop // decimation
    return iq.ravel()[first : first + (channel.stop - channel.start) // decimation]
