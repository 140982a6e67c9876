"""Kernel ridge regression on a bounded set of landmarks: it fits in a moment and allows a class many forms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import unit_rows

# The kernel is exp(_SHARPNESS * (cosine - 1)). Its constant factor is kept apart, which saves a pass over the cosines.
_SHARPNESS, _RIDGE = 4.0, 1.0
_KERNEL_SCALE = math.exp(-_SHARPNESS)
_LANDMARKS_IN_ALL, _LEAST_PER_CLASS, _MOST_PER_CLASS = 2400, 6, 160
_LEAST_CLASS_WEIGHT, _MOST_CLASS_WEIGHT = 5, 100
_MAX_ROWS_SEEDED = 1500
# Their cosines then stay in the processor's cache.
_ROWS_AT_ONCE = 192


@dataclass(frozen=True)
class WeightedRows:
    """One class's training rows. A real example and its copies weigh 1 together."""

    rows: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class KernelRidge:
    """Landmarks are sorted by class, and `firsts` gives the first of each."""

    landmarks: np.ndarray
    firsts: np.ndarray
    coefficients: np.ndarray

    def __call__(self, embeddings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row and class: a score of about 0 to 1, and the cosine distance to the nearest landmark."""
        scores, closest = np.empty((2, len(embeddings), len(self.firsts)), np.float32)
        for first in range(0, len(embeddings), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            exponents = (_SHARPNESS * embeddings[rows, : self.landmarks.shape[1]]) @ self.landmarks.T
            closest[rows] = np.maximum.reduceat(exponents, self.firsts, axis=1)
            scores[rows] = np.exp(exponents, out=exponents) @ self.coefficients
        return scores * _KERNEL_SCALE, 1 - closest / _SHARPNESS


def fit_kernel_ridge(classes: Sequence[WeightedRows]) -> KernelRidge:
    budget = int(np.clip(_LANDMARKS_IN_ALL // len(classes), _LEAST_PER_CLASS, _MOST_PER_CLASS))
    parts = [_condensed(each, budget) for each in classes]
    # Every class weighs the same: how often one was labelled says little about how often it is heard.
    class_weight = np.clip(np.median([each.weights.sum() for each in classes]), _LEAST_CLASS_WEIGHT, _MOST_CLASS_WEIGHT)
    weights = np.concatenate([part.weights * class_weight / part.weights.sum() for part in parts])
    landmarks = np.concatenate([part.rows for part in parts])
    # Dataset frames leave the later columns empty.
    landmarks = np.ascontiguousarray(landmarks[:, : np.flatnonzero(landmarks.any(axis=0))[-1] + 1])
    sizes = [len(part.rows) for part in parts]
    system = np.exp(_SHARPNESS * (landmarks @ landmarks.T - 1))
    system[np.diag_indices_from(system)] += _RIDGE / weights
    coefficients = np.linalg.solve(system, np.eye(len(classes), dtype=np.float32).repeat(sizes, axis=0))
    return KernelRidge(landmarks, np.cumsum(sizes) - sizes, coefficients)


def _condensed(whole: WeightedRows, budget: int) -> WeightedRows:
    """At most `budget` cluster centres. Half the seeds are spread far apart, so that a rare form keeps one."""
    if len(whole.rows) <= budget:
        return whole
    pool = whole.rows[:: len(whole.rows) // _MAX_ROWS_SEEDED + 1]
    seeds = list(np.linspace(0, len(pool) - 1, budget // 2).astype(int))
    closeness = (pool @ pool[seeds].T).max(axis=1)
    while len(seeds) < budget:
        seeds.append(closeness.argmin())
        closeness = np.maximum(closeness, pool @ pool[seeds[-1]])
    nearest = (whole.rows @ pool[seeds].T).argmax(axis=1)
    membership = ((nearest == np.unique(nearest)[:, None]) * whole.weights).astype(np.float32)
    return WeightedRows(unit_rows(membership @ whole.rows), membership.sum(axis=1))
