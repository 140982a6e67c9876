"""Move classes between sites as ordinary SigMF."""

import shutil
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from llmaug_edge.core.errors import InputError, SiteError
from llmaug_edge.core.names import class_name, file_stem
from llmaug_edge.formats.sigmf_writer import CutoutRecording
from llmaug_edge.site.labelled_files import LabelledFiles
from llmaug_edge.site.teacher import teach
from llmaug_edge.store import examples
from llmaug_edge.store.cutouts import digest_of, load_cutout
from llmaug_edge.store.database import Database


def export_classes(database: Database, out: Path, names: Sequence[str]) -> dict[str, Any]:
    """One recording for each class and sample rate, in a folder or, if `out` ends in .sigmf, an archive."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} exists; choose a new name, so that nothing is overwritten")
    with database.reading() as db:
        chosen = {name: examples.examples_of(db, name) for name in map(class_name, names or examples.class_counts(db))}
    if not chosen:
        raise SiteError(f"{database.site} has no examples to export; add some with `llmaug-edge label`")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".export-") as scratch:
        folder = Path(scratch, "recordings")
        folder.mkdir()
        for number, (name, rows) in enumerate(chosen.items(), 1):
            by_rate: dict[float | None, CutoutRecording] = {}
            for row in rows:
                with database.reading() as db:
                    cutout = load_cutout(db, row["digest"])
                if cutout.rate_hz not in by_rate:
                    stem = folder / f"{number}.{len(by_rate) + 1}-{file_stem(name)}"
                    by_rate[cutout.rate_hz] = CutoutRecording(stem, cutout.rate_hz)
                by_rate[cutout.rate_hz].add(cutout, {"core:label": name})
            for recording in by_rate.values():
                recording.save()
        if out.suffix.lower() == ".sigmf":
            with tarfile.open(packed := Path(scratch, "packed"), "w") as archive:
                for path in sorted(folder.iterdir()):
                    archive.add(path, f"{path.stem}/{path.name}")
            shutil.move(packed, out)
        else:
            folder.replace(out)
    return {"done": f"exported {sum(map(len, chosen.values()))} examples of {len(chosen)} classes to {out}"}


def import_classes(database: Database, files: LabelledFiles, merge: bool) -> dict[str, Any]:
    """A clash is one name for what may be two things, or two names for one example."""
    with database.reading() as db:
        ours = examples.digests_by_class(db)
    theirs: dict[str, set[str]] = defaultdict(set)
    for example in files:
        theirs[example.class_name].add(digest_of(example.cutout))
    if files.failed:
        raise InputError(f"{files.failed[0]} could not be read, so nothing was imported; export it again")
    owners = {digest: name for name, digests in ours.items() for digest in digests}
    clashes = [
        f"{name!r} is already a different class here"
        for name in theirs
        if name in ours and theirs[name].isdisjoint(ours[name])
    ]
    clashes += sorted(
        {
            f"{name!r} is called {owners[d]!r} here"
            for name in theirs
            for d in theirs[name]
            if owners.get(d, name) != name
        }
    )
    if clashes and not merge:
        raise SiteError(f"nothing was imported: {'; '.join(clashes[:5])}; rename yours first, or give --merge")
    return teach(database, files, "imported examples") | {"clashes": clashes}
