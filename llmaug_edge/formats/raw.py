"""Raw IQ files, NumPy arrays and standard input."""

import math
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import NoReturn

import numpy as np

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.units import parse_hz, parse_rate_hz
from llmaug_edge.formats.binary import BinaryRecording, Opener, file_opener, whole_samples
from llmaug_edge.formats.filenames import VAGUE_SUFFIXES, file_tuning, holds_one_channel, named_time_s, named_type
from llmaug_edge.formats.options import ReadOptions
from llmaug_edge.formats.recording import ENDLESS, Recording, Segment
from llmaug_edge.formats.sample_types import SampleType, sample_type

_NOTE_BYTES = 4096


def open_raw(path: Path, options: ReadOptions) -> Recording:
    stated = named_type(path.name)
    kind = sample_type(options.sample_type or stated or _refuse_untyped(path), str(path))
    if str(path) == "-":
        return _recording(path, options, kind, 0, ENDLESS, lambda: nullcontext(sys.stdin.buffer))
    if not path.is_file():
        return _recording(path, options, kind, 0, ENDLESS, file_opener(path))
    count = whole_samples(str(path), path.stat().st_size, kind.byte_count)
    recording = _recording(path, options, kind, 0, count, file_opener(path))
    recording.check_type(options, sample_type(stated, str(path)) if stated else None)
    recording.as_sigmf = (path, {"global": {"core:datatype": kind.sigmf_name}})
    return recording


def _refuse_untyped(path: Path) -> NoReturn:
    if holds_one_channel(path.name):
        raise InputError(f"{path} is named as one demodulated channel, not IQ; if it is IQ, give --sample-type")
    if path.suffix[1:].lower() in VAGUE_SUFFIXES or str(path) == "-":
        raise InputError(f"{path} does not say its sample type; give it with --sample-type cu8, cs8, cs16 or cf32")
    raise InputError(
        f"{path} is in no known format; use SigMF, WAV, .npy, RadioML or raw IQ, "
        "or give a raw file's type with --sample-type"
    )


def open_vector(path: Path, array: np.memmap, options: ReadOptions) -> Recording:
    is_complex = array.dtype.kind == "c" and array.dtype.itemsize <= 16 and array.size == max(array.shape, default=0)
    is_pairs = array.dtype.kind in "fiu" and array.shape[1:] == (2,) and array.flags.c_contiguous
    if not is_complex and not is_pairs:
        raise InputError(
            f"{path} holds {array.dtype} of shape {array.shape}, not IQ; "
            "save one complex vector, I and Q as the two columns of a C-ordered array, or (N, L) complex frames"
        )
    kind = SampleType(array.real.dtype)
    count = whole_samples(str(path), math.prod(array.shape) * array.itemsize, kind.byte_count)
    return _recording(path, options, kind, array.offset, count, file_opener(path))


def _recording(
    path: Path, options: ReadOptions, kind: SampleType, position: int, count: int, opener: Opener
) -> BinaryRecording:
    tuning = file_tuning(path, options, kind.step, *_portapack_tuning(path, options))
    segment = Segment(0, count, tuning, position, named_time_s(path.name))
    recording = BinaryRecording(str(path), opener, kind, [segment])
    recording.can_seek = count < ENDLESS
    return recording


def portapack_note(path: Path) -> Path | None:
    return next(filter(Path.is_file, map(path.with_suffix, (".TXT", ".txt"))), None)


def _portapack_tuning(path: Path, options: ReadOptions) -> tuple[float | None, float | None]:
    """The rate and centre in the text file that a PortaPack writes beside a capture."""
    if (note := portapack_note(path)) is None:
        return None, None
    with note.open("rb") as file:
        text = file.read(_NOTE_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    fields = dict(re.findall(r"(\w+) *=([^\r\n]*)", text.lower()))
    rate, centre = fields.get("sample_rate"), fields.get("center_frequency")
    try:
        return (
            None if rate is None or options.rate_hz else parse_rate_hz(rate),
            None if centre is None or options.centre_hz is not None else parse_hz(centre),
        )
    except InputError as error:
        raise InputError(f"{note}: {error}") from error
