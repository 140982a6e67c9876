"""Something found in a signal's samples that only one form, or a few, would have."""

from dataclasses import dataclass

from llmaug_edge.catalogue.forms import Form
from llmaug_edge.core.measurements import Measurements

# Surprise is minus the natural log of the chance that another signal shows as much.
PROVEN = 9.0


@dataclass(frozen=True)
class Proof:
    """`measurements` are the signal's, set right by what was found. Proofs of one `rank` are a tie."""

    form: Form
    evidence: str
    rank: float
    measurements: Measurements
