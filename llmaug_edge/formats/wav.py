"""IQ in the two channels of a WAV or RF64 file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import parse_rate_hz
from llmaug_edge.formats.filenames import name_hints
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import BLOCK_SAMPLES, Recording, Segment

_STEPS = {"PCM_U8": 2.0**-7, "PCM_S8": 2.0**-7, "PCM_16": 2.0**-15, "PCM_24": 2.0**-23}


class WavRecording(Recording):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        try:
            with path.open("rb") as file:
                info = soundfile.info(file)
        except soundfile.LibsndfileError as error:
            raise InputError(f"{path} is not a readable WAV file ({error.error_string}); save it again") from error
        if info.channels != 2:
            kind = "mono audio" if info.channels == 1 else f"audio in {info.channels} channels"
            raise InputError(f"{path} is {kind}, not IQ; record the baseband, with I and Q as two channels")
        if not info.frames:
            raise InputError(f"{path} holds no samples; check that the recording was saved")
        rate_hz, centre_hz = parse_rate_hz(info.samplerate), name_hints(path.name).centre_hz
        tuning = options.tuning(str(path), rate_hz, centre_hz, _STEPS.get(info.subtype, 0.0))
        super().__init__(str(path), [Segment(0, info.frames, tuning)])
        self._path = path.absolute()

    def _samples(self, segment: Segment, skip: int, count: int) -> Iterator[np.ndarray]:
        with self._path.open("rb") as file:
            for pairs in soundfile.blocks(file, BLOCK_SAMPLES, frames=count, start=skip, dtype="float32"):
                yield self.clean(pairs.view(np.complex64)[:, 0])
