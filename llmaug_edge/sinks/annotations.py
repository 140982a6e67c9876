"""Write what `replay` found as SigMF annotations, keeping every annotation that a person made or corrected."""

import copy
import filecmp
import logging
import shutil
from pathlib import Path, PurePath

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import file_stem
from llmaug_edge.core.samples import Block
from llmaug_edge.formats.recording import ENDLESS, Dataset, Recording
from llmaug_edge.formats.sigmf import DATA, META, meta_path, read_pair
from llmaug_edge.formats.sigmf_meta import Fields, is_guess
from llmaug_edge.formats.sigmf_writer import StreamRecording, guess_fields, new_document, save_document

log = logging.getLogger(__name__)


class Annotations:
    """The annotations of one recording, on their way to the metadata at `path`."""

    def __init__(self, recording: Recording, path: Path) -> None:
        self._recording, self._path = recording, path
        self._found: list[Fields] = []

    def add(self, signal: Signal) -> None:
        span = {"core:sample_start": signal.sample_start, "core:sample_count": signal.sample_count}
        self._found.append(span | guess_fields(signal))

    def save(self) -> None:
        # Read it now rather than at the start: someone may have been annotating meanwhile.
        document = read_pair(self._path)[0].document if self._path.exists() else self._begin_document()
        theirs = [each for each in document.get("annotations") or [] if not is_guess(each)]
        theirs += [each for each in self._recording.original_annotations if not is_guess(each) and each not in theirs]
        document["annotations"] = sorted(
            theirs + self._found, key=lambda each: float(each.get("core:sample_start") or 0)
        )
        save_document(self._path, document)

    def _begin_document(self) -> Fields:
        """Put the samples beside the metadata, where viewers look for them."""
        data, first = self._path.with_suffix(DATA), self._recording.segments[0]
        if self._recording.as_sigmf is None:
            return self._converted()
        original, document = copy.deepcopy(self._recording.as_sigmf)
        if not data.exists():
            try:
                data.hardlink_to(original.resolve())
            except OSError:  # Another disk, or one without links.
                shutil.copyfile(original, data)
        defaults = new_document(first.tuning.rate_hz)["global"]
        document["global"] = defaults | document["global"] | {"core:sample_rate": first.tuning.rate_hz}
        if document["global"].pop("core:dataset", None):
            document["global"]["core:dataset"] = data.name
        document["captures"] = document.get("captures") or [{"core:sample_start": first.sample_start}]
        for capture, segment in zip(document["captures"], self._recording.segments, strict=True):
            if segment.tuning.centre_hz is not None:
                capture["core:frequency"] = segment.tuning.centre_hz
        return document

    def _converted(self) -> Fields:
        """A copy as cf32, for forms that no viewer opens as they stand."""
        copied, offset = StreamRecording(self._path.with_suffix("")), self._recording.segments[0].sample_start
        for item in self._recording.read():
            if isinstance(item, Block):
                copied.write(item)
        copied.close()
        document = read_pair(self._path)[0].document
        if offset:
            document["global"]["core:offset"] = offset
            for capture in document["captures"]:
                capture["core:sample_start"] += offset
        return document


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
        stem = own.stem if is_pair else file_stem(name) if "#" in source.source else PurePath(name).stem
        if self._folder is None:
            beside = Path(source.source.partition("#")[0] if not Path(source.source).exists() else source.source).parent
            path = own if is_pair else beside / f"{stem}{'' if source.as_sigmf else '-annotated'}{META}"
        else:
            path = self._folder / f"{stem}{META}"
            self._folder.mkdir(parents=True, exist_ok=True)
            if path.exists() and own.exists() and path.samefile(own):
                raise InputError(f"{own} is an input; give --annotate another folder, or ask for --annotate-in-place")
            copy_number = 1
            while path in self._taken:
                path, copy_number = self._folder / f"{stem}-{copy_number + 1}{META}", copy_number + 1
        data = path.with_suffix(DATA)
        if path != own and source.as_sigmf and data.exists() and not filecmp.cmp(data, source.as_sigmf[0]):
            raise InputError(f"{data} holds another recording; annotate into another folder")
        self._taken.add(path)
        return Annotations(source, path)
