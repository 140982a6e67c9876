"""A class's embeddings as a few small integers, which a language model can read and write."""

import numpy as np

# Three deviations either way span the two-digit numbers.
LOWEST, HIGHEST = 10, 99
_MIDDLE, _PER_DEVIATION = 54.5, 15.0


class Projection:
    """The principal axes of one class, each scaled to the same spread."""

    def __init__(self, rows: np.ndarray, dimensions: int) -> None:
        self._mean = rows.mean(axis=0)
        _, lengths, axes = np.linalg.svd(rows - self._mean, full_matrices=False)
        self.dimensions = min(dimensions, max(len(rows) - 1, 1), rows.shape[1])
        self._axes = axes[: self.dimensions]
        self._steps = np.maximum(lengths[: self.dimensions] / len(rows) ** 0.5, 1e-6) / _PER_DEVIATION

    def to_numbers(self, rows: np.ndarray) -> np.ndarray:
        numbers = (rows - self._mean) @ self._axes.T / self._steps + _MIDDLE
        return np.clip(np.rint(numbers), LOWEST, HIGHEST).astype(int)

    def to_rows(self, numbers: np.ndarray) -> np.ndarray:
        return self._mean + (numbers - _MIDDLE) * self._steps @ self._axes
