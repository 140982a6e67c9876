"""Write what `replay` found as SigMF annotations, keeping every annotation that a person made or touched."""

import copy
import json
import logging
from itertools import count
from pathlib import Path, PurePath

from llmaug_edge.core.errors import InputError, OutputError, writing_to
from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import file_stem
from llmaug_edge.core.units import MIN_RATE_HZ
from llmaug_edge.formats.copies import begins_copy, copy_bytes, write_copy
from llmaug_edge.formats.recording import ENDLESS, Dataset, Recording
from llmaug_edge.formats.sigmf import DATA, META, meta_path, read_pair
from llmaug_edge.formats.sigmf_meta import GUESS, ORIGINAL, RATE, Fields, Metadata
from llmaug_edge.formats.sigmf_writer import (
    RECORDER,
    annotations_that_fit,
    capture_fields,
    guess_fields,
    is_untouched_guess,
    new_document,
    save_document,
)

log = logging.getLogger(__name__)


class Annotations:
    """The annotations of one recording, on their way to the metadata at `path`.

    If that is not the recording's own, `original` is the file that the recording came from.
    """

    def __init__(self, recording: Recording, path: Path, original: Path | None) -> None:
        self._recording, self._path, self._original = recording, path, original
        self._found: list[Fields] = []

    def add(self, signal: Signal) -> None:
        span = {"core:sample_start": signal.sample_start, "core:sample_count": signal.sample_count}
        self._found.append(span | guess_fields(signal))

    def save(self) -> None:
        # Read it now rather than at the start: someone may have been annotating meanwhile.
        earlier = read_pair(self._path)[0] if self._path.exists() else None
        document = earlier.document if earlier else self._new_document()
        document["annotations"] = theirs = self._theirs(earlier)
        self._state_how_it_was_read(document)
        kept = {_guess_key(each) for each in theirs if each.get(GUESS) == each.get("core:label")}
        found = [each for each in self._found if _guess_key(each) not in kept]
        fitting = annotations_that_fit(document, found)
        if len(fitting) < len(found):
            log.warning("only %d of %d signals fit in %s; split the recording", len(fitting), len(found), self._path)
        document["annotations"] = sorted(theirs + fitting, key=lambda each: float(each.get("core:sample_start") or 0))
        self._write(document)

    def _write(self, document: Fields) -> None:
        """The samples go beside the metadata, where viewers look for them."""
        data = self._path.with_suffix(DATA)
        is_new = self._original and not data.exists()
        if self._original and (is_new or data.stat().st_size != copy_bytes(self._recording)):
            write_copy(data, self._recording)
        try:
            save_document(self._path, document)
        except OutputError, KeyboardInterrupt:
            if is_new:
                data.unlink()
            raise

    def _theirs(self, earlier: Metadata | None) -> list[Fields]:
        kept = earlier.annotations_at(self._recording.segments) if earlier else []
        known = {json.dumps(each, sort_keys=True) for each in kept}
        originals = self._recording.original_annotations if self._original else ()
        kept += [each for each in originals if json.dumps(each, sort_keys=True) not in known]
        return [each for each in kept if not is_untouched_guess(each)]

    def _new_document(self) -> Fields:
        segments, document = self._recording.segments, new_document(None)
        if self._recording.as_sigmf:
            own = copy.deepcopy(self._recording.as_sigmf[1])
            if own["global"].pop("core:dataset", None):
                own["global"]["core:dataset"] = self._path.with_suffix(DATA).name
            document = document | own | {"global": document["global"] | own["global"]}
        elif segments[0].sample_start:
            document["global"]["core:offset"] = segments[0].sample_start
        if not document["captures"]:
            document["captures"], lost = [], 0
            for segment in segments:
                start, lost = segment.sample_start, lost + segment.samples_lost_before
                document["captures"].append(capture_fields(start, start + lost, None, segment.time_s))
        return document

    def _state_how_it_was_read(self, document: Fields) -> None:
        """A corrected --rate, --freq or --sample-type replaces what an earlier run wrote."""
        header, first = document["global"], self._recording.segments[0]
        if self._original:
            header[ORIGINAL] = self._original.name
        if self._recording.as_sigmf:
            header["core:datatype"] = self._recording.as_sigmf[1]["global"]["core:datatype"]
        if first.tuning.rate_hz >= MIN_RATE_HZ:
            header["core:sample_rate"] = first.tuning.rate_hz
        metadata = Metadata(document, str(self._path))
        document["captures"] = document.get("captures") or [{"core:sample_start": first.sample_start}]
        for capture in document["captures"]:
            tuning = self._recording.segment_at(metadata.start(capture)).tuning
            if tuning.centre_hz is not None:
                capture["core:frequency"] = tuning.centre_hz
            if RATE in capture or MIN_RATE_HZ <= tuning.rate_hz != first.tuning.rate_hz:
                capture[RATE] = tuning.rate_hz


def _guess_key(annotation: Fields) -> str:
    return str([annotation.get(key) for key in ("core:sample_start", "core:sample_count", GUESS)])


class Annotator:
    """Writes into `folder`, or with None into each input's own metadata, or beside an input that has none."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._taken: set[Path] = set()

    def begin(self, source: Recording | Dataset) -> Annotations | None:
        if isinstance(source, Dataset) or source.sample_count >= ENDLESS:
            log.warning("%s is not a recording on disk, so it is not annotated", source.source)
            return None
        own, name = meta_path(Path(source.source)), PurePath(source.source).name
        is_pair = own.is_file() and source.as_sigmf is not None
        if is_pair and self._folder is None:
            return Annotations(source, own, None)
        original = _file_of(source.source)
        stem = own.stem if is_pair else PurePath(name).stem if str(original) == source.source else file_stem(name)
        if self._folder is None:
            return Annotations(
                source, self._place(original.parent, stem + "-annotated" * (not source.as_sigmf), source), original
            )
        with writing_to(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        if is_pair and own.parent.samefile(self._folder):
            raise InputError(f"{own} is an input; give --annotate another folder, or ask for --annotate-in-place")
        return Annotations(source, self._place(self._folder, stem, source), original)

    def _place(self, folder: Path, stem: str, recording: Recording) -> Path:
        """The first of STEM, STEM-2 and so on that holds no other recording."""
        paths = (folder / f"{stem}{f'-{number}' * (number > 1)}{META}" for number in count(1))
        path = next(each for each in paths if each not in self._taken and _is_free_for(each, recording))
        self._taken.add(path)
        return path


def _file_of(source: str) -> Path:
    """A source may go on, after a #, to name a part of its file."""
    wholes = [source, *(source[:at] for at in reversed(range(len(source))) if source[at] == "#")]
    return next((Path(each) for each in wholes if Path(each).exists() or meta_path(Path(each)).exists()), Path(source))


def _is_free_for(meta: Path, recording: Recording) -> bool:
    data = meta.with_suffix(DATA)
    if data.exists() and not begins_copy(data, recording):
        return False
    if not meta.exists():
        return True
    try:
        metadata, described = read_pair(meta)
    except InputError:
        return False
    if described != data or not metadata.is_conforming:
        return False
    header = metadata.document["global"]
    if not data.exists():
        return header.get(ORIGINAL) == _file_of(recording.source).name
    # A short copy is made again, if it was made here.
    return data.stat().st_size == copy_bytes(recording) or ORIGINAL in header or header.get("core:recorder") == RECORDER
