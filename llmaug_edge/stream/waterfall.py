"""A coarse picture of the live band, passed to the review page through the site's folder."""

import base64
import json
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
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
from llmaug_edge.stream.post import LIVE_FOLDER, stream_stem

BINS, ROWS, ROW_S = 512, 200, 0.025
_FRAMES_PER_ROW = 24
_VIEWER = "viewer"
# A picture or a viewer's mark older than this is stale.
_FRESH_S = 3.0
_PUBLISH_S = 0.25
_TAPER = np.hanning(BINS).astype(np.float32) / np.float32(BINS**0.5 / 2)


def _age_s(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return math.inf


def view(site: Path) -> list[dict[str, Any]]:
    """A picture from each running `listen`; its last samples came `silent_s` ago. Asking makes them draw."""
    pictures = []
    with suppress(OSError):  # Without the folder, or the right to write in it, there is no listener either.
        (site / LIVE_FOLDER / _VIEWER).touch()
        for path in sorted((site / LIVE_FOLDER).glob("*.json")):
            if (age_s := _age_s(path)) < _FRESH_S:
                picture = json.loads(path.read_bytes())
                pictures.append(picture | {"silent_s": picture["silent_s"] + age_s})
    return pictures


class Waterfall(Consumer):
    """It costs nothing, and writes nothing, while nobody is looking or while `is_redundant`."""

    def __init__(self, site: Path, address: str, is_redundant: Callable[[], bool]) -> None:
        self._address, self._path = address, stream_stem(site, address).with_suffix(".json")
        self._is_redundant, self._is_watched = is_redundant, False
        self._heard_s = time.monotonic()
        self._rows: deque[tuple[int, bytes]] = deque(maxlen=ROWS)
        self._boxes: deque[dict[str, Any]] = deque(maxlen=300)
        self._tuning = Tuning(1)
        self._frames: list[np.ndarray] = []
        self._next_row_sample = 0

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._publish, _PUBLISH_S, last=self._withdraw)

    def tap(self, items: Iterable[Block | Gap]) -> Iterator[Block | Gap]:
        for item in items:
            if isinstance(item, Block):
                self._heard_s = time.monotonic()
                if self._is_watched:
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
        keys = ("sample_start", "sample_count", "freq_lower_hz", "freq_upper_hz", "label", "kind")
        if self._is_watched:
            self._boxes.extend({key: getattr(e, key) for key in keys} for e in batch if isinstance(e, Signal))
        return batch

    def _publish(self) -> None:
        """Also when no samples come: that tells a silent stream from no listener."""
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
        self._is_watched = _age_s(self._path.with_name(_VIEWER)) < _FRESH_S and not self._is_redundant()
        if not self._is_watched:
            self._rows.clear()
            return
        rows = list(self._rows)
        picture = {
            "source": self._address,
            "silent_s": time.monotonic() - self._heard_s,
            "rate_hz": self._tuning.rate_hz,
            "centre_hz": self._tuning.centre_hz,
            "bins": BINS,
            "capacity": ROWS,
            "row_samples": [sample for sample, _ in rows],
            "levels": base64.b64encode(b"".join(levels for _, levels in rows)).decode(),
            "boxes": list(self._boxes),
        }
        write_atomically(self._path, json.dumps(picture).encode(), durable=False)

    def _withdraw(self) -> None:
        if not self._is_redundant() and self._path.exists():
            self._path.unlink()
