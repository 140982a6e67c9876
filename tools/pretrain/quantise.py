"""Round the frame network's convolutions to eight bits, which more than doubles its speed."""

from pathlib import Path

import numpy as np
from onnxruntime import quantization

from llmaug_edge.encoder.frames import canonical_frames
from tools.pretrain.frame_data import impair, make_pool

_CALIBRATION_FRAMES = 2048


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self) -> None:
        rng = np.random.default_rng(2)
        self._batches = iter([{"frames": canonical_frames(impair(make_pool(_CALIBRATION_FRAMES, rng)[0][:, 0], rng))}])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._batches, None)


def quantise(exact: Path, rounded: Path) -> None:
    quantization.quantize_static(
        exact,
        rounded,
        _Calibration(),
        op_types_to_quantize=["Conv", "Relu"],
        per_channel=True,
        # Seven-bit weights cannot overflow the sums of older x86 processors, so all give one result.
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
    )
