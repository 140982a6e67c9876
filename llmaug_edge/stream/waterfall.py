"""A coarse picture of the live band, passed to the review page through the site's folder."""

import base64
import json
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.core.dsp import power
from llmaug_edge.core.events import Event, Signal
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.samples import Block, Gap, Tuning
from llmaug_edge.stream.chores import repeating
from llmaug_edge.stream.loop import Consumer

BINS, ROWS, ROW_S = 512, 200, 0.025
_FRAMES_PER_ROW = 24
_PICTURE, _VIEWER = "live.json", "live.viewer"
# A picture or a viewer's mark older than this is stale.
_FRESH_S = 3.0
_PUBLISH_S = 0.25
_TAPER = np.hanning(BINS).astype(np.float32) / np.float32(BINS**0.5 / 2)


def _is_fresh(path: Path) -> bool:
    return path.exists() and time.time() - path.stat().st_mtime < _FRESH_S


def view(site: Path) -> bytes:
    """The latest picture as JSON, or `null`. Asking is what makes a listener draw."""
    if site.is_dir():
        (site / _VIEWER).touch()
    return (site / _PICTURE).read_bytes() if _is_fresh(site / _PICTURE) else b"null"


class Waterfall(Consumer):
    """It costs nothing, and writes nothing, while nobody is looking."""

    def __init__(self, site: Path) -> None:
        self._site, self._is_watched = site, False
        self._rows: deque[tuple[int, bytes]] = deque(maxlen=ROWS)
        self._boxes: deque[dict[str, Any]] = deque(maxlen=300)
        self._tuning, self._published = Tuning(1), 0
        self._frames: list[np.ndarray] = []
        self._next_row_sample = 0

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._publish, _PUBLISH_S)

    def tap(self, items: Iterable[Block | Gap]) -> Iterator[Block | Gap]:
        for item in items:
            if self._is_watched and isinstance(item, Block):
                self._draw(item)
            yield item

    def _draw(self, block: Block) -> None:
        if block.tuning != self._tuning:
            self._rows.clear()
            self._tuning = block.tuning
        row_samples = max(int(ROW_S * block.tuning.rate_hz), BINS)
        stride = max(row_samples // _FRAMES_PER_ROW, BINS)
        for first in range(-block.sample_start % stride, len(block.iq) - BINS + 1, stride):
            self._frames.append(block.iq[first : first + BINS])
            if block.sample_start + first >= self._next_row_sample:
                spectrum = np.fft.fftshift(power(fft(np.array(self._frames) * _TAPER)).mean(axis=0))
                # Steps of 0.75 dB, down from 10 dB over full scale.
                levels = np.clip(242 + 10 * np.log10(spectrum + 1e-20) / 0.75, 0, 255).astype(np.uint8)
                self._rows.append((block.sample_start + first, levels.tobytes()))
                self._frames = []
                self._next_row_sample = ((block.sample_start + first) // row_samples + 1) * row_samples

    def take(self, batch: list[Event]) -> list[Event]:
        keys = ("sample_start", "sample_count", "freq_lower_hz", "freq_upper_hz", "label", "modulation")
        if self._is_watched:
            self._boxes.extend({key: getattr(e, key) for key in keys} for e in batch if isinstance(e, Signal))
        return batch

    def _publish(self) -> None:
        self._is_watched = _is_fresh(self._site / _VIEWER)
        rows = list(self._rows)
        if not self._is_watched:
            self._rows.clear()
        elif rows and rows[-1][0] != self._published:
            self._published = rows[-1][0]
            picture = {
                "rate_hz": self._tuning.rate_hz,
                "centre_hz": self._tuning.centre_hz,
                "bins": BINS,
                "capacity": ROWS,
                "row_samples": [sample for sample, _ in rows],
                "levels": base64.b64encode(b"".join(levels for _, levels in rows)).decode(),
                "boxes": list(self._boxes),
            }
            write_atomically(self._site / _PICTURE, json.dumps(picture).encode(), durable=False)
