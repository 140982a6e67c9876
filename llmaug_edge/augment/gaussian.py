"""Draw rows from a Gaussian around each class."""

from collections.abc import Sequence

import numpy as np

from llmaug_edge.augment.gate import Gate
from llmaug_edge.augment.request import Request

# Five examples say little about a covariance, so part of it is pooled over all scarce classes.
_POOLED_SHARE = 0.3
_MAX_POOLED_ROWS = 1000
_TRIES_PER_ROW = 6


def _residuals(request: Request) -> np.ndarray:
    return request.neighbourhood - request.neighbourhood.mean(axis=0)


class GaussianAugmenter:
    def __init__(self, requests: Sequence[Request]) -> None:
        pooled = np.concatenate([_residuals(request) for request in requests])
        self._pooled = pooled[:: len(pooled) // _MAX_POOLED_ROWS + 1]

    def fill(self, request: Request, gate: Gate) -> None:
        rng, mean = np.random.default_rng(request.seed), request.neighbourhood.mean(axis=0)
        parts = ((_residuals(request), 1 - _POOLED_SHARE), (self._pooled, _POOLED_SHARE))
        for _ in range(_TRIES_PER_ROW * request.wanted):
            if len(gate.accepted) >= request.wanted:
                break
            steps = (rng.standard_normal(len(r), np.float32) @ r * (share / len(r)) ** 0.5 for r, share in parts)
            gate.offer(mean + sum(steps))
