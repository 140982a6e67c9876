"""Read labelled examples from files, for teaching and for evaluating alike."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import UNKNOWN, class_name, file_stem, is_unknown
from llmaug_edge.core.progress import progress
from llmaug_edge.core.samples import Cutout
from llmaug_edge.detect.finders import Method
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Annotation, Dataset, Recording
from llmaug_edge.site.annotated_cutouts import annotated_cutouts
from llmaug_edge.site.captures import Captures
from llmaug_edge.site.choice import WANTED_EXAMPLES, Candidates, choose
from llmaug_edge.site.figures import figures_of
from llmaug_edge.site.rendered import plain_recipe, rendered_examples
from llmaug_edge.sources.files import Input, expand, recordings_in
from llmaug_edge.sources.inputs import MissingLabelsError
from llmaug_edge.store.examples import Example
from llmaug_edge.store.ignored_ranges import IgnoredRange
from llmaug_edge.stream.search import signals_in

log = logging.getLogger(__name__)

_JUDGED_TOGETHER = 16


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


class _Capture(NamedTuple):
    name: str
    candidates: Candidates


class LabelledFiles:
    """`silent` lists the class of each capture that held no signal, and `failed` the files that could not be read."""

    def __init__(
        self,
        paths: Sequence[Input],
        rule: NameRule,
        options: ReadOptions,
        method: Method,
        ignored: Sequence[IgnoredRange] = (),
        is_taught: Callable[[Signal], bool] = lambda signal: False,
        jobs: int = 1,
    ) -> None:
        if rule.name is not None and rule.by_folder:
            raise InputError("--as and --by-folder both name the class; give only one")
        self._names: dict[Input, str | None] = {}
        if rule.by_folder:
            for folder in paths:
                self._names |= _folder_names(folder, rule, options)
        else:
            self._names = dict.fromkeys(expand(paths, options), None if rule.name is None else rule.checked(rule.name))
        self._inputs = Captures(list(self._names), options, method, list(ignored), self._is_capture)
        self._method, self._jobs = method, jobs
        self.failed, self.failed_sources = self._inputs.failed, self._inputs.failed_sources
        self.silent: list[str] = []
        self._rule, self._ignored, self._is_taught = rule, list(ignored), is_taught
        self._file_counts = Counter(self._names.values())

    def __iter__(self) -> Iterator[Example]:
        with self._inputs.shared_by(self._jobs), progress("reading", None, " examples") as advance:
            for example in self._chosen(self._inputs.each(self._examples)):
                advance(1)
                yield example

    def _chosen(self, found: Iterable[Example | _Capture]) -> Iterator[Example]:
        """The captures of one class are judged together, a few at a time."""
        waiting: list[_Capture] = []
        for each in found:
            if isinstance(each, Example):
                yield each
                continue
            if waiting and (waiting[0].name != each.name or len(waiting) == _JUDGED_TOGETHER):
                yield from self._best_of(waiting)
                waiting = []
            waiting.append(each)
        if waiting:
            yield from self._best_of(waiting)

    def _best_of(self, captures: Sequence[_Capture]) -> Iterator[Example]:
        name = captures[0].name
        # A score counts each capture once.
        most_each = (
            1 if self._rule.allows_unknown else math.ceil(WANTED_EXAMPLES / max(self._file_counts[name], len(captures)))
        )
        for signals in choose([each.candidates for each in captures], most_each, self._is_taught):
            yield from (_example(name, signal) for signal in signals)

    def _examples(self, path: Input, source: Recording | Dataset) -> Iterator[Example | _Capture]:
        name = self._names[path]
        if isinstance(source, Recording) and self._rule.by_folder:
            # `--save` spells a folder otherwise if its label cannot be a folder's name.
            name = next((n.name for n in source.annotations if n.ready_cut and file_stem(n.name) == name), name)
        if isinstance(source, Dataset):
            if not name and not source.is_labelled:
                raise MissingLabelsError(
                    f"{source.source} has no labels; add an array named y, or give --labels or --as NAME"
                )
            for frames in source.read():
                names = {label: name or self._rule.checked(label) for label in set(frames.names)}
                for index, label, iq in zip(frames.indices.tolist(), frames.names, frames.iq, strict=True):
                    yield Example(names[label], Cutout(iq), source.source, index * len(iq))
        elif name and self._is_capture(path, source):
            yield from self._captured(source, name)
        elif notes := [note for note in source.annotations if name or self._is_label(note)]:
            yield from self._annotated(source, notes, name)
        else:
            raise MissingLabelsError(f"{source.source} has no labels of its own; name it with --as NAME or --by-folder")

    def _is_capture(self, path: Input, source: Recording | Dataset) -> bool:
        is_whole = isinstance(source, Recording) and not any(note.ready_cut for note in source.annotations)
        return is_whole and bool(self._names[path])

    def _is_label(self, note: Annotation) -> bool:
        return not note.is_guess and (self._rule.allows_unknown or not is_unknown(note.name))

    def _captured(self, recording: Recording, name: str) -> Iterator[Example | _Capture]:
        is_silent = True
        if self._method.takes_everything:
            for signal in signals_in(recording.source, recording.read(), self._method):
                is_silent = False
                yield Example(name, signal.cutout, recording.source, signal.sample_start)
        elif (candidates := self._inputs.candidates(recording)).signals:
            is_silent = False
            yield _Capture(name, candidates)
        if is_silent:
            wanted = "whole window" if self._method.takes_everything else "signal"
            log.warning(
                "%s holds no %s%s", recording.source, wanted, " outside the ignored ranges" * bool(self._ignored)
            )
            self.silent.append(name)

    def _annotated(self, recording: Recording, notes: list[Annotation], name: str | None) -> Iterator[Example]:
        wanted = self._inputs.options.classes
        for note in (note for note in notes if not wanted or note.name in wanted):
            own_name = name or self._rule.checked(note.name)
            centre_hz = recording.segment_at(note.sample_start).tuning.centre_hz
            if note.recipe:  # It is rendered afresh, and never scored.
                if not self._rule.allows_unknown:
                    yield from rendered_examples(own_name, plain_recipe(note.recipe))
                continue
            about = (
                {"freq_hz": (centre_hz or 0) + sum(note.edges_hz) / 2} if note.edges_hz and not note.ready_cut else {}
            )
            for start, cutout in annotated_cutouts(recording, note, self._method):
                yield Example(own_name, cutout, recording.source, start, note.is_unit, about, note.is_confirmed)


def _example(name: str, signal: Signal) -> Example:
    about = figures_of(signal.as_dict() | {"duration_s": signal.duration_s})
    return Example(name, signal.cutout, signal.source, signal.sample_start, about=about)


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
