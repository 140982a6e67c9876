"""Which encoder this is. Embeddings from different encoders cannot be compared."""

import hashlib
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).parent / "weights"
# What the encoder makes of a few fixed signals. A test fails when the views no longer give these, and
# `python -m tools.golden` writes them anew, which changes the id.
GOLDEN = WEIGHTS / "golden.npy"


@cache
def encoder_id() -> str:
    shipped = (WEIGHTS / "frames.onnx", WEIGHTS / "signals.onnx", GOLDEN)
    return hashlib.sha256(b"".join(path.read_bytes() for path in shipped)).hexdigest()[:12]
