"""Write a picture as PNG, with no imaging library."""

import struct
import zlib

import numpy as np


def png(pixels: np.ndarray) -> bytes:
    """`pixels` are bytes, as (row, column, red green blue)."""
    height, width, _ = pixels.shape
    # Each row begins with its filter, which is none.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0))).tobytes()
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
