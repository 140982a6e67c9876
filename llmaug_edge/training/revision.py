"""Fit the active model again, with no augmenter, after its examples or the encoder have changed."""

import logging
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from llmaug_edge.core.errors import SiteError
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.store import cache, models
from llmaug_edge.store.database import Database
from llmaug_edge.training.augmentation import Augmented
from llmaug_edge.training.trainer import fit

log = logging.getLogger(__name__)


def synthetic_rows(record: models.Record, arrays: models.Arrays) -> list[np.ndarray]:
    """For each of a model's classes."""
    return np.split(arrays["synthetic"], np.cumsum([each["synthetic"] for each in record["classes"]]))[:-1]


def _reusable(database: Database, version: int) -> tuple[list[float], dict[str, dict[str, Any]]]:
    """The SNRs that a model was adapted to, and by class key, its synthetic rows."""
    with database.reading() as db:
        record, arrays = models.load_record(db, version), models.load_arrays(db, version)
    if record["encoder"] != encoder_id():
        log.info("model %d is from another encoder, so it is made again from the stored examples", version)
        return record["heard_snrs_db"], {}
    pairs = zip(record["classes"], synthetic_rows(record, arrays), strict=True)
    parts = {each.get("key"): {"synthetic": rows, "prompted": each.get("prompted")} for each, rows in pairs}
    return record["heard_snrs_db"], parts


def revise(database: Database, force: models.InForce) -> tuple[models.Record, models.Arrays]:
    """Classes that have not changed keep their synthetic rows. The result is saved, if the site can be written."""
    heard_snrs_db, earlier = _reusable(database, force.version) if force.version else ([], {})

    def reuse(lessons: list[Lesson]) -> Augmented:
        return Augmented([replace(each, **earlier.get(force.roster.keys[each.name], {})) for each in lessons], {})

    revised = fit(database, force.roster, heard_snrs_db, reuse)
    with suppress(SiteError), database.writing() as db:
        cache.save_rows(db, revised.embedded.fresh)
        models.save_revision(db, force, revised.record, revised.arrays())
    return revised.record, revised.arrays()
