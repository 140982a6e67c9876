"""Sort unnamed signals into groups of one kind."""

from collections.abc import Sequence

import numpy as np

from llmaug_edge.bits.outline import DIFFERENT, SAME, Outline, Outlines
from llmaug_edge.core.dsp import unit_rows
from llmaug_edge.learn.forms import MOST_MATCHED_DISTANCE

_SAME_GROUP_COSINE = 0.82
# A group's centre follows about this many of its latest signals.
_MEMORY = 100


class Groups:
    """Numbered from 0. Each has a label, a centre, a count, and the outline of its latest sure packet."""

    def __init__(
        self, labels: list[str], centres: np.ndarray, counts: list[int], outlines: list[Outline | None]
    ) -> None:
        self.labels, self.centres, self.counts, self.outlines = labels, centres, counts, outlines

    def find(self, label: str, embedding: np.ndarray, outline: Outline | None) -> int | None:
        """The nearest group of the same label, if any is near enough."""
        cosines = self.centres @ embedding
        near = [
            each for each in (cosines >= 1 - MOST_MATCHED_DISTANCE).nonzero()[0].tolist() if self.labels[each] == label
        ]
        likeness = cosines[near] + self._outline_bonuses(near, outline)
        return near[likeness.argmax()] if likeness.max(initial=0) >= _SAME_GROUP_COSINE else None

    def add(self, label: str, embedding: np.ndarray, outline: Outline | None) -> int:
        """To the group that `find` gives, or to a new one."""
        if (number := self.find(label, embedding, outline)) is None:
            number, self.centres = len(self.labels), np.vstack([self.centres, embedding])
            self.labels, self.counts, self.outlines = [*self.labels, label], [*self.counts, 0], [*self.outlines, None]
        self.centres[number] = unit_rows(self.centres[number] * min(self.counts[number], _MEMORY) + embedding)
        self.counts[number] += 1
        if outline and (outline.is_firm or not self.outlines[number]):
            self.outlines[number] = outline
        return number

    def _outline_bonuses(self, numbers: Sequence[int], outline: Outline | None) -> np.ndarray:
        """Where both are packets, their outlines overrule their embeddings."""
        bonuses = np.zeros(len(numbers))
        theirs = {place: other for place, number in enumerate(numbers) if (other := self.outlines[number])}
        if outline and theirs:
            unlikeness = Outlines([outline]).unlikeness(Outlines(list(theirs.values()))).whole[0]
            are_firm = np.array([other.is_firm and outline.is_firm for other in theirs.values()], bool)
            bonuses[list(theirs)] = 1.0 * (unlikeness <= SAME) - (are_firm & (unlikeness > DIFFERENT))
        return bonuses
