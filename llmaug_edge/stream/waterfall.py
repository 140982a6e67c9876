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
_KEPT_SHEETS, _SHOWN_SHEETS, _SHOWN_S = 128, 6, 600.0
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


class _Sheet:
    """The picture of one tuning."""

    def __init__(self, tuning: Tuning) -> None:
        self._tuning, self.drawn_s = tuning, time.monotonic()
        self._rows: deque[tuple[int, bytes]] = deque(maxlen=ROWS)
        self.boxes: deque[dict[str, Any]] = deque(maxlen=300)
        self._frames: list[np.ndarray] = []
        self._next_row_sample = 0

    @property
    def is_recent(self) -> bool:
        return time.monotonic() - self.drawn_s < _SHOWN_S

    def draw(self, block: Block) -> None:
        self.drawn_s = time.monotonic()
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

    def picture(self) -> dict[str, Any]:
        rows = list(self._rows)
        return {
            "rate_hz": self._tuning.rate_hz,
            "centre_hz": self._tuning.centre_hz,
            "away_s": time.monotonic() - self.drawn_s,
            "row_samples": [sample for sample, _ in rows],
            "levels": base64.b64encode(b"".join(levels for _, levels in rows)).decode(),
            "boxes": list(self.boxes),
        }


class Waterfall(Consumer):
    """It costs nothing, and writes nothing, while nobody is looking or while `is_redundant`.

    Each tuning has its own picture. Once the radio has come back to one it is scanning, and the others are shown too.
    """

    def __init__(self, site: Path, address: str, is_redundant: Callable[[], bool]) -> None:
        self._address, self._path = address, stream_stem(site, address).with_suffix(".json")
        self._is_redundant, self._is_watched = is_redundant, False
        self._heard_s, self._tuning, self._is_scanning = time.monotonic(), Tuning(1), False
        self._visited: set[Tuning] = set()
        # By centre and rate, the latest last.
        self._sheets: dict[tuple[float | None, float | None], _Sheet] = {}

    def running(self) -> AbstractContextManager[object]:
        return repeating(self._publish, _PUBLISH_S, last=self._withdraw)

    def tap(self, items: Iterable[Block | Gap]) -> Iterator[Block | Gap]:
        for item in items:
            if isinstance(item, Block):
                self._heard_s = time.monotonic()
                if item.tuning != self._tuning:
                    self._tuning, self._is_scanning = item.tuning, item.tuning in self._visited
                    self._visited.add(item.tuning)
                if self._is_watched:
                    self._sheet(item.tuning).draw(item)
            yield item

    def _sheet(self, tuning: Tuning) -> _Sheet:
        """The table is replaced, never changed, since other threads read it."""
        key, sheets = (tuning.centre_hz, tuning.rate_hz), self._sheets
        if next(reversed(sheets), None) != key:
            others = [each for each in sheets.items() if each[0] != key][-_KEPT_SHEETS:]
            sheets = self._sheets = dict([*others, (key, sheets.get(key) or _Sheet(tuning))])
        return sheets[key]

    def take(self, batch: list[Event]) -> list[Event]:
        keys = ("sample_start", "sample_count", "freq_lower_hz", "freq_upper_hz", "label", "kind")
        for event in batch if self._is_watched else ():
            if isinstance(event, Signal) and (sheet := self._sheets.get((event.centre_hz, event.rate_hz))):
                sheet.boxes.append({key: getattr(event, key) for key in keys})
        return batch

    def _publish(self) -> None:
        """Also when no samples come: that tells a silent stream from no listener."""
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
        self._is_watched = _age_s(self._path.with_name(_VIEWER)) < _FRESH_S and not self._is_redundant()
        if not self._is_watched:
            self._sheets = {}
            return
        *earlier, latest = list(self._sheets.values())[-_SHOWN_SHEETS:] or [_Sheet(self._tuning)]
        picture = latest.picture() | {
            "source": self._address,
            "silent_s": time.monotonic() - self._heard_s,
            "bins": BINS,
            "capacity": ROWS,
            "elsewhere": [each.picture() for each in earlier if self._is_scanning and each.is_recent],
        }
        write_atomically(self._path, json.dumps(picture).encode(), durable=False)

    def _withdraw(self) -> None:
        if not self._is_redundant() and self._path.exists():
            self._path.unlink()
