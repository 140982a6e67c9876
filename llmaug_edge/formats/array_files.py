"""NumPy's .npy and .npz, and HDF5. No code in them is run, and their samples stay on disk until they are read."""

import shutil
import tempfile
import weakref
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from types import SimpleNamespace

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.arrays import Array, ArrayFrames, holds_frames
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.radioml import CLASSES_2018
from llmaug_edge.formats.raw import open_vector
from llmaug_edge.formats.recording import Dataset, Recording


def open_npy(path: Path, options: ReadOptions) -> Recording | Dataset:
    array = _mapped(path, path)
    if array.dtype.names:
        return _frames(path, {name: array[name] for name in array.dtype.names}, options)
    if holds_frames(array) and array.size > max(array.shape):
        return _frames(path, {"x": array}, options)
    return open_vector(path, array, options)


def open_npz(path: Path, options: ReadOptions) -> Dataset:
    arrays = {}
    # A mapped file lasts, with no name, for as long as its array does.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                for number, name in enumerate(each for each in archive.namelist() if each.endswith(".npy")):
                    with archive.open(name) as packed, (copy := Path(scratch, str(number))).open("wb") as file:
                        shutil.copyfileobj(packed, file)
                    arrays[name.removesuffix(".npy")] = _mapped(copy, f"{name} in {path}")
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"{path} is not a whole .npz file; save it again") from error
    return _frames(path, arrays, options)


def npz_holds_frames(path: Path) -> bool:
    """From the arrays' headers alone. A damaged file counts, so that it is reported."""
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                with archive.open(name) as file:
                    np.lib.format.read_magic(file)
                    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
                if holds_frames(SimpleNamespace(shape=shape, dtype=dtype)):
                    return True
    except zipfile.BadZipFile, zlib.error, EOFError, ValueError, TokenError, OSError:
        return True
    return False


def open_hdf5(path: Path, options: ReadOptions) -> Dataset:
    import h5py

    try:
        file = h5py.File(path, "r")
    except OSError as error:
        raise InputError(f"{path} is not a whole HDF5 file; copy or download it again") from error
    arrays: dict[str, Array] = {}

    def note(name: str, item: object) -> None:
        # External storage would let the file read other files, as would links, which are not visited.
        if isinstance(item, h5py.Dataset) and item.shape is not None and not (item.external or item.is_virtual):
            arrays[name] = item

    file.visititems(note)
    if len({name.rpartition("/")[0] for name in arrays}) == 1:
        arrays = {name.rpartition("/")[2]: array for name, array in arrays.items()}
    if arrays.keys() == set("XYZ") and arrays["Y"].shape[1:] == (len(CLASSES_2018),):
        arrays["class_names"] = np.array(CLASSES_2018)
    frames = _frames(path, arrays, options)
    weakref.finalize(frames, file.close)
    return frames


def _frames(path: Path, arrays: dict[str, Array], options: ReadOptions) -> ArrayFrames:
    if options.labels:
        arrays = arrays | {"y": _mapped(Path(options.labels), options.labels)}
    return ArrayFrames(str(path), arrays, options)


def _mapped(path: Path, source: object) -> np.memmap:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, TokenError, OverflowError) as error:
        if "Python objects" in str(error):
            raise InputError(f"{source} holds pickled objects, which are not read; save labels.astype(str)") from error
        raise InputError(f"{source} is not a whole NumPy array of numbers ({error}); save it again") from error
