"""DeepSig's RadioML datasets: the 2016 pickles, and the class names that the 2018 HDF5 file lacks."""

import tempfile
import weakref
from pathlib import Path

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.frames import FrameSet, Labels, check_shape
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.safe_pickle import SpooledArray, load_arrays

# The classes.txt that ships with the dataset is out of order; this is the order of its labels.
CLASSES_2018 = (
    *("OOK", "4ASK", "8ASK", "BPSK", "QPSK", "8PSK", "16PSK", "32PSK", "16APSK", "32APSK", "64APSK", "128APSK"),
    *("16QAM", "32QAM", "64QAM", "128QAM", "256QAM", "AM-SSB-WC", "AM-SSB-SC", "AM-DSB-WC", "AM-DSB-SC"),
    *("FM", "GMSK", "OQPSK"),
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


class RadioML2016(FrameSet):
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
        check_shape(path, sum(sizes), length := lengths.pop())
        self._firsts = np.cumsum([0, *sizes])
        labels = [name.decode("latin1") if isinstance(name, bytes) else name for name, _ in groups]
        names, classes = np.unique(labels, return_inverse=True)
        snrs_db = np.repeat([snr_db for _, snr_db in groups], sizes)
        super().__init__(str(path), Labels(names.tolist(), classes.repeat(sizes)), snrs_db, length, options)

    def _pairs(self, start: int, stop: int) -> np.ndarray:
        groups = range(np.searchsorted(self._firsts, start, "right") - 1, np.searchsorted(self._firsts, stop))
        parts = [
            self._arrays[g].rows(max(start - self._firsts[g], 0), min(stop, self._firsts[g + 1]) - self._firsts[g])
            for g in groups
        ]
        return np.concatenate(parts).transpose(0, 2, 1)
