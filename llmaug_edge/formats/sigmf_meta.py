"""SigMF metadata as it is really written, made into segments and annotations.

The `sigmf` library is not used for reading: it misreads header bytes and archives of several recordings.
"""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import PurePath
from typing import IO, Any

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.samples import Tuning
from llmaug_edge.core.units import parse_rate_hz
from llmaug_edge.formats.binary import whole_samples
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import Annotation, ReadyCut, Segment, segment_at
from llmaug_edge.formats.sample_types import SampleType, sample_type

MAX_METADATA_BYTES = 64 * 2**20
MAX_CHANNELS = 256

# This program's own fields, which docs/llmaug.sigmf-ext.md describes.
GUESS, PASSBAND, NOISE_POWER, UNTIMED = (f"llmaug:{key}" for key in ("guess", "passband", "noise_power", "untimed"))
RATE, ORIGINAL = "llmaug:sample_rate", "llmaug:original"
UNIT, CONFIRMED, RECIPE = "llmaug:unit", "llmaug:confirmed", "llmaug:recipe"
_EDGES = ("core:freq_lower_edge", "core:freq_upper_edge")

type Fields = dict[str, Any]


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
        header = document.get("global")
        self._captures, self.raw_annotations = (document.get(key) or [] for key in ("captures", "annotations"))
        lists = (self._captures, self.raw_annotations)
        if not isinstance(header, dict) or not all(
            isinstance(items, list) and all(isinstance(item, dict) for item in items) for items in lists
        ):
            raise InputError(f'{source} is not SigMF metadata; it needs "global", "captures" and "annotations"')
        self._header: Fields = header
        self.dataset_name = str(self._header.get("core:dataset") or "")
        self.original_name = PurePath(str(self._header.get(ORIGINAL) or "")).name.replace("\0", "")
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

    def stated_type(self) -> SampleType | None:
        try:
            return sample_type(str(self._header.get("core:datatype")), self._source)
        except InputError:
            return None

    def _stated_captures(self) -> list[tuple[Fields, float | None]]:
        """In order, each with its centre. One that states none keeps that of the one before."""
        found, centre_hz = [], None
        for capture in sorted(self._captures, key=self.start) or [{}]:
            frequency_hz = self._number(capture, "core:frequency" if "core:frequency" in capture else "frequency")
            centre_hz = centre_hz if frequency_hz is None else frequency_hz
            found.append((capture, centre_hz))
        return found

    def segments(self, options: ReadOptions, kind: SampleType, data_bytes: int) -> list[Segment]:
        stride = kind.byte_count * self.channel_count
        captures, centres_hz = zip(*self._stated_captures(), strict=True)
        headers = [self._count(capture, "core:header_bytes") or 0 for capture in captures]
        trailing = self._count(self._header, "core:trailing_bytes") or 0
        stop = self._offset + whole_samples(self._source, data_bytes - sum(headers) - trailing, stride)
        starts = [self._offset, *map(self.start, captures[1:])]
        if starts[-1] > stop:
            raise InputError(f"{self._source} describes samples beyond its data; the data file is cut short")
        rate_hz = None if options.rate_hz else self._rate_hz(self._header, "core:sample_rate")
        untimed = {self.start(each) for each in self.raw_annotations if each.get(UNTIMED)}
        segments, position, lead, ends = [], 0, None, [*starts[1:], stop]
        for capture, centre_hz, header, start, end in zip(captures, centres_hz, headers, starts, ends, strict=True):
            # The radio's own count runs ahead of the file's by the samples that were lost.
            index = self._count(capture, "core:global_index")
            new_lead = lead if index is None else index - start
            lost = 0 if lead is None or new_lead is None else max(new_lead - lead, 0)
            # Dataset frames have no rate.
            own_rate_hz = self._rate_hz(capture, RATE) or rate_hz or (1.0 if start in untimed else None)
            tuning = options.tuning(self._source, own_rate_hz, centre_hz, kind.step)
            segments.append(Segment(start, end - start, tuning, position + header, _unix_time(capture), lost))
            position, lead = position + header + (end - start) * stride, new_lead
        return segments

    def annotations(self, segments: list[Segment], options: ReadOptions) -> list[Annotation]:
        """Those with a name. Their edges become offsets from the centre of their segment."""
        found = []
        stated = segments if options.centre_hz is None else self._stated_centres(segments)
        for fields in self.raw_annotations:
            texts = (fields.get(key) for key in ("core:label", "core:comment", "core:description"))
            names = [str(text).strip().splitlines()[0] for text in texts if text is not None and str(text).strip()]
            if not names:
                continue
            start = self.start(fields)
            segment = segment_at(stated, start)
            count = self._count(fields, "core:sample_count")
            lower, upper = (self._number(fields, edge) for edge in _EDGES)
            edges = None if lower is None or upper is None else _offsets(lower, upper, segment.tuning)
            count = segment.sample_stop - start if count is None else count
            marks = fields.get(UNIT) is True, fields.get(CONFIRMED) is True, str(fields.get(RECIPE) or "")
            found.append(Annotation(names[0], start, count, edges, is_guess(fields), self._ready_cut(fields), *marks))
        return found

    def annotations_at(self, segments: Sequence[Segment]) -> list[Fields]:
        """The annotations as they stand, but with edges that mark the same samples at the tuning of `segments`."""
        stated_hz = None
        with suppress(InputError):  # The user's --rate has replaced it.
            stated_hz = self._rate_hz(self._header, "core:sample_rate")
        stated = [
            Segment(self.start(capture), 0, Tuning(self._rate_hz(capture, RATE) or stated_hz or 0.0, centre_hz))
            for capture, centre_hz in self._stated_captures()
        ]
        return [self._moved(fields, stated, segments) for fields in self.raw_annotations]

    def _moved(self, fields: Fields, stated: Sequence[Segment], segments: Sequence[Segment]) -> Fields:
        old, new = (segment_at(each, self.start(fields)).tuning for each in (stated, segments))
        old = replace(old, rate_hz=old.rate_hz or new.rate_hz)
        if old.rate_hz == new.rate_hz and new.centre_hz in (None, old.centre_hz):
            return fields
        lower_hz, upper_hz = (self._number(fields, edge) for edge in _EDGES)
        if lower_hz is None or upper_hz is None:
            return fields
        centre_hz = (old.centre_hz or 0.0) if new.centre_hz is None else new.centre_hz
        # Edges that suit only the new centre were absolute all along.
        is_absolute = old.centre_hz is None and abs(lower_hz - centre_hz) < new.rate_hz < abs(lower_hz)
        offsets_hz = _offsets(lower_hz, upper_hz, replace(old, centre_hz=centre_hz) if is_absolute else old)
        edges = (round(centre_hz + offset_hz * new.rate_hz / old.rate_hz, 1) for offset_hz in offsets_hz)
        return fields | dict(zip(_EDGES, edges, strict=True))

    def _rate_hz(self, fields: Fields, key: str) -> float | None:
        try:
            return None if fields.get(key) is None else parse_rate_hz(fields[key])
        except InputError as error:
            raise InputError(f"{self._source}: {key} {error}, or give --rate") from error

    def _ready_cut(self, fields: Fields) -> ReadyCut | None:
        passband, noise_power = (self._number(fields, key) for key in (PASSBAND, NOISE_POWER))
        if passband is None or noise_power is None or not 0 < passband <= 1 or noise_power < 0:
            return None
        return ReadyCut(not fields.get(UNTIMED), passband, noise_power)

    def _stated_centres(self, segments: list[Segment]) -> list[Segment]:
        """Edges refer to the file's own centre, whatever the user says that it should have been."""
        return [
            segment if centre is None else replace(segment, tuning=replace(segment.tuning, centre_hz=centre))
            for segment, (_, centre) in zip(segments, self._stated_captures(), strict=True)
        ]

    def start(self, fields: Fields) -> int:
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
        except TypeError, ValueError, OverflowError:
            pass
        raise InputError(f"{self._source}: {key} is {value!r:.40}, which is not a number; correct it")

    def _count(self, fields: Fields, key: str) -> int | None:
        number = self._number(fields, key)
        if number is not None and number < 0:
            raise InputError(f"{self._source}: {key} is negative; correct it")
        return None if number is None else fields[key] if isinstance(fields[key], int) else int(number)


def _offsets(lower_hz: float, upper_hz: float, tuning: Tuning) -> tuple[float, float]:
    """Edges should be absolute, but some tools write offsets although the centre is known."""
    lower_hz, upper_hz = sorted((lower_hz, upper_hz))
    centre_hz, half_hz = tuning.centre_hz or 0.0, tuning.rate_hz / 2
    is_absolute = lower_hz < centre_hz + half_hz and upper_hz > centre_hz - half_hz
    return (lower_hz - centre_hz, upper_hz - centre_hz) if is_absolute else (lower_hz, upper_hz)


def _unix_time(capture: Fields) -> float | None:
    try:
        moment = datetime.fromisoformat(str(capture.get("core:datetime") or capture.get("core:time")))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except ValueError, OverflowError:
        return None
