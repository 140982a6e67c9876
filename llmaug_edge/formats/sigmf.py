"""SigMF recordings, as a pair of files or in an archive. Archives are read in place, never unpacked."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from llmaug_edge.core.errors import InputError
from llmaug_edge.formats.binary import BinaryRecording, Opener, file_opener
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Recording
from llmaug_edge.formats.sample_types import sample_type
from llmaug_edge.formats.sigmf_meta import Metadata, load_json

META, DATA = ".sigmf-meta", ".sigmf-data"
COLLECTION = ".sigmf-collection"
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
    recordings = _recordings(str(path), metadata, file_opener(data), data.stat().st_size, options)
    if metadata.is_conforming:
        header = metadata.document["global"]
        if options.sample_type:
            header["core:datatype"] = sample_type(options.sample_type, str(path)).sigmf_name
        recordings[0].as_sigmf = (data, metadata.document)
    return recordings


def collection_members(path: Path) -> list[Path]:
    """The metadata of each recording that a collection names."""
    with path.open("rb") as file:
        collection = load_json(file, str(path)).get("collection")
    streams = collection.get("core:streams") if isinstance(collection, dict) else None
    names = []
    for stream in streams if isinstance(streams, list) else ():
        match stream:
            case {"name": str(name)} | [str(name), *_] if name and "\0" not in name:  # Version 1.0 had the lists.
                names.append(name)
            case _:
                raise InputError(f"{path} lists a recording without a name; correct its core:streams")
    if not names:
        raise InputError(f"{path} lists no recordings; a collection names them in core:streams")
    return [meta_path(path.parent / name) for name in names]


def open_archive(path: Path, options: ReadOptions) -> list[Recording]:
    members = _members(path)
    metas = sorted(n for n in members if n.lower().endswith(META) and not PurePosixPath(n).name.startswith("."))
    if not metas:
        raise InputError(f"{path} holds no SigMF recording; an archive needs a {META} and a {DATA} file")
    recordings = []
    for name in map(PurePosixPath, metas):
        source = str(path) if len(metas) == 1 else f"{path}#{name.with_suffix('')}"
        with members[str(name)][1]() as file:
            metadata = Metadata(load_json(file, source), source)
        data = str(name.parent / metadata.dataset_name if metadata.dataset_name else name.with_suffix(DATA))
        if data not in members:
            raise InputError(f"{source} has no samples: {data} is not in the archive; make the archive again")
        size, opener = members[data]
        recordings += _recordings(source, metadata, opener, size, options, can_seek=path.suffix.lower() == ".sigmf")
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


def _members(path: Path) -> dict[str, tuple[int, Opener]]:
    """The size of each member by name, and a way to open it."""
    entries: list[tuple[str, int, zipfile.ZipInfo | tarfile.TarInfo]]
    with _archive_errors(path):
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                entries = [(entry.filename, entry.file_size, entry) for entry in zipped.infolist()]
        else:
            with tarfile.open(path) as tar:
                entries = [(entry.name, entry.size, entry) for entry in _few(path, tar) if entry.isfile()]
    whole = path.absolute()
    return {str(PurePosixPath(name)): (size, partial(_open_member, whole, entry)) for name, size, entry in entries}


@contextmanager
def _open_member(path: Path, entry: zipfile.ZipInfo | tarfile.TarInfo) -> Iterator[IO[bytes]]:
    with _archive_errors(path):
        if isinstance(entry, zipfile.ZipInfo):
            with zipfile.ZipFile(path) as zipped, zipped.open(entry) as file:
                yield file
        else:
            with tarfile.open(path) as tar:
                yield tar.fileobject(tar, entry)


def _recordings(
    source: str, metadata: Metadata, opener: Opener, size: int, options: ReadOptions, can_seek: bool = True
) -> list[Recording]:
    """One for each channel."""
    kind, count = metadata.sample_type(options, size), metadata.channel_count
    segments = metadata.segments(options, kind, size)
    annotations = metadata.annotations(segments, options)
    names = [source] if count == 1 else [f"{source}#channel{channel}" for channel in range(count)]
    recordings = [BinaryRecording(n, opener, kind, segments, annotations, (c, count)) for c, n in enumerate(names)]
    originals = metadata.annotations_at(segments)
    for recording in recordings:
        recording.original_annotations, recording.can_seek = originals, can_seek
    if not any(note.ready_cut for note in annotations):  # Those were written here.
        recordings[0].check_type(options, metadata.stated_type())
    return [*recordings]
