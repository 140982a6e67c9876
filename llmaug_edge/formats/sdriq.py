"""SDRangel's .sdriq: one header, then the samples."""

import struct
import zlib
from pathlib import Path

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import MIN_RATE_HZ
from llmaug_edge.formats.binary import BinaryRecording, file_opener, whole_samples
from llmaug_edge.formats.filenames import file_tuning
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Recording, Segment
from llmaug_edge.formats.sample_types import SampleType

# The rate, the centre, the start, the bits of a value, and a checksum of all before it.
_HEADER = struct.Struct("<IQQI4xI")
_TYPES = {16: SampleType(np.dtype("<i2")), 24: SampleType(np.dtype("<i4"), 24)}
# The start is in milliseconds since version 6.16.2, and was in seconds. No date is this many of both.
_LEAST_MILLISECONDS = 10**11


def open_sdriq(path: Path, options: ReadOptions) -> Recording:
    with path.open("rb") as file:
        header = file.read(_HEADER.size).ljust(_HEADER.size, b"\0")
    rate_hz, centre_hz, start, bits, checksum = _HEADER.unpack(header)
    if checksum != zlib.crc32(header[:-4]) or bits not in _TYPES:
        raise InputError(f"{path} has a damaged header, or one from before SDRangel 4.2.1; mend it with rescuesdriq")
    kind, time_s = _TYPES[bits], start / 1000 if start >= _LEAST_MILLISECONDS else start
    count = whole_samples(str(path), path.stat().st_size - _HEADER.size, kind.byte_count)
    tuning = file_tuning(path, options, kind.step, float(rate_hz) if rate_hz >= MIN_RATE_HZ else None, float(centre_hz))
    segment = Segment(0, count, tuning, _HEADER.size, time_s if 0 < time_s < _LEAST_MILLISECONDS else None)
    return BinaryRecording(str(path), file_opener(path), kind, [segment])
