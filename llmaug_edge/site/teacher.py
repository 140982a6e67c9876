"""Add labelled examples to a site."""

import tempfile
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from llmaug_edge.bits.outline import outlines_of
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.names import printable
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.learn.forms import ClassForms
from llmaug_edge.site.labelled_files import LabelledFiles
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.examples import OUTCOMES, Example, class_counts, editing, examples_of, is_unit

_NO_SAMPLES = np.empty(0, np.complex64)
_MOST_EXAMINED = 32


def teach(database: Database, files: LabelledFiles, description: str, unit: bool = False) -> dict[str, Any]:
    """The site is changed in one step, once every file is read; until then the samples wait on disk."""
    with database.reading() as db:
        totals = class_counts(db)
    outcomes: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryFile() as spool:
        waiting = []
        for example in map(_described, files):
            size = spool.write(example.cutout.iq.tobytes())
            waiting.append(
                (replace(example, cutout=replace(example.cutout, iq=_NO_SAMPLES), unit=unit or example.unit), size)
            )
        # A file that failed part of the way through gives nothing.
        failed = set(files.failed_sources)
        if any(example.source not in failed for example, _ in waiting):
            spool.seek(0)
            with database.writing() as db, editing(db, description) as edit:
                for example, size in waiting:
                    cutout = replace(example.cutout, iq=np.frombuffer(spool.read(size), np.complex64))
                    if example.source not in failed:
                        outcomes[example.class_name, edit.add(replace(example, cutout=cutout))] += 1
                for name, kept in _recipes([each for each, _ in waiting if each.source not in failed]).items():
                    edit.drop_other_recipes(name, kept)
                totals = class_counts(db)
        elif not files.silent and not files.failed:
            raise InputError("nothing was labelled; check --class, and that the annotations have a length")
    classes = [
        {"name": name, **{kind: outcomes[name, kind] for kind in OUTCOMES}, "examples": totals.get(name, 0)}
        | _unit_report(database, name)
        for name in sorted({name for name, _ in outcomes})
    ]
    counts = {kind: sum(outcomes[key] for key in outcomes if key[1] == kind) for kind in OUTCOMES}
    taken = [
        {"name": each.class_name, "source": printable(each.source), "sample_start": each.sample_start, **each.about}
        for each, _ in waiting
        if each.about and each.source not in failed and "recipe" not in each.about
    ]
    return counts | {"without_signal": len(files.silent), "failed": files.failed, "classes": classes, "taken": taken}


def _recipes(taught: list[Example]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for example in (each for each in taught if "recipe" in each.about):
        found.setdefault(example.class_name, set()).add(example.about["recipe"])
    return found


def _described(example: Example) -> Example:
    """What the detector did not find has no figures yet."""
    cutout = example.cutout
    if not cutout.rate_hz or "modulation" in example.about:
        return example
    encoded = encode([cutout])
    code = encoded.packets[0].code if encoded.packets[0] else None
    about = {"modulation": encoded.families[0], "duration_s": round(len(cutout.iq) / cutout.rate_hz, 6), "code": code}
    return replace(example, about={**about, **example.about})


def _unit_report(database: Database, name: str) -> dict[str, Any]:
    """Said now, while the user still has the device in hand."""
    with database.reading() as db:
        rows = examples_of(db, name) if is_unit(db, name) else []
        cutouts = [load_cutout(db, row["digest"]) for row in rows[-_MOST_EXAMINED:]]
    warnings = ClassForms.of(outlines_of(encode(cutouts).packets)).unit_warnings() if cutouts else []
    return {"unit": bool(cutouts), "warnings": warnings}
