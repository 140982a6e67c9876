"""How well guesses match the truth."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ClassScore:
    name: str
    count: int
    precision: float
    recall: float
    f1: float


def class_scores(truth: Sequence[str], guesses: Sequence[str]) -> list[ClassScore]:
    """One for each class that occurs in `truth`."""
    counts, guessed = Counter(truth), Counter(guesses)
    hits = Counter(name for name, guess in zip(truth, guesses, strict=True) if name == guess)
    return [
        ClassScore(
            name,
            count,
            hits[name] / max(guessed[name], 1),
            hits[name] / count,
            2 * hits[name] / (count + guessed[name]),
        )
        for name, count in sorted(counts.items())
    ]


def macro_f1(truth: Sequence[str], guesses: Sequence[str]) -> float:
    return float(np.mean([score.f1 for score in class_scores(truth, guesses)]))


def calibration_error(confidences: np.ndarray, correct: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over ten equal bins of confidence."""
    bins = np.minimum((confidences * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidences - correct)).sum() / len(confidences))
