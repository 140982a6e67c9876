"""Train a model for today's conditions, and let it go live only if it is no worse than the one it replaces.

`listen --adapt` runs this as a process of its own, with the job as JSON on standard input.
"""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from llmaug_edge.augment.impairments import copies_at
from llmaug_edge.bits.outline import outlines_of
from llmaug_edge.core.errors import LlmaugError
from llmaug_edge.encoder.encoder import Encoded, encode
from llmaug_edge.learn.classifier import fit_classifier
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.scores import macro_f1
from llmaug_edge.learn.strays import find_strays
from llmaug_edge.store import models
from llmaug_edge.store.cutouts import load_cutout
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings
from llmaug_edge.training import trainer
from llmaug_edge.training.embeddings import embed_examples
from llmaug_edge.training.sequel import at_once, follow, is_followed

TOLERANCE_F1 = 0.02
_FOLDS, _TESTED_PER_CLASS = 5, 10

type Digests = dict[str, list[str]]


def adapt(database: Database, settings: Settings, heard_snrs_db: Sequence[float] | None, reason: str) -> models.Record:
    with database.reading() as db:
        version = models.active_version(db)
        incumbent = None if version is None else (models.load_record(db, version), models.in_force(db).roster.digests)
    trained = trainer.train(database, settings, heard_snrs_db)
    trained.record["reason"] = reason
    if incumbent:
        trained.record |= _trial(database, trained, *incumbent)
    return trainer.store_unasked(database, trained, version)


def _trial(database: Database, trained: trainer.Trained, record: models.Record, in_use: Digests) -> models.Record:
    """Both models have seen every example, so each is made again without the fold that tests it."""
    name_now = trained.roster.names
    old_digests: Digests = {}
    for digest in (digest for members in in_use.values() for digest in members if digest in name_now):
        old_digests.setdefault(name_now[digest], []).append(digest)
    tested = {
        digest: index % _FOLDS
        for members in trained.roster.digests.values()
        if len(members) > 1
        for index, digest in enumerate([d for d in members if d not in trained.roster.rendered][:_TESTED_PER_CLASS])
    }
    if not old_digests or not tested:
        return {}
    probes, rng = {}, np.random.default_rng(trained.record["seed"])
    for digest in tested:
        with database.reading() as db:
            cutout = load_cutout(db, digest)
        probes[digest] = encode([cutout, *copies_at(cutout, trained.record["heard_snrs_db"], rng)])
    old_lessons = embed_examples(
        database, replace(trained.roster, digests=old_digests), record["heard_snrs_db"]
    ).lessons
    truth = np.array([name_now[digest] for digest in tested for _ in probes[digest].families])
    is_old, scores = np.isin(truth, list(old_digests)), {}
    for side, digests, lessons in (
        ("active", old_digests, old_lessons),
        ("candidate", trained.roster.digests, trained.embedded.lessons),
    ):
        labels = np.array(_held_out_labels(digests, lessons, tested, probes))
        scores[side] = {
            "all classes": round(macro_f1(truth.tolist(), labels.tolist()), 3),
            "old classes": round(macro_f1(truth[is_old].tolist(), labels[is_old].tolist()), 3) if is_old.any() else 1.0,
        }
    for scope, before in scores["active"].items():
        if (after := scores["candidate"][scope]) < before - TOLERANCE_F1:
            return {
                "trial": scores,
                "refused": f"held-out F1 on {scope} would fall from {before:.2f} to {after:.2f}",
            }
    return {"trial": scores}


def _held_out_labels(
    digests: Digests, lessons: list[Lesson], folds: dict[str, int], probes: dict[str, Encoded]
) -> list[str]:
    labels = {}
    for fold in set(folds.values()):
        kept = [
            lesson.without({number for number, d in enumerate(digests[lesson.name]) if folds.get(d) == fold})
            for lesson in lessons
        ]
        taught = [lesson.with_strays(find_strays(lesson)) for lesson in kept if lesson.examples]
        classifier = fit_classifier(taught).classifier if taught else None
        for digest in (d for d in folds if folds[d] == fold):
            rows, outlines = probes[digest].embeddings, outlines_of(probes[digest].packets)
            labels[digest] = classifier.predict(rows, outlines).labels if classifier else [""] * len(rows)
    return [label for digest in folds for label in labels[digest]]


def main() -> None:
    job = json.load(sys.stdin)
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        database, settings = Database(Path(job["site"])), Settings(**job["settings"])
        if job["follows"]:
            print(json.dumps({"model": follow(database, settings, job["follows"])}))
            return
        record = adapt(database, at_once(settings), job["heard_snrs_db"], job["reason"])
        is_due = record["active"] and is_followed(settings, record)
        print(json.dumps({"model": record["model"], "refused": record.get("refused"), "is_followed": is_due}))
    except LlmaugError as error:
        print(json.dumps({"error": str(error)}))


if __name__ == "__main__":
    main()
