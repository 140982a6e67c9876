"""A site's active model, ready to name signals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from llmaug_edge.bits.outline import Outline, outlines_of
from llmaug_edge.core.events import Signal
from llmaug_edge.core.names import UNKNOWN
from llmaug_edge.learn.classifier import Classifier
from llmaug_edge.recipes.recipe import Recipe
from llmaug_edge.store import journal, models
from llmaug_edge.store.database import Database
from llmaug_edge.store.roster import Roster

if TYPE_CHECKING:
    from llmaug_edge.stream.following import Follower


@dataclass(frozen=True)
class Model:
    """With no classifier, every signal is unknown."""

    version: int | None = None
    classifier: Classifier | None = None
    roster: Roster = field(default_factory=Roster)
    stamp: int = 0

    def name(
        self, signals: Sequence[Signal], own_kinds: tuple[Recipe, ...] = (), follower: Follower | None = None
    ) -> None:
        if not signals:
            return
        if fresh := [signal for signal in signals if not signal.modulation]:
            from llmaug_edge.stream.analysis import analyse

            analyse(fresh, own_kinds, follower)
        for signal in signals:
            signal.label, signal.model = UNKNOWN, self.version
        if self.classifier:
            outlines = outlines_of([signal.packet for signal in signals])
            guess = self.classifier.predict(np.array([signal.embedding for signal in signals]), outlines)
            confidences = guess.confidences.astype(float).round(3).tolist()
            verdicts = zip(guess.labels, guess.nearest, confidences, guess.distances.tolist(), strict=True)
            for signal, verdict in zip(signals, verdicts, strict=True):
                signal.label, signal.nearest, signal.confidence, signal.distance = verdict

    def verdicts(self, embeddings: np.ndarray, outlines: Sequence[Outline | None]) -> list[tuple[str, str | None]]:
        """The label and the nearest class of each."""
        if self.classifier is None:
            return [(UNKNOWN, None)] * len(embeddings)
        guess = self.classifier.predict(embeddings, outlines)
        return list(zip(guess.labels, guess.nearest, strict=True))


def load_or_revise(database: Database, loaded: Model | None = None) -> Model:
    """Load it, revising it first if the examples have moved on. `loaded` is given back if the site has not changed."""
    with database.reading() as db:
        stamp = journal.stamp(db)
        if loaded and loaded.stamp == stamp:
            return loaded
        force = models.in_force(db)
        fitted = models.load_fitted(db, force)
    if not force.roster.digests:
        return Model(force.version, stamp=stamp)
    if fitted is None:
        from llmaug_edge.training.revision import revise

        fitted = revise(database, force)
    record, arrays = fitted
    classifier = Classifier.from_arrays([each["name"] for each in record["classes"]], dict(arrays))
    return Model(force.version, classifier, force.roster, stamp)
