"""The checks that every synthetic row must pass before it may train anything."""

from collections import Counter

import numpy as np

from llmaug_edge.core.dsp import unit_rows

CAUSES = ("malformed", "not_finite", "copy", "far_from_class", "nearer_other_class")
# Both are multiples of the class's own radius.
_COPY_DISTANCE, _FAR_DISTANCE = 0.03, 1.25


class Gate:
    """Collects the rows of one class. `rivals` holds the mean embedding of each other class."""

    def __init__(self, neighbourhood: np.ndarray, rivals: np.ndarray) -> None:
        self._neighbourhood, self._rivals = neighbourhood, unit_rows(rivals)
        mean = neighbourhood.mean(axis=0)
        self._radius = float(np.sqrt(np.mean(np.sum((neighbourhood - mean) ** 2, axis=1))))
        self._direction, self._seen = unit_rows(mean), neighbourhood
        self.accepted: list[np.ndarray] = []
        self.rejected: Counter[str] = Counter()

    def treat_as_seen(self, rows: np.ndarray) -> None:
        """For examples as a prompt showed them: projected and rounded, they are no longer the originals."""
        self._seen = np.vstack([self._seen, unit_rows(rows)])

    def offer(self, row: np.ndarray | None) -> None:
        """None stands for a reply that could not be read as a row."""
        if row is None or row.shape != self._direction.shape:
            self.rejected["malformed"] += 1
        elif not np.isfinite(row).all():
            self.rejected["not_finite"] += 1
        elif cause := self._fault(row := unit_rows(row).astype(np.float32)):
            self.rejected[cause] += 1
        else:
            self.accepted.append(row)
            self.treat_as_seen(row)

    def _fault(self, row: np.ndarray) -> str | None:
        if np.linalg.norm(self._seen - row, axis=1).min() <= _COPY_DISTANCE * self._radius:
            return "copy"
        if np.linalg.norm(self._neighbourhood - row, axis=1).min() > _FAR_DISTANCE * self._radius:
            return "far_from_class"
        if (self._rivals @ row).max(initial=-1) > self._direction @ row:
            return "nearer_other_class"
        return None
