"""Make the next model from a site's examples."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from llmaug_edge.core.errors import SiteError
from llmaug_edge.core.events import iso_time
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.classifier import Classifier, fit_classifier
from llmaug_edge.learn.forms import ClassForms
from llmaug_edge.learn.lessons import Lesson
from llmaug_edge.learn.scores import class_scores
from llmaug_edge.learn.strays import find_strays
from llmaug_edge.store import cache, examples, journal, models
from llmaug_edge.store.database import Database
from llmaug_edge.store.roster import Roster, whole_roster
from llmaug_edge.store.settings import Settings
from llmaug_edge.training import augmentation, embeddings

type Augment = Callable[[list[Lesson]], augmentation.Augmented]


@dataclass
class Trained:
    """A model that is not stored yet, with what it was made from."""

    classifier: Classifier
    record: models.Record
    roster: Roster
    embedded: embeddings.Embedded
    augmented: augmentation.Augmented

    def arrays(self) -> dict[str, np.ndarray]:
        synthetic = [lesson.synthetic for lesson in self.augmented.lessons if len(lesson.synthetic)]
        return self.classifier.arrays() | {"synthetic": np.concatenate(synthetic) if synthetic else np.empty((0, 0))}


def fit(database: Database, roster: Roster, heard_snrs_db: Sequence[float], augment: Augment) -> Trained:
    """A class's name belongs only in its entry's `name`: a rename keeps the rest of the record, and the arrays."""
    started_s = time.monotonic()
    embedded = embeddings.embed_examples(database, roster, heard_snrs_db)
    strays = {lesson.name: find_strays(lesson) for lesson in embedded.lessons}
    augmented = augment([lesson.with_strays(strays[lesson.name]) for lesson in embedded.lessons])
    fitted = fit_classifier(augmented.lessons)
    f1s = {each.name: round(each.f1, 3) for each in class_scores(*fitted.held_out)} if len(roster.digests) > 1 else {}
    # To name rendered examples proves nothing about real signals.
    f1s = {each.name: f1s[each.name] for each in augmented.lessons if each.name in f1s and not each.rendered}
    record = {
        "created": iso_time(time.time()),
        "encoder": encoder_id(),
        "examples": len(roster.names),
        "heard_snrs_db": list(heard_snrs_db),
        "examples_digest": roster.key,
        "held_out_f1": round(float(np.mean(list(f1s.values()))), 3) if f1s else None,
        **augmented.record,
        "synthetic_weight": fitted.synthetic_weight,
        "seconds": round(time.monotonic() - started_s, 2),
        "classes": [
            {
                "name": each.name,
                "examples": len(roster.digests[each.name]),
                "rendered": len(each.rendered),
                "synthetic": len(each.synthetic),
                "held_out_f1": f1s.get(each.name),
                "unit": each.is_unit,
                "strays": [roster.digests[each.name][number] for number in strays[each.name]],
                "warnings": _warnings(each, [digest in embedded.noisy for digest in roster.digests[each.name]]),
                "key": roster.keys[each.name],
                "prompted": each.prompted,
            }
            for each in augmented.lessons
        ],
    }
    return Trained(fitted.classifier, record, roster, embedded, augmented)


def _warnings(lesson: Lesson, are_noise: list[bool]) -> list[str]:
    is_noise = sum(are_noise) > len(are_noise) / 2
    noise = ["its examples are mere noise, so it may claim any weak signal"] if is_noise else []
    return noise + (ClassForms.of(lesson.outlines).unit_warnings() if lesson.is_unit else [])


def _teachable_roster(database: Database, db: Connection) -> Roster:
    if not (roster := whole_roster(db)).digests:
        raise SiteError(f"{database.site} has no examples; add some with `llmaug-edge label PATH --as NAME`")
    return roster


def train(database: Database, settings: Settings, heard_snrs_db: Sequence[float] | None = None) -> Trained:
    """Examples are also impaired to `heard_snrs_db`: by default, those that the active model was adapted to."""
    with database.reading() as db:
        roster, version = _teachable_roster(database, db), models.active_version(db)
        if heard_snrs_db is None:
            heard_snrs_db = models.load_record(db, version)["heard_snrs_db"] if version else []
    trained = fit(database, roster, heard_snrs_db, lambda lessons: augmentation.augment(lessons, settings, database))
    trained.record["seed"] = settings.seed
    return trained


def store(database: Database, trained: Trained, activate: Callable[[Connection, int], bool]) -> models.Record:
    """Keep a model, and give its record. `activate` gets its number under the site's lock, and says if it did."""
    with database.writing() as db:
        cache.keep_only(db, embeddings.KEY_PREFIX, trained.embedded.keys)
        if trained.augmented.llm_rows:
            cache.keep_only(db, augmentation.KEY_PREFIX, trained.augmented.llm_rows)
        cache.save_rows(db, trained.embedded.fresh | trained.augmented.llm_rows)
        version = models.save_model(db, trained.record, trained.arrays(), trained.roster)
        activated = activate(db, version)
        classes = [_class_report(db, each) for each in trained.record["classes"]]
    return {"model": version, "active": activated} | trained.record | {"classes": classes}


def _class_report(db: Connection, entry: models.Record) -> models.Record:
    """Users know examples by their numbers."""
    strays = [row["id"] for row in examples.examples_with(db, entry["strays"])]
    return {key: entry[key] for key in entry if key not in ("key", "prompted")} | {"strays": strays}


def retrain(database: Database, settings: Settings) -> models.Record:
    """At the user's word, and so a step in the history. One that cannot even start leaves the site untouched."""
    with database.reading() as db:
        _teachable_roster(database, db)
    augmentation.check_available(settings)
    with database.writing() as db:
        number = models.announce_retrain(db)
    try:
        return store(database, train(database, settings), lambda db, new: models.conclude_retrain(db, number, new))
    except BaseException:
        with suppress(SiteError), database.writing() as db:
            journal.withdraw(db, number)
        raise


def store_unasked(database: Database, trained: Trained, replaced: int | None) -> models.Record:
    """A model that the site made by itself is no step in the history. It gives way to any that the user chose since."""

    def activate(db: Connection, version: int) -> bool:
        if is_wanted := models.active_version(db) == replaced and "refused" not in trained.record:
            models.activate(db, version)
        return is_wanted

    return store(database, trained, activate)


def catch_up(database: Database, settings: Settings) -> models.Record:
    """Retrain as part of the user's last action."""
    with database.reading() as db:
        version = models.active_version(db)
    return store_unasked(database, train(database, settings), version)
