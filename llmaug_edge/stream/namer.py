"""The second half of the pipeline: give signals their names, with the site's active model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.events import Event, Signal, Summary, Tick
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.encoder.encoder import encode
from llmaug_edge.encoder.version import encoder_id
from llmaug_edge.learn.classifier import Classifier
from llmaug_edge.learn.drift import DriftMonitor
from llmaug_edge.learn.silence import SilenceMonitor
from llmaug_edge.store import models
from llmaug_edge.store.database import Database
from llmaug_edge.store.ignored import ignored_ranges, is_ignored
from llmaug_edge.store.settings import Settings

log = logging.getLogger(__name__)


def describe(signals: Sequence[Signal]) -> None:
    """Give signals their embeddings and modulations, which need no site."""
    encoded = encode([signal.cutout for signal in signals])
    for signal, embedding, family in zip(signals, encoded.embeddings, encoded.families, strict=True):
        signal.embedding, signal.modulation = embedding, family


@dataclass(frozen=True)
class Model:
    """With no classifier, every signal is unknown."""

    version: int | None = None
    classifier: Classifier | None = None

    def name(self, signals: Sequence[Signal]) -> None:
        if not signals:
            return
        describe([signal for signal in signals if not signal.modulation])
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


class Namer:
    """Names the signals of one stream and watches them for change. `summary` counts them."""

    def __init__(self, database: Database, summary: Summary) -> None:
        self._database, self._summary = database, summary
        self._drift, self._silence = DriftMonitor(), SilenceMonitor()
        self.model = Model()
        self.refresh()

    def refresh(self) -> None:
        """Take up the site's present model and ignored ranges. Any thread may call this."""
        with self._database.reading() as db:
            self._ignored = ignored_ranges(db)
        self.model = active_model(self._database, self.model)

    def __call__(self, batch: list[Event]) -> list[Event]:
        kept = [event for event in batch if not is_ignored(event.as_dict(), self._ignored)] if self._ignored else batch
        signals = [event for event in kept if isinstance(event, Signal)]
        self._summary.signals_ignored += len(batch) - len(kept)
        self._summary.signals += len(signals)
        self.model.name(signals)
        events: list[Event] = []
        for event in kept:
            events.append(event)
            if isinstance(event, Tick):
                events += self._silence.advance(event)
            elif isinstance(event, Signal) and event.rate_hz:
                if event.label != UNKNOWN:
                    self._silence.heard(event.label)
                if drift := self._drift.observe(event):
                    events.append(drift)
        return events
