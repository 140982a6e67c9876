"""Which encoder this is. Embeddings from different encoders cannot be compared."""

import hashlib
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).parent / "weights"
# Raise this when a change to the computed views moves embeddings although the weights stay.
_VIEWS_REVISION = 1


@cache
def encoder_id() -> str:
    weights = b"".join(path.read_bytes() for path in sorted(WEIGHTS.glob("*.onnx")))
    return f"{_VIEWS_REVISION}-{hashlib.sha256(weights).hexdigest()[:12]}"
