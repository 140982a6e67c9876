"""Read labelled examples from files, for teaching and for evaluating alike."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import UNKNOWN, class_name, file_stem, is_unknown
from llmaug_edge.core.progress import progress
from llmaug_edge.core.samples import Cutout
from llmaug_edge.detect.finders import Method
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Annotation, Dataset, Recording
from llmaug_edge.site.annotated_cutouts import annotated_cutouts
from llmaug_edge.sources.files import Input, expand, recordings_in
from llmaug_edge.sources.inputs import Inputs
from llmaug_edge.store.examples import Example
from llmaug_edge.stream.search import signals_in

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NameRule:
    """One name for everything, or each sub-folder's name; with neither, the files' own labels.

    "unknown" is no class, but with `allows_unknown` it may be the right answer.
    """

    name: str | None = None
    by_folder: bool = False
    allows_unknown: bool = False

    def checked(self, text: str) -> str:
        return UNKNOWN if self.allows_unknown and is_unknown(text) else class_name(text)


class LabelledFiles:
    """`silent` lists the class of each capture that held no signal, and `failed` the files that could not be read."""

    def __init__(self, paths: Sequence[Input], rule: NameRule, options: ReadOptions, method: Method) -> None:
        if rule.name is not None and rule.by_folder:
            raise InputError("--as and --by-folder both name the class; give only one")
        self._names: dict[Input, str | None] = {}
        if rule.by_folder:
            for folder in paths:
                self._names |= _folder_names(folder, rule, options)
        else:
            self._names = dict.fromkeys(expand(paths, options), None if rule.name is None else rule.checked(rule.name))
        self._inputs, self._method = Inputs(list(self._names), options), method
        self.failed, self.failed_sources = self._inputs.failed, self._inputs.failed_sources
        self.silent: list[str] = []
        self._rule = rule

    def __iter__(self) -> Iterator[Example]:
        with progress("reading", None, " examples") as advance:
            for example in self._inputs.each(self._examples):
                advance(1)
                yield example

    def _examples(self, path: Input, source: Recording | Dataset) -> Iterator[Example]:
        name = self._names[path]
        if isinstance(source, Recording) and self._rule.by_folder:
            # `--save` spells a folder otherwise if its label cannot be a folder's name.
            name = next((n.name for n in source.annotations if n.ready_cut and file_stem(n.name) == name), name)
        if isinstance(source, Dataset):
            if not name and not source.is_labelled:
                raise InputError(f"{source.source} has no labels; add an array named y, or give --labels or --as NAME")
            for frames in source.read():
                names = {label: name or self._rule.checked(label) for label in set(frames.names)}
                for index, label, iq in zip(frames.indices.tolist(), frames.names, frames.iq, strict=True):
                    yield Example(names[label], Cutout(iq), source.source, index * len(iq))
        elif name and not any(note.ready_cut for note in source.annotations):
            yield from self._captured(source, name)
        elif notes := [note for note in source.annotations if name or self._is_label(note)]:
            yield from self._annotated(source, notes, name)
        else:
            raise InputError(f"{source.source} has no labels of its own; name it with --as NAME or --by-folder")

    def _is_label(self, note: Annotation) -> bool:
        return not note.is_guess and (self._rule.allows_unknown or not is_unknown(note.name))

    def _captured(self, recording: Recording, name: str) -> Iterator[Example]:
        signals, signal = signals_in(recording.source, recording.read(), self._method), None
        takes_all = self._method.takes_everything
        for signal in signals if takes_all else filter(None, [max(signals, key=lambda s: s.energy, default=None)]):
            yield Example(name, signal.cutout, recording.source, signal.sample_start)
        if signal is None:
            log.warning("%s holds no %s", recording.source, "whole window" if takes_all else "signal")
            self.silent.append(name)

    def _annotated(self, recording: Recording, notes: list[Annotation], name: str | None) -> Iterator[Example]:
        wanted = self._inputs.options.classes
        for note in notes:
            if not wanted or note.name in wanted:
                for start, cutout in annotated_cutouts(recording, note, self._method):
                    yield Example(name or self._rule.checked(note.name), cutout, recording.source, start)


def _folder_names(folder: Input, rule: NameRule, options: ReadOptions) -> dict[Input, str | None]:
    """A folder with no sub-folders of recordings is itself one class."""
    if not isinstance(folder, Path):
        raise InputError("an array has no folders; give a label for each of its frames")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; --by-folder needs one with a sub-folder for each class")
    files = recordings_in(folder, options)
    nested = [path for path in files if path.parent != folder]
    if not nested:
        return dict.fromkeys(files, rule.checked(folder.resolve().name))
    if loose := [path for path in files if path.parent == folder]:
        log.warning("left out %d recordings in no class folder, such as %s", len(loose), loose[0])
    return {path: rule.checked(path.relative_to(folder).parts[0]) for path in nested}
