"""Add labelled examples to a site."""

import tempfile
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.site.labelled_files import LabelledFiles
from llmaug_edge.store.database import Database
from llmaug_edge.store.examples import class_counts, editing

_NO_SAMPLES = np.empty(0, np.complex64)


def teach(database: Database, files: LabelledFiles, description: str) -> dict[str, Any]:
    """The site is changed in one step, once every file is read; until then the samples wait on disk."""
    with database.reading() as db:
        totals = class_counts(db)
    outcomes: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryFile() as spool:
        waiting = []
        for example in files:
            size = spool.write(example.cutout.iq.tobytes())
            waiting.append((replace(example, cutout=replace(example.cutout, iq=_NO_SAMPLES)), size))
        # A file that failed part of the way through gives nothing.
        failed = set(files.failed_sources)
        if any(example.source not in failed for example, _ in waiting):
            spool.seek(0)
            with database.writing() as db, editing(db, description) as edit:
                for example, size in waiting:
                    cutout = replace(example.cutout, iq=np.frombuffer(spool.read(size), np.complex64))
                    if example.source not in failed:
                        outcomes[example.class_name, edit.add(replace(example, cutout=cutout))] += 1
                totals = class_counts(db)
        elif not files.silent and not files.failed:
            raise InputError("nothing was labelled; check --class, and that the annotations have a length")
    kinds = ("added", "already_there", "relabelled")
    classes = [
        {"name": name, **{kind: outcomes[name, kind] for kind in kinds}, "examples": totals.get(name, 0)}
        for name in sorted({name for name, _ in outcomes})
    ]
    counts = {kind: sum(outcomes[key] for key in outcomes if key[1] == kind) for kind in kinds}
    return counts | {"without_signal": len(files.silent), "failed": files.failed, "classes": classes}
