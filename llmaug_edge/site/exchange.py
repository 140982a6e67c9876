"""Move classes between sites as ordinary SigMF."""

import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from llmaug_edge.core.errors import InputError, SiteError, writing_to
from llmaug_edge.core.names import class_name, file_stem
from llmaug_edge.core.wording import counted
from llmaug_edge.detect.finders import ByDetection
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.sigmf_meta import CONFIRMED, RECIPE, UNIT
from llmaug_edge.formats.sigmf_writer import CutoutRecording
from llmaug_edge.site.labelled_files import LabelledFiles, NameRule
from llmaug_edge.site.teacher import teach
from llmaug_edge.store import examples
from llmaug_edge.store.cutouts import digest_of, load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.twins import Twins


def export_classes(database: Database, out: Path, names: Sequence[str]) -> dict[str, Any]:
    """A folder gets one recording for each class and sample rate.

    An archive, which `out` is if it ends in .sigmf, gets one for all: the `sigmf` library mixes up several.
    """
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} exists; choose a new name, so that nothing is overwritten")
    with database.reading() as db:
        chosen = {name: examples.examples_of(db, name) for name in map(class_name, names or examples.class_counts(db))}
        recipes = {row["id"]: row["recipe"] for row in examples.rendered_rows(db)}
    if not chosen:
        raise SiteError(f"{database.site} has no examples to export; add some with `llmaug-edge label`")
    is_archive, recordings = out.suffix.lower() == ".sigmf", dict[object, CutoutRecording]()
    with writing_to(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".export-") as scratch:
            (folder := Path(scratch, "examples")).mkdir()
            for name, rows in chosen.items():
                # One rendering carries each recipe, so that the export stays ordinary SigMF.
                for row in {recipes.get(row["id"], row["id"]): row for row in rows}.values():
                    with database.reading() as db:
                        cutout = load_cutout(db, row["digest"])
                    if (key := None if is_archive else (name, cutout.rate_hz)) not in recordings:
                        stem = folder.name if is_archive else f"{len(recordings) + 1}-{file_stem(name)}"
                        recordings[key] = CutoutRecording(folder / stem)
                    marks = {
                        field: True for field, is_set in ((UNIT, row["unit"]), (CONFIRMED, row["confirmed"])) if is_set
                    }
                    recipe = recipes.get(row["id"])
                    made = {RECIPE: recipe, "core:comment": "rendered from a recipe, not recorded"} if recipe else {}
                    recordings[key].add(cutout, {"core:label": name} | marks | made)
            for recording in recordings.values():
                recording.save()
            (_packed(folder) if is_archive else folder).replace(out)
    numbers = [row["id"] for rows in chosen.values() for row in rows]
    what = counted(sum(number not in recipes for number in numbers), "example")
    if recipe_count := len({recipes[number] for number in numbers if number in recipes}):
        what += f" and {counted(recipe_count, 'recipe')}"
    return {"done": f"exported {what} of {counted(len(chosen), 'class')} to {out}"}


def _packed(folder: Path) -> Path:
    with tarfile.open(packed := folder.with_suffix(".sigmf"), "w") as archive:
        archive.add(folder, folder.name)
    return packed


class _Imports(LabelledFiles):
    """Once the last example is read, and so before any is taught, it refuses unread files and clashes."""

    def __init__(self, paths: Sequence[Path], database: Database, merge: bool) -> None:
        super().__init__(paths, NameRule(), ReadOptions(), ByDetection())
        self._database, self._merge = database, merge
        self.clashes: list[str] = []

    def __iter__(self) -> Iterator[examples.Example]:
        with self._database.reading() as db:
            ours, twins = {name: set(each) for name, each in examples.digests_by_class(db).items()}, Twins(db)
        theirs: dict[str, set[str]] = defaultdict(set)
        for example in super().__iter__():
            with self._database.reading() as db:  # Another release may have cut the same signal otherwise.
                twin = twins.find(db, example.cutout, example.sample_start, example.source, example.class_name)
            theirs[example.class_name].add(twin or digest_of(example.cutout))
            yield example
        if self.failed:
            raise InputError(f"{self.failed[0]} could not be read, so nothing was imported; export it again")
        self.clashes = _clashes(ours, theirs)
        if self.clashes and not self._merge:
            raise SiteError(f"nothing was imported: {'; '.join(self.clashes[:5])}; rename yours first, or give --merge")


def _clashes(ours: dict[str, set[str]], theirs: dict[str, set[str]]) -> list[str]:
    """A clash is one name for what may be two things, or two names for one example."""
    owners = {digest: name for name, digests in ours.items() for digest in digests}
    taken = [name for name in theirs if name in ours and theirs[name].isdisjoint(ours[name])]
    renamed = {(name, owners[d]) for name in theirs for d in theirs[name] if owners.get(d, name) != name}
    return [f"{name!r} is already a different class here" for name in taken] + [
        f"{name!r} is called {own!r} here" for name, own in sorted(renamed)
    ]


def import_classes(database: Database, paths: Sequence[Path], merge: bool) -> dict[str, Any]:
    files = _Imports(paths, database, merge)
    return teach(database, files, "imported examples") | {"clashes": files.clashes}
