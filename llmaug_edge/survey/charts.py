"""What the report draws: the spectrum of each band, activity over time, and a signal's picture."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.png import png
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.spectra import levels_db
from llmaug_edge.survey.coverage import Band
from llmaug_edge.survey.emitter import Profile
from llmaug_edge.survey.listing import Row

# Occupancy is drawn over this many decades below all of the time.
DECADES = 4
_PICTURE_BINS, _PICTURE_COLUMNS, _PICTURE_RANGE_DB = 48, 150, 40
_HEAT = np.array([[10, 10, 30], [45, 25, 110], [30, 125, 150], [110, 205, 110], [255, 245, 150]])
_AWAY, _QUIET, _FAINT, _BUSY = np.array([[255, 255, 255], [222, 228, 234], [130, 195, 208], [8, 84, 100]])
_TICKS, _LEAST_BAR = 6, 0.2
# Numbers over the bars are left out where they would be nearer than this, in percent of the width.
_LABEL_ROOM = 1.8


class Tick(NamedTuple):
    percent: float
    text: str


@dataclass
class Bar:
    """Its place is in percent of the band's width. `occupancy` and `level` are shares of their charts' heights."""

    row: Row
    left: float
    width: float
    occupancy: float
    level: float
    is_numbered: bool = False


class Spectrum(NamedTuple):
    band: Band
    listened_s: float
    bars: list[Bar]
    ticks: list[Tick]
    top_db: float


def joined_bands(bands: Sequence[Band]) -> dict[Band, list[Band]]:
    """Tunings that touch are drawn as one band."""
    runs: list[list[Band]] = []
    for band in sorted(bands):
        if not runs or runs[-1][0].axis != band.axis or band.lower_hz > max(each.upper_hz for each in runs[-1]):
            runs.append([])
        runs[-1].append(band)
    return {Band(run[0].axis, run[0].lower_hz, max(each.upper_hz for each in run)): run for run in runs}


def spectrum(band: Band, listened_s: float, emitters: Sequence[tuple[Row, Profile]]) -> Spectrum:
    span_hz, own = band.upper_hz - band.lower_hz, [row for row, profile in emitters if band.hears(profile)]
    top_db = 10 * math.ceil(max([10, *(row["snr_db"] for row in own)]) / 10)
    bars = []
    for row in sorted(own, key=lambda row: -row["bandwidth_hz"]):
        width, share = max(100 * row["bandwidth_hz"] / span_hz, _LEAST_BAR), row["occupancy"] / len(row["channels_hz"])
        heights = max(1 + math.log10(max(share, 1e-9)) / DECADES, 0.03), max(row["snr_db"] / top_db, 0.03)
        lefts = (100 * (middle_hz - band.lower_hz) / span_hz - width / 2 for middle_hz in row["channels_hz"])
        bars += [Bar(row, left, width, *heights) for left in lefts]
    taken: list[float] = []
    for bar in sorted(bars, key=lambda bar: (not bar.row["confirmed"], not bar.row["change"], -bar.occupancy)):
        bar.is_numbered = all(abs(bar.left + bar.width / 2 - each) >= _LABEL_ROOM for each in taken)
        taken += [bar.left + bar.width / 2] * bar.is_numbered
    return Spectrum(band, listened_s, bars, _frequency_ticks(band), top_db)


def _frequency_ticks(band: Band) -> list[Tick]:
    span_hz = band.upper_hz - band.lower_hz
    decade = 10 ** math.floor(math.log10(span_hz / _TICKS))
    step_hz = next(decade * each for each in (1, 2, 5, 10) if span_hz / (decade * each) <= _TICKS + 2)
    scale, unit = (1e3, "kHz") if band.axis else (1e6, "MHz")
    ticks_hz = np.arange(math.ceil(band.lower_hz / step_hz + 0.15), band.upper_hz / step_hz - 0.15) * step_hz
    return [Tick(100 * (each - band.lower_hz) / span_hz, f"{each / scale:.10g} {unit}") for each in ticks_hz]


def time_ticks(edges_s: np.ndarray) -> list[Tick]:
    """The ends and three between, to the precision that tells them apart."""
    span_s = edges_s[-1] - edges_s[0]
    form = "%Y-%m-%d" if span_s > 8 * 86_400 else "%m-%d %H:%M" if span_s > 4 * 3600 else "%H:%M:%S.%f"
    shares = np.linspace(0, 1, 5)
    texts = (datetime.fromtimestamp(edges_s[0] + share * span_s, UTC).strftime(form) for share in shares)
    length = 12 if span_s < 8 or "f" not in form else 8
    return [Tick(100 * share, text[:length]) for share, text in zip(shares, texts, strict=True)]


def _image(pixels: np.ndarray) -> str:
    return "data:image/png;base64," + base64.b64encode(png(pixels.astype(np.uint8))).decode()


def strip(airtimes_s: np.ndarray, listened_s: np.ndarray) -> str:
    """A pixel for each step: blank where nobody listened, and darker as the emitter is busier."""
    shares = np.divide(airtimes_s, listened_s, out=np.zeros(len(airtimes_s)), where=listened_s > 0)
    busy = _FAINT + (_BUSY - _FAINT) * (shares / max(shares.max(), 1e-12))[:, None]
    idle = np.where(listened_s[:, None] > 0, _QUIET, _AWAY)
    return _image(np.where(airtimes_s[:, None] > 1e-7, busy, idle)[None])


def picture(cutout: Cutout) -> str:
    levels = levels_db(cutout.iq, _PICTURE_BINS, _PICTURE_COLUMNS)
    # Whole steps of about a decibel keep the file small.
    heat = np.round(np.clip(levels - levels.max() + _PICTURE_RANGE_DB, 0, None)) / _PICTURE_RANGE_DB * (len(_HEAT) - 1)
    return _image(np.stack([np.interp(heat, np.arange(len(_HEAT)), colour) for colour in _HEAT.T], axis=-1))
