"""Everything that the networks are shown of one cutout."""

import math
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import TINY
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.encoder import measured
from llmaug_edge.encoder.resampling import resampled_frames
from llmaug_edge.encoder.timing import timing_map
from llmaug_edge.measure.keying import Keyed
from llmaug_edge.measure.spectrum import TEXTURE_SIZE

SUMMARY_SIZE = TEXTURE_SIZE + 8 + measured.FIGURE_COUNT


@dataclass(frozen=True)
class Views:
    frames: np.ndarray
    timing: np.ndarray
    summary: np.ndarray
    signature: np.ndarray


def compute_views(keyed: Keyed, found: Measurements) -> Views:
    snr, spectrum, amplitude, frequency = keyed.snr, keyed.spectrum, keyed.amplitude, keyed.frequency
    figures = [
        math.log10(snr) - 1.5,
        math.log10(snr * keyed.passband / spectrum.width) - 2.5,
        2 * amplitude.contrast - 1,
        2 * frequency.contrast - 1,
        2 * float((amplitude.falls - amplitude.rises).sum()) / len(keyed.iq) - 1,
        math.log10(1 + len(amplitude.rises)) - 1.5,
        math.log10(1 + len(frequency.rises)) - 1.5,
        math.log10(max(frequency.swing, TINY) / spectrum.width + 0.01),
    ]
    return Views(
        frames=resampled_frames(keyed, is_on_off=found.family == "ook"),
        timing=timing_map(keyed, measured.clock_hz(found)),
        summary=np.concatenate([spectrum.texture, figures, measured.figures(found)], dtype=np.float32),
        signature=measured.signature(found),
    )
