"""Score one method's training rows: by the classifier they give, and by how real the synthetic ones look."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.learn.kernel import WeightedRows, fit_kernel_ridge
from llmaug_edge.learn.scores import macro_f1
from llmaug_edge.study.tasks import Task


@dataclass(frozen=True)
class Space:
    """One encoder's view of a trial. `real` is (class, shot, size), and `variants` adds an axis of changed copies."""

    real: np.ndarray
    variants: np.ndarray
    test: np.ndarray
    shifted: np.ndarray


def f1_scores(task: Task, space: Space, classes: list[WeightedRows]) -> dict[str, float]:
    """Every method ends in the product's own classifier."""
    ridge, scores = fit_kernel_ridge(classes), {}
    for key, part, rows in (("f1", task.test, space.test), ("f1_low_snr", task.shifted, space.shifted)):
        if part:
            scores[key] = macro_f1(part.classes.tolist(), ridge(rows)[0].argmax(axis=1).tolist())
    return scores


def score(task: Task, space: Space, synthetic: list[np.ndarray]) -> dict[str, float]:
    """As published, a synthetic row weighs as much as a real one."""
    together = [np.vstack([real, made]).astype(np.float32) for real, made in zip(space.real, synthetic, strict=True)]
    return f1_scores(task, space, [WeightedRows(rows, np.ones(len(rows))) for rows in together]) | _quality(
        task, space, synthetic
    )


def _quality(task: Task, space: Space, synthetic: list[np.ndarray]) -> dict[str, float]:
    """Against held-out real rows. The null for both distances is the real taught rows, which would score 1."""
    filled = [index for index, rows in enumerate(synthetic) if len(rows)]
    if not filled:
        return {}

    def measures(by_class: list[np.ndarray]) -> np.ndarray:
        each = []
        for index in filled:
            rows, own = by_class[index].astype(np.float32), task.test.classes == index
            cosines = rows @ space.test.T
            centre_distance = np.linalg.norm(rows.mean(axis=0) - space.test[own].mean(axis=0))
            each.append(
                (
                    centre_distance,
                    np.sqrt((2 - 2 * cosines.max(axis=1)).clip(0)).mean(),
                    own[cosines.argmax(axis=1)].mean(),
                )
            )
        return np.mean(each, axis=0)

    made, null = measures(synthetic), measures(list(space.real))
    return {
        "class_distance": float(made[0] / max(null[0], 1e-9)),
        "real_distance": float(made[1] / max(null[1], 1e-9)),
        "neighbour_agreement": float(made[2]),
        "real_neighbour_agreement": float(null[2]),
    }
