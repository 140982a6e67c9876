"""A picture as PNG."""

import io

import numpy as np


def png(pixels: np.ndarray) -> bytes:
    """`pixels` are bytes, as (row, column, red green blue)."""
    from PIL import Image

    Image.fromarray(pixels).save(packed := io.BytesIO(), "PNG")
    return packed.getvalue()
