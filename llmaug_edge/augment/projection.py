"""A class's embeddings as a few small integers, which a language model can read and write."""

import numpy as np

# One digit spans 2.5 deviations either way. Small models lose the pattern of longer numbers, and pay for each digit.
LOWEST, HIGHEST = 0, 9
_MIDDLE, _PER_DEVIATION = 4.5, 1.8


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
