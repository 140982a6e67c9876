"""Under `auto`, a model that is wanted at once does without the LLM, whose own model follows when it is ready."""

from dataclasses import replace

from llmaug_edge.store import models
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings
from llmaug_edge.training import augmentation, trainer


def at_once(settings: Settings) -> Settings:
    return replace(settings, augmenter="gaussian") if settings.augmenter == "auto" else settings


def is_followed(settings: Settings, record: models.Record) -> bool:
    """Only a model with a scarce class has rows for the LLM to write."""
    return settings.augmenter == "auto" and record["augmenter"] == "gaussian"


def follow(database: Database, settings: Settings, version: int) -> int | None:
    """Make model `version` again with the LLM's rows, and give the new number.

    Nothing is kept if the site has moved on meanwhile. It raises LlmError if there is no LLM to ask.
    """
    with database.reading() as db:
        force = models.in_force(db)
        if force.version != version or not force.roster.digests:
            return None
        first = models.load_record(db, version)
        # Examples that were labelled since then go on waiting for their own retrain.
        roster = replace(force.roster, through=models.taken_through(db, version))
    asking = replace(settings, augmenter="ollama")
    augmentation.check_available(asking)
    trained = trainer.fit(
        database, roster, first["heard_snrs_db"], lambda lessons: augmentation.augment(lessons, asking, database)
    )
    trained.record |= {"seed": settings.seed, "follows": version, "reason": f"model {version} with the LLM's rows"}
    with database.reading() as db:
        now = models.in_force(db)
    if (now.version, now.roster.keys) != (version, roster.keys):
        return None
    return int(trainer.store_unasked(database, trained, version)["model"])
