"""The Python interface; the command line is a thin layer over it.

Methods import what they need when called: `status` should not wait for ONNX Runtime to load.
"""

# Without this, `inspect.signature` would fail on the types that are imported late.
from __future__ import annotations

import os
import threading
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Signal
from llmaug_edge.core.samples import Block, Tuning
from llmaug_edge.core.units import parse_rate_hz
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.site import ranges, status, upkeep
from llmaug_edge.site.upkeep import Report
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import default_site, load_settings

if TYPE_CHECKING:
    from llmaug_edge.recipes.recipe import Recipe
    from llmaug_edge.site.description import Descriptions
    from llmaug_edge.site.labelled_files import LabelledFiles
    from llmaug_edge.site.survey import Survey
    from llmaug_edge.sources.files import Input
    from llmaug_edge.sources.inputs import Inputs
    from llmaug_edge.stream.model import Model
    from llmaug_edge.stream.outlet import SinkMaker

type PathLike = str | os.PathLike[str]
type Paths = PathLike | Iterable[PathLike]
# Paths, or anything that NumPy takes as an array: (N, L) complex or (N, 2, L) real frames, or one complex vector.
type Samples = Paths | np.ndarray | Sequence[Any]
# One name for everything, or a label for each frame of an array.
type Names = str | np.ndarray | Sequence[Any] | None
AS_FOUND = ReadOptions()


def _paths(paths: Any) -> list[Path]:
    try:
        return [Path(paths)] if _is_path(paths) else [Path(path) for path in paths]
    except TypeError as error:
        raise InputError("this takes paths; for arrays, use `classify`, `label`, `evaluate` or `embed`") from error


def _inputs(samples: Any, labels: Names, options: ReadOptions) -> Sequence[Input]:
    from llmaug_edge.formats.arrays import in_memory

    samples = list(samples) if isinstance(samples, Iterator) else samples
    if not _is_path(samples) and not (np.iterable(samples) and all(map(_is_path, samples))):
        return [in_memory(samples, labels, options)]
    if labels is not None:
        raise InputError("files take one name, as text; only an array takes a label for each frame")
    return _paths(samples)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


