"""DeepSig's RadioML datasets: the 2016 pickles and the 2018 HDF5 file."""

import tempfile
import weakref
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from llmaug_edge.core.dsp import runs
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Frames
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Dataset
from llmaug_edge.formats.safe_pickle import SpooledArray, load_arrays
from llmaug_edge.formats.sample_types import Cleaner

# The classes.txt that ships with the dataset is out of order; this is the order of its labels.
CLASSES_2018 = (
    *("OOK", "4ASK", "8ASK", "BPSK", "QPSK", "8PSK", "16PSK", "32PSK", "16APSK", "32APSK", "64APSK", "128APSK"),
    *("16QAM", "32QAM", "64QAM", "128QAM", "256QAM", "AM-SSB-WC", "AM-SSB-SC", "AM-DSB-WC", "AM-DSB-SC"),
    *("FM", "GMSK", "OQPSK"),
)
MIN_FRAME_SAMPLES, MAX_FRAME_SAMPLES, MAX_FRAMES = 16, 2**17, 50_000_000


class _RadioML(Dataset):
    """Holds each frame's class and SNR, and reads the samples of the chosen ones as they are needed."""

    def __init__(
        self,
        path: Path,
        names: list[str],
        classes: np.ndarray,
        snrs_db: np.ndarray,
        length: int,
        options: ReadOptions,
    ) -> None:
        self.source, self._names, self._classes, self._length = str(path), np.array(names, object), classes, length
        if missing := [name for name in options.classes if name not in names]:
            raise InputError(f"{path} has no class {missing[0]!r}; choose from {', '.join(names)}")
        chosen = np.isin(classes, [names.index(name) for name in options.classes or names])
        if options.snr_range_db:
            chosen &= (options.snr_range_db[0] <= snrs_db) & (snrs_db <= options.snr_range_db[1])
        for index in range(len(names)) if options.per_class else ():
            # Files are sorted by SNR, so the first few would all be the noisiest.
            members = np.flatnonzero(chosen & (classes == index))
            chosen[np.random.default_rng(index).permutation(members)[options.per_class :]] = False
        if not chosen.any():
            raise InputError(f"{path} has no frames to read; check the file, --class and --snr")
        self._chosen, self.sample_count = chosen, int(chosen.sum()) * length

    def read(self) -> Iterator[Frames]:
        clean, step = Cleaner(self.source), 2 * MAX_FRAME_SAMPLES // self._length
        chosen = np.flatnonzero(self._chosen)
        for indices in np.split(chosen, range(step, len(chosen), step)):
            starts, stops = runs(self._chosen[indices[0] : indices[-1] + 1])
            pairs = [self._pairs(*span) for span in zip(starts + indices[0], stops + indices[0], strict=True)]
            iq = np.ascontiguousarray(np.concatenate(pairs), np.float32).view(np.complex64)[..., 0]
            yield Frames(clean(iq), indices, self._names[self._classes[indices]].tolist())

    @abstractmethod
    def _pairs(self, start: int, stop: int) -> np.ndarray:
        """Frames `start` to `stop` as (frame, sample, I or Q)."""


def _check_shape(path: Path, frame_count: int, length: int) -> None:
    if not MIN_FRAME_SAMPLES <= length <= MAX_FRAME_SAMPLES or frame_count > MAX_FRAMES:
        raise InputError(
            f"{path} has {frame_count} frames of {length} samples; "
            f"use at most {MAX_FRAMES} frames of {MIN_FRAME_SAMPLES} to {MAX_FRAME_SAMPLES}"
        )


def _is_group(key: object, array: object) -> bool:
    return (
        isinstance(key, tuple)
        and len(key) == 2
        and isinstance(key[0], str | bytes)
        and isinstance(key[1], int | float)
        and isinstance(array, SpooledArray)
        and array.dtype.kind == "f"
        and len(array.shape) == 3
        and array.shape[1] == 2
    )


class RadioML2016(_RadioML):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        spool = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, spool.close)
        groups = load_arrays(path, spool)
        if not isinstance(groups, dict) or not groups or not all(_is_group(*item) for item in groups.items()):
            raise InputError(f"{path} is not RadioML 2016; that maps (name, SNR) to arrays of (frames, 2, samples)")
        self._arrays: list[SpooledArray] = list(groups.values())
        sizes, lengths = [array.shape[0] for array in self._arrays], {array.shape[2] for array in self._arrays}
        if len(lengths) > 1:
            raise InputError(f"{path} mixes frames of different lengths; save each length in its own file")
        _check_shape(path, sum(sizes), length := lengths.pop())
        self._firsts = np.cumsum([0, *sizes])
        labels = [name.decode("latin1") if isinstance(name, bytes) else name for name, _ in groups]
        names, classes = np.unique(labels, return_inverse=True)
        snrs_db = np.repeat([snr_db for _, snr_db in groups], sizes)
        super().__init__(path, names.tolist(), classes.repeat(sizes), snrs_db, length, options)

    def _pairs(self, start: int, stop: int) -> np.ndarray:
        groups = range(np.searchsorted(self._firsts, start, "right") - 1, np.searchsorted(self._firsts, stop))
        parts = [
            self._arrays[g].rows(max(start - self._firsts[g], 0), min(stop, self._firsts[g + 1]) - self._firsts[g])
            for g in groups
        ]
        return np.concatenate(parts).transpose(0, 2, 1)


class RadioML2018(_RadioML):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        import h5py

        try:
            file = h5py.File(path, "r")
        except OSError as error:
            raise InputError(f"{path} is not a whole HDF5 file; copy or download it again") from error
        weakref.finalize(self, file.close)
        # Links and external storage would let the file read other files.
        arrays: list[Any] = [isinstance(file.get(key, getlink=True), h5py.HardLink) and file[key] for key in "XYZ"]
        x, y, z = arrays
        if not (
            all(
                isinstance(a, h5py.Dataset) and a.dtype.kind in "fiub" and not (a.external or a.is_virtual)
                for a in (x, y, z)
            )
            and x.shape[2:] == (2,)
            and y.shape == (len(x), len(CLASSES_2018))
            and z.size == len(x)
        ):
            raise InputError(f"{path} is not RadioML 2018; that has X (frames, samples, 2), Y (frames, 24) and Z")
        _check_shape(path, len(x), x.shape[1])
        self._samples = x
        classes = np.zeros(len(y), np.uint8)
        for first in range(0, len(y), 65_536):
            classes[first : first + 65_536] = y[first : first + 65_536].argmax(axis=1)
        super().__init__(path, list(CLASSES_2018), classes, z[()].ravel(), x.shape[1], options)

    def _pairs(self, start: int, stop: int) -> np.ndarray:
        return self._samples[start:stop]
