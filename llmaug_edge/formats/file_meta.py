"""What GNU Radio's File Meta Sink writes: runs of samples, each with a PMT header before it or in NAME.hdr."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Tuning
from llmaug_edge.core.units import MAX_RATE_HZ, MIN_RATE_HZ
from llmaug_edge.formats.binary import BinaryRecording, whole_samples
from llmaug_edge.formats.filenames import file_tuning
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.pmt import Pair, PmtReader
from llmaug_edge.formats.radio_clock import LONGEST_LOSS_S, Stamp, read_stamp, samples_late
from llmaug_edge.formats.recording import Recording, Segment
from llmaug_edge.formats.sample_types import SampleType, sample_type
from llmaug_edge.formats.spliced import spliced_opener

DETACHED = ".hdr"
# The fixed part of a header; the extra tags follow it.
_FIXED_BYTES, _MAX_HEADER_BYTES = 149, 2**20
# A dictionary, which GNU Radio before 3.9 wrote as a list of pairs, with the key that gives the header's length.
_HEADER = re.compile(rb"[\x07\x09]\x07\x02(?=.*\x00\x07rx_rate).*\x00\x04strt", re.DOTALL)
# By gr_file_types. Its "long" is 32 bits.
_PARTS = {0: "i1", 1: "<i2", 2: "<i4", 3: "<i4", 5: "<f4", 6: "<f8"}


class _Run(NamedTuple):
    fields: dict[str, Any]
    start: int
    size: int


def _begins_with_header(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_HEADER.match(file.read(_FIXED_BYTES)))


def headers_path(path: Path) -> Path | None:
    """Where the headers of the samples at `path` are, if the File Meta Sink wrote them."""
    return next(filter(_begins_with_header, (Path(f"{path}{DETACHED}"), path)), None)


def open_file_meta(path: Path, headers: Path, options: ReadOptions) -> Recording:
    try:
        runs = [run for run in _runs(headers, path.stat().st_size, is_inline=headers == path) if run.size]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{headers} has a damaged File Meta Sink header ({error}); record it again") from error
    if not runs:
        raise InputError(f"{path} holds no samples; check that the recording was saved")
    kind = sample_type(options.sample_type, str(path)) if options.sample_type else _stated_type(path, runs[0].fields)
    sizes = [run.size for run in runs]
    whole_samples(str(path), sum(sizes), kind.byte_count)
    opener = spliced_opener(path, [run.start for run in runs], sizes)
    return BinaryRecording(str(path), opener, kind, _segments(path, runs, kind, options))


def _runs(headers: Path, data_bytes: int, is_inline: bool) -> Iterator[_Run]:
    start = 0
    with headers.open("rb") as file:
        while len(fixed := file.read(_FIXED_BYTES)) == _FIXED_BYTES:
            fields = _dictionary(fixed)
            length, size = fields["strt"], fields["bytes"]
            if not _FIXED_BYTES <= length <= _MAX_HEADER_BYTES or not isinstance(size, int) or size < 0:
                raise ValueError("its sizes are impossible")
            if len(extra := file.read(length - _FIXED_BYTES)) < length - _FIXED_BYTES:
                return
            start, position = start + length * is_inline, file.tell()
            # The size is filled in when the run ends, so the last one of a flowgraph that was killed has none.
            is_open = not size and not _HEADER.match(file.read(_FIXED_BYTES))
            size = max(data_bytes - start if is_open else min(size, data_bytes - start), 0)
            yield _Run(_dictionary(extra) | fields, start, size)
            start += size
            if is_open:
                return
            file.seek(start if is_inline else position)


def _dictionary(data: bytes) -> dict[str, Any]:
    value, entries = PmtReader(data).value() if data else None, {}
    while isinstance(value, Pair) and isinstance(value.car, Pair):
        entries[str(value.car.car)], value = value.car.cdr, value.cdr
    return value if isinstance(value, dict) else entries


def _stated_type(path: Path, fields: dict[str, Any]) -> SampleType:
    part = np.dtype(_PARTS[code]) if isinstance(code := fields.get("type"), int) and code in _PARTS else None
    # Companion has no complex integers; people record them as vectors of two.
    is_pair = part is not None and part.kind == "i" and fields.get("size") == 2 * part.itemsize
    if part is None or not (fields.get("cplx") is True or is_pair):
        raise InputError(
            f"the File Meta Sink wrote {path} as real values, not IQ; if they are I and Q in turn, give --sample-type"
        )
    return SampleType(part)


def _number(fields: dict[str, Any], key: str, least: float = -math.inf, most: float = math.inf) -> float | None:
    value = fields.get(key)
    return float(value) if isinstance(value, int | float) and math.isfinite(value) and least <= value <= most else None


def _segments(path: Path, runs: list[_Run], kind: SampleType, options: ReadOptions) -> list[Segment]:
    """Runs that only continue each other are one segment."""

    @cache
    def tuning_at(rate_hz: float | None, centre_hz: float | None) -> Tuning:
        return file_tuning(path, options, kind.step, rate_hz, centre_hz)

    segments: list[Segment] = []
    clock, position = None, 0
    for fields, _, size in runs:
        rate_hz = _number(fields, "rx_rate", MIN_RATE_HZ, MAX_RATE_HZ)
        tuning, stamp = tuning_at(rate_hz, _number(fields, "rx_freq")), read_stamp(fields.get("rx_time")) or Stamp(0, 0)
        start, stop = position // kind.byte_count, (position + size) // kind.byte_count
        # The sink counts the time on by its own rate, right or wrong, and forgets to when a tag begins a run.
        late = 0 if clock is None or rate_hz is None else max(samples_late(stamp, clock, rate_hz), 0)
        clock = stamp if clock is None or late else clock
        if segments and not late and tuning == segments[-1].tuning:
            segments[-1] = replace(segments[-1], sample_count=stop - segments[-1].sample_start)
        else:
            lost = late if late < LONGEST_LOSS_S * tuning.rate_hz else 0
            segments.append(Segment(start, stop - start, tuning, start * kind.byte_count, clock.date_s, lost))
        clock, position = clock.after((stop - start) / (rate_hz or tuning.rate_hz)), position + size
    return segments
