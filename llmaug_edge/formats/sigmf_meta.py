"""SigMF metadata as it is really written, made into segments and annotations.

The `sigmf` library is not used for reading: it misreads header bytes and archives of several recordings.
"""

import json
import math
from bisect import bisect_right
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO, Any

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import parse_rate_hz
from llmaug_edge.formats.binary import whole_samples
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Annotation, ReadyCut, Segment
from llmaug_edge.formats.sample_types import SampleType, sample_type

MAX_METADATA_BYTES = 64 * 2**20
MAX_CHANNELS = 256

# This program's own annotation fields.
GUESS, PASSBAND, NOISE_POWER, UNTIMED = (f"llmaug:{key}" for key in ("guess", "passband", "noise_power", "untimed"))

Fields = dict[str, Any]


def is_guess(annotation: Fields) -> bool:
    """A model wrote it, and its label is still the model's."""
    return GUESS in annotation and annotation[GUESS] == annotation.get("core:label")


def load_json(file: IO[bytes], source: str) -> Fields:
    raw = file.read(MAX_METADATA_BYTES + 1)
    if len(raw) > MAX_METADATA_BYTES:
        raise InputError(f"{source} has over {MAX_METADATA_BYTES >> 20} MiB of metadata; split the recording")
    try:
        document = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not whole, valid JSON ({error}); mend or restore it") from error
    if not isinstance(document, dict):
        raise InputError(f"{source} is not SigMF metadata; it must be a JSON object")
    return document


