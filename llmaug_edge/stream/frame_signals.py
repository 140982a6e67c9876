"""A dataset's frames as signals. They are ready cut, so they need neither the detector nor compiled code."""

import numpy as np

from llmaug_edge.core.dsp import TINY, power
from llmaug_edge.core.events import Signal
from llmaug_edge.core.samples import Cutout, Frames
from llmaug_edge.encoder.untimed import encode_untimed

# The lower quartile of a noise periodogram lies at this share of its mean.
_QUARTILE_SHARE = 0.288
# What is reported of noise alone, and of a frame with no noise.
_LEAST_SNR, _MOST_SNR = 0.01, 1e6


def frame_signals(frames: Frames, source: str) -> list[Signal]:
    """Analysed, but not named. A frame has no rate, so its edges are given in cycles per sample."""
    length, signals = frames.iq.shape[1], []
    snrs_db, powers_dbfs = _levels_db(frames.iq)
    embeddings, families = encode_untimed(frames.iq)
    rows = zip(frames.indices.tolist(), frames.iq, snrs_db, powers_dbfs, embeddings, families, strict=True)
    for index, iq, snr_db, power_dbfs, embedding, family in rows:
        signal = Signal(source, index * length, length, -0.5, 0.5, snr_db, power_dbfs, False, cutout=Cutout(iq))
        signal.frame, signal.embedding, signal.modulation = index, embedding, family
        signals.append(signal)
    return signals


def _levels_db(iq: np.ndarray) -> tuple[list[float], list[float]]:
    """The SNR and the power of each row."""
    # Loading the compiled transform would take longer than it saves on a million frames.
    spectra = power(np.fft.fft(iq, norm="ortho"))
    total = spectra.mean(axis=1, dtype=np.float64) + TINY
    spectra.sort(axis=1)
    noise = np.maximum(spectra[:, iq.shape[1] // 4] / _QUARTILE_SHARE, total / _MOST_SNR)
    snrs_db, powers_dbfs = (10 * np.log10([np.maximum(total / noise - 1, _LEAST_SNR), total])).round(1).tolist()
    return snrs_db, powers_dbfs
