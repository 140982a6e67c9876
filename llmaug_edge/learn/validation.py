"""Cross-validation on a site's own examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.learn.kernel import fit_kernel_ridge
from llmaug_edge.learn.lessons import Lesson

_TESTED_PER_CLASS_AND_FOLD = 40
# Each fold is a whole fit, which is slow with many classes.
_FOLDS, _FEWER_FOLDS, _MANY_CLASSES = 5, 3, 50


@dataclass(frozen=True)
class HeldOut:
    """A row for each held-out example and each of its copies. `examples` numbers the example it belongs to."""

    classes: np.ndarray
    examples: np.ndarray
    is_real: np.ndarray
    scores: np.ndarray
    own_distances: np.ndarray


def cross_validate(lessons: Sequence[Lesson], synthetic_weight: float | None = None) -> HeldOut | None:
    """Without a `synthetic_weight`, synthetic rows take no part. None if no example can be spared."""
    fold_count = _FOLDS if len(lessons) <= _MANY_CLASSES else _FEWER_FOLDS
    parts, example_count = [], 0
    for fold in range(fold_count):
        splits = [lesson.split(fold, fold_count, keep_prompted=synthetic_weight is not None) for lesson in lessons]
        tested = [(c, rows) for c, (_, held) in enumerate(splits) for rows in held[:_TESTED_PER_CLASS_AND_FOLD]]
        if not tested:
            continue
        ridge = fit_kernel_ridge([rest.weighted(synthetic_weight or 0) for rest, _ in splits])
        scores, distances = ridge(np.concatenate([rows for _, rows in tested], dtype=np.float32))
        sizes = [len(rows) for _, rows in tested]
        classes = np.repeat([c for c, _ in tested], sizes)
        examples = np.repeat(np.arange(len(tested)) + example_count, sizes)
        is_real = np.diff(examples, prepend=-1) > 0
        parts.append((classes, examples, is_real, scores, distances[np.arange(len(classes)), classes]))
        example_count += len(tested)
    return HeldOut(*map(np.concatenate, zip(*parts, strict=True))) if parts else None
