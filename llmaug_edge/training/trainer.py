"""Make the next model from a site's examples."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.events import iso_time
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.classifier import Classifier, fit_classifier
from llmaug_edge.learn.scores import class_scores
from llmaug_edge.store import cache, models
from llmaug_edge.store.database import Database
from llmaug_edge.store.examples import digests_by_class, fingerprint
from llmaug_edge.store.settings import Settings
from llmaug_edge.training import augmentation, embeddings


@dataclass
class Trained:
    """A model that is not stored yet, with what it was made from."""

    classifier: Classifier
    record: models.Record
    digests: dict[str, list[str]]
    embedded: embeddings.Embedded
    augmented: augmentation.Augmented


def train(database: Database, settings: Settings, heard_snrs_db: Sequence[float] | None = None) -> Trained:
    """Examples are also impaired to `heard_snrs_db`: by default, those that the active model was adapted to."""
    started_s = time.monotonic()
    with database.reading() as db:
        digests = digests_by_class(db)
        if heard_snrs_db is None:
            heard_snrs_db = models.active_record(db).get("heard_snrs_db", [])
    if not digests:
        raise SiteError(f"{database.site} has no examples; add some with `llmaug-edge label PATH --as NAME`")
    embedded = embeddings.embed_examples(database, digests, heard_snrs_db)
    augmented = augmentation.augment(embedded.lessons, settings, database)
    fit = fit_classifier(augmented.lessons)
    f1s = {score.name: round(score.f1, 3) for score in class_scores(*fit.held_out)} if len(digests) > 1 else {}
    record = {
        "created": iso_time(time.time()),
        "encoder": encoder_id(),
        "seed": settings.seed,
        "examples": sum(map(len, digests.values())),
        "heard_snrs_db": list(heard_snrs_db),
        "examples_digest": fingerprint(digests),
        "held_out_f1": round(float(np.mean(list(f1s.values()))), 3) if f1s else None,
        **augmented.record,
        "synthetic_weight": fit.synthetic_weight,
        "seconds": round(time.monotonic() - started_s, 2),
        "classes": [
            {
                "name": each.name,
                "examples": len(each.examples),
                "synthetic": len(each.synthetic),
                "held_out_f1": f1s.get(each.name),
            }
            for each in augmented.lessons
        ],
    }
    return Trained(fit.classifier, record, digests, embedded, augmented)


def store(
    database: Database, trained: Trained, may_activate: Callable[[int | None], bool] = lambda active: True
) -> models.Record:
    """Keep a model, and give its record. `may_activate` is shown the active version, under the site's lock."""
    synthetic = [lesson.synthetic for lesson in trained.augmented.lessons if len(lesson.synthetic)]
    arrays = trained.classifier.arrays() | {
        "synthetic": np.concatenate(synthetic) if synthetic else np.empty((0, 0)),
        "digests": np.array([digest for members in trained.digests.values() for digest in members], "S"),
    }
    with database.writing() as db:
        cache.keep_only(db, embeddings.KEY_PREFIX, trained.embedded.keys)
        if trained.augmented.llm_rows:
            cache.keep_only(db, augmentation.KEY_PREFIX, trained.augmented.llm_rows)
        cache.save_rows(db, trained.embedded.fresh | trained.augmented.llm_rows)
        version = models.save_model(db, trained.record, arrays)
        if activated := may_activate(models.active_version(db)):
            models.activate(db, version)
    return {"model": version, "active": activated} | trained.record
