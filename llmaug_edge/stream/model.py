"""A site's active model, ready to name signals."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.classifier import Classifier
from llmaug_edge.store import models
from llmaug_edge.store.database import Database
from llmaug_edge.store.settings import Settings
from llmaug_edge.stream.analysis import analyse

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """With no classifier, every signal is unknown."""

    version: int | None = None
    classifier: Classifier | None = None

    def name(self, signals: Sequence[Signal]) -> None:
        if not signals:
            return
        analyse([signal for signal in signals if not signal.modulation])
        for signal in signals:
            signal.label, signal.model = UNKNOWN, self.version
        if self.classifier:
            guess = self.classifier.predict(np.array([signal.embedding for signal in signals]))
            confidences = guess.confidences.astype(float).round(3).tolist()
            verdicts = zip(guess.labels, guess.nearest, confidences, guess.distances.tolist(), strict=True)
            for signal, verdict in zip(signals, verdicts, strict=True):
                signal.label, signal.nearest, signal.confidence, signal.distance = verdict


def active_model(database: Database, loaded: Model | None = None) -> Model:
    """`loaded` is given back if it is still the active one."""
    with database.reading() as db:
        if (version := models.active_version(db)) is None:
            return Model()
        if loaded and loaded.version == version:
            return loaded
        record, arrays = models.load_model(db, version)
    if record["encoder"] == encoder_id():
        return Model(version, Classifier.from_arrays([each["name"] for each in record["classes"]], arrays))
    from llmaug_edge.training.trainer import train

    log.warning("model %d is from another encoder, so it is rebuilt from the examples; `retrain` keeps that", version)
    return Model(version, train(database, Settings(augmenter="none")).classifier)
