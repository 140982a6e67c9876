"""Copies of an example as worse days would deliver it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from llmaug_edge.core.dsp import TINY, decibels, power
from llmaug_edge.core.samples import Cutout
from llmaug_edge.measure.keying import on_power
from llmaug_edge.synth import channel

# The copies step through these ranges of SNR, in the cutout's own band and while the signal is on.
_SIGNAL_SNRS_DB, _FRAME_SNRS_DB = (22.0, 6.0), (16.0, -5.0)
# A dataset frame costs a fiftieth of a signal to encode.
_SIGNAL_COPIES, _FRAME_COPIES = 6, 24
_MIN_KEPT_SAMPLES = 2048


def channel_snr_db(cutout: Cutout) -> float:
    return decibels(on_power(cutout.iq, cutout.noise_power) / max(cutout.noise_power, TINY))


def impaired_copies(cutout: Cutout, rng: np.random.Generator, heard_snrs_db: Sequence[float] = ()) -> list[Cutout]:
    """The usual ladder of copies, and one more at each SNR that has been measured on the air."""
    if cutout.rate_hz is None:
        return [_impair_frame(cutout, snr_db, rng) for snr_db in np.linspace(*_FRAME_SNRS_DB, _FRAME_COPIES)]
    return copies_at(cutout, [*np.linspace(*_SIGNAL_SNRS_DB, _SIGNAL_COPIES), *heard_snrs_db], rng)


def copies_at(cutout: Cutout, snrs_db: Sequence[float], rng: np.random.Generator) -> list[Cutout]:
    if cutout.rate_hz is None or not snrs_db:
        return []
    hiss = channel.smooth_noise(rng, len(cutout.iq), cutout.passband)
    return [_impair_signal(cutout, snr_db, np.roll(hiss, rng.integers(len(hiss))), rng) for snr_db in snrs_db]


def _impair_frame(cutout: Cutout, snr_db: float, rng: np.random.Generator) -> Cutout:
    # Played backwards and conjugated, a frame keeps its spectrum and its kind.
    iq = cutout.iq[::-1].conj() if rng.random() < 0.5 else cutout.iq
    iq = channel.shift(iq, rng.normal(0, 1e-4))
    return Cutout(iq + channel.noise(rng, len(iq), float(power(iq).mean()) * 10 ** (-snr_db / 10)))


def _impair_signal(cutout: Cutout, snr_db: float, hiss: np.ndarray, rng: np.random.Generator) -> Cutout:
    iq = cutout.iq
    if rng.random() < 0.35:  # Fewer repeats, or heard only in part.
        kept = max(int(len(iq) * rng.uniform(0.4, 0.9)), min(_MIN_KEPT_SAMPLES, len(iq)))
        iq = iq[:kept] if rng.random() < 0.5 else iq[-kept:]
    if rng.random() < 0.5:
        iq = channel.fade(iq, rng, depth_db=1.0)
    added = max(
        on_power(iq, cutout.noise_power) * 10 ** (-snr_db / 10) - cutout.noise_power,
        0.2 * cutout.noise_power,
        TINY,
    )
    return replace(
        cutout,
        iq=iq + hiss[: len(iq)] * np.float32(added**0.5),
        # Saying that the samples came faster is the same as speeding up the device's clock.
        rate_hz=(cutout.rate_hz or 0) * float(np.exp(rng.normal(0, 0.008))),
        noise_power=cutout.noise_power + added,
    )
