"""What an augmenter is asked for, and what it must do."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from llmaug_edge.augment.gate import Gate

# A class with fewer examples than this is scarce.
SCARCE_BELOW = 20
MIN_SYNTHETIC_ROWS = 5


@dataclass(frozen=True)
class Request:
    """All that an augmenter may see of one scarce class.

    `examples` are real embeddings, and `neighbourhood` holds those and their impaired copies.
    """

    name: str
    examples: np.ndarray
    neighbourhood: np.ndarray
    wanted: int
    seed: int


class Augmenter(Protocol):
    def fill(self, request: Request, gate: Gate) -> None:
        """Offer rows to `gate` until it has `request.wanted`, or until a bounded effort is spent."""
