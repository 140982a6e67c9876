"""The forms in which samples pass from one stage to the next."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tuning:
    """How a stretch of samples was taken. `step` is one converter level, or 0 for floats."""

    rate_hz: float
    centre_hz: float | None = None
    step: float = 0.0


@dataclass(frozen=True)
class Block:
    """Consecutive complex64 samples. Where known, `time_s` is the Unix time of the first and
    `flowgraph_sample` its number by the flowgraph's own count.
    """

    iq: np.ndarray
    sample_start: int
    tuning: Tuning
    time_s: float | None = None
    flowgraph_sample: int | None = None


@dataclass(frozen=True)
class Gap:
    """Samples that never arrived. A count of 0 is a break of unknown length."""

    sample_start: int
    sample_count: int


@dataclass(frozen=True)
class Frames:
    """Ready-cut signals of unknown rate, as complex64 (frame, sample), with their places and names in the file."""

    iq: np.ndarray
    indices: np.ndarray
    names: list[str]


@dataclass(frozen=True)
class Cutout:
    """One signal alone at baseband: what the encoder reads and a site stores.

    `rate_hz` is None for a dataset frame. `passband` is the share of the rate that the channel
    filter let through, and `noise_power` is the power of the noise within it.
    """

    iq: np.ndarray
    rate_hz: float | None = None
    passband: float = 1.0
    noise_power: float = 0.0


@dataclass(frozen=True)
class Detection:
    """A signal's place and strength, with its samples. Frequencies are offsets from the centre."""

    sample_start: int
    sample_count: int
    lower_hz: float
    upper_hz: float
    snr_db: float
    power_dbfs: float
    clipped: bool
    cutout: Cutout
    bursts: int = 1
    continues: bool = False

    @property
    def energy(self) -> float:
        return energy_of(self.sample_count, self.upper_hz - self.lower_hz, self.snr_db)


def energy_of(sample_count: int, width_hz: float, snr_db: float) -> float:
    """Comparable between the signals of one recording."""
    return sample_count * width_hz * 10 ** (snr_db / 10)
