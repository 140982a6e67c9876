"""From the paths that a user gives to open recordings."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats import sigmf
from llmaug_edge.formats.array_files import npz_holds_frames, open_hdf5, open_npy, open_npz
from llmaug_edge.formats.copies import is_copy
from llmaug_edge.formats.file_meta import DETACHED, headers_path, open_file_meta
from llmaug_edge.formats.filenames import VAGUE_SUFFIXES, named_type
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.radioml import RadioML2016
from llmaug_edge.formats.raw import open_raw, portapack_note
from llmaug_edge.formats.recording import Dataset, Recording
from llmaug_edge.formats.sdriq import open_sdriq
from llmaug_edge.formats.wav import open_wav

log = logging.getLogger(__name__)

# A file, or samples that are already in memory.
type Input = Path | Recording | Dataset

_READERS: dict[str, Callable[[Path, ReadOptions], Recording | Dataset]] = {
    **dict.fromkeys((".wav", ".rf64"), open_wav),
    **dict.fromkeys((".hdf5", ".h5"), open_hdf5),
    ".npy": open_npy,
    ".npz": open_npz,
    ".sdriq": open_sdriq,
}
_PICKLES = (".pkl", ".pickle")
_SELF_DESCRIBING = (*sigmf.ARCHIVE_SUFFIXES, sigmf.META, sigmf.DATA, *_READERS)


def _is_pickle(path: Path) -> bool:
    """RadioML 2016.10b is distributed as .dat, a suffix that raw recordings use too."""
    name = path.name.lower()
    return name.endswith(_PICKLES) or (name.endswith(".dat") and name.startswith(("rml", "2016")))


def expand(inputs: Sequence[Input], options: ReadOptions) -> list[Input]:
    """Put the recordings of each folder, at any depth and in name order, and of each collection in its place.

    A shell's * names every file of a recording, which is still read once.
    """
    named = {each for each in inputs if isinstance(each, Path) and each.is_file()}
    side_files = _spoken_for(sorted(named), options) | _side_files(named) if len(named) > 1 else set()
    expanded: list[Input] = []
    for each in (each for each in inputs if each not in side_files):
        if isinstance(each, Path) and each.is_dir():
            expanded += recordings_in(each, options)
        elif isinstance(each, Path) and each.suffix.lower() == sigmf.COLLECTION and each in named:
            expanded += [member for member in sigmf.collection_members(each) if member not in named]
        else:
            expanded.append(each)
    return expanded


def _side_files(named: set[Path]) -> set[Path]:
    notes = {path for path in named if path.suffix.lower() == ".txt"}
    captures = {portapack_note(path) for path in named - notes} if notes else set()
    return (notes & captures) | {Path(f"{path}{DETACHED}") for path in named}


def recordings_in(folder: Path, options: ReadOptions) -> list[Path]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts) and path.is_file()
    )
    spoken_for = _spoken_for(files, options)
    found: list[Path] = []
    vague: list[Path] = []
    for path in (path for path in files if path not in spoken_for):
        if _says_its_form(path):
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


def _says_its_form(path: Path) -> bool:
    if path.suffix.lower() == ".npz":  # Results are kept in these too.
        return npz_holds_frames(path)
    if path.name.lower().endswith(_SELF_DESCRIBING) or _is_pickle(path) or named_type(path.name):
        return True
    with suppress(OSError):
        return path.suffix != DETACHED and headers_path(path) is not None
    return False


def _spoken_for(files: list[Path], options: ReadOptions) -> set[Path]:
    """The samples of each SigMF recording, and any file that was annotated in place, for which its copy stands."""
    described: set[Path] = set()
    copies: dict[Path, list[Path]] = defaultdict(list)
    for path in (path for path in files if path.suffix.lower() == sigmf.META):
        described.add(path.with_suffix(sigmf.DATA))
        with suppress(InputError, OSError):  # It is reported when its turn comes.
            metadata, data = sigmf.read_pair(path)
            described.add(data)
            if metadata.original_name:
                copies[path.parent / metadata.original_name].append(data)
    copied = [original for original, datas in copies.items() if _is_copied(original, datas, options)]
    return described | {*copied, *map(sigmf.meta_path, copied)}


def _is_copied(original: Path, datas: list[Path], options: ReadOptions) -> bool:
    """It may have been recorded anew since; and a copy in another folder may bear its own original's name."""
    if sigmf.meta_path(original).with_suffix(sigmf.DATA) in datas:
        return False
    with suppress(InputError, OSError):
        sources = open_file(original, replace(options, rate_hz=1e6, centre_hz=0.0))
        return all(isinstance(each, Recording) and any(is_copy(data, each) for data in datas) for each in sources)
    return False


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
    if reader := _READERS.get(path.suffix.lower()):
        return [reader(path, options)]
    path = path.with_suffix("") if path.suffix == DETACHED else path
    headers = headers_path(path)
    return [open_file_meta(path, headers, options) if headers else open_raw(path, options)]