class Site:
    """A folder of examples and models. Keyword arguments override the keys of its `config.yaml`.

    Reports are plain dictionaries, as `--format jsonl` prints them. Mistakes raise `LlmaugError`.
    """

    def __init__(self, folder: PathLike | None = None, **settings: object) -> None:
        self.folder = default_site() if folder is None else Path(folder).expanduser()
        self.settings = load_settings(self.folder).updated(**settings)
        self.database = Database(self.folder)
        self._model: Model | None = None

    def _with_defaults(self, options: ReadOptions) -> ReadOptions:
        return options.with_defaults(self.settings.rate, self.settings.freq)

    def _files(self, paths: Paths, options: ReadOptions) -> Inputs:
        from llmaug_edge.sources.files import expand
        from llmaug_edge.sources.inputs import Inputs

        options = self._with_defaults(options)
        return Inputs(expand(_paths(paths), options), options)

    def _own_kinds(self) -> tuple[Recipe, ...]:
        from llmaug_edge.recipes.files import load_own_kinds

        return load_own_kinds(self.folder)

    def labelled_files(
        self,
        paths: Samples,
        name: Names,
        by_folder: bool,
        options: ReadOptions,
        allows_unknown: bool = False,
        jobs: int = 1,
    ) -> LabelledFiles:
        from llmaug_edge.detect.finders import method_for
        from llmaug_edge.site.labelled_files import LabelledFiles, NameRule
        from llmaug_edge.store.ignored_ranges import ignored_ranges
        from llmaug_edge.store.twins import taught_already

        one_name, labels = (name, None) if isinstance(name, str) else (None, name)
        rule, options = NameRule(one_name, by_folder, allows_unknown), self._with_defaults(options)
        with self.database.reading() as db:
            ignored = ignored_ranges(db)
        inputs, method = _inputs(paths, labels, options), method_for(self.settings.window)
        if allows_unknown:  # A score takes one signal from each capture, whatever was taught from it.
            return LabelledFiles(inputs, rule, options, method, ignored, jobs=jobs)
        return LabelledFiles(inputs, rule, options, method, ignored, taught_already(self.database), jobs)

    def draft(self, *, recipe: str | Path | None = None, text: str | Path | None = None) -> Report:
        """What `label` would make of a recipe or a text, and the unknown groups that fit it. Nothing is taught."""
        from llmaug_edge.site.drafts import draft_report, make_draft

        return draft_report(self.database, make_draft(self.settings, recipe, text))

    def label(
        self,
        paths: Samples = (),
        name: Names = None,
        *,
        by_folder: bool = False,
        unit: bool = False,
        recipe: str | Path | None = None,
        text: str | Path | None = None,
        options: ReadOptions = AS_FOUND,
        jobs: int = 1,
    ) -> Report:
        """Add examples. Without `name` or `by_folder`, names come from SigMF annotations or a dataset's labels.

        With `unit`, each class is one transmitter, and not its model. A `recipe` or a `text` takes the place of
        `paths`; it is a string, or the `Path` of a file. `jobs` processes share a large number of captures.
        """
        from llmaug_edge.site.teacher import teach

        if recipe is not None or text is not None:
            from llmaug_edge.site.drafts import make_draft, teach_recipe

            if not isinstance(name, str) or not isinstance(paths, tuple) or paths or by_folder or unit:
                raise InputError("a recipe or a text takes `name=` alone; label captures in a call of their own")
            return teach_recipe(self.database, name, make_draft(self.settings, recipe, text).recipe)
        description = f"labelled examples as {name}" if isinstance(name, str) else "labelled examples"
        return teach(self.database, self.labelled_files(paths, name, by_folder, options, jobs=jobs), description, unit)

    def retrain(self, **settings: object) -> Report:
        """Make the next model and activate it. Keyword arguments, such as `augmenter`, hold for this call."""
        from llmaug_edge.training import trainer

        return trainer.retrain(self.database, self.settings.updated(**settings))

    def evaluate(
        self,
        paths: Samples,
        name: Names = None,
        *,
        by_folder: bool = False,
        options: ReadOptions = AS_FOUND,
        jobs: int = 1,
    ) -> Report:
        """Score the active model on files that are labelled as for `label`."""
        from llmaug_edge.site.evaluation import evaluate

        return evaluate(self.database, self.labelled_files(paths, name, by_folder, options, True, jobs))

    def embed(
        self, paths: Samples, out: PathLike | None = None, *, options: ReadOptions = AS_FOUND, jobs: int = 1
    ) -> np.ndarray:
        """A row for each signal or frame. `out` is an .npz file for them, with the signals' other fields."""
        from llmaug_edge.batch.dispatch import Dispatcher
        from llmaug_edge.detect.finders import method_for
        from llmaug_edge.site import embedding
        from llmaug_edge.sources.files import expand
        from llmaug_edge.stream.model import load_or_revise

        if out is not None:
            embedding.check_out(Path(out))
        options, self._model = self._with_defaults(options), load_or_revise(self.database, self._model)
        files = expand(_inputs(paths, None, options), options)
        dispatcher = Dispatcher(jobs, None, False, self._own_kinds())
        table = embedding.embed(files, options, method_for(self.settings.window), self._model, dispatcher)
        if out is not None:
            embedding.save_table(Path(out), table)
        return table["embeddings"]

    def classify(self, iq: np.ndarray, rate_hz: float, centre_hz: float | None = None) -> list[Signal]:
        """The signals in an array of complex samples."""
        from llmaug_edge.detect.finders import method_for
        from llmaug_edge.formats.sample_types import Cleaner
        from llmaug_edge.stream.model import load_or_revise
        from llmaug_edge.stream.search import signals_in
        from llmaug_edge.stream.transmissions import Transmissions

        if np.ndim(iq) != 1 or not np.iscomplexobj(iq):
            raise InputError(
                f"iq must be one vector of complex samples, not {np.asarray(iq).dtype} of shape {np.shape(iq)}"
            )
        samples = Cleaner("the array")(np.ascontiguousarray(iq, np.complex64))
        block = Block(samples, 0, Tuning(parse_rate_hz(rate_hz), centre_hz))
        signals = list(signals_in("array", [block], method_for(self.settings.window)))
        Transmissions().take([*signals])
        self._model = load_or_revise(self.database, self._model)
        self._model.name(signals, self._own_kinds())
        return signals

    def describe(self, paths: Paths, *, options: ReadOptions = AS_FOUND) -> Descriptions:
        """A report on each signal: its measurements, kind, evidence, near misses, bits and recipe."""
        from llmaug_edge.detect.finders import method_for
        from llmaug_edge.site.description import Descriptions

        return Descriptions(self._files(paths, options), method_for(self.settings.window), self._own_kinds())

    def replay(
        self,
        paths: Paths,
        *,
        options: ReadOptions = AS_FOUND,
        collect: bool = False,
        annotate: PathLike | bool = False,
        plot: PathLike | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        cutouts: bool = True,
        sinks: Sequence[SinkMaker] = (),
    ) -> Iterator[Event]:
        """Classify files; the last event is a `Summary`.

        `collect` keeps signals for review. `annotate` is a folder for SigMF annotations, or True for the inputs' own.
        `plot` is a PNG to write, of each recording's spectrogram with its signals boxed.
        `jobs` processes share the work, or the Dask cluster of `scheduler`; without `cutouts` they return no samples.
        """
        from llmaug_edge.batch.dispatch import Dispatcher
        from llmaug_edge.sinks.annotations import Annotator
        from llmaug_edge.site.streams import Stream

        plotters = []
        if plot is not None:
            from llmaug_edge.batch.plot import Plotter

            plotters.append(Plotter(Path(plot)))
        return Stream(self.database, self.settings, sinks, collect).replay(
            self._files(paths, options),
            Dispatcher(jobs, scheduler, cutouts or collect, self._own_kinds()),
            None if annotate is False else Annotator(None if annotate is True else Path(annotate)),
            plotters,
        )

    def listen(
        self,
        address: str,
        *,
        options: ReadOptions = AS_FOUND,
        duration_s: float | None = None,
        adapt: bool = False,
        stop: threading.Event | None = None,
        sinks: Sequence[SinkMaker] = (),
    ) -> Iterator[Event]:
        """Classify a GNU Radio ZMQ stream until `duration_s` have passed or `stop` is set."""
        from llmaug_edge.site.streams import Stream
        from llmaug_edge.sources.live import live_source

        source = live_source(address, self._with_defaults(options))
        stream = Stream(self.database, self.settings, sinks, collect=True)
        return stream.listen(source, stop or threading.Event(), duration_s, adapt)

    def record(
        self,
        address: str,
        out: PathLike,
        *,
        options: ReadOptions = AS_FOUND,
        duration_s: float | None = None,
        stop: threading.Event | None = None,
    ) -> Iterator[Event]:
        """Save a stream as SigMF while the result is iterated; it gives the gaps, then a `Summary`."""
        from llmaug_edge.sources.live import live_source
        from llmaug_edge.stream.recorder import record

        source = live_source(address, self._with_defaults(options))
        return record(source, Path(out), stop or threading.Event(), duration_s)

    def _survey(
        self, paths: Paths | None, options: ReadOptions, jobs: int, cutouts: bool
    ) -> AbstractContextManager[Survey]:
        from llmaug_edge.site.survey import files_survey, site_survey

        if paths is None:
            return nullcontext(site_survey(self.database))
        from llmaug_edge.batch.dispatch import Dispatcher
        from llmaug_edge.site.streams import Stream

        given, stream = _paths(paths), Stream(self.database, self.settings, (), collect=False)
        dispatcher = Dispatcher(jobs, None, cutouts, self._own_kinds())
        return files_survey(self.database, given, partial(stream.survey, self._files(given, options), dispatcher))

    def survey(
        self,
        paths: Paths | None = None,
        *,
        html: PathLike | None = None,
        options: ReadOptions = AS_FOUND,
        jobs: int = 1,
        **choice: Any,
    ) -> Report:
        """The `emitters` of recordings, or else those that the site has heard. `html` is a file for the report.

        `since`, `band` (two frequencies), `label`, `kind` and `emitter` narrow it.
        """
        from llmaug_edge.site.survey import Choice, check_html

        chosen, out = Choice.of(until=None, **choice), None if html is None else check_html(Path(html))
        with self._survey(paths, options, jobs, cutouts=bool(out)) as survey:
            report = survey.report(chosen)
            if out:
                survey.save_html(out, chosen, report)
        return report

    def transmissions(
        self, paths: Paths | None = None, *, options: ReadOptions = AS_FOUND, jobs: int = 1, **choice: Any
    ) -> Generator[Report, None, list[str]]:
        """The log, in order of time. It is narrowed as `survey` is, and by `until`.

        The generator returns the files that could not be read.
        """
        from llmaug_edge.site.survey import Choice

        chosen = Choice.of(**choice)
        with self._survey(paths, options, jobs, cutouts=False) as survey:
            yield from survey.transmissions(chosen)
        return survey.failed

    def name_emitter(self, emitter: int, name: str, *, unit: bool = False, distinct: bool = False) -> Report:
        """Add an emitter's signals as examples, as `name_group` does a group's."""
        from llmaug_edge.site.emitters import name_emitter

        return name_emitter(self.database, emitter, name, unit=unit, distinct=distinct)

    def status(self) -> Report:
        return status.status(self.database)

    def rollback(self, version: int | None = None) -> Report:
        """Go back to a model and the examples that it was made from. Later ones are set aside."""
        return upkeep.rollback(self.database, version)

    def restore(self, name: str | None = None, *, discard: bool = False) -> Report:
        """Bring back, or else forget, what rollbacks set aside."""
        return upkeep.restore(self.database, name, discard)

    def examples(self, name: str) -> list[Report]:
        return upkeep.list_examples(self.database, name)

    def forget(self, name: str | None = None, *, examples: Collection[int] = ()) -> Report:
        return upkeep.reassign(self.database, name, examples, None)

    def rename(self, name: str | None, new_name: str, *, examples: Collection[int] = ()) -> Report:
        """Rename a class or move numbered examples. If `new_name` exists, they are merged into it."""
        return upkeep.reassign(self.database, name, examples, new_name)

    def confirm(self, examples: Collection[int]) -> Report:
        """Vouch for numbered examples that are unlike the rest of their class."""
        return upkeep.confirm(self.database, examples)

    def undo(self) -> Report:
        return upkeep.undo(self.database)

    def redo(self) -> Report:
        return upkeep.redo(self.database)

    def groups(self) -> list[Report]:
        from llmaug_edge.site.groups import list_groups

        return list_groups(self.database)

    def group(self, group: int) -> list[Report]:
        from llmaug_edge.site.groups import group_members

        return group_members(self.database, group)

    def name_group(
        self, group: int, name: str, *, leave_out: Collection[int] = (), unit: bool = False, distinct: bool = False
    ) -> Report:
        """A recognised group takes with it the old class's examples that are like it, unless it is `distinct`."""
        from llmaug_edge.site.groups import name_group

        return name_group(self.database, group, name, leave_out, unit=unit, distinct=distinct)

    def ignore_group(self, group: int) -> Report:
        """Stop reporting unknown signals of this group's kind."""
        from llmaug_edge.site.groups import dismiss_group

        return dismiss_group(self.database, group)

    def stop_ignoring_group(self, group: int) -> Report:
        from llmaug_edge.site.groups import readmit_group

        return readmit_group(self.database, group)

    def ignore(self, lower_hz: float, upper_hz: float) -> Report:
        return ranges.ignore(self.database, lower_hz, upper_hz)

    def stop_ignoring(self, number: int) -> Report:
        return ranges.stop_ignoring(self.database, number)

    def export_classes(self, out: PathLike, names: Sequence[str] = ()) -> Report:
        from llmaug_edge.site.exchange import export_classes

        return export_classes(self.database, Path(out), names)

    def import_classes(self, paths: Paths, *, merge: bool = False) -> Report:
        from llmaug_edge.site.exchange import import_classes

        return import_classes(self.database, _paths(paths), merge)
