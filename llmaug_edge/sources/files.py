"""From the paths that a user gives to open recordings."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats import sigmf
from llmaug_edge.formats.filenames import VAGUE_SUFFIXES, name_hints
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.radioml import RadioML2016, RadioML2018
from llmaug_edge.formats.raw import open_npy, open_raw
from llmaug_edge.formats.recording import Dataset, Recording

log = logging.getLogger(__name__)

_PICKLES, _HDF5, _WAVS = (".pkl", ".pickle"), (".hdf5", ".h5"), (".wav", ".rf64")
_SELF_DESCRIBING = (*sigmf.ARCHIVE_SUFFIXES, sigmf.META, sigmf.DATA, *_PICKLES, *_HDF5, *_WAVS, ".npy")


def _is_pickle(path: Path) -> bool:
    """RadioML 2016.10b is distributed as .dat, a suffix that raw recordings use too."""
    name = path.name.lower()
    return name.endswith(_PICKLES) or (name.endswith(".dat") and name.startswith(("rml", "2016")))


def expand(paths: Iterable[Path], options: ReadOptions) -> list[Path]:
    """Put each folder's recordings, at any depth and in name order, in its place."""
    return [file for path in paths for file in (recordings_in(path, options) if path.is_dir() else [path])]


def recordings_in(folder: Path, options: ReadOptions) -> list[Path]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts) and path.is_file()
    )
    described = set()
    for path in (path for path in files if path.suffix.lower() == sigmf.META):
        with suppress(InputError, OSError):  # It is reported when its turn comes.
            described.add(sigmf.read_pair(path)[1])
        described.add(path.with_suffix(sigmf.DATA))
    found: list[Path] = []
    vague: list[Path] = []
    for path in (path for path in files if path not in described):
        if path.name.lower().endswith(_SELF_DESCRIBING) or _is_pickle(path) or name_hints(path.name).sample_type:
            found.append(path)
        elif path.suffix[1:].lower() in VAGUE_SUFFIXES:
            (found if options.sample_type else vague).append(path)
    if vague and not found:
        raise InputError(f"{vague[0]} does not say its sample type; give it with --sample-type cu8, cs16 or cf32")
    if vague:
        log.warning("left out %d files such as %s; give --sample-type if they hold IQ", len(vague), vague[0])
    if not found:
        raise InputError(f"{folder} holds no recordings; use SigMF, WAV, .npy, RadioML or raw IQ such as .cu8")
    return found


def open_file(path: Path, options: ReadOptions) -> Sequence[Recording | Dataset]:
    """An archive or a recording of several channels gives more than one."""
    name = path.name.lower()
    if str(path) == "-":
        return [open_raw(path, options)]
    has_meta = sigmf.meta_path(path).is_file()
    if not path.exists() and not has_meta:
        raise InputError(f"{path} does not exist; check the path")
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{path} is empty; check that the recording was saved")
    if name.endswith(sigmf.ARCHIVE_SUFFIXES) and path.exists():
        return sigmf.open_archive(path, options)
    if has_meta or (name.endswith(sigmf.DATA) and not options.sample_type):
        return sigmf.open_pair(path, options)
    if _is_pickle(path) and not options.sample_type:
        return [RadioML2016(path, options)]
    if name.endswith(_HDF5):
        return [RadioML2018(path, options)]
    if name.endswith(_WAVS):
        from llmaug_edge.formats.wav import WavRecording  # Loading its C library takes a while.

        return [WavRecording(path, options)]
    return [open_npy(path, options) if name.endswith(".npy") else open_raw(path, options)]
