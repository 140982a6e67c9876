"""Score the active model on labelled files."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from llmaug_edge.bits.outline import outlines_of
from llmaug_edge.core.errors import InputError, SiteError
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.learn.scores import calibration_error, class_scores, macro_f1
from llmaug_edge.site.labelled_files import LabelledFiles
from llmaug_edge.store.database import Database
from llmaug_edge.store.examples import Example
from llmaug_edge.store.twins import Twins
from llmaug_edge.stream.model import load_or_revise

log = logging.getLogger(__name__)

NOT_DETECTED = "(not detected)"
_SAMPLES_PER_BATCH = 2**18


def _batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
    batch, sample_count = [], 0
    for example in examples:
        batch.append(example)
        if (sample_count := sample_count + len(example.cutout.iq)) >= _SAMPLES_PER_BATCH:
            yield batch
            batch, sample_count = [], 0
    if batch:
        yield batch


def evaluate(database: Database, files: LabelledFiles) -> dict[str, Any]:
    """For a class that was never taught, the right answer is "unknown"."""
    model = load_or_revise(database)
    if model.classifier is None:
        raise SiteError(f"{database.site} has no model; run `llmaug-edge label`, then `llmaug-edge retrain`")
    with database.reading() as db:
        twins = Twins(db)
    truth = []
    nearest = []
    labels = []
    confidences = []
    seen = 0
    for batch in _batches(files):
        encoded = encode([example.cutout for example in batch])
        guess = model.classifier.predict(encoded.embeddings, outlines_of(encoded.packets))
        truth += [example.class_name for example in batch]
        nearest += guess.nearest
        labels += guess.labels
        confidences += guess.confidences.tolist()
        with database.reading() as db:
            seen += sum(bool(twins.find(db, e.cutout, e.sample_start, e.source, e.class_name)) for e in batch)
    if not truth:
        raise InputError("there was no labelled signal to score; check the files, and --rate")
    if seen:
        log.warning("%d of these %d examples were taught to this site, so the scores flatter it", seen, len(truth))
    error = calibration_error(np.array(confidences), np.array(truth) == np.array(nearest))
    missed = [NOT_DETECTED] * len(files.silent)
    truth, nearest, labels = truth + files.silent, nearest + missed, labels + missed
    names = set(model.classifier.names)
    expected = [name if name in names else UNKNOWN for name in truth]
    known = [(name, guessed) for name, guessed in zip(truth, nearest, strict=True) if name in names]
    confusion: dict[str, dict[str, int]] = {}
    for (name, label), count in sorted(Counter(zip(truth, labels, strict=True)).items()):
        confusion.setdefault(name, {})[label] = count
    return {
        "model": model.version,
        "examples": len(truth),
        "taught_examples": seen,
        "macro_f1": round(macro_f1(expected, labels), 4),
        "macro_f1_nearest": round(macro_f1(*zip(*known, strict=True)), 4) if known else None,
        "calibration_error": round(error, 4),
        "failed": files.failed,
        "classes": [
            {key: round(value, 4) if isinstance(value, float) else value for key, value in asdict(score).items()}
            for score in class_scores(expected, labels)
        ],
        "confusion": confusion,
    }
