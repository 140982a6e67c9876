"""SigMF recordings, as a pair of files or in an archive. Archives are read in place, never unpacked."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from llmaug_edge.errors import InputError
from llmaug_edge.sources.binary import BinaryRecording, Opener
from llmaug_edge.sources.options import ReadOptions
from llmaug_edge.sources.recording import Recording
from llmaug_edge.sources.sigmf_meta import Metadata, load_json

META, DATA = ".sigmf-meta", ".sigmf-data"
ARCHIVE_SUFFIXES = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
MAX_ARCHIVE_MEMBERS = 100_000
_ARCHIVE_ERRORS = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError)


def _partner(path: Path, suffix: str) -> Path:
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def meta_path(path: Path) -> Path:
    """The metadata of a recording given by either of its files or by its bare name."""
    return _partner(path, META) if path.suffix.lower() in (META, DATA) else Path(f"{path}{META}")


def read_pair(path: Path) -> tuple[Metadata, Path]:
    """The metadata at `path`, and where its samples should be."""
    with path.open("rb") as file:
        metadata = Metadata(load_json(file, str(path)), str(path))
    name = PurePosixPath(metadata.dataset_name.replace("\\", "/")).name
    return metadata, path.with_name(name) if name else _partner(path, DATA)


def open_pair(path: Path, options: ReadOptions) -> list[Recording]:
    meta = meta_path(path)
    if not meta.is_file():
        raise InputError(f"{path} has no {meta.name} beside it; restore that, or give --sample-type and --rate")
    metadata, data = read_pair(meta)
    if not data.is_file():
        raise InputError(f"{meta} has no samples: {data.name} is missing; put it in the same folder")
    recordings = _recordings(str(path), metadata, lambda: data.open("rb"), data.stat().st_size, options)
    if metadata.is_conforming:
        recordings[0].as_sigmf = (data, metadata.document)
    return recordings


def open_archive(path: Path, options: ReadOptions) -> list[Recording]:
    sizes, open_member = _members(path)
    metas = sorted(n for n in sizes if n.lower().endswith(META) and not PurePosixPath(n).name.startswith("."))
    if not metas:
        raise InputError(f"{path} holds no SigMF recording; an archive needs a {META} and a {DATA} file")
    recordings = []
    for name in map(PurePosixPath, metas):
        source = str(path) if len(metas) == 1 else f"{path}#{name.with_suffix('')}"
        with open_member(str(name)) as file:
            metadata = Metadata(load_json(file, source), source)
        data = str(name.parent / metadata.dataset_name if metadata.dataset_name else name.with_suffix(DATA))
        if data not in sizes:
            raise InputError(f"{source} has no samples: {data} is not in the archive; make the archive again")
        recordings += _recordings(source, metadata, partial(open_member, data), sizes[data], options)
    return recordings


@contextmanager
def _archive_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except _ARCHIVE_ERRORS as error:
        raise InputError(f"{path} is not a whole SigMF archive; copy or download it again") from error


def _few(path: Path, tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    for count, entry in enumerate(tar):
        if count >= MAX_ARCHIVE_MEMBERS:
            raise InputError(f"{path} has over {MAX_ARCHIVE_MEMBERS} members; split it")
        yield entry


def _members(path: Path) -> tuple[dict[str, int], Callable[[str], AbstractContextManager[IO[bytes]]]]:
    """The size of each member by name, and a way to open one."""
    is_zip = path.suffix.lower() == ".zip"
    with _archive_errors(path):
        if is_zip:
            with zipfile.ZipFile(path) as zipped:
                zip_entries = {str(PurePosixPath(entry.filename)): entry for entry in zipped.infolist()}
            sizes = {name: entry.file_size for name, entry in zip_entries.items()}
        else:
            with tarfile.open(path) as tar:
                tar_entries = {str(PurePosixPath(entry.name)): entry for entry in _few(path, tar) if entry.isfile()}
            sizes = {name: entry.size for name, entry in tar_entries.items()}

    @contextmanager
    def open_member(name: str) -> Iterator[IO[bytes]]:
        with _archive_errors(path):
            if is_zip:
                with zipfile.ZipFile(path) as zipped, zipped.open(zip_entries[name]) as file:
                    yield file
            else:
                with tarfile.open(path) as tar:
                    yield tar.fileobject(tar, tar_entries[name])

    return sizes, open_member


def _recordings(source: str, metadata: Metadata, opener: Opener, size: int, options: ReadOptions) -> list[Recording]:
    """One for each channel."""
    kind, count = metadata.sample_type(options, size), metadata.channel_count
    segments = metadata.segments(options, kind, size)
    annotations = metadata.annotations(segments, options)
    names = [source] if count == 1 else [f"{source}#channel{channel}" for channel in range(count)]
    recordings: list[Recording] = [
        BinaryRecording(n, opener, kind, segments, annotations, (c, count)) for c, n in enumerate(names)
    ]
    for recording in recordings:
        recording.original_annotations = metadata.raw_annotations
    return recordings
