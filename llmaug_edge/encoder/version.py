"""Which encoder this is. Embeddings from different encoders cannot be compared."""

from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).parent / "weights"
# Pretraining writes a digest of the networks here, before it rounds them: rounding leaves embeddings comparable.
DIGEST_NAME = "digest.txt"
# Raise this when a change to the computed views moves embeddings although the weights stay.
_VIEWS_REVISION = 2


@cache
def encoder_id() -> str:
    return f"{_VIEWS_REVISION}-{(WEIGHTS / DIGEST_NAME).read_text().strip()}"
