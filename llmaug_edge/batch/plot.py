"""`replay --plot`: each recording's spectrogram, with a box around every report."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from llmaug_edge.core.atomic import write_atomically
from llmaug_edge.core.dsp import TINY, hann, power, stretched_means
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Signal, Summary
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.names import UNKNOWN, printable
from llmaug_edge.core.png import png
from llmaug_edge.core.samples import Block
from llmaug_edge.core.units import format_hz
from llmaug_edge.formats.recording import ENDLESS, Recording
from llmaug_edge.stream.calendar import Opening
from llmaug_edge.stream.loop import Consumer

log = logging.getLogger(__name__)

# More would make a picture that no viewer shows well.
MOST_PANELS = 24
# In pixels: the spectrogram, and the margins around it.
_COLUMNS, _ROWS, _LEFT, _TOP, _RIGHT, _BOTTOM = 1280, 512, 110, 28, 50, 30
_TICKS, _BOX_MARGIN, _LEAST_RANGE_DB = 5, 2, 15
_NAMED, _UNNAMED, _INK = "#50ff78", "#ffb030", "#e0e0e0"
# From the floor up to the strongest signal.
_SHADES = np.array([(8, 8, 24), (40, 50, 130), (110, 150, 220), (255, 255, 255)])


@dataclass
class _Panel:
    """A box is its left, top, right and bottom as shares of the panel, then its caption and colour."""

    recording: Recording
    levels_db: np.ndarray
    boxes: list[tuple[np.ndarray, str, str]] = field(default_factory=list)

    def add(self, signal: Signal) -> None:
        start, stop = _extent(self.recording)
        left, right = (np.array([signal.sample_start, signal.sample_stop]) - start) / (stop - start)
        offsets_hz = np.array([signal.freq_upper_hz, signal.freq_lower_hz]) - (signal.centre_hz or 0)
        top, bottom = 0.5 - offsets_hz / (signal.rate_hz or 1)
        is_named = signal.label != UNKNOWN
        caption = signal.label if is_named else signal.kind or signal.modulation
        self.boxes.append((np.array([left, top, right, bottom]), printable(caption), _NAMED if is_named else _UNNAMED))


class Plotter(Consumer):
    """Reads each recording a second time, and writes the picture when the replay ends."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".png" or not path.parent.is_dir():
            raise InputError(f"cannot draw into {path}; give --plot a name that ends in .png, in a folder that exists")
        self._path, self._panels, self._left_out = path, list[_Panel](), 0
        self._current: _Panel | None = None

    def take(self, batch: list[Event]) -> list[Event]:
        for event in batch:
            if isinstance(event, Opening):
                self._open(event.recording)
            elif isinstance(event, Signal) and self._current and event.frame is None:
                self._current.add(event)
            elif isinstance(event, Summary):
                self._save()
        return batch

    def _open(self, recording: Recording) -> None:
        if recording.sample_count >= ENDLESS:
            raise InputError("--plot reads a recording twice, which a pipe does not allow; save it to a file first")
        self._current = None
        if len(self._panels) == MOST_PANELS:
            self._left_out += 1
            return
        with suppress(InputError, OSError):  # The replay itself reports a file that cannot be read.
            self._current = _Panel(recording, _spectrogram_db(recording))
            self._panels.append(self._current)

    def _save(self) -> None:
        if self._left_out:
            log.warning(
                "%s shows the first %d recordings, and not the other %d", self._path, MOST_PANELS, self._left_out
            )
        if self._panels:
            write_atomically(self._path, png(np.vstack([_drawn(panel) for panel in self._panels])))
        else:
            log.warning("%s was not drawn, since no recording was read; frames have no spectrogram", self._path)


def _extent(recording: Recording) -> tuple[int, int]:
    return recording.segments[0].sample_start, recording.segments[-1].sample_stop


def _spectrogram_db(recording: Recording) -> np.ndarray:
    """As (row, column), the highest frequency first. A short recording gets fewer bins, to show its timing."""
    start, stop = _extent(recording)
    bins = int(np.clip(2 ** round(np.log2(stop - start + 1) / 2), 16, _ROWS))
    column_count = min(max((stop - start) // bins, 1), _COLUMNS)
    sums, counts = np.zeros((column_count, bins)), np.zeros(column_count)
    for block in (item for item in recording.read() if isinstance(item, Block) and len(item.iq) >= bins):
        frames = np.lib.stride_tricks.sliding_window_view(block.iq, bins)[:: bins // 2]
        middles = block.sample_start - start + (np.arange(len(frames)) + 1) * (bins // 2)
        columns, firsts, own_counts = np.unique(
            middles * column_count // (stop - start), return_index=True, return_counts=True
        )
        sums[columns] += np.add.reduceat(power(fft(frames * hann(bins))), firsts)
        counts[columns] += own_counts
    spectra = stretched_means(np.fft.fftshift(sums / counts.clip(1)[:, None], axes=1), _COLUMNS)
    return 10 * np.log10(spectra.T[::-1].repeat(_ROWS // bins, axis=0) + TINY, dtype=np.float32)


def _shaded(levels_db: np.ndarray) -> Image.Image:
    floor_db, peak_db = np.quantile(levels_db, [0.1, 0.9999])
    shares, stops = (levels_db - floor_db) / max(peak_db - floor_db, _LEAST_RANGE_DB), np.linspace(0, 1, len(_SHADES))
    return Image.fromarray(np.dstack([np.interp(shares, stops, shade) for shade in _SHADES.T]).astype(np.uint8))


def _drawn(panel: _Panel) -> np.ndarray:
    image = Image.new("RGB", (_LEFT + _COLUMNS + _RIGHT, _TOP + _ROWS + _BOTTOM))
    image.paste(_shaded(panel.levels_db), (_LEFT, _TOP))
    pen = ImageDraw.Draw(image)
    pen.font = ImageFont.load_default(13)
    pen.text((_LEFT, _TOP / 2), printable(panel.recording.source), _INK, anchor="lm")
    _draw_axes(pen, panel.recording)
    captioned = np.zeros((image.height, image.width), bool)
    for shares, caption, colour in panel.boxes:
        corners = shares.clip(0, 1).reshape(2, 2) * (_COLUMNS, _ROWS) + (_LEFT, _TOP) + [[-_BOX_MARGIN], [_BOX_MARGIN]]
        pen.rectangle(corners.ravel().tolist(), outline=colour)
        place = corners[0, 0] + 2, max(corners[0, 1] - 15, _TOP)
        left, top, right, bottom = map(int, pen.textbbox(place, caption))
        # In a crowd, captions that would hide one another are left out.
        if not captioned[top:bottom, left:right].any():
            captioned[top:bottom, left:right] = True
            pen.text(place, caption, colour, stroke_width=1, stroke_fill="black")
    return np.asarray(image)


def _draw_axes(pen: ImageDraw.ImageDraw, recording: Recording) -> None:
    """Frequencies are offsets from the centre, if that is unknown or moves."""
    (start, stop), tuning = _extent(recording), recording.segments[0].tuning
    centre_hz = tuning.centre_hz if all(each.tuning == tuning for each in recording.segments) else None
    for share in np.linspace(0, 1, _TICKS).tolist():
        hertz, seconds = (centre_hz or 0) + (0.5 - share) * tuning.rate_hz, share * (stop - start) / tuning.rate_hz
        pen.text((_LEFT - 6, _TOP + share * _ROWS), format_hz(hertz, 7), _INK, anchor="rm")
        pen.text((_LEFT + share * _COLUMNS, _TOP + _ROWS + 8), f"{seconds:.4g} s", _INK, anchor="mt")
