"""Run the pipeline once on a made-up band, so that no real signal waits for a compiler or a network to load."""

import numpy as np

from llmaug_edge.bits.slicer import read_packet
from llmaug_edge.catalogue.forms import catalogue_with
from llmaug_edge.catalogue.proofs import investigate
from llmaug_edge.core.dsp import moving_mean, oscillator
from llmaug_edge.core.events import Signal
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.detect.decimation import decimated
from llmaug_edge.detect.finders import ByDetection
from llmaug_edge.detect.rules.pairs import correlation
from llmaug_edge.encoder.views import compute_views
from llmaug_edge.formats.sample_types import sample_type
from llmaug_edge.measure.examination import Examination
from llmaug_edge.measure.lines import floor_at
from llmaug_edge.stream.analysis import analyse
from llmaug_edge.stream.search import signals_in

_RATE_HZ, _SAMPLE_COUNT = 2e6, 2**20


def _band() -> np.ndarray:
    """Noise, with one signal for each path through the compiled code."""
    rng = np.random.default_rng(0)
    iq = rng.standard_normal(2 * _SAMPLE_COUNT, np.float32).view(np.complex64) * np.float32(0.003)
    bits = rng.integers(2, size=64).repeat(1000)
    keyed, two_tones = bits, np.exp(1j * np.cumsum((bits.reshape(-1, 8).T.ravel() - 0.5) * 0.2))
    wide_pulses = rng.choice([-1, 1], 4000).repeat(3) * (np.arange(12_000) % 3000 < 300)
    narrow_tones = np.exp(1j * np.cumsum((rng.integers(2, size=400).repeat(417) - 0.5) * 0.0038))
    phases = moving_mean(1j ** rng.integers(4, size=1000).repeat(50), 49)
    halves = rng.integers(2, size=64)
    manchester = np.column_stack([halves, 1 - halves]).repeat(500)
    chirps = np.exp(1j * np.pi * 0.02 * (np.arange(100_000) % 5000 - 2500) ** 2 / 5000)
    hiss = moving_mean(rng.standard_normal(200_000).view(complex), 19)
    # Each wave, the quarter of the band's time at which it begins, and its frequency in cycles per sample.
    for wave, quarter, frequency in [
        (np.ones(len(iq)), 0, -0.3),
        (narrow_tones, 0, -0.1),
        (chirps, 0, 0.3),
        (keyed, 1, 0.05),
        (keyed[::-1], 1, 0.15),
        (two_tones, 2, 0.15),
        (phases, 2, -0.15),
        (hiss, 2.5, 0.35),
        (wide_pulses, 3, 0.25),
        (manchester, 3.5, 0.05),
    ]:
        iq[int(quarter * len(iq)) // 4 :][: len(wave)] += 0.1 * wave * oscillator(frequency, len(wave))
    iq[len(iq) // 4 + len(keyed) // 2 :] *= 1.6  # The gain steps within a burst.
    return iq


def rehearse_compiled() -> list[Signal]:
    """Loads no network, so a process may fork afterwards."""
    for name in ("cu8", "cs8", "cs16"):
        sample_type(name, "").decode(bytes(4))
    # Only far faster streams, some byproducts and the proofs of OFDM need these.
    decimated([np.zeros(64, np.complex64)], 0.0, 16, 0j)
    correlation(*np.eye(2, dtype=np.float32))
    floor_at(np.ones(64, np.float32), 0, 1.0)
    signals = list(signals_in("rehearsal", [Block(_band(), 0, Tuning(_RATE_HZ))], ByDetection()))
    for examination in (Examination(signal.cutout) for signal in signals):
        compute_views(examination.keyed, investigate(examination, catalogue_with(())).measurements)
        read_packet(examination.keyed)
    return signals


def rehearse() -> None:
    analyse(rehearse_compiled()[:1])
