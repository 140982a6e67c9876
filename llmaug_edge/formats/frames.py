"""A dataset of frames of one length, from which the options choose."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.dsp import runs
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Frames
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Dataset
from llmaug_edge.formats.sample_types import Cleaner

MIN_FRAME_SAMPLES, MAX_FRAME_SAMPLES, MAX_FRAMES = 16, 2**17, 50_000_000
UNLABELLED = ""


class Labels(NamedTuple):
    """`classes` has an index into `names` for each frame."""

    names: list[str]
    classes: np.ndarray


def check_shape(source: object, frame_count: int, length: int) -> None:
    if not MIN_FRAME_SAMPLES <= length <= MAX_FRAME_SAMPLES or frame_count > MAX_FRAMES:
        raise InputError(
            f"{source} has {frame_count} frames of {length} samples; "
            f"use at most {MAX_FRAMES} frames of {MIN_FRAME_SAMPLES} to {MAX_FRAME_SAMPLES}"
        )


class FrameSet(Dataset):
    """Holds each frame's class, and reads the samples of the chosen ones as they are needed."""

    def __init__(
        self, source: str, labels: Labels, snrs_db: np.ndarray | None, length: int, options: ReadOptions
    ) -> None:
        names, classes = labels
        self.source, self._names, self._classes, self._length = source, np.array(names, object), classes, length
        self.is_labelled = names != [UNLABELLED]
        if missing := [name for name in options.classes if name not in names]:
            raise InputError(f"{source} has no class {missing[0]!r}; choose from {', '.join(names) or 'none'}")
        chosen = np.isin(classes, [i for i, name in enumerate(names) if name in options.classes or not options.classes])
        if options.snr_range_db and snrs_db is None:
            raise InputError(f"{source} does not give its frames' SNR; leave out --snr, or add an array named snr")
        if options.snr_range_db and snrs_db is not None:
            chosen &= (options.snr_range_db[0] <= snrs_db) & (snrs_db <= options.snr_range_db[1])
        for index in range(len(names)) if options.per_class else ():
            # Files are sorted by SNR, so the first few would all be the noisiest.
            members = np.flatnonzero(chosen & (classes == index))
            chosen[np.random.default_rng(index).permutation(members)[options.per_class :]] = False
        if not chosen.any():
            raise InputError(f"{source} has no frames to read; check the file, --class and --snr")
        self._chosen, self.sample_count, self.has_snrs = chosen, int(chosen.sum()) * length, snrs_db is not None

    def names_of(self, indices: np.ndarray) -> list[str]:
        return self._names[self._classes[indices]].tolist()

    def read(self) -> Iterator[Frames]:
        clean, step = Cleaner(self.source), 2 * MAX_FRAME_SAMPLES // self._length
        chosen = np.flatnonzero(self._chosen)
        for indices in np.split(chosen, range(step, len(chosen), step)):
            starts, stops = runs(self._chosen[indices[0] : indices[-1] + 1])
            pairs = [self._pairs(*span) for span in zip(starts + indices[0], stops + indices[0], strict=True)]
            with np.errstate(over="ignore"):
                iq = np.ascontiguousarray(np.concatenate(pairs), np.float32).view(np.complex64)[..., 0]
            yield Frames(clean(iq), indices, self.names_of(indices))

    @abstractmethod
    def _pairs(self, start: int, stop: int) -> np.ndarray:
        """Frames `start` to `stop` as (frame, sample, I or Q)."""
