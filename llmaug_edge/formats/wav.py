"""IQ in the two channels of a WAV or RF64 file, with what SDR programs add to it."""

import re
import struct
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Tuning
from llmaug_edge.core.units import MAX_RATE_HZ, MIN_RATE_HZ
from llmaug_edge.formats.binary import BinaryRecording, whole_samples
from llmaug_edge.formats.filenames import file_tuning, name_hints, named_time_s, utc_time_s
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Recording, Segment
from llmaug_edge.formats.riff import Chunk, Riff
from llmaug_edge.formats.sample_types import SampleType, sample_type
from llmaug_edge.formats.spliced import spliced_opener

_INTEGER, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
# By the encoding and the bytes of one value.
_PARTS = {
    (_INTEGER, 1): "u1",
    (_INTEGER, 2): "i2",
    (_INTEGER, 3): "i4",
    (_INTEGER, 4): "i4",
    (_FLOAT, 4): "f4",
    (_FLOAT, 8): "f8",
}
# The start and stop as Windows SYSTEMTIMEs, then the centre.
_AUXI = struct.Struct("<8H16xI")
# The age of the last GPS fix, then the time of the week.
_KIWI = struct.Struct("<BxII")
# A fix this old, in seconds, means that there is none.
_KIWI_NO_FIX = 252
# A longer jump is the receiver setting its clock.
_LONGEST_DROP_S = 3600


class _Auxi(NamedTuple):
    centre_hz: float | None = None
    time_s: float | None = None


def open_wav(path: Path, options: ReadOptions) -> Recording:
    bodies: dict[bytes, bytes] = {}
    runs: list[Chunk] = []
    stamps_s: list[float] = []
    with path.open("rb") as file:
        riff = Riff(file, str(path))
        for chunk in riff.chunks():
            if chunk.name == b"data":
                runs.append(chunk)
                stamps_s.append(_kiwi_time_s(bodies.pop(b"kiwi", b"")))
            elif chunk.name in (b"fmt ", b"auxi", b"kiwi"):
                bodies[chunk.name] = riff.body(chunk)
    stated, rate_hz = _format(path, bodies.get(b"fmt ", b""), riff.order)
    # A type of another width is meant for the raw files beside this one.
    kind = sample_type(options.sample_type, str(path)) if options.sample_type else stated
    kind = kind if kind.byte_count == stated.byte_count else stated
    sizes = [run.size for run in runs]
    count = whole_samples(str(path), sum(sizes), kind.byte_count)
    auxi = _auxi(bodies.get(b"auxi", b""), name_hints(path.name).centre_hz)
    tuning = file_tuning(path, options, kind.step, rate_hz, auxi.centre_hz)
    drops = _drops(np.array(stamps_s), np.array(sizes) // kind.byte_count, rate_hz or tuning.rate_hz)
    segments = _segments(count, drops, tuning, kind, named_time_s(path.name) or auxi.time_s)
    recording = BinaryRecording(str(path), spliced_opener(path, [run.start for run in runs], sizes), kind, segments)
    if kind.byte_count == 2:  # Some programs write signed bytes, against the standard.
        recording.check_type(options, stated)
    return recording


def _format(path: Path, body: bytes, order: str) -> tuple[SampleType, float | None]:
    if len(body) < 16:
        raise InputError(f"{path} is not a readable WAV file (it has no format chunk); save it again")
    encoding, channels, rate_hz, bits = struct.unpack_from(f"{order}HHI6xH", body)
    if encoding == _EXTENSIBLE and len(body) >= 28:
        (encoding,) = struct.unpack_from(f"{order}I", body, 24)
    if channels != 2:
        kind = "mono audio" if channels == 1 else f"audio in {channels} channels"
        raise InputError(f"{path} is {kind}, not IQ; record the baseband, with I and Q as two channels")
    width = (bits + 7) // 8
    if (encoding, width) not in _PARTS:
        raise InputError(f"{path} is compressed audio, not IQ; save it as integer or floating-point PCM")
    part = np.dtype(order + _PARTS[encoding, width])
    stated = SampleType(part, 24, is_packed=True) if width == 3 else SampleType(part)
    return stated, float(rate_hz) if MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ else None


def _auxi(body: bytes, named_centre_hz: float | None) -> _Auxi:
    """SpectraVue's record, which HDSDR, SDR#, SDRuno and SDRangel also write; or SDR Console's XML."""
    if (text := body.replace(b"\0", b"").lstrip(b"\xff\xfe")).startswith((b"<?xml", b"<SDR")):
        fields = dict(re.findall(rb'(RadioCenterFreq|UTCSeconds)="(\d{1,11})[".]', text))
        return _Auxi(*(float(fields.get(key, 0)) or None for key in (b"RadioCenterFreq", b"UTCSeconds")))
    if len(body) < _AUXI.size:
        return _Auxi()
    year, month, _, day, hour, minute, second, millisecond, centre_hz = _AUXI.unpack_from(body)
    has_wrapped = named_centre_hz is not None and named_centre_hz >= 2**32
    time_s = utc_time_s(year, month, day, hour, minute, second, 1000 * millisecond) if year > 1970 else None
    return _Auxi(None if has_wrapped else float(centre_hz) or None, time_s)


def _kiwi_time_s(body: bytes) -> float:
    if len(body) < _KIWI.size:
        return np.nan
    fix_age_s, seconds, nanoseconds = _KIWI.unpack_from(body)
    return seconds + nanoseconds / 1e9 if seconds and fix_age_s < _KIWI_NO_FIX else np.nan


def _drops(stamps_s: np.ndarray, counts: np.ndarray, rate_hz: float) -> dict[int, int]:
    """Where a KiwiSDR's network dropped whole chunks, and how many samples."""
    lost = np.diff(stamps_s) * rate_hz - counts[:-1]
    is_drop = (lost > counts[:-1] / 2) & (lost < _LONGEST_DROP_S * rate_hz)
    return dict(zip(counts.cumsum()[:-1][is_drop].tolist(), map(round, lost[is_drop].tolist()), strict=True))


def _segments(
    count: int, drops: dict[int, int], tuning: Tuning, kind: SampleType, time_s: float | None
) -> list[Segment]:
    segments, lost = [], 0
    for start, stop in pairwise([0, *drops, count]):
        lost += drops.get(start, 0)
        began_s = None if time_s is None else time_s + (start + lost) / tuning.rate_hz
        segments.append(Segment(start, stop - start, tuning, start * kind.byte_count, began_s, drops.get(start, 0)))
    return segments
