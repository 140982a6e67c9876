"""Whether signals are of the same kind as a few others, where no class has been taught."""

import numpy as np

from llmaug_edge.core.dsp import unit_rows

# A signal is of a kind if it is this like the members' mean, or this like any one member.
_LIKE_MEAN_COSINE, _LIKE_MEMBER_COSINE = 0.85, 0.9
# Two sets are different devices if they lie this many times further apart than their own members do.
_APART = 4.0
# Members that are nearer to one another than this show their receiver's steadiness, not their device's.
_LEAST_SPREAD = 0.01


def are_alike(rows: np.ndarray, members: np.ndarray) -> np.ndarray:
    like_mean = rows @ unit_rows(members.mean(axis=0)) >= _LIKE_MEAN_COSINE
    return like_mean | ((rows @ members.T).max(axis=1) >= _LIKE_MEMBER_COSINE)


def _spread(rows: np.ndarray) -> float:
    """The usual distance from a row to its nearest fellow."""
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, -1)
    return float(np.median(1 - cosines.max(axis=1))) if len(rows) > 1 else 0.0


def are_inseparable(rows: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Which rows no classifier could keep apart from `members`. A near relative that stands clear is not one."""
    if not (alike := are_alike(rows, members)).any():
        return alike
    distance = np.median(1 - (rows[alike] @ members.T).max(axis=1))
    return alike & (distance <= _APART * max(_spread(rows[alike]), _spread(members), _LEAST_SPREAD))