class Metadata:
    def __init__(self, document: Fields, source: str) -> None:
        self.document, self._source = document, source
        self._is_oracle = isinstance(document.get("_metadata"), dict)
        document = document["_metadata"] if self._is_oracle else document
        self._global = document.get("global")
        self._captures, self.raw_annotations = (document.get(key) or [] for key in ("captures", "annotations"))
        lists = (self._captures, self.raw_annotations)
        if not isinstance(self._global, dict) or not all(
            isinstance(items, list) and all(isinstance(item, dict) for item in items) for items in lists
        ):
            raise InputError(f'{source} is not SigMF metadata; it needs "global", "captures" and "annotations"')
        self._header: Fields = self._global
        self.dataset_name = str(self._header.get("core:dataset") or "")
        self.channel_count = self._count(self._header, "core:num_channels") or 1
        if self.channel_count > MAX_CHANNELS:
            raise InputError(f"{source} has {self.channel_count} channels; at most {MAX_CHANNELS} are read")
        self._offset = self._count(self._header, "core:offset") or 0
        self.is_conforming = not self._is_oracle and self.channel_count == 1

    def sample_type(self, options: ReadOptions, data_bytes: int) -> SampleType:
        name = options.sample_type or self._header.get("core:datatype")
        if not name:
            raise InputError(f"{self._source} has no core:datatype; give it with --sample-type")
        # The ORACLE dataset says cf32 and stores complex128; only its size gives that away.
        annotated = self._count(self.raw_annotations[0], "core:sample_count") if self.raw_annotations else 0
        if self._is_oracle and not options.sample_type and data_bytes == 16 * (annotated or 0):
            name = "cf64"
        return sample_type(str(name), self._source)

    def segments(self, options: ReadOptions, kind: SampleType, data_bytes: int) -> list[Segment]:
        stride = kind.byte_count * self.channel_count
        captures = sorted(self._captures, key=self._start) or [{}]
        headers = [self._count(capture, "core:header_bytes") or 0 for capture in captures]
        trailing = self._count(self._header, "core:trailing_bytes") or 0
        stop = self._offset + whole_samples(self._source, data_bytes - sum(headers) - trailing, stride)
        starts = [self._offset, *map(self._start, captures[1:])]
        if starts[-1] > stop:
            raise InputError(f"{self._source} describes samples beyond its data; the data file is cut short")
        stated_hz = self._header.get("core:sample_rate")
        try:
            rate_hz = None if stated_hz is None or options.rate_hz else parse_rate_hz(stated_hz)
            if rate_hz is None and self.raw_annotations and all(each.get(UNTIMED) for each in self.raw_annotations):
                rate_hz = 1.0  # Dataset frames have none.
        except InputError as error:
            raise InputError(f"{self._source}: core:sample_rate {error}, or give --rate") from error
        segments, position, lead, centre_hz = [], 0, None, None
        for capture, header, start, end in zip(captures, headers, starts, [*starts[1:], stop], strict=True):
            frequency_hz = self._number(capture, "core:frequency" if "core:frequency" in capture else "frequency")
            centre_hz = centre_hz if frequency_hz is None else frequency_hz
            # The radio's own count runs ahead of the file's by the samples that were lost.
            index = self._count(capture, "core:global_index")
            new_lead = lead if index is None else index - start
            lost = 0 if lead is None or new_lead is None else max(new_lead - lead, 0)
            tuning = options.tuning(self._source, rate_hz, centre_hz, kind.step)
            segments.append(Segment(start, end - start, tuning, position + header, _unix_time(capture), lost))
            position, lead = position + header + (end - start) * stride, new_lead
        return segments

    def annotations(self, segments: list[Segment], options: ReadOptions) -> list[Annotation]:
        """Those with a name. Their edges become offsets from the centre of their segment."""
        starts, found = [segment.sample_start for segment in segments], []
        stated = segments if options.centre_hz is None else self._stated_centres(segments)
        for fields in self.raw_annotations:
            texts = (fields.get(key) for key in ("core:label", "core:comment", "core:description"))
            names = [str(text).strip().splitlines()[0] for text in texts if text is not None and str(text).strip()]
            if not names:
                continue
            start = self._start(fields)
            segment = stated[max(bisect_right(starts, start) - 1, 0)]
            count = self._count(fields, "core:sample_count")
            lower, upper = (self._number(fields, f"core:freq_{edge}_edge") for edge in ("lower", "upper"))
            edges = None if lower is None or upper is None else _offsets(lower, upper, segment)
            count = segment.sample_stop - start if count is None else count
            found.append(Annotation(names[0], start, count, edges, is_guess(fields), self._ready_cut(fields)))
        return found

    def _ready_cut(self, fields: Fields) -> ReadyCut | None:
        passband, noise_power = (self._number(fields, key) for key in (PASSBAND, NOISE_POWER))
        if passband is None or noise_power is None or not 0 < passband <= 1 or noise_power < 0:
            return None
        return ReadyCut(not fields.get(UNTIMED), passband, noise_power)

    def _stated_centres(self, segments: list[Segment]) -> list[Segment]:
        """Edges refer to the file's own centre, whatever the user says that it should have been."""
        centres = [self._number(c, "core:frequency") for c in sorted(self._captures, key=self._start) or [{}]]
        return [
            segment if centre is None else replace(segment, tuning=replace(segment.tuning, centre_hz=centre))
            for segment, centre in zip(segments, centres, strict=True)
        ]

    def _start(self, fields: Fields) -> int:
        """Indices include the offset; some writers leave it out, which shows as an index below it."""
        start = self._count(fields, "core:sample_start") or 0
        return start + self._offset if start < self._offset else start

    def _number(self, fields: Fields, key: str) -> float | None:
        value = fields.get(key)
        if value is None:
            return None
        try:
            if math.isfinite(number := float(value)):
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        raise InputError(f"{self._source}: {key} is {value!r:.40}, which is not a number; correct it")

    def _count(self, fields: Fields, key: str) -> int | None:
        number = self._number(fields, key)
        if number is not None and number < 0:
            raise InputError(f"{self._source}: {key} is negative; correct it")
        return None if number is None else fields[key] if isinstance(fields[key], int) else int(number)


def _offsets(lower_hz: float, upper_hz: float, segment: Segment) -> tuple[float, float]:
    """Edges should be absolute, but some tools write offsets although the centre is known."""
    lower_hz, upper_hz = sorted((lower_hz, upper_hz))
    centre_hz, half_hz = segment.tuning.centre_hz or 0.0, segment.tuning.rate_hz / 2
    is_absolute = lower_hz < centre_hz + half_hz and upper_hz > centre_hz - half_hz
    return (lower_hz - centre_hz, upper_hz - centre_hz) if is_absolute else (lower_hz, upper_hz)


def _unix_time(capture: Fields) -> float | None:
    try:
        moment = datetime.fromisoformat(str(capture.get("core:datetime") or capture.get("core:time")))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
